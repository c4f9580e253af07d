package replay

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/tickwire/tickwire/ecs"
)

// A file is its magic, its version and frames. docs/replays.md gives the format.
const (
	magic   = "TWRP"
	version = 1
)

// The kinds of frame.
const (
	headerFrame byte = iota + 1
	keyframeFrame
	entriesFrame
	endFrame
	batchFrame
)

// head starts a frame. A checksum of it follows, so that a damaged size is not taken for a file cut short.
type head struct {
	Kind             byte
	After            uint64
	Ticks, Size, Sum uint32
}

const headSize = 1 + 8 + 3*4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header says what a file is a recording of.
type Header struct {
	Game     string `json:"game"`
	Schema   string `json:"schema"`
	TickRate int    `json:"tick_rate"`
	// Fields names the hashes, as [ecs.Digest] does.
	Fields []string `json:"fields"`
	// Labels are those of the game's [Label] options.
	Labels map[string]string `json:"labels,omitempty"`
	// Session and Started are for the caller to fill.
	Session string    `json:"session,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

type labels map[string]string

// Label puts a note in the header of a game's recordings, such as how to build that game again.
func Label(name, value string) ecs.Option {
	return func(g *ecs.Game) error {
		all := ecs.Extension[labels](g)
		if *all == nil {
			*all = labels{}
		}
		(*all)[name] = value
		return nil
	}
}

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(2)) // constant options
	return encoder
})

// Encoder makes a file's bytes: [Encoder.Begin], then blocks, of which the first
// has a keyframe, then [Encoder.End]. Its zero value is ready.
type Encoder struct{ save []byte }

// Begin appends the start of a file.
func (e *Encoder) Begin(buf []byte, header Header) []byte {
	text, _ := json.Marshal(header) // only a year past 9999 fails
	return appendFrame(append(append(buf, magic...), version), head{Kind: headerFrame}, text)
}

// Block appends a block.
func (e *Encoder) Block(buf []byte, b *Block) []byte {
	if b.Keyframe != nil {
		e.save = b.Keyframe.Save(e.save[:0])
		buf = appendFrame(buf, head{Kind: keyframeFrame, After: b.After}, e.save)
	}
	return appendFrame(buf, head{Kind: entriesFrame, After: b.After, Ticks: uint32(b.Ticks)}, b.Entries)
}

// End appends the mark without which a file counts as cut short.
func (e *Encoder) End(buf []byte) []byte { return appendFrame(buf, head{Kind: endFrame}, nil) }

func appendFrame(buf []byte, h head, content []byte) []byte {
	start := len(buf)
	buf = compressor().EncodeAll(content, append(buf, make([]byte, headSize+crc32.Size)...))
	packed := buf[start+headSize+crc32.Size:]
	h.Size, h.Sum = uint32(len(packed)), crc32.Checksum(packed, castagnoli)
	_, _ = binary.Encode(buf[start:], binary.LittleEndian, h) // it fits
	binary.LittleEndian.PutUint32(buf[start+headSize:], crc32.Checksum(buf[start:][:headSize], castagnoli))
	return buf
}
