package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
)

const (
	// coders is how many records a process compresses at once, so that a large one does not hold up a standby's.
	coders = 2
	window = 128 << 10
	// maxRatio is zstd's best: four bytes that stand for a block of 128 KiB.
	maxRatio = 1 << 15
)

// All of a process's sessions share these. Their options are constant and valid.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(coders), zstd.WithZeroFrames(true),
			zstd.WithWindowSize(window), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(coders), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxImage))
		return d
	})
	differs = sync.Pool{New: func() any { return new(differ) }}
)

// Encoder makes the records of one stream. Its zero value is ready.
type Encoder struct {
	base     []byte
	baseHash uint64
}

// Full appends a record that stands alone.
func (e *Encoder) Full(buf, image []byte) []byte { return e.record(buf, header{}, image, image) }

// Delta appends a record of how image differs from the one before. It is a full
// one if there was none before, or if nothing would be gained.
func (e *Encoder) Delta(buf, image []byte) []byte {
	d := differs.Get().(*differ)
	defer differs.Put(d)
	if edits := d.diff(e.base, image); len(edits) < len(image) {
		return e.record(buf, header{delta: true, baseHash: e.baseHash}, edits, image)
	}
	return e.Full(buf, image)
}

func (e *Encoder) record(buf []byte, h header, payload, image []byte) []byte {
	e.base, e.baseHash = append(e.base[:0], image...), xxhash.Sum64(image)
	start := len(buf)
	buf = compressor().EncodeAll(payload, append(buf, make([]byte, headerSize)...))
	h.packed, h.plain, h.image, h.imageHash = uint32(len(buf)-start-headerSize), uint32(len(payload)), uint32(len(image)), e.baseHash
	h.put(buf[start:])
	return binary.LittleEndian.AppendUint64(buf, xxhash.Sum64(buf[start:]))
}

// ErrNoBase reports a delta that does not follow the last record decoded.
var ErrNoBase = errors.New("the record is a delta from an image that is missing")

// Decoder reads the records of one stream. Its zero value is ready.
type Decoder struct {
	image, next, edits []byte
	hash               uint64
}

// Decode returns a record's image, which the caller must not change, and which
// is valid until Decode next succeeds. An error leaves the decoder as it was.
func (d *Decoder) Decode(record []byte) ([]byte, error) {
	h, err := verify(record)
	if err != nil {
		return nil, err
	}
	payload := record[headerSize : len(record)-checksumSize]
	switch {
	case !h.delta:
		d.next, err = decompress(d.next, payload, int(h.plain))
	case h.baseHash != d.hash:
		return nil, ErrNoBase
	default:
		if d.edits, err = decompress(d.edits, payload, int(h.plain)); err == nil {
			d.next, err = patch(d.next[:0], d.image, d.edits, int(h.image))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if len(d.next) != int(h.image) || xxhash.Sum64(d.next) != h.imageHash {
		return nil, fmt.Errorf("%w: it does not give the image that it names", ErrCorrupt)
	}
	d.image, d.next, d.hash = d.next, d.image, h.imageHash
	return d.image, nil
}

// decompress never writes more than size bytes.
func decompress(buf, packed []byte, size int) ([]byte, error) {
	if size/maxRatio > len(packed) {
		return buf, errors.New("it claims more than it can hold")
	}
	buf = slices.Grow(buf[:0], size)
	plain, err := decompressor().DecodeAll(packed, buf[:0:size])
	return append(buf, plain...), err // in place, and with buf's whole capacity
}
