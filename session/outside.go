package session

import "encoding/json"

// Deliver hands a message from outside to the game, between ticks, as [ecs.World.Deliver]
// does. A panic in its handler stops this session and no other.
func (s *Session) Deliver(name string, message any) error {
	text, err := json.Marshal(message)
	if err != nil || s.ended {
		return err
	}
	defer s.enter().contain()
	return s.world.Deliver(name, text)
}
