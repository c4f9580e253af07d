package durable

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/systems/progress"
)

func aSavedBanYieldsToALaterWord(t *testing.T, address string) {
	db := open(t, address)
	r := db.begin("s")
	sanctions, err := db.Sanctions(t.Context(), nil)
	require.NoError(t, err)
	require.NoError(t, sanctions.Sync(t.Context(), NewSanction(moderation.KindBan, "pardoned", "", 0)))
	for _, player := range []string{"pardoned", "banned"} {
		ban := NewSanction(moderation.KindBan, player, "", moderation.Forever)
		ban.Since = ban.Since.Add(-time.Minute)
		entry := ban.Entry()
		require.NoError(t, progress.Of(r.world).Add(moderation.Sanctioned, entry.Key, entry.Value))
	}
	r.play(time.Second)
	require.NoError(t, sanctions.Sync(t.Context()))
	bans := sanctions.List(moderation.KindBan)
	require.Len(t, bans, 1)
	assert.Equal(t, "banned", bans[0].Player)
}

func aSpareIsFenced(t *testing.T, address string) {
	db := open(t, address)
	db.begin("s")
	for _, write := range []struct {
		epoch uint64
		image []byte
		kept  string
	}{{1, []byte("\x00\xff"), "\x00\xff"}, {2, []byte("other"), "\x00\xff"}, {1, nil, ""}} {
		require.NoError(t, db.KeepSpare(t.Context(), "s", write.epoch, write.image))
		spare, err := db.Spare(t.Context(), "s")
		require.NoError(t, err)
		assert.Equal(t, write.kept, string(spare))
	}
}
