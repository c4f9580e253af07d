package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/netio/web"
)

const (
	httpTimeout   = 10 * time.Second
	shutdownGrace = 2 * time.Second
)

// errFinished is the end of a task that takes its process with it.
var errFinished = errors.New("finished")

// Process is one role, or all of them: the addresses that it has bound, and the tasks that it will run.
type Process struct {
	config Config
	hooks  Hooks
	tasks  []func(context.Context) error
	// held is closed, the newest first, when the process ends or fails to start.
	held []io.Closer

	public, admin, internal net.Listener
	certificates            web.Certificates
	db                      *durable.DB
	checkpoints             checkpoint.Store
	oversight
	// ownToken stands in for admin_token where one is needed.
	ownToken string
	// hung is closed when a task will never end.
	hung chan struct{}
}

type closerFunc func()

func (f closerFunc) Close() error { f(); return nil }

// assemble checks a configuration, and has a role's parts bind their addresses and add their tasks.
func assemble(config Config, hooks Hooks, parts func(*Process) error) (_ *Process, err error) {
	p := &Process{hooks: hooks, hung: make(chan struct{})}
	if p.config, err = config.withDefaults(); err != nil {
		return nil, err
	}
	if err = checkAdmin(p.config); err != nil {
		return nil, err
	}
	if err = parts(p); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

// Run serves until ctx ends, or a task fails, and then releases the addresses. After [ErrHung] it releases nothing.
func (p *Process) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range p.tasks {
		group.Go(func() error { return task(ctx) })
	}
	ended := make(chan error, 1)
	go func() { ended <- group.Wait() }()
	select {
	case <-p.hung:
		return ErrHung
	case err := <-ended:
		if p.release(); errors.Is(err, errFinished) {
			return nil
		}
		return err
	}
}

// URL returns the base URL of the public address.
func (p *Process) URL() string { return p.scheme() + "://" + p.public.Addr().String() }

// AdminURL returns the base URL of the admin address.
func (p *Process) AdminURL() string { return "http://" + p.admin.Addr().String() }

func (p *Process) release() {
	for i := len(p.held) - 1; i >= 0; i-- {
		_ = p.held[i].Close() // most have closed themselves
	}
}

// lifetime returns a context that ends with the process.
func (p *Process) lifetime() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	p.held = append(p.held, closerFunc(cancel))
	return ctx
}

// background adds tasks that cannot fail.
func (p *Process) background(tasks ...func(context.Context)) {
	for _, task := range tasks {
		p.tasks = append(p.tasks, func(ctx context.Context) error {
			task(ctx)
			return nil
		})
	}
}

func (p *Process) listen(setting, addr string) (net.Listener, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	p.held = append(p.held, listener)
	return listener, nil
}

// listenPublic binds the address that players come to, with TLS if there is a certificate.
func (p *Process) listenPublic() (err error) {
	if p.public, err = p.listen("http", p.config.HTTP); err != nil {
		return err
	}
	p.certificates = web.SelfSigned()
	if p.config.TLSCert == "" {
		return nil
	}
	if p.certificates, err = web.LoadCertificates(p.config.TLSCert, p.config.TLSKey, p.config.Logger); err != nil {
		return fmt.Errorf("tls_cert and tls_key: %w", err)
	}
	p.public = tls.NewListener(p.public, &tls.Config{GetCertificate: p.certificates.GetCertificate, NextProtos: []string{"h2", "http/1.1"}})
	return nil
}

func (p *Process) scheme() string {
	if p.config.TLSCert != "" {
		return "https"
	}
	return "http"
}

// serve adds the task of answering on a listener.
func (p *Process) serve(listener net.Listener, handler http.Handler) {
	p.tasks = append(p.tasks, func(ctx context.Context) error { return p.serveHTTP(ctx, listener, handler) })
}

func (p *Process) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: httpTimeout, IdleTimeout: time.Minute}
	server.ErrorLog = slog.NewLogLogger(p.config.Logger.Handler(), slog.LevelWarn)
	server.BaseContext = func(net.Listener) context.Context { return ctx } // so that event streams end
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// health answers 200 while a check passes.
func health(check func(context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := check(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
