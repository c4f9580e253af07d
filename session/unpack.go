package session

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// Taken returns when an encoded [Image] was copied, by its host's clock.
func Taken(image []byte) (time.Duration, error) {
	_, r, err := decodeImage(image)
	return r.Taken, err
}

// WorldOf returns the world of an encoded [Image], even one whose match has ended. It runs no hook.
func WorldOf(game *ecs.Game, image []byte) (*ecs.World, error) {
	save, _, err := decodeImage(image)
	if err != nil {
		return nil, err
	}
	return ecs.Restore(game, save)
}
