package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const (
	private       = 0o700
	partialSuffix = ".partial"
)

type dir struct{ root string }

// OpenDir returns a store in a directory, which it creates if need be. What it
// creates is private to the user.
func OpenDir(path string) (Store, error) {
	if err := os.MkdirAll(path, private); err != nil {
		return nil, fmt.Errorf("checkpoint: the store's directory: %w", err)
	}
	_ = syncDir(filepath.Dir(filepath.Clean(path))) // it may be another user's, and unreadable
	return dir{path}, nil
}

func (d dir) Put(_ context.Context, folder, name string, record []byte) error {
	folder = filepath.Join(d.root, folder)
	if _, err := os.Stat(folder); err != nil {
		if err := errors.Join(os.MkdirAll(folder, private), syncDir(d.root)); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(folder, name+".*"+partialSuffix)
	if err != nil {
		return err
	}
	if _, err = file.Write(record); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(folder, name))
	}
	if err != nil {
		return errors.Join(err, ignoreMissing(os.Remove(file.Name())))
	}
	return syncDir(folder)
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" { // it cannot sync a directory
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (d dir) Get(_ context.Context, folder, name string) ([]byte, error) {
	path := filepath.Join(d.root, folder, name)
	if info, err := os.Stat(path); err == nil && (info.Size() > maxRecord || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%w: it is too large, or not a file", ErrCorrupt)
	}
	record, err := os.ReadFile(path)
	if errors.Is(err, syscall.EIO) { // a bad sector spoils one record, not the store
		err = fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return record, err
}

func (d dir) List(_ context.Context, folder string) (names []string, err error) {
	files, err := os.ReadDir(filepath.Join(d.root, folder))
	for _, file := range files {
		names = append(names, file.Name())
	}
	if errors.Is(err, fs.ErrNotExist) { // an unmounted store must not pass for an empty one
		_, err = os.Stat(d.root)
	}
	return names, err
}

// Delete also removes what a crash left of earlier records, and of any once
// the last is gone, and then the folder.
func (d dir) Delete(ctx context.Context, folder, name string) error {
	if err := ignoreMissing(os.Remove(filepath.Join(d.root, folder, name))); err != nil {
		return err
	}
	names, err := d.List(ctx, folder)
	var partial []string
	for _, other := range names {
		if strings.HasSuffix(other, partialSuffix) {
			partial = append(partial, other)
		}
	}
	last := len(partial) == len(names)
	for _, other := range partial {
		if last || other < name {
			err = errors.Join(err, ignoreMissing(os.Remove(filepath.Join(d.root, folder, other))))
		}
	}
	if last {
		_ = os.Remove(filepath.Join(d.root, folder)) // unless a record has just arrived
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
