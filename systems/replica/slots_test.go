package replica_test

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/replica"
)

func TestSlotsAreRecycledAndOldHandlesNameNothing(t *testing.T) {
	m, w := start(t, "rtt=40ms,loss=10%,dup=10%,reorder=20%", systems.Replicated(rule{}))
	first, p := systems.NewReplica(w, "s", score{}), join(m)
	r := first
	for i := range 70_000 {
		r.Destroy(w)
		r = systems.NewReplica(w, "s", score{Red: uint16(i)})
		if first.Destroy(w); i%100 == 0 {
			m.Step()
		}
	}
	m.Run(3 * time.Second)
	assert.Nil(t, first.Write(w))
	assert.Equal(t, score{Red: 69_999 % (1 << 16)}, valueOf[score](p, "s"))
	assert.NoError(t, p.Err())
}

func TestBadReplicasAreRefused(t *testing.T) {
	_, w := start(t, "", systems.Replicated(rule{}))
	create := func(name string) func() { return func() { systems.NewReplica(w, name, score{}) } }
	create("0")()
	assert.PanicsWithError(t, `systems: there is already a replica named "0"`, create("0"))
	assert.Panics(t, create(""))
	assert.Panics(t, create(strings.Repeat("n", replica.MaxName+1)))
	assert.Panics(t, func() { systems.NewReplica(w, "undeclared", gauge{}) })
	for i := 1; i < replica.MaxLive; i++ {
		create(strconv.Itoa(i))()
	}
	assert.PanicsWithError(t, "systems: a world holds at most 65535 replicas", create("more"))
	systems.ReplicaNamed[score](w, "7").Destroy(w)
	assert.NotPanics(t, create("more"))
}

func TestDefineNamesWhatIsWrong(t *testing.T) {
	type flag struct {
		On bool `net:"deadband=1"`
	}
	type long struct {
		Values []uint16 `net:"len=70000"`
	}
	fields := func(count int) ecs.Option {
		list := make([]reflect.StructField, count)
		for i := range list {
			list[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[bool]()}
		}
		return func(g *ecs.Game) error { return replica.Declare(g, reflect.StructOf(list), &replica.Kind{}) }
	}
	ecs.Define("widest", fields(255))
	for want, option := range map[string]ecs.Option{
		"declared twice":    ecs.Options(systems.Replicated(rule{}), systems.Replicated(rule{})),
		"Hz must be":        systems.Replicated(rule{Hz: math.NaN()}),
		"take a deadband":   systems.Replicated(systems.Delivery[flag]{}),
		"shorten its lists": systems.Replicated(systems.Delivery[long]{}),
		"the limit is 255":  fields(256),
	} {
		t.Run(want, func(t *testing.T) {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), want) }()
			ecs.Define("bad", option)
		})
	}
}
