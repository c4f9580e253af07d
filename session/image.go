package session

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// An image is its magic and version, the world's save, a JSON record, and that
// record's length and checksum. docs/resume.md gives the format.
const (
	imageMagic   = "TWIM"
	imageVersion = 1
	trailerSize  = 8
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Image is a copy of a session at one tick. The zero Image is ready, and one
// that is copied into again allocates nothing.
type Image struct {
	world  ecs.Snapshot
	tick   uint64
	record record
}

// record is what a session keeps beside its world.
type record struct {
	Taken  time.Duration
	Held   []heldRecord   `json:",omitempty"`
	Tokens []tokensRecord `json:",omitempty"`
	Late   latecomers     `json:",omitzero"`
	Live   *live          `json:",omitempty"`
}

type heldRecord struct {
	Seat ecs.SeatID
	Left time.Duration
}

type tokensRecord struct {
	Player         string
	Spent, Revoked time.Duration
}

// Copy copies a session that has not ended, between ticks. The rest of the work is [Image.Encode]'s.
func (s *Session) Copy(into *Image) {
	s.world.Copy(&into.world)
	r := &into.record
	into.tick, *r = s.world.Tick(), record{Taken: s.tickedAt, Held: r.Held[:0], Tokens: r.Tokens[:0]}
	for _, held := range s.held {
		r.Held = append(r.Held, heldRecord{held.seat.ID(), held.until - r.Taken})
	}
	for player, t := range s.tokens {
		r.Tokens = append(r.Tokens, tokensRecord{player, t.spent, t.revoked})
	}
	if r.Taken < s.late.Until {
		r.Late = latecomers{Since: s.late.Since, Until: s.late.Until, Displaced: maps.Clone(s.late.Displaced)}
	}
}

// Tick returns the last tick that the image's world had run.
func (i *Image) Tick() uint64 { return i.tick }

// Frozen reports whether the image holds connections, and so their keys. Such an image must never be stored.
func (i *Image) Frozen() bool { return i.record.Live != nil }

// NonFinite returns the fields whose NaN or infinity the last [Image.Encode] replaced.
func (i *Image) NonFinite() []string { return i.world.NonFinite() }

// Encode appends the image's bytes to buf. It may run on any goroutine, though not during a copy into the image.
func (i *Image) Encode(buf []byte) []byte {
	buf = i.world.Save(append(append(buf, imageMagic...), imageVersion))
	slices.SortFunc(i.record.Tokens, func(a, b tokensRecord) int { return strings.Compare(a.Player, b.Player) })
	text, err := json.Marshal(&i.record)
	if err != nil { // only a connection can hold a number that JSON cannot, and its player can resume
		plain := i.record
		plain.Live = nil
		text, _ = json.Marshal(&plain)
	}
	return le.AppendUint32(le.AppendUint32(append(buf, text...), uint32(len(text))), crc32.Checksum(text, castagnoli))
}

func decodeImage(image []byte) (save []byte, r record, err error) {
	body, isImage := bytes.CutPrefix(image, []byte(imageMagic))
	if !isImage || len(body) < 1+trailerSize {
		return nil, r, errors.New("it is not the image of a session")
	}
	if body[0] != imageVersion {
		return nil, r, fmt.Errorf("its format is version %d, and this build reads up to %d", body[0], imageVersion)
	}
	body, trailer := body[1:len(body)-trailerSize], body[len(body)-trailerSize:]
	split := int64(len(body)) - int64(le.Uint32(trailer))
	if split < 0 || crc32.Checksum(body[split:], castagnoli) != le.Uint32(trailer[4:]) {
		return nil, r, errors.New("it is truncated or corrupt: the checksum differs")
	}
	err = json.Unmarshal(body[split:], &r)
	return body[:split], r, err
}
