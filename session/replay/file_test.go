package replay_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/replay"
)

func TestACutFileReplaysUpToTheCut(t *testing.T) {
	_, data := eventful(t)
	whole, _ := play(t, tag, data)
	assert.False(t, whole.Cut)
	var last uint64
	for size := range data {
		file, err := replay.Open(data[:size])
		if err != nil {
			require.Zero(t, last, "a longer file is no worse: %v", err)
			continue
		}
		require.True(t, file.Cut)
		require.NoError(t, file.Damage)
		if file.Last() > last {
			last = file.Last()
			require.NoError(t, replay.Verify(tag, data[:size]))
			require.NoError(t, replay.Verify(tag, slices.Concat(data[:size], make([]byte, 4096))), "zeros after the cut")
		}
	}
	assert.Equal(t, whole.Last(), last)
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	_, data := eventful(t)
	for at := range data {
		data[at] ^= 0x10
		if file, err := replay.Open(data); err == nil {
			require.ErrorContains(t, file.Damage, "it is damaged at byte", "byte %d", at)
		}
		data[at] ^= 0x10
	}
	data[len(data)/2]++
	assert.ErrorContains(t, replay.Verify(tag, data), "checksum")
}

func TestOtherFilesAndGamesAreRefusedByName(t *testing.T) {
	type Extra struct{ N int8 }
	_, data := eventful(t)
	assert.EqualError(t, replay.Verify(tag, nil), "it is not a Tickwire recording")
	assert.EqualError(t, replay.Verify(tag, []byte("TWRP\x02")), "its format is version 2, and this build reads version 1")
	assert.EqualError(t, replay.Verify(tag, data[:40]), "it ends before its first second of play")
	assert.ErrorContains(t, replay.Verify(tag, slices.Concat(data, data)), "something follows its end")
	assert.EqualError(t, replay.Verify(ecs.Define("other"), data), `it is a recording of game "tag", not "other"`)
	assert.ErrorContains(t, replay.Verify(tag.With(ecs.Component[Extra]()), data), `another version of game "tag"`)
	assert.NoError(t, replay.Verify(tag.With(ecs.Resource(Extra{})), data), "state that was not recorded is not compared")
}
