package netio

import "time"

var processStart = time.Now()

// Now returns the time since the Unix epoch, on a clock that was set from the
// wall clock when the process started and never steps.
func Now() time.Duration {
	return time.Duration(processStart.UnixNano()) + time.Since(processStart)
}
