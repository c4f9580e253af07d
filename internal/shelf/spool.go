package shelf

import (
	"sync"
	"time"
)

// lastWrites is how long closing waits for a consumer that is behind.
const lastWrites = 5 * time.Second

// Spool hands values to a goroutine that may be slow, and never waits for it.
type Spool[T any] struct {
	mu     sync.RWMutex
	closed bool
	queue  chan T
	done   chan struct{}
}

// NewSpool starts a goroutine that gives consume up to depth waiting values in turn, and calls finish after the last.
func NewSpool[T any](depth int, consume func(T), finish func()) *Spool[T] {
	s := &Spool[T]{queue: make(chan T, depth), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		for value := range s.queue {
			consume(value)
		}
		finish()
	}()
	return s
}

// Offer reports whether there was room for a value.
func (s *Spool[T]) Offer(value T) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return false
	}
	select {
	case s.queue <- value:
		return true
	default:
		return false
	}
}

// Close takes no more values, and waits a few seconds for the rest to be consumed.
func (s *Spool[T]) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.queue)
	}
	s.mu.Unlock()
	select {
	case <-s.done:
	case <-time.After(lastWrites):
	}
}
