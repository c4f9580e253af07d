package wire

import "fmt"

// Entity names one entity for its whole life, on the server and on every
// client. It is an index and a generation: the index is reused after the
// entity ends, the generation is not. The zero Entity names nothing.
type Entity uint64

const (
	indexBits = 22

	// MaxEntities is the most entities that a world holds at once.
	MaxEntities = 1 << indexBits
	// PageSize is the number of consecutive entity indexes that passes handle
	// together, as the bits of one uint64.
	PageSize = 64
	// MaxPages is the number of pages in the largest world.
	MaxPages = MaxEntities / PageSize
)

// NewEntity returns the entity with this index and generation.
func NewEntity(index, generation uint32) Entity {
	return Entity(generation)<<32 | Entity(index)
}

// Index is unique among living entities.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation tells the holders of one index apart. The first is 1.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// Local reports whether the entity is a client's prediction of a spawn, which
// the server has yet to name. Page 0 is set aside for those.
func (e Entity) Local() bool { return e != 0 && e.Index() < PageSize }

// Page returns the entity's page, and its slot in that page.
func (e Entity) Page() (page, slot int) {
	return int(e.Index() / PageSize), int(e.Index() % PageSize)
}

// String returns the index and generation, such as "12v3".
func (e Entity) String() string {
	if e == 0 {
		return "none"
	}
	return fmt.Sprintf("%dv%d", e.Index(), e.Generation())
}
