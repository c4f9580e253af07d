package link

import "errors"

// readRecording is left out of a browser build, which has no files and should stay small.
func readRecording(string) (*recording, error) {
	return nil, errors.New("a link in a browser must be settings, such as rtt=60ms,loss=1%")
}
