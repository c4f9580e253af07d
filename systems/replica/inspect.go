package replica

import "reflect"

// The most replicas that one [Service.Subscriptions] lists, and the most bits of their values that it copies.
const (
	maxListed     = 128
	maxCopiedBits = 8 * 64 << 10
)

// Subscribed is one replica that a client subscribes to.
type Subscribed struct {
	Name, Kind string
	// Period is the fewest frames between its updates to this client.
	Period int
	// Current says that the client has been sent Value; if not, it is owed it.
	Current bool
	// Value is the replica as it travels, and shares no memory with it. It is nil past the limit of one call.
	Value any
}

// Subscriptions returns the first of the replicas that a viewer subscribes to. It changes nothing.
func (s *Service) Subscriptions(v *Viewer) (copies []Subscribed) {
	room := maxCopiedBits
	for i := 0; i < len(s.slots) && len(copies) < maxListed; i++ {
		r := s.slots[i].replica
		if r == nil {
			continue
		}
		at, subscribed := r.find(v)
		if !subscribed {
			continue
		}
		sub := r.subscriptions[at]
		c := Subscribed{Name: r.Name, Kind: r.Kind.Name, Period: int(r.Kind.Period) * v.Divisor, Current: sub.begun && sub.revision == r.cells.Revision}
		if size := r.cells.Size(); size <= room {
			value := reflect.New(r.Kind.Type)
			r.cells.Load(value.UnsafePointer())
			c.Value, room = value.Elem().Interface(), room-size
		}
		copies = append(copies, c)
	}
	return copies
}
