package client

import (
	"fmt"
	"math"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/wire"
)

// Bot is a program that plays. The zero Bot does nothing.
type Bot struct {
	input reflect.Type
	play  func(*View)
}

// BotOf makes a bot of a function, which is asked for the game's input every tick.
// A nil function makes the zero Bot.
func BotOf[I any](play func(*View) I) Bot {
	if play == nil {
		return Bot{}
	}
	return Bot{reflect.TypeFor[I](), func(v *View) { SetInput(v.client, play(v)) }}
}

// SetInput sets what the player is doing, until the next call. A pulse field
// that is set fires on the next tick, once, however many calls come before it.
// It panics if I is not the game's input.
func SetInput[I any](c *Client, in I) {
	c.checkInput(reflect.TypeFor[I]())
	c.SetInputAny(wire.Bytes(&in))
}

// SetInputAny is [SetInput] for a program that knows the input only at run time.
// value is the memory of the game's input, which it may change.
func (c *Client) SetInputAny(value []byte) {
	waiting := false
	for i := range c.game.Input().Plan.Fields {
		if f := &c.game.Input().Plan.Fields[i]; f.Pulse && f.Raw(c.held) != 0 {
			if waiting = true; f.Raw(value) == 0 {
				f.SetRaw(value, f.Raw(c.held))
			}
		}
	}
	copy(c.held, value)
	// A shot is judged by the frame in which the trigger was pulled.
	if !waiting {
		c.seen = c.glimpse()
	}
}

func (c *Client) checkInput(t reflect.Type) {
	if err := checkInput(c.game, t); err != nil {
		panic(err)
	}
}

func checkInput(game *ecs.Game, t reflect.Type) error {
	switch component := game.Input(); {
	case component == nil:
		return fmt.Errorf("client: %s is not the input of game %q, which has none; declare it with ecs.Input", t, game.Name())
	case component.Type != t:
		return fmt.Errorf("client: %s is not the input of game %q; a bot returns, and SetInput takes, a %s", t, game.Name(), component.Type)
	}
	return nil
}

// Check reports a bot that is for another input than the game's.
func (b Bot) Check(game *ecs.Game) error {
	if b.input == nil {
		return nil
	}
	return checkInput(game, b.input)
}

// glimpse is what was on the screen when an input was chosen.
type glimpse struct {
	tick    float64 // at which others were drawn; zero for the present screen
	newest  uint64  // frame
	stretch motion.Stretch
}

func (c *Client) glimpse() glimpse {
	return glimpse{c.viewClock.tick, c.mirror.Newest(), c.view.timeline.stretch()}
}

func (c *Client) stamp() input.Stamp {
	seen := c.seen
	if c.seen = (glimpse{}); seen.tick == 0 {
		seen = c.glimpse()
	}
	claims := c.casual && c.predictor.claims()
	perFrame := uint64(c.game.Rates().TicksPerFrame())
	if claims {
		seen.newest = min(seen.newest, c.predictor.reconciled/perFrame)
	}
	return input.Stamp{
		Behind:  uint16(min(max(math.Round((float64(c.tick)-seen.tick)*input.StampSubTicks), 0), math.MaxUint16)),
		Frames:  uint8(min(max(int64(c.tick/perFrame-seen.newest), 0), math.MaxUint8)),
		Claims:  claims,
		Stretch: float32(seen.stretch),
	}
}

// takeInput records the input for the newest tick.
func (c *Client) takeInput() {
	if c.config.Bot.play != nil {
		c.config.Bot.play(c.view)
	}
	c.history.Record(c.tick, c.held, c.stamp())
	if component := c.game.Input(); component != nil {
		for i := range component.Plan.Fields {
			if f := &component.Plan.Fields[i]; f.Pulse {
				f.SetRaw(c.held, 0)
			}
		}
	}
}
