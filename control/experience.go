package control

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// The ways in which an experience places players.
const (
	// Fill packs open sessions before opening another.
	Fill = "fill"
	// Queue forms whole matches from those who wait.
	Queue = "queue"
)

// Duration is a [time.Duration] that configuration files write as "150ms".
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time such as \"150ms\" or \"30s\"", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Experience is something that players can ask to join. A zero field takes its default.
type Experience struct {
	ID string `toml:"id"`
	// Game is the name of the game that it runs; by default, the ID.
	Game string `toml:"game"`
	// MaxPlayers is the seats in a session: 100.
	MaxPlayers int `toml:"max_players"`
	// Tier, if set, is "competitive" or "casual", and only a game of that tier may run it.
	Tier string `toml:"tier"`
	// Standby keeps a second process ready to take each session over. It needs a fleet, and the competitive tier.
	Standby bool `toml:"standby"`
	// Mode is [Fill], the default, or [Queue].
	Mode string `toml:"mode"`
	// Settings are given to each of its sessions.
	Settings map[string]any `toml:"settings"`
	// Record has each of its sessions write a replay.
	Record bool `toml:"record"`

	// Regions lists where it may run; by default, everywhere.
	Regions []string `toml:"regions"`
	// All regions within TargetRTT, 60 ms, are equally good. Beyond MaxRTT, 150 ms, a player waits instead.
	TargetRTT Duration `toml:"target_rtt"`
	MaxRTT    Duration `toml:"max_rtt"`

	// Teams is how many teams of equal size a queue forms; by default, none.
	Teams int `toml:"teams"`
	// After StartAfter, 30 s, a queue starts a match of as few as MinPlayers; by default, only full ones.
	MinPlayers int      `toml:"min_players"`
	StartAfter Duration `toml:"start_after"`
	// A queue matches skills within SkillWindow, 100, which widens by SkillGrowth, 20, each second.
	SkillWindow float64 `toml:"skill_window"`
	SkillGrowth float64 `toml:"skill_growth"`
}

// Region is a site that runs game servers.
type Region struct {
	Name string `toml:"name"`
	// Latitude and Longitude let a GeoIP file stand in for pings.
	Latitude  float64 `toml:"latitude"`
	Longitude float64 `toml:"longitude"`
}

// Names go into registry keys, handles and metric labels, so they are kept plain.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_. -]{0,47}$`)

// CheckName reports a name that cannot be that of an experience, a region or a version.
func CheckName(what, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("%s %q must be 1 to 48 letters, digits, spaces, dots, dashes or underscores", what, name)
	}
	return nil
}

func (e Experience) withDefaults(regions []string) (Experience, error) {
	e.Game, e.Mode, e.MaxPlayers = cmp.Or(e.Game, e.ID), cmp.Or(e.Mode, Fill), cmp.Or(e.MaxPlayers, 100)
	e.TargetRTT, e.MaxRTT = cmp.Or(e.TargetRTT, Duration(60*time.Millisecond)), cmp.Or(e.MaxRTT, Duration(150*time.Millisecond))
	e.MinPlayers, e.StartAfter = cmp.Or(e.MinPlayers, e.MaxPlayers), cmp.Or(e.StartAfter, Duration(30*time.Second))
	e.SkillWindow, e.SkillGrowth = cmp.Or(e.SkillWindow, 100), cmp.Or(e.SkillGrowth, 20)
	if len(e.Regions) == 0 {
		e.Regions = regions
	}
	unknown := slices.IndexFunc(e.Regions, func(name string) bool { return !slices.Contains(regions, name) })
	err := CheckName("its id", e.ID)
	switch {
	case err != nil:
	case e.MaxPlayers < 1 || e.MaxPlayers > ecs.MaxSeats:
		err = fmt.Errorf("max_players must be from 1 to %d", ecs.MaxSeats)
	case e.Mode != Fill && e.Mode != Queue:
		err = fmt.Errorf(`mode is %q; it must be "fill" or "queue"`, e.Mode)
	case e.Tier != "" && e.Tier != "competitive" && e.Tier != "casual":
		err = fmt.Errorf(`tier is %q; it must be "competitive" or "casual"`, e.Tier)
	case unknown >= 0:
		err = fmt.Errorf("there is no region %q", e.Regions[unknown])
	case e.Teams < 0 || e.Teams > 255 || e.Teams > 0 && e.MaxPlayers%e.Teams != 0:
		err = errors.New("teams must be at most 255, and divide max_players")
	case e.MinPlayers < 1 || e.MinPlayers > e.MaxPlayers:
		err = errors.New("min_players must be from 1 to max_players")
	case !(e.SkillWindow > 0 && e.SkillGrowth >= 0):
		err = errors.New("skill_window and skill_growth cannot be negative")
	case Encode(e.Settings) == "":
		err = errors.New("settings must be values that JSON can hold")
	}
	if err != nil {
		return e, fmt.Errorf("experience %q: %w", e.ID, err)
	}
	return e, nil
}

// teamSize returns the most players on a team, which is also the largest party.
func (e *Experience) teamSize() int { return e.MaxPlayers / max(e.Teams, 1) }
