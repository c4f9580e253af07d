//go:build !linux

package rig

import (
	"errors"
	"time"
)

func cpuTime(int) (time.Duration, error) {
	return 0, errors.New("measuring whole processes needs Linux")
}
