package replication

import "github.com/tickwire/tickwire/ecs"

// Snapshot is what one player was sent in one frame.
type Snapshot struct {
	Seat *ecs.Seat
	// Bytes includes IP and UDP headers.
	Bytes  int
	sender *Sender
}

// Sees reports whether the player has e in view, or loses it in this frame.
func (s Snapshot) Sees(e ecs.Entity) bool {
	seen, _ := s.sender.Sees(e)
	return seen
}

// Passes are a game's own, which follow each snapshot.
type Passes []func(*ecs.World, Snapshot)

// Run tells each pass of the snapshot that a sender has just finished.
func (ps Passes) Run(w *ecs.World, sender *Sender, seat *ecs.Seat, bytes uint64) {
	for _, pass := range ps {
		pass(w, Snapshot{seat, int(bytes), sender})
	}
}
