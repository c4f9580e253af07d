//go:build !unix && !windows

package fleet

import "syscall"

func ownGroup() *syscall.SysProcAttr { return nil }
