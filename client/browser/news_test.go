package browser_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/systems"
)

type object = map[string]any

func TestEventGoesThereAndBack(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.Subscribe("Note"))
	require.NoError(t, r.Player.Send("Note", object{"Text": "<b>é", "Marks": []any{1.0, 255.0}}))
	r.run(time.Second)
	assert.Equal(t, []browser.Notice{{Name: "Note", Value: Note{"<b>é", []uint8{1, 255}}}}, r.news.Events)
}

func TestOnlyTheFirstSnapshotsEventsComeUnasked(t *testing.T) {
	r := newRig(t)
	require.Len(t, r.greeting.Events, 1)
	assert.Equal(t, "welcome", r.greeting.Events[0].Value.(Note).Text)
	require.NoError(t, r.Player.Send("Note", object{}))
	r.run(time.Second)
	assert.Empty(t, r.news.Events)
}

func TestBadEventIsNamed(t *testing.T) {
	r := newRig(t)
	assert.ErrorContains(t, r.Subscribe("note"), `no ecs.Event named "note"`)
	assert.ErrorContains(t, r.Player.Send("Score", object{}), `no ecs.ClientEvent named "Score"`)
	for cause, data := range map[string]any{
		`Note has no field "text"`:       object{"text": "hi"},
		"Note.Text is of type string":    object{"Text": 1.0},
		"Note.Marks[1] is of type uint8": object{"Marks": []any{1.0, 256.0}},
		"cannot hold hi":                 "hi",
		"Text":                           object{"Text": "more than sixteen bytes"},
	} {
		assert.ErrorContains(t, r.Player.Send("Note", data), cause)
	}
}

func TestWatchedReplicaReportsItsValueChangesAndRemoval(t *testing.T) {
	r := newRig(t)
	r.Watch("score")
	r.Watch("score")
	score := systems.ReplicaNamed[Score](r.world, "score")
	score.Write(r.world).Away = 2
	r.run(time.Second)
	score.Destroy(r.world)
	r.run(time.Second)
	assert.Equal(t, []browser.Notice{
		{Name: "score", Value: &Score{1, 0}, Changed: []string{"Home", "Away"}},
		{Name: "score", Value: &Score{1, 2}, Changed: []string{"Away"}},
		{Name: "score"},
	}, r.news.Replicas)
}

func TestOnlySharedAssetsAreOffered(t *testing.T) {
	p := browser.NewPlayer(game, 0, nil)
	asset, err := p.Asset("Field")
	require.NoError(t, err)
	assert.Equal(t, &Field{9}, asset)
	_, err = p.Asset("Hidden")
	assert.ErrorContains(t, err, `no shared ecs.Asset named "Hidden"`)
}

func TestEncodeAgreesWithTheStandardDecoder(t *testing.T) {
	type sample struct {
		Text   string
		Flag   bool
		Small  [2]float32
		Nested [2]struct {
			Signed int64
			Next   *uint64
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Make[sample]().Draw(t, "value")
		text, err := browser.Encode(want)
		require.NoError(t, err)
		var got sample
		require.NoError(t, json.Unmarshal(text, &got))
		assert.Equal(t, want, got)
	})
}

func TestEncodeTakesWhatAGameMayHold(t *testing.T) {
	type node struct {
		Far    float64
		Bytes  []uint8
		ByID   map[int]string
		Next   *node
		hidden int
	}
	n := &node{Far: math.Inf(1), Bytes: []uint8{1, 2}, ByID: map[int]string{3: "["}, hidden: 1}
	text, err := browser.Encode(n)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Far":null,"Bytes":[1,2],"ByID":{"3":"["},"Next":null}`, string(text))
	n.Next = n
	_, err = browser.Encode(n)
	assert.ErrorContains(t, err, "contains itself")
}
