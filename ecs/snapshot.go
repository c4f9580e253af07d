package ecs

import (
	"math/rand/v2"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

// Snapshot is a world's state at one moment, which another goroutine may save
// while the world runs on. Its zero value is ready for [World.Copy].
type Snapshot struct {
	// Verbatim keeps the floats that [Snapshot.Save] would zero.
	Verbatim bool

	game      *Game
	settings  Settings
	tick      uint64
	pcg       rand.PCG
	match     match
	seats     []Seat
	resources [][]byte
	sections  [][]byte
	store     store.Image

	nonFinite []string
}

// Copy overwrites a snapshot with the world's state. When a snapshot is used
// again for one world, it allocates nothing and skips the columns that no system
// could have written. It panics if called from a system or a query.
func (w *World) Copy(into *Snapshot) {
	if w.inSystem || w.deferring() {
		panic("ecs: Save and Copy must be called between ticks")
	}
	if into.game != w.game {
		into.resources, into.sections = make([][]byte, len(w.resources)), make([][]byte, len(w.game.sections))
	}
	into.game, into.settings, into.tick, into.pcg = w.game, w.settings, w.tick, w.pcg
	arrived := into.match.arrived[:0]
	arrived = append(arrived, w.match.arrived...)
	into.match, into.seats = w.match, into.seats[:0]
	into.match.arrived = arrived
	for seat := range w.Seats() {
		into.seats = append(into.seats, *seat)
	}
	for i, resource := range w.resources {
		into.resources[i] = append(into.resources[i][:0], resource...)
	}
	w.store.Copy(&into.store)
	w.sectionBytes = 0
	for i, section := range w.game.sections {
		into.sections[i] = section.Save(w, into.sections[i][:0])
		w.sectionBytes += len(into.sections[i])
	}
}

// NonFinite names the fields in which the last [Snapshot.Save] zeroed a value. The next call overwrites them.
func (s *Snapshot) NonFinite() []string { return s.nonFinite }

// Bytes estimates the memory that the world's state holds. Replicas, zones and
// [Data] count at the size that they had in the last [World.Copy].
func (w *World) Bytes() int {
	total := w.store.Bytes() + w.seated*int(unsafe.Sizeof(Seat{})) + w.sectionBytes
	for _, resource := range w.resources {
		total += len(resource)
	}
	return total
}
