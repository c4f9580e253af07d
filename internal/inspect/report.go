package inspect

import (
	"fmt"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/input"
)

// report is an inspection as the page gets it. web/api.js has the same shapes.
type report struct {
	Tick       uint64
	Population int
	Players    []player
	Timings    []timing
	Bytes      []item
	Entities   []entity
	// Shapes holds the entities' lists of components, each once.
	Shapes [][]string
	View   *view
	// State is all of the picked entity, in a replay.
	State []component `json:",omitempty"`
}

type player struct {
	Player, Controls, Tier string
	Team                   ecs.Team
	RTTMs, JitterMs, Loss  float64
	Throughput, Budget     int
	Inputs                 input.Stats
}

type timing struct {
	Name   string
	System bool
	Micros []float32
}

// item is a share of the traffic, in bytes a second to the mean client.
type item struct {
	Group, Name string
	Rate        float64
}

type view struct {
	Eye      *point
	Visible  int
	Replicas []replica
}

type replica struct {
	Name, Kind, Value string
	Hz                float64
	Current           bool
}

func newReport(game *ecs.Game, in *session.Inspection) *report {
	r := &report{Tick: in.Tick, Population: in.Population, Players: []player{}, Bytes: itemize(in.Traffic)}
	for _, p := range in.Players {
		r.Players = append(r.Players, player{
			Player: p.Player, Controls: p.Controls.String(), Tier: p.Tier.String(), Team: p.Team,
			RTTMs: 1000 * p.RTT.Seconds(), JitterMs: 1000 * p.Link.Jitter.Seconds(), Loss: p.Link.Loss,
			Throughput: p.Throughput, Budget: p.Budget, Inputs: p.Inputs,
		})
	}
	for _, t := range in.Timings {
		micros := make([]float32, len(t.Ticks))
		for i, took := range t.Ticks {
			micros[i] = float32(took.Round(time.Microsecond/10)) / float32(time.Microsecond)
		}
		r.Timings = append(r.Timings, timing{t.Name, t.System, micros})
	}
	r.Entities, r.Shapes = entitiesOf(game, in)
	if in.View != nil {
		r.View = viewOf(game, in.View)
	}
	return r
}

func viewOf(game *ecs.Game, from *session.View) *view {
	v := &view{Visible: from.Visible, Replicas: []replica{}}
	if from.HasEye {
		v.Eye = new(pointOf(from.Eye))
	}
	for _, r := range from.Replicas {
		value := "(too large to list)"
		if r.Value != nil {
			value = fmt.Sprintf("%+v", r.Value)
		}
		v.Replicas = append(v.Replicas, replica{r.Name, r.Kind, value, hz(game, r.Period), r.Current})
	}
	return v
}

// hz turns a period in frames, which is zero if there is none, into a rate.
func hz(game *ecs.Game, period int) float64 {
	if period == 0 {
		return 0
	}
	return float64(game.Rates().Replicate) / float64(period)
}

// itemize splits all that was sent into parts that add up to it.
func itemize(t *session.Traffic) []item {
	items := []item{}
	if t == nil || t.PlayerTime == 0 {
		return items
	}
	add := func(group, name string, bits float64) {
		items = append(items, item{group, name, bits / 8 / t.PlayerTime.Seconds()})
	}
	flags := float64(t.Records.Bits)
	for _, field := range t.Records.Fields() {
		add(field.Component, field.Field, field.Bits)
		flags -= field.Bits
	}
	// No component's name has a space, so none can be taken for one of these groups.
	add("entity framing", "ids, removals, checksums", float64(t.Entities-t.Records.Bits))
	add("entity framing", "shapes and at-rest flags", max(flags, 0))
	add("game messages", "events", float64(t.Events))
	add("game messages", "replicas", float64(t.Replicas))
	add("packet overhead", "IP, UDP, seal and acks", float64(t.Headers))
	add("packet overhead", "seat and input reports", float64(t.Control))
	return items
}
