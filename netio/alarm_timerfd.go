//go:build linux && !purego

package netio

import (
	"cmp"
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// alarm sleeps on a timerfd in the runtime's poller, which takes one wake-up of
// one thread. The runtime's own timers round to a millisecond on Linux, and
// wake its monitor thread as well.
type alarm struct {
	file    *os.File
	poller  syscall.RawConn
	step    func(fd uintptr) bool // armOrWake, bound once
	setting unix.ItimerSpec
	armed   bool
	err     error
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	a := &alarm{file: os.NewFile(uintptr(fd), "timerfd")}
	a.step = a.armOrWake
	if a.poller, err = a.file.SyscallConn(); err != nil {
		return nil, errors.Join(err, a.file.Close())
	}
	return a, nil
}

// sleep waits for d, which must be positive.
func (a *alarm) sleep(d time.Duration) error {
	a.setting.Value, a.armed = unix.NsecToTimespec(int64(d)), false
	err := a.poller.Read(a.step)
	return cmp.Or(err, a.err)
}

// armOrWake is called before the wait and after it. Arming the timer clears its
// last expiry, so it is never read.
func (a *alarm) armOrWake(fd uintptr) (done bool) {
	if a.armed {
		return true
	}
	a.armed = true
	if _, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&a.setting)), 0, 0, 0); errno != 0 {
		a.err = os.NewSyscallError("timerfd_settime", errno)
	}
	return a.err != nil
}

func (a *alarm) close() { _ = a.file.Close() }
