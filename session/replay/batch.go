package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/tickwire/tickwire/systems/moderation"
)

// A batch is its magic, its version and one frame. docs/telemetry.md gives the format.
const (
	batchMagic   = "TWTL"
	batchVersion = 1
)

// Batch is one block of telemetry, with all that is needed to read it alone.
type Batch struct {
	Game     string    `json:"game"`
	Schema   string    `json:"schema"`
	TickRate int       `json:"tick_rate"`
	Session  string    `json:"session"`
	Time     time.Time `json:"time"`
	// Limits are those that the game declares.
	Limits moderation.Limits `json:"limits"`

	// These are as in a [Block].
	After, Ticks uint64 `json:"-"`
	Entries      []byte `json:"-"`
}

// Append appends the batch as it is stored and sent.
func (b Batch) Append(buf []byte) []byte {
	about, _ := json.Marshal(b) // limits are checked to be finite
	buf = append(append(buf, batchMagic...), batchVersion)
	return appendFrame(buf, head{Kind: batchFrame, After: b.After, Ticks: uint32(b.Ticks)}, append(append(about, '\n'), b.Entries...))
}

// ReadBatch reads the batch at the start of data, and returns its size.
// The error is [io.ErrUnexpectedEOF] if only a part of one is there.
func ReadBatch(data []byte) (b Batch, size int, err error) {
	const prefix = len(batchMagic) + 1
	switch {
	case len(data) < prefix || len(bytes.TrimLeft(data, "\x00")) == 0:
		return b, 0, io.ErrUnexpectedEOF
	case !bytes.HasPrefix(data, []byte(batchMagic)):
		return b, 0, errors.New("it is not Tickwire telemetry")
	case data[prefix-1] != batchVersion:
		return b, 0, fmt.Errorf("its format is version %d, and this build reads version %d", data[prefix-1], batchVersion)
	}
	h, packed, err := readFrame(data[prefix:])
	if errors.Is(err, errCut) {
		return b, 0, io.ErrUnexpectedEOF
	} else if err != nil {
		return b, 0, err
	}
	content, err := decompressor().DecodeAll(packed, nil)
	if err != nil {
		return b, 0, err
	}
	about, entries, _ := bytes.Cut(content, []byte("\n"))
	if json.Unmarshal(about, &b) != nil || h.Kind != batchFrame || b.TickRate < 1 || b.Limits.Check() != nil {
		return b, 0, errors.New("a batch is malformed")
	}
	b.After, b.Ticks, b.Entries = h.After, uint64(h.Ticks), entries
	return b, prefix + headSize + crc32.Size + len(packed), nil
}
