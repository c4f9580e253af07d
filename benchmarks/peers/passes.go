package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

const (
	evenLink   = "rtt=60ms"
	unevenLink = "rtt=20ms..200ms,loss=2%"
)

// pass is what a contender prints.
type pass struct {
	Micros          float64 `json:"replicate_us"`
	SetFieldsMicros float64 `json:"set_fields_us"` // Colyseus only; part of the pass
	BytesPerUpdate  float64 `json:"bytes_per_update"`
}

// passes compares the work of replicating one frame to everyone, in memory.
func (b *bench) passes(ctx context.Context) ([]panel, error) {
	schema := func(mode string) *contender[pass] {
		return passesOf("Colyseus, "+mode, "node", scripts+"schema.js", mode, b.poses)
	}
	tickwire := func(link string) *contender[pass] {
		return passesOf("Tickwire, "+link, b.tickwire, "bench", "--game", "crowd", "--trace="+b.Trace, "--players", strconv.Itoa(players),
			"--duration", b.Match.String(), "--seed", strconv.Itoa(seed), "--link", link, "--json")
	}
	views, broadcast, even, uneven := schema("views"), schema("broadcast"), tickwire(evenLink), tickwire(unevenLink)
	if err := compete(ctx, b.Rounds, views, even, broadcast, uneven); err != nil {
		return nil, err
	}

	micros, rows := func(p pass) float64 { return p.Micros }, []*contender[pass]{views, broadcast, even, uneven}
	panels := []panel{
		panelOf("One pass, µs", "%.1f", micros, rows),
		panelOf("Bytes an update", "%.2f", func(p pass) float64 { return p.BytesPerUpdate }, rows),
	}
	fmt.Printf("\n%d clients that each see %d entities at 20 Hz for %v, in memory; medians of %d rounds\n\n", players, players, b.Match, b.Rounds)
	printTable(panels)
	fmt.Printf("\nTickwire's pass on the uneven links costs %.2f times that on the even ones.\n", uneven.median(micros)/even.median(micros))
	fmt.Println("Its pass includes acks, quantizing, interest, encoding and encryption.")
	fmt.Printf("Colyseus's includes setting the fields (%.1f µs) and encoding, and assumes a reliable link.\n\n",
		views.median(func(p pass) float64 { return p.SetFieldsMicros }))
	return panels, nil
}

// passesOf returns a contender that runs each round in a process of its own.
func passesOf(name, program string, args ...string) *contender[pass] {
	return &contender[pass]{name: name, measure: func(ctx context.Context) (p pass, err error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err == nil {
			err = json.Unmarshal(out, &p)
		}
		if err == nil && (p.Micros <= 0 || p.BytesPerUpdate <= 0) {
			err = fmt.Errorf("no replicate_us or bytes_per_update in %s", out)
		}
		return p, err
	}}
}
