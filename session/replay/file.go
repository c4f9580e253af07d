package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// MaxFileSize is the size of the largest file that is worth handing to [Open].
	MaxFileSize = 2 << 30
	// maxContent bounds what one frame may expand to.
	maxContent = 512 << 20
	maxTick    = 1 << 53 // a page counts ticks in floats
)

var errCut = errors.New("it is cut short")

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxContent), zstd.WithDecoderConcurrency(1)) // constant options
	return decoder
})

// File is a recording. It never changes, so many players may share it.
type File struct {
	Header
	// Cut says that the file has no end: its writer crashed, or is still writing.
	Cut bool
	// Damage, if not nil, says why only the start of the file can be read.
	Damage error

	blocks []storedBlock
}

// storedBlock is a [Block] whose parts are compressed.
type storedBlock struct {
	after, ticks      uint64
	keyframe, entries []byte
}

func (b storedBlock) last() uint64 { return b.after + b.ticks }

// Open checks a file's bytes, which it keeps. A file that is cut short or
// damaged is read up to there, and is an error only if no block comes before.
func Open(data []byte) (*File, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	switch {
	case !ok || len(rest) == 0:
		return nil, errors.New("it is not a Tickwire recording")
	case rest[0] != version:
		return nil, fmt.Errorf("its format is version %d, and this build reads version %d", rest[0], version)
	}
	f := new(File)
	left, err := f.read(rest[1:])
	if f.Cut = errors.Is(err, errCut); err != nil && !f.Cut {
		err = fmt.Errorf("it is damaged at byte %d: %w", len(data)-left, err)
		f.Damage = err
	}
	switch {
	case len(f.blocks) > 0:
		return f, nil
	case f.Damage != nil:
		return nil, err
	}
	return nil, errors.New("it ends before its first second of play")
}

// read takes in frames, and returns how many bytes are left after the last good one.
func (f *File) read(rest []byte) (left int, err error) {
	var keyframe []byte
	for first := true; ; first = false {
		h, packed, err := readFrame(rest)
		switch {
		case err != nil:
		case first != (h.Kind == headerFrame):
			err = errors.New("the header is out of place")
		case h.Kind == headerFrame:
			err = f.readHeader(packed)
		case h.Kind == keyframeFrame:
			keyframe = packed
		case h.Kind == entriesFrame:
			err, keyframe = f.add(storedBlock{h.After, uint64(h.Ticks), keyframe, packed}), nil
		case h.Kind != endFrame:
			err = fmt.Errorf("a frame is of unknown kind %d", h.Kind)
		case len(rest) > headSize+crc32.Size+len(packed):
			err = errors.New("something follows its end")
		default:
			return 0, nil
		}
		if err != nil {
			return len(rest), err
		}
		rest = rest[headSize+crc32.Size+len(packed):]
	}
}

func readFrame(rest []byte) (h head, packed []byte, err error) {
	// A file system may leave zeros in place of what a crash kept it from writing.
	if len(rest) < headSize+crc32.Size || len(bytes.TrimLeft(rest, "\x00")) == 0 {
		return h, nil, errCut
	}
	if crc32.Checksum(rest[:headSize], castagnoli) != binary.LittleEndian.Uint32(rest[headSize:]) {
		return h, nil, errors.New("a frame's head fails its checksum")
	}
	_, _ = binary.Decode(rest, binary.LittleEndian, &h) // it is all there
	if rest = rest[headSize+crc32.Size:]; uint64(h.Size) > uint64(len(rest)) {
		return h, nil, errCut
	}
	if crc32.Checksum(rest[:h.Size], castagnoli) != h.Sum {
		return h, nil, errors.New("a frame fails its checksum")
	}
	return h, rest[:h.Size], nil
}

func (f *File) readHeader(packed []byte) error {
	text, err := decompressor().DecodeAll(packed, nil)
	if err == nil {
		err = json.Unmarshal(text, &f.Header)
	}
	if err == nil && f.TickRate < 1 {
		err = errors.New("the header has no tick rate")
	}
	return err
}

func (f *File) add(b storedBlock) error {
	switch {
	case b.after > maxTick, len(f.blocks) > 0 && b.after < f.Last():
		return errors.New("a block is out of order")
	case b.keyframe == nil && (len(f.blocks) == 0 || b.after != f.Last()):
		return errors.New("a block lacks its keyframe")
	}
	f.blocks = append(f.blocks, b)
	return nil
}

// First returns the tick of the first keyframe; play starts with the one after.
func (f *File) First() uint64 { return f.blocks[0].after }

// Last returns the last whole tick.
func (f *File) Last() uint64 { return f.blocks[len(f.blocks)-1].last() }

// DroppedTicks counts the ticks between the first and the last that the file lacks.
func (f *File) DroppedTicks() uint64 {
	dropped := f.Last() - f.First()
	for _, b := range f.blocks {
		dropped -= b.ticks
	}
	return dropped
}
