package cli

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// trim gives back what only start-up needed: its garbage, and the pages of the program's file
// that it touched. Each package's initialiser maps 64 KiB or more around itself, even if the
// package is never used. The pages stay in the kernel's cache, and those in use return at their next touch.
func trim() {
	debug.FreeOSMemory()
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without it, nothing is lost
	for _, r := range pristine(string(mappings), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, r.start, r.end-r.start, unix.MADV_DONTNEED)
	}
}

type addressRange struct{ start, end uintptr }

// pristine returns the read-only mappings of a file that are still just as in the file. A
// loader's relocations and a debugger's breakpoints are private copies, which must be kept.
func pristine(smaps, file string) (ranges []addressRange) {
	var candidate addressRange
	var copied bool
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			candidate, copied = addressRange{}, false
			if file != "" && strings.HasSuffix(line, " "+file+"\n") && strings.HasPrefix(fields[1], "r-") {
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &candidate.start, &candidate.end)
			}
		case fields[0] == "Anonymous:":
			copied = fields[1] != "0"
		case fields[0] == "Swap:" && fields[1] == "0" && !copied && candidate.end != 0:
			ranges = append(ranges, candidate)
		}
	}
	return ranges
}
