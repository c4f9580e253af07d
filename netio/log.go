package netio

import (
	"context"
	"fmt"
	"log/slog"
)

// gnetLogger keeps gnet off standard output. What gnet calls information is of
// use only in debugging.
type gnetLogger struct{ logger *slog.Logger }

func (l gnetLogger) Debugf(format string, args ...any) { l.logf(slog.LevelDebug, format, args...) }
func (l gnetLogger) Infof(format string, args ...any)  { l.logf(slog.LevelDebug, format, args...) }
func (l gnetLogger) Warnf(format string, args ...any)  { l.logf(slog.LevelWarn, format, args...) }
func (l gnetLogger) Errorf(format string, args ...any) { l.logf(slog.LevelError, format, args...) }
func (l gnetLogger) Fatalf(format string, args ...any) { l.logf(slog.LevelError, format, args...) }

func (l gnetLogger) logf(level slog.Level, format string, args ...any) {
	l.logger.Log(context.Background(), level, "gnet", "detail", fmt.Sprintf(format, args...))
}
