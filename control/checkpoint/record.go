// Package checkpoint turns a session's successive images into a stream of full
// and delta records, and keeps such streams in a directory or in S3. It treats an
// image as opaque bytes. docs/checkpoints.md gives the formats.
package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"
)

// MaxImage is the size in bytes of the largest image that can be decoded or stored.
const MaxImage = 512 << 20

const (
	magic   = "TWCK"
	version = 1

	headerSize   = 34
	checksumSize = 8
	// maxRecord leaves room for an image that does not compress.
	maxRecord = MaxImage + MaxImage/64
)

// ErrCorrupt reports a record that is not whole.
var ErrCorrupt = errors.New("the record is torn or corrupt")

type header struct {
	delta bool
	// The sizes of the payload as stored and as decompressed, and of the image.
	packed, plain, image uint32
	// These hashes are not CRCs: images end in their own, which would cancel out.
	baseHash, imageHash uint64
}

func (h header) put(to []byte) {
	to = append(append(to[:0], magic...), version, 0)
	if h.delta {
		to[len(to)-1] = 1
	}
	for _, size := range [...]uint32{h.packed, h.plain, h.image} {
		to = binary.LittleEndian.AppendUint32(to, size)
	}
	binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(to, h.baseHash), h.imageHash)
}

func (h header) recordSize() int { return headerSize + int(h.packed) + checksumSize }

func parseHeader(record []byte) (header, error) {
	switch {
	case len(record) < headerSize:
		return header{}, fmt.Errorf("%w: it has only %d bytes", ErrCorrupt, len(record))
	case !bytes.HasPrefix(record, []byte(magic)) || record[5] > 1:
		return header{}, fmt.Errorf("%w: it does not start as a checkpoint does", ErrCorrupt)
	case record[4] != version:
		return header{}, fmt.Errorf("the record's format is version %d, and this build reads version %d", record[4], version)
	}
	le := binary.LittleEndian
	h := header{
		delta: record[5] == 1, packed: le.Uint32(record[6:]), plain: le.Uint32(record[10:]), image: le.Uint32(record[14:]),
		baseHash: le.Uint64(record[18:]), imageHash: le.Uint64(record[26:]),
	}
	if h.image > MaxImage || h.plain > MaxImage || h.packed > maxRecord-headerSize-checksumSize {
		return header{}, fmt.Errorf("%w: it claims over %d MiB", ErrCorrupt, MaxImage>>20)
	}
	return h, nil
}

// verify checks that a record is whole, without decompressing it.
func verify(record []byte) (header, error) {
	h, err := parseHeader(record)
	if err != nil {
		return h, err
	}
	if len(record) != h.recordSize() {
		return h, fmt.Errorf("%w: it has %d bytes, not %d", ErrCorrupt, len(record), h.recordSize())
	}
	if end := len(record) - checksumSize; xxhash.Sum64(record[:end]) != binary.LittleEndian.Uint64(record[end:]) {
		return h, fmt.Errorf("%w: the checksum differs", ErrCorrupt)
	}
	return h, nil
}

// ReadRecord reads a stream's next record, reusing buf's memory. It returns
// [io.EOF] only if the stream ends between records.
func ReadRecord(r io.Reader, buf []byte) ([]byte, error) {
	buf = append(buf[:0], make([]byte, headerSize)...)
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, err
	}
	h, err := parseHeader(buf)
	if err != nil {
		return nil, err
	}
	record := bytes.NewBuffer(buf) // it grows with what arrives, not with what is claimed
	if _, err = io.CopyN(record, r, int64(h.recordSize()-headerSize)); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return record.Bytes(), err
}
