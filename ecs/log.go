//go:build !js

package ecs

import (
	"log/slog"
	"sync"
)

// Logger is [slog.Logger]. In a browser it is a stand-in that does nothing, so that slog need not be downloaded.
type Logger = slog.Logger

var silent = slog.New(slog.DiscardHandler)

func clientLog() *Logger { return slog.Default() }

// mistakes are those already logged for a game.
type mistakes struct {
	sync.Mutex
	logged map[mistake]bool
}

func (ms *mistakes) isNew(m mistake) bool {
	ms.Lock()
	defer ms.Unlock()
	if ms.logged[m] {
		return false
	}
	if ms.logged == nil {
		ms.logged = map[mistake]bool{}
	}
	ms.logged[m] = true
	return true
}
