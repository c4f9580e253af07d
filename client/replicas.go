package client

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replica"
)

// Replica is a client's copy of one replica, from its snapshot to its removal.
// Its callbacks run only once all the changes in a packet are in Value.
type Replica[T any] struct {
	Name  string
	Value T
	// Removed says that the server has destroyed the replica, or no longer sends it here.
	Removed bool

	// OnChange, if set, runs for each of T's own fields that a packet changed.
	OnChange func(field string, old *T)
	// OnBatch, if set, runs after those, once for the packet.
	OnBatch func(fields []string, old *T)
	// OnRemove, if set, runs last of all.
	OnRemove func()

	revision uint64
}

// listener starts watching a copy.
type listener func(*replica.Copy)

// watcher is a [Replica] of any type.
type watcher interface {
	load(*replica.Copy) (announce func(*Client))
}

// Listen calls found for each replica of this name and type that the client
// gets, and at once if it has one already; found sets the callbacks that it wants.
// stop ends that, and leaves the copies already found as they are. Listen panics
// if the game does not declare T, or if the name already has a listener.
func Listen[T any](c *Client, name string, found func(*Replica[T])) (stop func()) {
	kind := ecs.Extension[replica.Kinds](c.game).Lookup(reflect.TypeFor[T]())
	if c.listeners[name] != nil {
		panic(fmt.Sprintf("client: replica %q already has a listener", name))
	}
	c.listeners[name] = func(from *replica.Copy) {
		if from.Kind == kind {
			r := &Replica[T]{Name: name, revision: from.Cells.Revision}
			from.Cells.Load(unsafe.Pointer(&r.Value))
			from.Watchers = append(from.Watchers, r)
			found(r)
		}
	}
	if present := c.replicas.Find(name); present != nil {
		present.Announced = true
		c.listeners[name](present)
	}
	stopped := false
	return func() {
		if !stopped {
			delete(c.listeners, name)
		}
		stopped = true
	}
}

// ReplicaOf returns the present value of a replica, and whether the client has one of that name and type.
func ReplicaOf[T any](c *Client, name string) (value T, ok bool) {
	from := c.replicas.Find(name)
	if ok = from != nil && from.Kind.Type == reflect.TypeFor[T](); ok {
		from.Cells.Load(unsafe.Pointer(&value))
	}
	return value, ok
}

// Replicas returns every replica that the client has, for a program that knows them only at run time.
func (c *Client) Replicas() map[string]*replica.Copy { return c.replicas.All() }

// notify commits all of a packet's changes, and only then runs the callbacks.
func (c *Client) notify(changed []*replica.Copy) {
	var announcements []func(*Client)
	for _, from := range changed {
		for _, w := range from.Watchers {
			announcements = append(announcements, w.(watcher).load(from))
		}
	}
	for _, announce := range announcements {
		announce(c)
	}
	for _, from := range changed {
		if listen := c.listeners[from.Name]; listen != nil && !from.Announced && !from.Removed && c.Err() == nil {
			from.Announced = true
			listen(from)
		}
	}
}

func (r *Replica[T]) load(from *replica.Copy) (announce func(*Client)) {
	var fields []string
	for i, field := range from.Kind.Fields() {
		if from.Cells.Changed(i, r.revision) {
			fields = append(fields, field)
		}
	}
	old := r.Value
	from.Cells.Load(unsafe.Pointer(&r.Value))
	r.revision, r.Removed = from.Cells.Revision, from.Removed
	// Closing the client in a callback stops the rest.
	return func(c *Client) {
		for _, field := range fields {
			if r.OnChange != nil && c.Err() == nil {
				r.OnChange(field, &old)
			}
		}
		if r.OnBatch != nil && len(fields) > 0 && c.Err() == nil {
			r.OnBatch(fields, &old)
		}
		if r.OnRemove != nil && r.Removed && c.Err() == nil {
			r.OnRemove()
		}
	}
}
