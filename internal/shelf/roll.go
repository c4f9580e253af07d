package shelf

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// Roll appends records to a shelf, in one file after another. No record is split between two. One goroutine may use it.
type Roll struct {
	shelf *Shelf
	// writer tells this roll's files from those of other processes.
	writer string
	files  int
	file   *os.File
	size   int64
}

// Roll returns a roll, which makes its first file when it is first written to.
func (s *Shelf) Roll() *Roll { return &Roll{shelf: s, writer: strings.ToLower(rand.Text()[:6])} }

// Write appends one record. After a failure the next starts a new file.
func (r *Roll) Write(record []byte) (n int, err error) {
	if r.file != nil && (r.size+int64(len(record)) > r.shelf.FileSize() || r.removed()) {
		_ = r.Close() // this record may yet reach the next file
	}
	if r.file == nil {
		r.files++
		if r.file, err = r.shelf.Create(time.Now(), fmt.Sprintf("%s-%06d", r.writer, r.files)); err != nil {
			return 0, err
		}
	}
	if n, err = r.file.Write(record); err != nil {
		return 0, errors.Join(err, r.abandon())
	}
	r.size += int64(n)
	return n, nil
}

// removed reports whether an operator, or another process on the same shelf, has taken the file away.
func (r *Roll) removed() bool {
	_, err := os.Stat(r.file.Name())
	return err != nil
}

// abandon closes a file without the part of a record that it may end in, so that a full disk leaves no litter.
func (r *Roll) abandon() error {
	name, size := r.file.Name(), r.size
	err := errors.Join(r.file.Truncate(size), r.Close())
	if size == 0 {
		return os.Remove(name)
	}
	return err
}

// Close finishes the present file.
func (r *Roll) Close() error {
	file := r.file
	if r.file, r.size = nil, 0; file == nil {
		return nil
	}
	return r.shelf.Close(file)
}
