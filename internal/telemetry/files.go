package telemetry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/tickwire/tickwire/internal/shelf"
	"github.com/tickwire/tickwire/session/replay"
)

const (
	suffix = ".twtl"
	// mostRead is twice the size of a full file, and bounds the memory that a stray one takes.
	mostRead = 128 << 20
)

// files is a store in a directory or, for reading, one file.
type files struct {
	*shelf.Roll
	shelf *shelf.Shelf
	read  map[string]int64 // bytes, by path
}

func newFiles(dir string, limit int64) *files {
	s := shelf.New(dir, suffix, limit)
	return &files{Roll: s.Roll(), shelf: s}
}

// each calls next with every file's path, size and offset, and keeps the offset that it returns.
func (f *files) each(next func(path string, size, offset int64) int64) error {
	dir := f.shelf.Dir()
	place, err := os.Stat(dir)
	if err != nil {
		return err
	}
	all := f.shelf.Files()
	if !place.IsDir() {
		dir, all = filepath.Dir(dir), []fs.FileInfo{place}
	}
	read := make(map[string]int64, len(all))
	for _, info := range all {
		path := filepath.Join(dir, info.Name())
		read[path] = next(path, info.Size(), f.read[path])
	}
	f.read = read
	return nil
}

func (f *files) Skip(context.Context) error {
	return f.each(func(_ string, size, _ int64) int64 { return size })
}

func (f *files) Read(ctx context.Context, visit func(replay.Batch), damaged func(error)) error {
	return f.each(func(path string, size, offset int64) int64 {
		if offset >= size || ctx.Err() != nil {
			return offset
		}
		data, err := readFrom(path, offset)
		for err == nil && len(data) > 0 {
			var batch replay.Batch
			var n int
			if batch, n, err = replay.ReadBatch(data); err == nil {
				visit(batch)
				data, offset = data[n:], offset+int64(n)
			}
		}
		// A last batch may be half written, and an old file removed, at any time.
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, fs.ErrNotExist) {
			return offset
		}
		damaged(fmt.Errorf("%s, from byte %d: %w", path, offset, err))
		return math.MaxInt64
	})
}

func readFrom(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.NewSectionReader(file, offset, mostRead))
}
