package ecs

// Snapshot is a world's state at one moment, which another goroutine may save
// while the world runs on. Its zero value is ready for [World.Copy].
type Snapshot struct{ saved []byte }

// Copy overwrites a snapshot with the world's state. It panics if called from a system or a query.
func (w *World) Copy(into *Snapshot) { into.saved = w.Save(into.saved[:0]) }

// Save appends the bytes that [World.Save] would have given at the time of the copy.
func (s *Snapshot) Save(buf []byte) []byte { return append(buf, s.saved...) }

// NonFinite names the fields in which the last [Snapshot.Save] replaced a value.
func (s *Snapshot) NonFinite() []string { return nil }

// Bytes estimates the memory that the world's state holds.
func (w *World) Bytes() int { return w.store.Bytes() }
