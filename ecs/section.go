package ecs

import (
	"fmt"
	"slices"
)

// Section is state that another package keeps beside a world, and that is saved with it.
type Section struct {
	Name string
	// Save appends the state. Equal states must give equal bytes. It runs on the tick, in [World.Copy].
	Save func(w *World, buf []byte) []byte
	// Restore runs once the world's entities and seats are back, unless the save has no such section.
	Restore func(w *World, saved []byte) error
	// Scrub, if set, zeroes the floats that [Snapshot.Save] does in what Save wrote. It runs off the tick.
	Scrub func(saved []byte, report func(field string))
}

// Saved adds a section to the game's saves.
func Saved(section Section) Option {
	return func(g *Game) error {
		if slices.ContainsFunc(g.sections, func(s Section) bool { return s.Name == section.Name }) {
			return fmt.Errorf("%s is declared twice", section.Name)
		}
		g.sections = append(g.sections, section)
		return nil
	}
}

func (s *saver) sections(from *Snapshot) {
	for i, section := range from.game.sections {
		s.text(section.Name)
		s.number(uint64(len(from.sections[i])))
		saved := s.extend(len(from.sections[i]))
		if copy(saved, from.sections[i]); section.Scrub != nil && !from.Verbatim {
			section.Scrub(saved, from.report)
		}
	}
}

func (l *loader) sections(w *World) {
	restored := make([]bool, len(w.game.sections))
	for len(l.rest) > 0 {
		name, saved := l.text(), l.take(l.count())
		i := slices.IndexFunc(w.game.sections, func(s Section) bool { return s.Name == name })
		if i < 0 || l.err != nil {
			continue
		}
		if restored[i] {
			l.fail(errMalformedSave)
			return
		}
		restored[i] = true
		if err := w.game.sections[i].Restore(w, saved); err != nil {
			l.fail(fmt.Errorf("%s: %w", name, err))
		}
	}
}
