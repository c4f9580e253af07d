// Package replica keeps clients' copies of named values equal to the server's.
//
// Each client has a reliable channel of its own for them. A message is made only
// when that channel has room, from the newest state, so writes coalesce for a
// slow link and nothing queues up. The channel's order makes stale packets
// harmless: a slot's removal always comes before its next holder's snapshot.
package replica

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire"
	"github.com/tickwire/tickwire/wire/codec"
)

const (
	// MaxLive is the most replicas that a world has at once.
	MaxLive = 1<<16 - 1
	// MaxName is the length of the longest name, in bytes.
	MaxName = 128
	// maxMessage bounds a replica at its largest.
	maxMessage = 4 << 20

	maxHeaderBits = 2 + 17 + 3*65 + 8*MaxName
	shortSlotBits = 8
)

// verb says what a message does. A delta, the commonest, takes one bit.
type verb uint8

const (
	delta verb = iota
	snapshot
	removal
)

func writeHeader(w *codec.Writer, v verb, slot int) {
	if w.Bool(v != delta); v != delta {
		w.Bool(v == removal)
	}
	if w.Bool(slot >= 1<<shortSlotBits); slot >= 1<<shortSlotBits {
		w.Bits(uint64(slot), 16)
	} else {
		w.Bits(uint64(slot), shortSlotBits)
	}
}

func readHeader(r *codec.Reader) (v verb, slot int) {
	if r.Bool() {
		v = snapshot + verb(r.Bits(1))
	}
	if r.Bool() {
		return v, int(r.Bits(16))
	}
	return v, int(r.Bits(shortSlotBits))
}

// Kind is a declared type of replica, and its policy.
type Kind struct {
	*wire.Table
	// Period and Poll are in frames. A Poll of zero never asks Interest by itself.
	Period, Poll uint64
	Priority     int
	// Interest is nil for everyone.
	Interest func(w *ecs.World, viewer *ecs.Seat, name string, value unsafe.Pointer) bool

	id   int
	rank int // how many kinds have a higher priority
}

// Kinds is what a game declared.
type Kinds struct{ list []*Kind }

// Declare adds a kind to a game.
func Declare(g *ecs.Game, t reflect.Type, kind *Kind) error {
	kinds := ecs.Extension[Kinds](g)
	message, err := wire.NewMessage(t)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(kinds.list, func(k *Kind) bool { return k.Type == t }):
		return fmt.Errorf("replica %s is declared twice", t)
	case message.MaxBits() > 4*maxMessage:
		return fmt.Errorf("replica %s can take over %d bytes", t, maxMessage/2)
	}
	if kind.Table, err = wire.NewTable(message); err != nil {
		return err
	}
	for _, other := range kinds.list {
		if other.Priority > kind.Priority {
			kind.rank++
		} else if other.Priority < kind.Priority {
			other.rank++
		}
	}
	kind.id, kinds.list = len(kinds.list), append(kinds.list, kind)
	g.Agree("replica", message)
	if runtime.GOOS == "js" { // a browser saves nothing
		return nil
	}
	return saveKind(g, kind)
}

// Lookup returns the kind of a type. It panics if the game declares none.
func (k *Kinds) Lookup(t reflect.Type) *Kind {
	for _, kind := range k.list {
		if kind.Type == t {
			return kind
		}
	}
	panic(fmt.Sprintf("%s is not a replica of this game; declare it with systems.Replicated", t))
}

// All returns the kinds in the order of their declaration. The caller must not change them.
func (k *Kinds) All() []*Kind { return k.list }
