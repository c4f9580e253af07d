package ecs

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/tickwire/tickwire/wire"
)

// Digest hashes the raw bits of a world's state, field by field, so that two
// runs which differ can say where. It hashes again only the pages that may have changed.
type Digest struct {
	// Names has one for each hash: "seats", "Pos" for which entities have one, "Pos.X", and so on.
	Names []string

	world      *World
	sums       []uint32
	components []hashedType
	resources  []hashedType
	entities   hashedType

	since           uint64
	reshaped, dirty bitset.BitSet
	scratch         []byte
}

// The first hashes of a digest.
const (
	hashOfSeats = iota
	hashOfRandomness
	hashOfMatch
)

// hashedType is the hashes of one component or resource.
type hashedType struct {
	first, count int
	leaves       []hashedLeaf
	pages        []uint32 // each page's share of each
}

type hashedLeaf struct {
	wire.Scalar
	sum int    // among its type's; the elements of an array share one
	key uint64 // from its path, so that a build which adds a field hashes the others alike
}

// NewDigest returns a digest that follows a world.
func NewDigest(w *World) *Digest {
	d := &Digest{world: w, Names: []string{"seats", "randomness", "match"}}
	d.entities = d.add(&wire.Plan{}, "entities")
	for _, c := range w.game.components {
		d.components = append(d.components, d.add(c.Plan, c.Plan.Name))
	}
	for _, r := range w.game.resources {
		d.resources = append(d.resources, d.add(r.plan, "resource "+r.plan.Name))
	}
	for _, section := range w.game.sections {
		d.Names = append(d.Names, "section "+section.Name)
	}
	d.sums = make([]uint32, len(d.Names))
	return d
}

func (d *Digest) add(plan *wire.Plan, name string) hashedType {
	t, names := hashedType{first: len(d.Names)}, []string{name}
	for _, leaf := range plan.Leaves {
		field := strings.TrimSuffix(name+"."+withoutIndexes(leaf.Path), ".")
		if !slices.Contains(names, field) {
			names = append(names, field)
		}
		t.leaves = append(t.leaves, hashedLeaf{leaf.Scalar, slices.Index(names, field), uint64(crc32.Checksum([]byte(leaf.Path), castagnoli)) << 32})
	}
	t.count, d.Names = len(names), append(d.Names, names...)
	return t
}

func withoutIndexes(path string) string {
	before, rest, found := strings.Cut(path, "[")
	if !found {
		return path
	}
	_, rest, _ = strings.Cut(rest, "]")
	return before + "[]" + withoutIndexes(rest)
}

// Sums returns the hashes of the world as it is, between ticks. They are valid until the next call.
func (d *Digest) Sums() []uint32 {
	w := d.world
	d.hashSeats()
	d.sums[hashOfRandomness] = crc32.Checksum(wire.Bytes(&w.pcg), castagnoli)
	d.sums[hashOfMatch] = mix(bit(w.match.closed), bit(w.match.ended))
	d.hashEntities()
	for i, t := range d.resources {
		sums := d.sums[t.first:][:t.count]
		clear(sums)
		for _, leaf := range t.leaves {
			sums[leaf.sum] += mix(leaf.key, leaf.Raw(w.resources[i]))
		}
	}
	for i, section := range w.game.sections {
		d.scratch = section.Save(w, d.scratch[:0])
		d.sums[len(d.sums)-len(w.game.sections)+i] = crc32.Checksum(d.scratch, castagnoli)
	}
	return d.sums
}

func (d *Digest) hashSeats() {
	var sum uint32
	for s := range d.world.Seats() {
		key := uint64(s.id) << 2
		state := uint64(math.Float32bits(s.Suspicion))<<32 | uint64(s.Team)<<2 | bit(s.kicked)<<1 | bit(s.away)
		sum += mix(key, state) + mix(key+1, uint64(s.controls)) + mix(key+2, uint64(s.follows))
	}
	d.sums[hashOfSeats] = sum
}

func (d *Digest) hashEntities() {
	s := &d.world.store
	s.Reshaped(d.since, d.reshaped.ClearAll())
	for page := range d.reshaped.EachSet() {
		d.rehash(&d.entities, int(page), func(sums []uint32) {
			for slot := range wire.PageSize {
				if e := s.At(int(page)*wire.PageSize + slot); e != 0 {
					sums[0] += mix(0, uint64(e))
				}
			}
		})
	}
	for id := range d.components {
		d.dirty.ClearAll().InPlaceUnion(&d.reshaped)
		s.Touched(ComponentID(id), d.since, &d.dirty)
		for page := range d.dirty.EachSet() {
			d.rehash(&d.components[id], int(page), func(sums []uint32) { d.hashPage(sums, ComponentID(id), int(page)) })
		}
	}
	d.since = d.world.Raw().Mark()
}

// rehash replaces a page's share of a type's hashes, which are sums over its pages.
func (d *Digest) rehash(t *hashedType, page int, hash func(sums []uint32)) {
	t.pages = append(t.pages, make([]uint32, max((page+1)*t.count-len(t.pages), 0))...)
	share, totals := t.pages[page*t.count:][:t.count], d.sums[t.first:]
	for i, sum := range share {
		totals[i] -= sum
	}
	clear(share)
	hash(share)
	for i, sum := range share {
		totals[i] += sum
	}
}

func (d *Digest) hashPage(sums []uint32, id ComponentID, page int) {
	const wordSize = 8 // each scalar is read as a whole word, and masked
	plan := d.world.game.components[id].Plan
	values := slices.Grow(d.scratch[:0], wire.PageSize*plan.Size+wordSize)[:wire.PageSize*plan.Size+wordSize]
	d.scratch = values
	present := d.world.store.Gather(id, page, values)
	if present == 0 {
		return
	}
	sums[0] = mix(uint64(page), present)
	for _, leaf := range d.components[id].leaves {
		var sum uint32
		key, mask := leaf.key|uint64(page*wire.PageSize), ^uint64(0)>>(64-8*leaf.Size)
		for slots := present; slots != 0; slots &= slots - 1 {
			slot := bits.TrailingZeros64(slots)
			sum += mix(key+uint64(slot), binary.LittleEndian.Uint64(values[slot*plan.Size+leaf.Offset:])&mask)
		}
		sums[leaf.sum] += sum
	}
}

// mix hashes a value and the key of its place.
func mix(key, value uint64) uint32 {
	high, low := bits.Mul64(value^(key+1)*0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
	return uint32((high ^ low) * 0xbf58476d1ce4e5b9 >> 32)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
