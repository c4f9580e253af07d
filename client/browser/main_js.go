package browser

import (
	"fmt"
	"slices"
	"syscall/js"
	"time"
	"unsafe"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/wire/transport"
)

// Main offers a player to tickwire.js, in the game that it names, and returns once that player has closed.
func Main(games ...*ecs.Game) {
	s := &shell{host: js.Global().Get("tickwireHost"), closed: make(chan struct{})}
	name := s.host.Get("game").String()
	chosen := slices.IndexFunc(games, func(game *ecs.Game) bool { return game.Name() == name })
	if chosen < 0 {
		s.report(fmt.Errorf("game.wasm does not hold the server's game, %q", name))
		return
	}
	var device float64
	if performance := js.Global().Get("performance"); !s.host.Get("skipDevice").Truthy() {
		device = client.MeasureDevice(func() time.Duration { return millis(performance.Call("now")) })
	}
	s.Player = NewPlayer(games[chosen], device, sendDatagram)
	s.fields = s.InputFields()
	s.staged = make([]float64, len(s.fields))
	calls := map[string]any{}
	for name, call := range s.calls() {
		calls[name] = js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) })
	}
	s.host.Call("ready", calls)
	<-s.closed
}

// shell turns JavaScript's calls into a player's.
type shell struct {
	*Player
	host     js.Value
	fields   []InputField
	staged   []float64
	incoming [transport.MaxDatagram]byte
	told     Status
	toldDead bool
	closed   chan struct{}
}

func millis(v js.Value) time.Duration { return time.Duration(v.Float() * float64(time.Millisecond)) }

// plain converts what has been through JSON.parse, and so has no cycle.
func plain(v js.Value) any {
	switch v.Type() {
	case js.TypeBoolean:
		return v.Bool()
	case js.TypeNumber:
		return v.Float()
	case js.TypeString:
		return v.String()
	case js.TypeObject:
	default:
		return nil
	}
	if v.InstanceOf(js.Global().Get("Array")) {
		elements := make([]any, v.Length())
		for i := range elements {
			elements[i] = plain(v.Index(i))
		}
		return elements
	}
	members, names := map[string]any{}, js.Global().Get("Object").Call("keys", v)
	for i := range names.Length() {
		name := names.Index(i).String()
		members[name] = plain(v.Get(name))
	}
	return members
}

func (s *shell) calls() map[string]func([]js.Value) any {
	return map[string]func([]js.Value) any{
		"connect": func(args []js.Value) any {
			s.told, s.toldDead = Connecting, false
			return s.present(args, s.Connect)
		},
		"resume": func(args []js.Value) any { return s.present(args, s.Resume) },
		"noToken": func([]js.Value) any {
			s.NoToken()
			return nil
		},
		"move": func(args []js.Value) any {
			s.Move(millis(args[0]))
			s.toldDead = false
			return nil
		},
		"close": func(args []js.Value) any {
			s.Close(millis(args[0]))
			close(s.closed)
			return nil
		},
		"receive": func(args []js.Value) any {
			s.takeInput()
			s.Receive(millis(args[0]), s.takeDatagram())
			return s.tell()
		},
		"poll": func(args []js.Value) any {
			s.takeInput()
			s.Poll(millis(args[0]))
			return s.tell()
		},
		"frame": func(args []js.Value) any {
			s.takeInput()
			handFrame(s.Frame(millis(args[0])))
			return s.tell()
		},
		"latest": func([]js.Value) any {
			handFrame(s.Latest())
			return nil
		},
		"watch": func(args []js.Value) any {
			s.Watch(args[0].String())
			return s.tell()
		},
		"release": func([]js.Value) any {
			s.takeInput()
			s.Release()
			return nil
		},
		"setLink": func(args []js.Value) any {
			s.SetLink(link.Spec{RTT: millis(args[0]), Jitter: millis(args[1]), Loss: args[2].Float()})
			return nil
		},
		"setDebug": func(args []js.Value) any {
			s.SetDebug(client.Debug{NoPrediction: !args[0].Truthy(), NoInterpolation: !args[1].Truthy()})
			return nil
		},
		"subscribe":   func(args []js.Value) any { return s.report(s.Subscribe(args[0].String())) },
		"send":        func(args []js.Value) any { return s.report(s.Send(args[0].String(), plain(args[1]))) },
		"asset":       func(args []js.Value) any { return s.encode(s.Asset(args[0].String())) },
		"version":     func([]js.Value) any { return s.encode(fmt.Sprintf("%016x", s.game.Schema()), nil) },
		"columns":     func([]js.Value) any { return s.encode(s.Columns(), nil) },
		"inputFields": func([]js.Value) any { return s.encode(s.fields, nil) },
		"stats":       func([]js.Value) any { return s.encode(s.Stats(), nil) },
	}
}

// present hands a call's time and join token to a method, with the routing ticket that stands in for a datagram.
func (s *shell) present(args []js.Value, to func(time.Duration, transport.Token, []byte)) any {
	var token transport.Token
	err := token.UnmarshalText([]byte(args[1].String()))
	to(millis(args[0]), token, slices.Clone(s.takeDatagram()))
	return s.report(err)
}

// report has the call throw once it has returned, since an exception must not unwind Go's stack.
func (s *shell) report(err error) any {
	if err != nil {
		s.host.Set("failure", err.Error())
	}
	return nil
}

func (s *shell) encode(value any, err error) any {
	if err != nil {
		return s.report(err)
	}
	text, err := Encode(value)
	s.report(err)
	return string(text)
}

func (s *shell) takeDatagram() []byte {
	return s.incoming[:readDatagram(&s.incoming[0], transport.MaxDatagram)]
}

// takeInput applies what the page has set since the last time. The other fields are NaN.
func (s *shell) takeInput() {
	readInput(unsafe.SliceData(s.staged))
	for i, number := range s.staged {
		if finite(number) {
			s.report(s.SetInput(s.fields[i].Name, number))
		}
	}
}

// tell returns the news and the status as JSON, or nil if both are old.
func (s *shell) tell() any {
	status, why := s.Status()
	news, fresh := s.TakeNews()
	wanted := s.WantsToken()
	if !fresh && !wanted && status == s.told && s.EdgeDead() == s.toldDead {
		return nil
	}
	s.told, s.toldDead = status, s.EdgeDead()
	return s.encode(struct {
		News                 News
		Status               Status
		Reason               string
		EdgeDead, WantsToken bool
	}{news, status, fmt.Sprint(why), s.toldDead, wanted}, nil)
}
