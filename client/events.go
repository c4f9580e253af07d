package client

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
)

// On adds a handler for an event from the server. Events that have no handler
// are dropped. It panics if the game does not declare T with [ecs.Event].
func On[T any](c *Client, handle func(T)) {
	c.OnAny(c.game.LookupEvent(reflect.TypeFor[T](), false), func(event unsafe.Pointer) { handle(*(*T)(event)) })
}

// OnAny is [On] for a program that knows events only at run time. The pointer is valid until handle returns.
func (c *Client) OnAny(info *ecs.EventInfo, handle func(event unsafe.Pointer)) {
	c.handlers[info.ID] = append(c.handlers[info.ID], handle)
}

func (c *Client) handle(info *ecs.EventInfo, event unsafe.Pointer) {
	for _, handle := range c.handlers[info.ID] {
		if c.Err() == nil { // closing the client in a handler stops the rest
			handle(event)
		}
	}
}

// Send sends an event to the server with the next packet. It returns an error,
// and sends nothing, if the connection has ended or the server would refuse the
// event for its size or its rate. It panics if the game does not declare T with [ecs.ClientEvent].
func Send[T any](c *Client, event T) error {
	return c.SendAny(c.game.LookupEvent(reflect.TypeFor[T](), true), unsafe.Pointer(&event))
}

// SendAny is [Send] for a program that knows events only at run time.
func (c *Client) SendAny(info *ecs.EventInfo, event unsafe.Pointer) error {
	if err := c.Err(); err != nil {
		return err
	}
	return c.mailbox.Send(c.now, info, event)
}

// Client returns the view's client, with which a bot can send and listen.
func (v *View) Client() *Client { return v.client }
