//go:build !js

package ecs

import "log/slog"

// Logger is [slog.Logger]. In a browser it is a stand-in that does nothing, so that slog need not be downloaded.
type Logger = slog.Logger

var silent = slog.New(slog.DiscardHandler)

func clientLog() *Logger { return slog.Default() }
