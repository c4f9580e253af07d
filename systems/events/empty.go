package events

// Empty reports whether no event waits for a snapshot.
func (p *Post) Empty() bool { return len(p.letters) == 0 }
