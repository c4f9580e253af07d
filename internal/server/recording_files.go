package server

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/session/replay"
)

const (
	recordingSuffix = ".twrp"
	// A recording goes on in a new file at the first keyframe after so many bytes, or an eighth of the shelf.
	fullRecording = 64 << 20
)

// shelf is the directory of recordings, which it keeps to a size.
type shelf struct {
	dir   string
	limit int64

	mu   sync.Mutex
	open map[string]bool // by name
}

func newShelf(dir string, limit int64) *shelf {
	return &shelf{dir: dir, limit: limit, open: map[string]bool{}}
}

var notPlain = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (s *shelf) create(now time.Time, sessionID string, tick uint64) (*os.File, error) {
	name := fmt.Sprintf("%s-%.64s-%d%s", now.Format("20060102T150405Z"), notPlain.ReplaceAllString(sessionID, "_"), tick, recordingSuffix)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	s.prune()
	file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		s.open[name] = true
	}
	return file, err
}

func (s *shelf) close(file *os.File) error {
	err := errors.Join(file.Sync(), file.Close())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prune() // while it is spared, so that the newest is kept whatever its size
	delete(s.open, filepath.Base(file.Name()))
	return err
}

// prune removes the finished recordings that were written longest ago, until all fit the limit.
func (s *shelf) prune() {
	entries, _ := os.ReadDir(s.dir) // what it cannot list, it cannot remove
	var files []fs.FileInfo
	var total int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(info.Name()) == recordingSuffix {
			files, total = append(files, info), total+info.Size()
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if total > s.limit && !s.open[file.Name()] && os.Remove(filepath.Join(s.dir, file.Name())) == nil {
			total -= file.Size()
		}
	}
}

// reel writes one session's blocks to files, each of which starts with a keyframe.
type reel struct {
	shelf  *shelf
	header replay.Header
	log    *slog.Logger

	file    *os.File // nil from a failure until the next keyframe
	size    int64
	encoder replay.Encoder
	buf     []byte
}

// write reports whether a block reached a file.
func (r *reel) write(b *replay.Block) bool {
	if b.Keyframe != nil && r.size >= min(fullRecording, r.shelf.limit/8) {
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
	if r.file, err = r.shelf.create(r.header.Started, r.header.Session, tick); err == nil {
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
	return r.shelf.close(file)
}
