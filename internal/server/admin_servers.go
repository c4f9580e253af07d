package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/internal/admin"
)

// adminPrefix is where a game server's internal address takes a gateway's orders.
const adminPrefix = "/admin"

// routeAdminAPI adds the operators' API to what the admin address serves.
func (p *Process) routeAdminAPI(mux *http.ServeMux, r registry.Registry, servers admin.Servers) {
	api := &admin.API{Registry: r, Servers: servers, Sanctions: p.sanctions, Audit: p.audit, Shelf: p.recordingsHandler()}
	api.Route(mux, p.requireToken)
}

// ownServer is the one server of a process that stands alone.
type ownServer struct{ *Server }

func (ownServer) All(context.Context) ([]string, error) { return []string{""}, nil }

func (s ownServer) Obey(ctx context.Context, _ string, order admin.Order) (admin.Answer, error) {
	return s.loop.obey(ctx, order)
}

func (s ownServer) ServeRecordings(w http.ResponseWriter, r *http.Request, _ string) {
	s.recordingsHandler().ServeHTTP(w, r)
}

// withOrders adds to a game server's internal endpoints those that [fleetServers] calls.
func (s *Server) withOrders(rest http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", rest)
	mux.Handle(adminPrefix+"/", http.StripPrefix(adminPrefix, s.recordingsHandler()))
	mux.Handle("POST "+adminPrefix+"/orders", admin.Endpoint(func(r *http.Request) (any, error) {
		var order admin.Order
		const escaped = 16 * admin.MaxBody
		if err := json.NewDecoder(io.LimitReader(r.Body, escaped)).Decode(&order); err != nil {
			return nil, admin.Refuse(http.StatusBadRequest, "%v", err)
		}
		return s.loop.obey(r.Context(), order)
	}))
	return mux
}

// fleetServers is a cluster's game servers, as a gateway reaches them.
type fleetServers struct {
	member
	transport *http.Transport // which ignores proxy settings
}

func (m member) servers() fleetServers {
	f := fleetServers{m, &http.Transport{ResponseHeaderTimeout: httpTimeout, IdleConnTimeout: httpTimeout}}
	m.held = append(m.held, closerFunc(f.transport.CloseIdleConnections))
	return f
}

func (f fleetServers) All(ctx context.Context) (urls []string, _ error) {
	for _, region := range f.config.Regions {
		processes, err := fleet.List(ctx, f.registry, region.Name)
		if err != nil {
			return nil, err
		}
		for _, process := range processes {
			urls = append(urls, process.URL)
		}
	}
	return urls, nil
}

func (f fleetServers) Obey(ctx context.Context, server string, order admin.Order) (answer admin.Answer, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server+adminPrefix+"/orders", strings.NewReader(control.Encode(order)))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+f.peers.Credential)
	response, err := f.transport.RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s answered %s", server, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func (f fleetServers) ServeRecordings(w http.ResponseWriter, r *http.Request, server string) {
	target, err := url.Parse(server + adminPrefix)
	if err != nil {
		admin.Fail(w, err)
		return
	}
	(&httputil.ReverseProxy{
		Transport: f.transport,
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.SetURL(target)
			proxied.Out.Header.Set("Authorization", "Bearer "+f.peers.Credential)
		},
		// A server exits once its last session has ended.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { f.recordingsHandler().ServeHTTP(w, r) },
	}).ServeHTTP(w, r)
}
