package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tickwire/tickwire/internal/server"
)

// statusLine keeps one line up to date at the bottom of a terminal, with logs
// scrolling above it. Anywhere else it passes the logs through and shows nothing.
type statusLine struct {
	out      io.Writer
	terminal int // its descriptor, or -1

	mu   sync.Mutex
	text string
}

func newStatusLine(out io.Writer) *statusLine {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &statusLine{out: out, terminal: int(file.Fd())}
	}
	return &statusLine{out: out, terminal: -1}
}

func (s *statusLine) live() bool { return s.terminal >= 0 }

// Write writes a log line.
func (s *statusLine) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draw("")
	defer s.draw(s.text)
	return s.out.Write(line)
}

func (s *statusLine) set(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = text
	s.draw(text)
}

func (s *statusLine) draw(text string) {
	if !s.live() {
		return
	}
	// A line that wraps could not be erased.
	if width, _, err := term.GetSize(s.terminal); err == nil && width > 0 {
		text = fmt.Sprintf("%.*s", width-1, text)
	}
	_, _ = io.WriteString(s.out, "\r\x1b[K"+text)
}

// watch shows a server's last second until ctx ends.
func (s *statusLine) watch(ctx context.Context, srv *server.Server) {
	seconds := time.NewTicker(time.Second)
	defer seconds.Stop()
	for before := (server.Status{}); s.live(); {
		select {
		case <-ctx.Done():
			return
		case <-seconds.C:
		}
		now, err := srv.Status(ctx)
		if err != nil {
			s.set(err.Error())
			continue
		}
		ticks := max(now.Socket.Ticks-before.Socket.Ticks, 1)
		s.set(fmt.Sprintf("%d playing in %d session(s) · %d ticks/s at %d µs · %.1f KB/s a player · %d resyncs",
			now.Players, now.Sessions, ticks, (now.Busy-before.Busy).Microseconds()/int64(ticks),
			float64(now.BytesOut-before.BytesOut)/1000/float64(max(now.Players, 1)), now.Resyncs))
		before = now
	}
}
