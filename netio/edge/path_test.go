package edge

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/link"
)

func TestADegradedPathIsLeftAndTakenAgain(t *testing.T) {
	healthy := link.Spec{RTT: 16 * time.Millisecond}
	for name, c := range map[string]struct {
		spec   link.Spec
		within time.Duration
	}{
		"cut":   {link.Spec{Loss: 1}, 700 * time.Millisecond},
		"lossy": {link.Spec{RTT: healthy.RTT, Loss: 0.15}, 3 * time.Second},
		"slow":  {link.Spec{RTT: 120 * time.Millisecond}, 700 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			w := connected(1)
			flow, began := w.flow, w.now
			w.paths[backbone].set(c.spec)
			for w.relay.stats.ServersOnSecondPath == 0 {
				w.run(10 * time.Millisecond)
				require.Less(t, w.now-began, c.within)
			}
			t.Log("left after", w.now-began)
			w.measure(20 * time.Second)
			assert.Zero(t, w.up.lost(21*time.Millisecond))
			assert.Zero(t, w.down.lost(21*time.Millisecond))

			w.paths[backbone].set(healthy)
			w.run(10 * time.Second)
			w.measure(time.Second)
			assert.Zero(t, w.up.lost(oneWay+2*time.Millisecond))
			assert.Zero(t, w.down.lost(oneWay+2*time.Millisecond))
			assert.EqualValues(t, 2, w.relay.stats.PathSwitches)
			assert.Equal(t, flow, w.flow, "the server sees one address on both paths")
		})
	}
}

func TestAWorseSecondPathIsNotTaken(t *testing.T) {
	w := connected(1)
	w.paths[internet].set(link.Spec{RTT: 30 * time.Millisecond, Loss: 0.4})
	w.run(3 * time.Second)
	w.paths[backbone].set(link.Spec{RTT: 16 * time.Millisecond, Loss: 0.02})
	w.run(30 * time.Second)
	assert.Zero(t, w.relay.stats.PathSwitches)
}

func TestAFlowStartsOnTheSecondPathIfTheFirstIsDead(t *testing.T) {
	w := newWorld(1)
	w.paths[backbone].set(link.Spec{Loss: 1})
	w.run(500 * time.Millisecond)
	assert.True(t, w.carriesAll())
}

func TestAFlowSurvivesARestart(t *testing.T) {
	for name, restart := range map[string]func(*world){
		"of the server":           func(w *world) { w.startServer(backbone, internet) },
		"of the relay":            func(w *world) { w.startRelay(Config{}) },
		"of the client's mapping": func(w *world) { w.clientAt = relayAs(playerAddr) },
	} {
		t.Run(name, func(t *testing.T) {
			w := connected(1)
			restart(w)
			w.run(1500 * time.Millisecond)
			assert.True(t, w.carriesAll())
		})
	}
}
