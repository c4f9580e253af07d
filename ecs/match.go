package ecs

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"
)

// Player is who takes a seat.
type Player struct {
	ID    string `json:"-"`
	Party string `json:"p,omitempty"`
	Team  Team   `json:"-"`
	// Claims are facts that the player's credential vouches for.
	Claims map[string]string `json:"c,omitempty"`
}

// Ended is an event that every game has. It is the last that a client gets.
type Ended struct {
	Reason string `net:"len=200"`
}

// match is where a world's match stands.
type match struct {
	settings      any
	arrived       []bool // by place on the roster
	closed, ended bool
	reason        string
}

func (m *match) start(game *Game, settings Settings) {
	m.arrived = make([]bool, len(settings.Roster))
	var err error
	if m.settings, err = game.settingsFrom(settings.Match); err != nil {
		panic(fmt.Errorf("ecs: %w", err))
	}
}

// MatchSettings declares T as what may differ from one match to the next, such
// as a mode or a score limit. An experience or a backend gives it as JSON, over
// these defaults. Only the server has it: a client's world has the defaults.
func MatchSettings[T any](defaults T) Option {
	return func(g *Game) error {
		if g.readSettings != nil {
			return errors.New("a game has one MatchSettings")
		}
		base, err := json.Marshal(defaults)
		g.readSettings = func(text string) (any, error) {
			settings := new(T)
			if err := json.Unmarshal(base, settings); err != nil || text == "" {
				return settings, err
			}
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.DisallowUnknownFields()
			err := decoder.Decode(settings)
			if err == nil && !json.Valid([]byte(text)) {
				err = errors.New("text follows the JSON")
			}
			return settings, err
		}
		return err
	}
}

// CheckSettings reports JSON that does not fit the game's [MatchSettings].
func (g *Game) CheckSettings(text string) error {
	_, err := g.settingsFrom(text)
	return err
}

func (g *Game) settingsFrom(text string) (any, error) {
	if g.readSettings == nil {
		if text != "" && text != "{}" && text != "null" {
			return nil, fmt.Errorf("game %q takes no settings", g.name)
		}
		return nil, nil
	}
	settings, err := g.readSettings(text)
	if err != nil {
		return nil, fmt.Errorf("the settings of game %q: %w", g.name, err)
	}
	return settings, nil
}

// SettingsOf returns the match's settings, which the caller must not change. It
// panics if the game does not declare T with [MatchSettings].
func SettingsOf[T any](w *World) *T {
	w.serverAlone("ecs.MatchSettings, of which a client has only the defaults", reflect.TypeFor[T]())
	settings, ok := w.match.settings.(*T)
	if !ok {
		panic(fmt.Sprintf("ecs: %s is not the settings of game %q; declare it with ecs.MatchSettings", reflect.TypeFor[T](), w.game.name))
	}
	return settings
}

// Expected yields the players on the roster who have yet to take their seats.
func (w *World) Expected() iter.Seq[Player] {
	return func(yield func(Player) bool) {
		for i, player := range w.settings.Roster {
			if !w.match.arrived[i] && !yield(player) {
				return
			}
		}
	}
}

// SetJoinable closes the match to new players, or opens it again. Those who have seats keep them.
func (w *World) SetJoinable(joinable bool) { w.match.closed = !joinable }

// Joinable reports whether a new player may join.
func (w *World) Joinable() bool { return !w.match.closed && !w.match.ended }

// End ends the match after this tick. Its last events and replicas are delivered,
// then an [Ended] with the reason, cut to 200 bytes, and then every seat is freed.
// It does nothing a second time, or in a client.
func (w *World) End(reason string) {
	if !w.match.ended && w.prediction == nil {
		w.match.ended, w.match.reason = true, strings.ToValidUTF8(reason[:min(len(reason), 200)], "")
	}
}

// Ended reports whether [World.End] has been called, and why.
func (w *World) Ended() (reason string, ended bool) { return w.match.reason, w.match.ended }
