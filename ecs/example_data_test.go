package ecs_test

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
)

func ExampleData() {
	type Ballot struct{ Votes map[string]int }
	game := ecs.Define("vote", ecs.Data(func() Ballot { return Ballot{Votes: map[string]int{}} }))
	w := ecs.NewWorld(game, ecs.Settings{})
	ecs.DataOf[Ballot](w).Votes["docks"]++

	restored, err := ecs.Restore(game, w.Save(nil))
	fmt.Println(ecs.DataOf[Ballot](restored).Votes, err)
	// Output: map[docks:1] <nil>
}
