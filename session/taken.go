package session

import "time"

// Taken returns when an encoded [Image] was copied, by its host's clock.
func Taken(image []byte) (time.Duration, error) {
	_, r, err := decodeImage(image)
	return r.Taken, err
}
