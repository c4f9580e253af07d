//go:build unix

package fleet

import "syscall"

// ownGroup keeps a child from the signals sent to its parent's process group.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
