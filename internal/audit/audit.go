// Package audit writes the log of what players said and did, and of what was done to them.
package audit

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tickwire/tickwire/internal/shelf"
)

const (
	version = 1
	suffix  = ".jsonl"
	// depth is how many entries may wait for the disk.
	depth = 2048
)

// Entry is one line of the log. docs/moderation.md gives its fields.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	By      string    `json:"by,omitempty"`
	Session string    `json:"session,omitempty"`
	Tick    uint64    `json:"tick,omitempty"`
	Player  string    `json:"player,omitempty"`
	Name    string    `json:"name,omitempty"`
	Text    string    `json:"text,omitempty"`
	Outcome string    `json:"outcome,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// Line returns the entry as a line of JSON. All that a terminal or an editor
// might act on is escaped, such as C1 controls and changes of writing direction.
func (e Entry) Line() []byte {
	text, _ := json.Marshal(e) // only a year past 9999 fails
	line := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if unicode.IsPrint(r) {
			line = append(line, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	return append(line, '\n')
}

// Log takes entries from any goroutine, and never makes one wait.
type Log struct {
	// Dropped counts the entries that were not written.
	Dropped metrics.Counter

	spool *shelf.Spool[Entry]
}

// Open starts a log in rotating files, which take about limit bytes in all. With no directory it writes to the logger.
func Open(dir string, limit int64, logger *slog.Logger) *Log {
	l, files, failing := new(Log), shelf.New(dir, suffix, limit).Roll(), false
	l.spool = shelf.NewSpool(depth, func(e Entry) {
		if dir == "" {
			logger.Info("audit", "entry", strings.TrimSpace(string(e.Line())))
			return
		}
		_, err := files.Write(e.Line())
		if err != nil {
			if l.Dropped.Inc(); !failing {
				logger.Error("cannot write the audit log; entries are dropped until it works again", "err", err)
			}
		}
		failing = err != nil
	}, func() { _ = files.Close() }) // every entry has been written
	return l
}

// Add logs an entry at the present time.
func (l *Log) Add(e Entry) {
	if e.Version, e.Time = version, time.Now().UTC(); !l.spool.Offer(e) {
		l.Dropped.Inc()
	}
}

// Close writes what waits.
func (l *Log) Close() error {
	l.spool.Close()
	return nil
}
