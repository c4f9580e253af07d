package server

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"time"

	"github.com/tickwire/tickwire/internal/shelf"
	"github.com/tickwire/tickwire/session/replay"
)

const recordingSuffix = ".twrp"

var notPlain = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// plainID is a session's id as the name of a file has it.
func plainID(id string) string { return fmt.Sprintf("%.64s", notPlain.ReplaceAllString(id, "_")) }

// reel writes one session's blocks to files, each of which starts with a keyframe.
type reel struct {
	shelf  *shelf.Shelf
	header replay.Header
	log    *slog.Logger

	file    *os.File // nil from a failure until the next keyframe
	size    int64
	encoder replay.Encoder
	buf     []byte
}

// write reports whether a block reached a file.
func (r *reel) write(b *replay.Block) bool {
	if b.Keyframe != nil && r.size >= r.shelf.FileSize() {
		r.finish()
	}
	if r.file == nil && b.Keyframe == nil {
		return false
	}
	var err error
	if r.buf = r.buf[:0]; r.file == nil {
		err = r.begin(b.After)
	}
	if err == nil {
		r.buf = r.encoder.Block(r.buf, b)
		_, err = r.file.Write(r.buf)
		r.size += int64(len(r.buf))
	}
	if err != nil {
		r.log.Error("cannot write the recording; it goes on in a new file at the next keyframe", "after", b.After, "err", err)
		_ = r.close() // the first error is the cause
	}
	return err == nil
}

func (r *reel) begin(tick uint64) (err error) {
	r.header.Started = time.Now().UTC().Truncate(time.Second)
	if r.file, err = r.shelf.Create(r.header.Started, fmt.Sprintf("%s-%d", plainID(r.header.Session), tick)); err == nil {
		r.buf = r.encoder.Begin(r.buf, r.header)
		r.log.Info("recording", "file", r.file.Name())
	}
	return err
}

func (r *reel) finish() {
	if r.file == nil {
		return
	}
	_, err := r.file.Write(r.encoder.End(r.buf[:0]))
	if err = errors.Join(err, r.close()); err != nil {
		r.log.Error("cannot finish the recording", "err", err)
	}
}

func (r *reel) close() error {
	file := r.file
	if r.file, r.size = nil, 0; file == nil {
		return nil
	}
	return r.shelf.Close(file)
}
