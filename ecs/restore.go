package ecs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs/internal/store"
	"github.com/tickwire/tickwire/wire"
)

var errMalformedSave = errors.New("it is malformed")

// Restore rebuilds the world that [World.Save] described. Components, resources
// and fields are matched by name: those that the game no longer has are
// dropped, and new fields start at zero, or at their resource's initial value.
// A field whose type has changed is an error.
func Restore(game *Game, save []byte) (*World, error) {
	w, err := restore(game, save)
	if err != nil {
		return nil, fmt.Errorf("ecs: cannot restore the save: %w", err)
	}
	return w, nil
}

func restore(game *Game, save []byte) (*World, error) {
	if len(save) < len(saveMagic)+crc32.Size || !bytes.HasPrefix(save, []byte(saveMagic)) {
		return nil, errors.New("it is not a saved world")
	}
	body := save[:len(save)-crc32.Size]
	l := &loader{rest: body[len(saveMagic):]}
	if version := l.number(); version != saveVersion {
		return nil, fmt.Errorf("its format is version %d, and this build reads up to %d", version, saveVersion)
	}
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(save[len(body):]) {
		return nil, errors.New("it is truncated or corrupt: the checksum differs")
	}
	if name := l.text(); name != game.name {
		return nil, fmt.Errorf("it is of game %q, not %q", name, game.name)
	}
	random := l.text()
	w := l.match(game)
	l.fail(w.pcg.UnmarshalBinary([]byte(random)))
	w.tick = l.number()
	l.seats(w)
	l.resources(w)
	l.tables(w, l.components(game))
	l.sections(w)
	return w, l.err
}

// loader reads a save. After an error it reads zeros, so that loops end.
type loader struct {
	rest []byte
	err  error
}

func (l *loader) fail(err error) {
	if err != nil && l.err == nil {
		l.err, l.rest = err, nil
	}
}

func (l *loader) number() uint64 {
	v, n := binary.Uvarint(l.rest)
	if n <= 0 {
		l.fail(errMalformedSave)
		return 0
	}
	l.rest = l.rest[n:]
	return v
}

// count reads the length of a list, which cannot exceed the bytes that are left.
func (l *loader) count() int {
	n := l.number()
	if n > uint64(len(l.rest)) {
		l.fail(errMalformedSave)
		return 0
	}
	return int(n)
}

func (l *loader) take(n int) []byte {
	if n > len(l.rest) {
		l.fail(errMalformedSave)
		return nil
	}
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *loader) text() string { return string(l.take(l.count())) }

func (l *loader) list() []uint32 {
	raw := l.take(4 * l.count())
	values := make([]uint32, len(raw)/4)
	for i := range values {
		values[i] = binary.LittleEndian.Uint32(raw[4*i:])
	}
	return values
}

func (l *loader) match(game *Game) *World {
	settings := Settings{Seed: l.number(), Seats: int(min(l.number(), MaxSeats)), Match: l.text()}
	var arrived []bool
	for left := l.count(); left > 0 && l.err == nil; left-- {
		settings.Roster, arrived = append(settings.Roster, l.player()), append(arrived, l.number() != 0)
	}
	if err := game.CheckSettings(settings.Match); err != nil {
		l.fail(err)
		settings.Match = ""
	}
	w := NewEmptyWorld(game, settings)
	w.match.arrived, w.match.closed, w.match.ended = arrived, l.number() != 0, l.number() != 0
	w.match.reason = l.text()
	return w
}

func (l *loader) player() Player {
	p := Player{ID: l.text(), Party: l.text(), Team: Team(l.number())}
	for left := l.count(); left > 0 && l.err == nil; left-- {
		if p.Claims == nil {
			p.Claims = map[string]string{}
		}
		name := l.text()
		p.Claims[name] = l.text()
	}
	return p
}

func (l *loader) seats(w *World) {
	for range l.count() {
		player, flagged := l.player(), l.number()
		id := SeatID(flagged)
		if id == 0 || w.Seat(id) != nil {
			l.fail(errMalformedSave)
			return
		}
		s := w.putSeat(id, player)
		s.away, s.kicked = flagged&seatAway != 0, flagged&seatKicked != 0
		s.controls, s.follows = Entity(l.number()), Entity(l.number())
		s.Suspicion = math.Float32frombits(uint32(l.number()))
	}
}

