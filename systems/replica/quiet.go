package replica

import "slices"

// Quiet reports whether every write has been queued for every viewer.
func (s *Service) Quiet() bool {
	return len(s.written) == 0 && !slices.ContainsFunc(s.viewers, func(v *Viewer) bool { return len(v.owed) > 0 })
}
