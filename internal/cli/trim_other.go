//go:build !linux

package cli

import "runtime/debug"

// trim gives back the garbage of start-up.
func trim() { debug.FreeOSMemory() }
