package client

import (
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/wire"
)

// Bot is a program that plays. The zero Bot does nothing.
type Bot struct {
	input reflect.Type
	play  func(*View)
}

// BotOf makes a bot of a function, which is asked for the game's input every tick.
func BotOf[I any](play func(*View) I) Bot {
	return Bot{reflect.TypeFor[I](), func(v *View) { SetInput(v.client, play(v)) }}
}

// SetInput sets what the player is doing, until the next call. A pulse field
// that is set fires on the next tick, once, however many calls come before it.
// It panics if I is not the game's input.
func SetInput[I any](c *Client, input I) {
	c.checkInput(reflect.TypeFor[I]())
	value := wire.Bytes(&input)
	for i := range c.game.Input().Plan.Fields {
		if f := &c.game.Input().Plan.Fields[i]; f.Pulse && f.Raw(value) == 0 {
			f.SetRaw(value, f.Raw(c.held))
		}
	}
	copy(c.held, value)
}

func (c *Client) checkInput(t reflect.Type) {
	if component := c.game.Input(); component == nil || component.Type != t {
		panic(fmt.Sprintf("client: %s is not the input of game %q; see ecs.Input", t, c.game.Name()))
	}
}

// takeInput records the input for the newest tick.
func (c *Client) takeInput() {
	if c.bot.play != nil {
		c.bot.play(c.view)
	}
	c.history.Record(c.tick, c.held)
	if component := c.game.Input(); component != nil {
		for i := range component.Plan.Fields {
			if f := &component.Plan.Fields[i]; f.Pulse {
				f.SetRaw(c.held, 0)
			}
		}
	}
}
