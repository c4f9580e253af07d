// Package shelf keeps a directory of private files to a size, by removing the oldest.
package shelf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// fullFile is the most that [Shelf.FileSize] returns.
const fullFile = 64 << 20

// Shelf is the files in a directory that have one suffix. It is safe for concurrent use.
type Shelf struct {
	dir, suffix string
	limit       int64

	mu   sync.Mutex
	open map[string]bool // by name
}

// New returns a shelf whose files take at most limit bytes, apart from what is being written.
func New(dir, suffix string, limit int64) *Shelf {
	return &Shelf{dir: dir, suffix: suffix, limit: limit, open: map[string]bool{}}
}

// Dir returns the directory.
func (s *Shelf) Dir() string { return s.dir }

// FileSize returns the size at which a writer should go on in a new file.
func (s *Shelf) FileSize() int64 { return min(fullFile, s.limit/8) }

// Create makes a file named TIME-name, which is not removed until it is given to [Shelf.Close].
func (s *Shelf) Create(now time.Time, name string) (*os.File, error) {
	name = now.UTC().Format("20060102T150405Z-") + name + s.suffix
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

// Close finishes a file.
func (s *Shelf) Close(file *os.File) error {
	err := errors.Join(file.Sync(), file.Close())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prune() // while it is spared, so that the newest is kept whatever its size
	delete(s.open, filepath.Base(file.Name()))
	return err
}

// Files returns the shelf's files, from the one written longest ago.
func (s *Shelf) Files() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(s.dir) // one that is not there yet is empty
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(info.Name()) == s.suffix {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}

func (s *Shelf) prune() {
	files, total := s.Files(), int64(0)
	for _, file := range files {
		total += file.Size()
	}
	for _, file := range files {
		if total > s.limit && !s.open[file.Name()] && os.Remove(filepath.Join(s.dir, file.Name())) == nil {
			total -= file.Size()
		}
	}
}
