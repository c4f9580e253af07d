package browser

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/replica"
)

// Notice is an event, or a change to a replica.
type Notice struct {
	Name string
	// Value is nil for a replica that has gone.
	Value any
	// Changed lists the fields of a replica that differ from the last notice, or all of them in the first.
	Changed []string
}

// News is what has happened since it was last taken. Replicas are to be applied first, so that an event finds the state that it is about.
type News struct {
	Replicas []Notice
	Events   []Notice
}

// news gathers only what the page has asked for, once it has had the chance to ask.
type news struct {
	waiting News
	events  map[string]bool
	watches []watch
	joined  bool
}

// watch is what the page last heard of a replica.
type watch struct {
	name     string
	from     *replica.Copy
	revision uint64
}

func newNews() news { return news{events: map[string]bool{}} }

func (n *news) attach(game *ecs.Game, c *client.Client) {
	for i := range game.Events() {
		info := &game.Events()[i]
		c.OnAny(info, func(event unsafe.Pointer) {
			if name := info.Message.Name; n.events[name] || !n.joined {
				value := reflect.NewAt(info.Message.Type, event).Elem().Interface()
				n.waiting.Events = append(n.waiting.Events, Notice{Name: name, Value: value})
			}
		})
	}
}

// look notes the watched replicas that have changed.
func (n *news) look(c *client.Client) {
	n.joined = n.joined || c.Joined()
	for i := range n.watches {
		w := &n.watches[i]
		from := c.Replicas()[w.name]
		if !c.Joined() || from == w.from && (from == nil || from.Cells.Revision == w.revision) {
			continue
		}
		notice := Notice{Name: w.name}
		if from != nil {
			value := reflect.New(from.Kind.Type)
			from.Cells.Load(value.UnsafePointer())
			for field, name := range from.Kind.Fields() {
				if from != w.from || from.Cells.Changed(field, w.revision) {
					notice.Changed = append(notice.Changed, name)
				}
			}
			notice.Value, w.revision = value.Interface(), from.Cells.Revision
		}
		w.from, n.waiting.Replicas = from, append(n.waiting.Replicas, notice)
	}
}

// TakeNews returns what is waiting, if anything is. Call it after each call that runs the client, so that nothing piles up.
func (p *Player) TakeNews() (taken News, ok bool) {
	taken, p.news.waiting = p.news.waiting, News{}
	return taken, taken.Replicas != nil || taken.Events != nil
}

// Subscribe adds the server's events of a type's name to the news. Those that come with the first snapshot are in it unasked.
func (p *Player) Subscribe(name string) error {
	if findEvent(p.game.Events(), name) == nil {
		return fmt.Errorf("game %q has no ecs.Event named %q", p.game.Name(), name)
	}
	p.news.events[name] = true
	return nil
}

// Watch adds a replica to the news, starting with its present value if it has one.
func (p *Player) Watch(name string) {
	if !slices.ContainsFunc(p.news.watches, func(w watch) bool { return w.name == name }) {
		p.news.watches = append(p.news.watches, watch{name: name})
		p.news.look(p.client)
	}
}

// Send sends the client event of a type's name, given as plain data in the types that JSON has.
func (p *Player) Send(name string, data any) error {
	info := findEvent(p.game.ClientEvents(), name)
	if info == nil {
		return fmt.Errorf("game %q has no ecs.ClientEvent named %q", p.game.Name(), name)
	}
	event := reflect.New(info.Message.Type)
	if err := assign(event.Elem(), data, name); err != nil {
		return err
	}
	return p.client.SendAny(info, event.UnsafePointer())
}

func findEvent(events []ecs.EventInfo, name string) *ecs.EventInfo {
	if i := slices.IndexFunc(events, func(e ecs.EventInfo) bool { return e.Message.Name == name }); i >= 0 {
		return &events[i]
	}
	return nil
}

// Asset returns the shared asset of a type's name.
func (p *Player) Asset(name string) (any, error) {
	for _, asset := range p.game.SharedAssets() {
		if reflect.TypeOf(asset).Elem().Name() == name {
			return asset, nil
		}
	}
	return nil, fmt.Errorf("game %q has no shared ecs.Asset named %q", p.game.Name(), name)
}
