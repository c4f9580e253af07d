package rig

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime reads a process's own clock, which is exact where /proc counts in hundredths of a second.
func cpuTime(pid int) (time.Duration, error) {
	const scheduled = 2 // the id is built as in clock_getcpuclockid
	var used unix.Timespec
	err := unix.ClockGettime(^int32(pid)<<3|scheduled, &used)
	return time.Duration(used.Nano()), os.NewSyscallError("clock_gettime", err)
}
