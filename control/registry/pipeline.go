package registry

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// timeout limits each of waiting for a sender, connecting, writing and reading.
	timeout = time.Second
	// senders is how many pipelines are in flight at once. The fewer, the fuller each is.
	senders = 2
	// maxPipeline is the number of commands at which a pipeline takes no more calls.
	maxPipeline = 512
)

var errBusy = errors.New("redis is not keeping up")

// pipelines sends the calls that wait at one moment together, so that they share
// their system calls at both ends. A call that is alone goes at once.
type pipelines struct {
	client  redis.UniversalClient
	calls   chan call
	closed  <-chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

type call struct {
	commands []*redis.Cmd
	answered chan struct{}
}

// once is a command that the client must not send again when its reply is lost: it may have run.
type once struct{ *redis.Cmd }

func (once) NoRetry() bool { return true }

func newPipelines(client redis.UniversalClient) *pipelines {
	ctx, stop := context.WithCancel(context.Background())
	p := &pipelines{client: client, calls: make(chan call), closed: ctx.Done(), stop: stop}
	for range senders {
		p.running.Go(func() { p.send(ctx) })
	}
	return p
}

func (p *pipelines) close() error {
	p.stop()
	p.running.Wait()
	return p.client.Close()
}

// do runs commands, and leaves each its reply or error. Once they have been
// sent it waits even if ctx ends, so that its caller learns what it has changed.
func (p *pipelines) do(ctx context.Context, commands ...*redis.Cmd) {
	err := ctx.Err()
	if err == nil {
		c := call{commands, make(chan struct{})}
		select {
		case p.calls <- c:
			<-c.answered
			return
		case <-ctx.Done():
			err = ctx.Err()
		case <-p.closed:
			err = redis.ErrClosed
		case <-time.After(timeout):
			err = errBusy
		}
	}
	for _, command := range commands {
		command.SetErr(err)
	}
}

func (p *pipelines) send(ctx context.Context) {
	var batch []call
	for {
		select {
		case <-p.closed:
			return
		case first := <-p.calls:
			runtime.Gosched() // callers who are ready to run join this pipeline
			batch = p.gather(append(batch[:0], first))
		}
		pipeline := p.client.Pipeline()
		for _, c := range batch {
			for _, command := range c.commands {
				_ = pipeline.Process(ctx, once{command}) // it only queues
			}
		}
		_, _ = pipeline.Exec(ctx) // each command has its own error
		for _, c := range batch {
			close(c.answered)
		}
	}
}

func (p *pipelines) gather(batch []call) []call {
	for size := len(batch[0].commands); size < maxPipeline; {
		select {
		case c := <-p.calls:
			batch, size = append(batch, c), size+len(c.commands)
		default:
			return batch
		}
	}
	return batch
}
