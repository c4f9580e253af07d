// Package release knows which version of Tickwire the running program holds.
package release

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// Module is Tickwire's module path.
const Module = "github.com/tickwire/tickwire"

// devel is Go's word for source that has no version.
const devel = "(devel)"

// stamp is set by make dist.
var stamp string

// Version returns a tag, a pseudo-version or a commit, or else one that [IsLocal].
func Version() string {
	info, ok := debug.ReadBuildInfo()
	if stamp != "" || !ok {
		return cmp.Or(stamp, devel)
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == Module && module.Replace == nil {
			return cmp.Or(module.Version, devel)
		}
	}
	return devel
}

// IsLocal reports whether a version stands for source that only its builder has.
func IsLocal(version string) bool { return version == devel || strings.HasSuffix(version, "+dirty") }