// savedType is a component or resource as saved, matched to the game's of that name.
type savedType struct {
	index  int // among the game's, or -1
	fields []savedField
	size   int // of one saved value
}

type savedField struct {
	start int // the bytes of a value that come before it
	wire.Scalar
}

var scalarSizes = map[string]int{
	"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2,
	"int32": 4, "uint32": 4, "float32": 4, "int64": 8, "uint64": 8, "float64": 8,
}

func (l *loader) savedType(plans []*wire.Plan) savedType {
	name := l.text()
	t := savedType{index: slices.IndexFunc(plans, func(p *wire.Plan) bool { return p.Name == name })}
	leaves := map[string]wire.Scalar{}
	if t.index >= 0 {
		for _, leaf := range plans[t.index].Leaves {
			leaves[leaf.Path] = leaf.Scalar
		}
	}
	for range l.count() {
		path, kind := l.text(), l.text()
		switch scalar, kept := leaves[path]; {
		case scalarSizes[kind] == 0:
			l.fail(errMalformedSave)
		case kept && scalar.Kind.String() != kind:
			l.fail(fmt.Errorf("field %s was saved as %q and is now %s; give it a new name to drop the saved values",
				plans[t.index].Describe(path), kind, scalar.Kind))
		case kept:
			t.fields = append(t.fields, savedField{t.size, scalar})
		}
		t.size += scalarSizes[kind]
	}
	return t
}

// fill copies saved rows into consecutive values of the given size.
func (l *loader) fill(t *savedType, values []byte, size int, saved []byte, rows int) {
	for _, field := range t.fields {
		run := saved[field.start*rows:][:field.Size*rows]
		if field.Kind == reflect.Bool && slices.Max(run) > 1 {
			l.fail(errMalformedSave)
		}
		copyScalars(values[field.Offset:], size, run, field.Size, field.Size, rows)
	}
}

func (l *loader) resources(w *World) {
	var plans []*wire.Plan
	for _, r := range w.game.resources {
		plans = append(plans, r.plan)
	}
	for range l.count() {
		t := l.savedType(plans)
		if saved := l.take(t.size); t.index >= 0 && l.err == nil {
			l.fill(&t, w.resources[t.index], 0, saved, 1)
		}
	}
}

func (l *loader) components(g *Game) (types []savedType) {
	var plans []*wire.Plan
	for _, c := range g.components {
		plans = append(plans, c.Plan)
	}
	for range min(l.count(), store.MaxComponents) {
		types = append(types, l.savedType(plans))
	}
	return types
}

func (l *loader) tables(w *World, types []savedType) {
	type column struct {
		table int
		of    *savedType
		saved []byte
	}
	var columns []column
	layout := store.Layout{Generations: l.list()}
	for table := range l.count() {
		components := l.take(l.count())
		t := store.TableLayout{Indexes: l.list(), Pages: l.list(), Regions: l.list()}
		for _, id := range components {
			if int(id) >= len(types) {
				l.fail(errMalformedSave)
				return
			}
			saved := l.take(types[id].size * len(t.Indexes))
			if types[id].index >= 0 {
				t.Mask.Add(ComponentID(types[id].index))
				columns = append(columns, column{table, &types[id], saved})
			}
		}
		layout.Tables = append(layout.Tables, t)
	}
	if l.err == nil {
		l.fail(w.store.Rebuild(layout))
	}
	for _, t := range w.store.Tables() {
		l.fail(w.game.checkSize(&t.Mask))
	}
	for _, c := range columns {
		if indexes := layout.Tables[c.table].Indexes; l.err == nil && len(indexes) > 0 {
			id := ComponentID(c.of.index)
			t, first := w.store.Locate(w.store.At(int(indexes[0])))
			l.fill(c.of, t.Rows(id, first, len(indexes)), w.game.components[id].Plan.Size, c.saved, len(indexes))
		}
	}
}
