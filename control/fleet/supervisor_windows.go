package fleet

import "syscall"

// ownGroup keeps a child from the Ctrl-C sent to its parent's process group.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
