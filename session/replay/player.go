package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/rewind"
)

// Difference is the error of a tick after which the world is not as it was recorded.
type Difference struct {
	Tick uint64 `json:"tick"`
	// Fields names what differs, as [ecs.Digest] does.
	Fields []string `json:"fields"`
}

func (d *Difference) Error() string {
	return fmt.Sprintf("tick %d differs from the recording in %s", d.Tick, strings.Join(d.Fields, ", "))
}

// Player runs a recording.
type Player struct {
	file   *File
	game   *ecs.Game
	world  *ecs.World
	inputs *input.Buffer
	digest *ecs.Digest
	places []int    // of the digest's hashes among the file's, or -1
	sums   []uint32 // the file's

	next    int // block
	entries []byte
	reader  Reader
	broken  error // stands until a seek
}

// NewPlayer returns a player that stands at a file's first keyframe.
func NewPlayer(game *ecs.Game, file *File) (*Player, error) {
	switch {
	case file.Game != game.Name():
		return nil, fmt.Errorf("it is a recording of game %q, not %q", file.Game, game.Name())
	case file.Schema != schemaOf(game):
		return nil, fmt.Errorf("it is of another version of game %q: its components, inputs, events or assets were not this build's (schema %q, not %q)",
			game.Name(), file.Schema, schemaOf(game))
	}
	p := &Player{file: file, game: game, inputs: input.NewIntake(game).NewBuffer(new(input.Stats)), sums: make([]uint32, len(file.Fields))}
	if err := p.restore(0); err != nil {
		return nil, err
	}
	for _, name := range p.digest.Names {
		p.places = append(p.places, slices.Index(file.Fields, name))
	}
	return p, nil
}

// World returns the world, which the caller must not change. A seek, or a gap in the recording, replaces it.
func (p *Player) World() *ecs.World { return p.world }

// Verify plays a file's bytes to their end, and returns the first thing that is wrong.
func Verify(game *ecs.Game, data []byte) error {
	file, err := Open(data)
	if err != nil {
		return err
	}
	p, err := NewPlayer(game, file)
	for err == nil {
		err = p.Step()
	}
	if errors.Is(err, io.EOF) {
		return file.Damage
	}
	return err
}

// Step runs the next tick. It returns [io.EOF] if there is none, and a
// [*Difference] if its outcome is not the recorded one; play may go on after that.
func (p *Player) Step() error {
	if p.broken != nil {
		return p.broken
	}
	if p.broken = p.play(); p.broken != nil {
		return p.broken
	}
	var differing []string
	for i, sum := range p.digest.Sums() {
		if at := p.places[i]; at >= 0 && sum != p.sums[at] {
			differing = append(differing, p.digest.Names[i])
		}
	}
	if differing != nil {
		return &Difference{p.world.Tick(), differing}
	}
	return nil
}

// Seek moves to a tick, or to the first after it that the file has, or to the last. It checks no hashes.
func (p *Player) Seek(tick uint64) error {
	tick = min(max(tick, p.file.First()), p.file.Last())
	key := 0
	for i, b := range p.file.blocks {
		if b.keyframe != nil && (b.after <= tick || p.file.blocks[i-1].last() < tick) {
			key = i
		}
	}
	if now, from := p.world.Tick(), p.file.blocks[key].after; p.broken != nil || now > max(tick, from) || now < from {
		if p.broken = p.restore(key); p.broken != nil {
			return p.broken
		}
	}
	for p.broken == nil && p.world.Tick() < tick {
		p.broken = p.play()
	}
	return p.broken
}

// restore starts again from a block's keyframe.
func (p *Player) restore(block int) error {
	b := p.file.blocks[block]
	save, err := decompressor().DecodeAll(b.keyframe, nil)
	if err != nil {
		return fmt.Errorf("the keyframe of tick %d: %w", b.after, err)
	}
	world, err := ecs.Restore(p.game, save)
	switch {
	case err != nil:
		return fmt.Errorf("the keyframe of tick %d: %w", b.after, err)
	case world.Tick() != b.after:
		return fmt.Errorf("the keyframe of tick %d is of tick %d", b.after, world.Tick())
	}
	p.world, p.digest = world, ecs.NewDigest(world)
	rewind.Of(world).Recall = p.recall
	return p.load(block)
}

func (p *Player) load(block int) (err error) {
	if p.entries, err = decompressor().DecodeAll(p.file.blocks[block].entries, p.entries[:0]); err != nil {
		return fmt.Errorf("the block after tick %d: %w", p.file.blocks[block].after, err)
	}
	p.next = block + 1
	p.reader.Reset(p.entries)
	clear(p.sums)
	return nil
}

// play runs entries up to the end of a tick.
func (p *Player) play() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game panicked at tick %d: %v\n%s", p.world.Tick(), cause, debug.Stack())
		}
	}()
	for {
		entry, ok := p.reader.Next()
		switch {
		case !ok:
			err = p.turn()
		case entry.Kind == ecs.EntryDone:
			return p.readSums(entry.Data)
		case !p.redo(entry):
			err = p.malformed()
		}
		if err != nil {
			return err
		}
	}
}

// turn goes on to the next block. It restores a keyframe only across a gap, so that one run is checked throughout.
func (p *Player) turn() error {
	switch {
	case p.reader.Err() != nil:
		return p.malformed()
	case p.next == len(p.file.blocks):
		return io.EOF
	case p.file.blocks[p.next].after == p.world.Tick():
		return p.load(p.next)
	}
	return p.restore(p.next)
}

func (p *Player) malformed() error {
	return fmt.Errorf("after tick %d: %w", p.world.Tick(), errMalformed)
}

func (p *Player) readSums(changed []byte) error {
	r := Reader{rest: changed}
	for at := uint64(0); len(r.rest) > 0; at++ {
		at += r.number()
		sum := r.take(4)
		if r.err != nil || at >= uint64(len(p.sums)) {
			return p.malformed()
		}
		p.sums[at] = binary.LittleEndian.Uint32(sum)
	}
	return nil
}
