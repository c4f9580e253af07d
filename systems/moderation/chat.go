package moderation

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tickwire/tickwire/ecs"
)

const (
	passed  = "passed"
	changed = "changed"
	blocked = "blocked"
	muted   = "muted"
)

// Line is a line of chat. Its channel is any name that the game gives, such as "all" or "team".
type Line struct{ Channel, Text string }

// ChatFilter may change a line's text, or return false to drop it.
type ChatFilter func(w *ecs.World, from *ecs.Seat, line *Line) bool

type chatRules struct {
	declared bool
	filters  []ChatFilter
}

// Chat declares that a game has chat, and so mutes, and adds to the filters that [Screen] runs. It may be declared again.
func Chat(filters ...ChatFilter) ecs.Option {
	return func(g *ecs.Game) error {
		if !served {
			return nil
		}
		if slices.ContainsFunc(filters, func(f ChatFilter) bool { return f == nil }) {
			return errors.New("moderation.Chat: a filter is nil")
		}
		rules := ecs.Extension[chatRules](g)
		if rules.filters = append(rules.filters, filters...); rules.declared {
			return nil
		}
		rules.declared = true
		return ecs.Options(ecs.Data[mutes](nil), ecs.Outside(muteMessage, setMute), Bans())(g)
	}
}

// Screen judges a player's line and logs it, and returns the text that others may be shown.
// It drops a line that is blank or holds control characters, one from a muted
// player, and one that a filter refuses. It panics unless the game declares [Chat].
func Screen(w *ecs.World, from *ecs.Seat, channel, text string) (shown string, ok bool) {
	if !served {
		return "", false
	}
	shown, outcome := screen(w, from, Line{channel, strings.TrimSpace(text)})
	report(w, Record{Kind: KindChat, Player: from.Player(), Name: channel, Text: text, Outcome: outcome})
	return shown, outcome == passed || outcome == changed
}

func screen(w *ecs.World, from *ecs.Seat, said Line) (shown, outcome string) {
	filters := chatOf(w).filters
	switch {
	case MutedFor(w, from) > 0:
		return "", muted
	case said.Text == "" || strings.ContainsFunc(said.Text, unicode.IsControl):
		return "", blocked
	}
	line := ecs.StateOf(w, func(*ecs.World) *Line { return new(Line) }) // spares each line an allocation
	*line = said
	for _, filter := range filters {
		if !filter(w, from, line) {
			return "", blocked
		}
	}
	if line.Text != said.Text {
		return line.Text, changed
	}
	return line.Text, passed
}

func chatOf(w *ecs.World) *chatRules {
	rules := ecs.Extension[chatRules](w.Game())
	if !rules.declared {
		panic("moderation: the game has no chat; declare it with moderation.Chat()")
	}
	return rules
}
