//go:build !unix

package tooltest

import (
	"os"
	"os/exec"
)

func dropRoot(*exec.Cmd) error { return nil }

func crash(server *os.Process) { _ = server.Kill() }
