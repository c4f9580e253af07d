package ecs

// Logger stands in for slog's, and does nothing.
type Logger struct{}

var silent *Logger

func clientLog() *Logger { return nil }

// Debug does nothing.
func (*Logger) Debug(string, ...any) {}

// Info does nothing.
func (*Logger) Info(string, ...any) {}

// Warn does nothing.
func (*Logger) Warn(string, ...any) {}

// Error does nothing.
func (*Logger) Error(string, ...any) {}

// With returns l.
func (l *Logger) With(...any) *Logger { return l }

// WithGroup returns l.
func (l *Logger) WithGroup(string) *Logger { return l }

type mistakes struct{}

func (mistakes) isNew(mistake) bool { return false }
