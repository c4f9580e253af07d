package ecs

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs/internal/store"
)

// Settings are the facts of one match that its game's code does not choose.
type Settings struct {
	// Seed starts the world's randomness.
	Seed uint64
	// Seats is the most players at once: 100 by default, and at most [MaxSeats].
	Seats int
	// Match is a JSON object for the game's [MatchSettings], or empty for their defaults.
	Match string
	// Roster, if not empty, lists the only players who may join.
	Roster []Player
}

// World is the whole state of one match.
type World struct {
	game      *Game
	store     store.Store
	settings  Settings
	tick      uint64
	pcg       rand.PCG
	rand      *rand.Rand
	resources [][]byte
	seats     []*Seat // by ID; nil where free
	match     match
	seated    int

	prediction   *Prediction
	spawned      int // predicted spawns in this tick
	overrules    overrules
	sectionBytes int // at the last copy
	states       []any

	post    func(*EventInfo, Target, unsafe.Pointer)
	letters []unsafe.Pointer // by event
	sharing bool             // a system that clients run too is running

	log       *Logger
	asleep    func() bool
	predicted *System // the Shared one that a client is running

	journal     Journal
	afterSystem func(system int)

	inSystem      bool
	openQueries   int
	deferred      []change
	deferredData  []byte
	checkedTables int
	spaces        []*Space
}

// NewWorld starts a match: it makes an empty world and runs the game's
// [OnStart] hooks. It panics on settings that [Game.CheckSettings] refuses.
func NewWorld(game *Game, settings Settings) *World {
	w := NewEmptyWorld(game, settings)
	w.Raw().Start()
	return w
}

// Start runs the [OnStart] hooks in an empty world.
func (r Raw) Start() {
	for _, hook := range r.world.game.onStart {
		r.world.Run(hook)
	}
}

// NewEmptyWorld is [NewWorld] without the hooks, for a world that mirrors another.
func NewEmptyWorld(game *Game, settings Settings) *World {
	settings.Seats = min(cmp.Or(max(settings.Seats, 0), defaultSeats), MaxSeats)
	w := &World{game: game, settings: settings}
	sizes := make([]int, len(game.components))
	for id, c := range game.components {
		sizes[id] = c.Plan.Size
	}
	w.store = *store.New(sizes)
	w.deferred, w.deferredData = make([]change, 0, usualChanges), make([]byte, 0, 16*usualChanges)
	w.match.start(game, settings)
	w.pcg.Seed(settings.Seed, ^settings.Seed)
	w.rand = rand.New(&w.pcg)
	for _, r := range game.resources {
		w.resources = append(w.resources, slices.Clone(r.initial))
	}
	return w
}

// Game returns the world's game.
func (w *World) Game() *Game { return w.game }

// Settings returns the world's settings, with defaults filled in.
func (w *World) Settings() Settings { return w.settings }

// Tick returns the number of the running tick, or of the last one. The first is 1.
func (w *World) Tick() uint64 { return w.tick }

// Dt returns the length of a tick in seconds.
func (w *World) Dt() float32 { return 1 / float32(w.game.rates.Simulate) }

// Rand returns the world's seeded randomness, which is saved and restored with it. A client's differs.
func (w *World) Rand() *rand.Rand {
	w.serverAlone("w.Rand, whose numbers differ in a client", nil)
	return w.rand
}

// Alive reports whether e exists. Any value of e is safe.
func (w *World) Alive(e Entity) bool {
	t, _ := w.store.Locate(e)
	return t != nil
}

// Get returns e's component for reading and writing, or nil if e lacks it or is
// not alive. Like every function that takes a component's type, it panics if
// the game does not declare T.
func Get[T any](w *World, e Entity) *T { return (*T)(w.write((*T)(nil), e)) }

// write is [Get] for the type that of points to. Its usual path calls nothing, and so saves no registers.
func (w *World) write(of any, e Entity) unsafe.Pointer {
	if c, ok := w.game.ids.atHome(pointerKey(of)); ok && !w.watchesUnsent() {
		return w.store.Write(c.id, uintptr(c.size), e)
	}
	id, size := w.checkUse(of)
	return w.store.Write(id, size, e)
}

// read is write without the note that e may change.
func (w *World) read(of any, e Entity) unsafe.Pointer {
	if c, ok := w.game.ids.atHome(pointerKey(of)); ok && !w.watchesUnsent() {
		return w.store.Read(c.id, uintptr(c.size), e)
	}
	id, size := w.checkUse(of)
	return w.store.Read(id, size, e)
}

func (w *World) checkUse(of any) (id ComponentID, size uintptr) {
	c := w.game.ids.probe(pointerKey(of))
	if c.key == 0 {
		panic(undeclaredError{w.game, reflect.TypeOf(of).Elem()})
	}
	w.checkSent(c.id)
	return c.id, uintptr(c.size)
}

// Getter is [Get] with its type looked up in advance, for loops that call it
// many thousands of times. It lasts as long as its world.
type Getter[T any] struct {
	world *World
	id    ComponentID
}

// GetterOf returns a world's [Getter] for T. It panics if the game does not declare T.
func GetterOf[T any](w *World) Getter[T] {
	id := w.game.id(reflect.TypeFor[T]())
	w.checkSent(id)
	return Getter[T]{w, id}
}

// Get is like the function [Get].
func (g Getter[T]) Get(e Entity) *T {
	return (*T)(g.world.store.Write(g.id, unsafe.Sizeof(*new(T)), e))
}

// Has reports whether e is alive and has a T.
func Has[T any](w *World, e Entity) bool { return w.read((*T)(nil), e) != nil }

// Read returns a copy of e's component, and whether it has one. Unlike [Get],
// it does not make the engine look at e for changes.
func Read[T any](w *World, e Entity) (value T, ok bool) {
	if p := (*T)(w.read((*T)(nil), e)); p != nil {
		return *p, true
	}
	return
}

func at[T any](column unsafe.Pointer, row int) *T {
	return (*T)(unsafe.Add(column, uintptr(row)*unsafe.Sizeof(*(*T)(column))))
}
