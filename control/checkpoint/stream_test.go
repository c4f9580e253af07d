package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/control/checkpoint"
)

// noise does not compress, so a record's size shows how much of an image it holds.
func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestAStreamCarriesEveryImage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var encoder checkpoint.Encoder
		var stream, image []byte
		var images [][]byte
		for range rapid.IntRange(1, 12).Draw(t, "images") {
			for range rapid.IntRange(0, 4).Draw(t, "edits") {
				from := rapid.IntRange(0, len(image)).Draw(t, "from")
				to := rapid.IntRange(from, len(image)).Draw(t, "to")
				size := rapid.IntRange(0, 3000).Draw(t, "size")
				with := rapid.SampledFrom([][]byte{noise(byte(size), size), make([]byte, size), image[:min(size, len(image))]}).Draw(t, "with")
				image = slices.Concat(image[:from], with, image[to:])
			}
			stream, images = encoder.Delta(stream, image), append(images, image)
		}
		var decoder checkpoint.Decoder
		socket := bytes.NewReader(stream)
		for _, want := range images {
			record, err := checkpoint.ReadRecord(socket, nil)
			require.NoError(t, err)
			got, err := decoder.Decode(record)
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, got))
		}
		_, err := checkpoint.ReadRecord(socket, nil)
		require.Equal(t, io.EOF, err)
	})
}

func TestADeltaStaysSmallWhenRowsShift(t *testing.T) {
	var encoder checkpoint.Encoder
	image := noise(1, 1<<20)
	assert.Greater(t, len(encoder.Full(nil, image)), len(image))
	for column := range 20 {
		image = slices.Insert(image, 50_001*column, noise(byte(column), 4)...)
		image = slices.Delete(image, 50_001*column+30_000, 50_001*column+30_007)
	}
	assert.Less(t, len(encoder.Delta(nil, image)), 500)
	assert.Less(t, len(encoder.Delta(nil, image)), 70, "nothing changed")
	assert.Less(t, len(encoder.Delta(nil, slices.Concat(noise(99, 100_003), image))), 100_200, "the search skips through what is new")
}

func TestADamagedRecordLeavesTheDecoderAsItWas(t *testing.T) {
	var encoder checkpoint.Encoder
	var decoder checkpoint.Decoder
	image := noise(1, 200)
	full, delta, next := encoder.Full(nil, image), encoder.Delta(nil, image[1:]), encoder.Delta(nil, image[2:])
	_, err := decoder.Decode(delta)
	require.ErrorIs(t, err, checkpoint.ErrNoBase)
	held, err := decoder.Decode(full)
	require.NoError(t, err)
	_, err = decoder.Decode(next)
	require.ErrorIs(t, err, checkpoint.ErrNoBase)
	for i := range delta {
		_, err = decoder.Decode(delta[:i])
		require.ErrorIs(t, err, checkpoint.ErrCorrupt)
		_, err = checkpoint.ReadRecord(bytes.NewReader(delta[:i]), nil)
		require.Error(t, err)
		require.Equal(t, i == 0, err == io.EOF) //nolint:errorlint // ReadRecord promises this very value
		damaged := slices.Clone(delta)
		damaged[i] ^= 4
		_, err = decoder.Decode(damaged)
		require.Error(t, err)
	}
	assert.Equal(t, image, held)
	got, err := decoder.Decode(delta)
	require.NoError(t, err)
	assert.Equal(t, image[1:], got)

	full[4] = 9
	_, err = decoder.Decode(full)
	require.ErrorContains(t, err, "version 9")
}

func TestDecompressionKeepsToTheStatedSize(t *testing.T) {
	const plainSizeAt = 10
	for size, want := range map[uint32]string{100: "size", 400 << 20: "more than it can hold", 1 << 31: "over 512 MiB"} {
		record := new(checkpoint.Encoder).Full(nil, make([]byte, 8<<20))
		binary.LittleEndian.PutUint32(record[plainSizeAt:], size)
		body := record[:len(record)-8]
		_, err := new(checkpoint.Decoder).Decode(binary.LittleEndian.AppendUint64(body, xxhash.Sum64(body)))
		require.ErrorIs(t, err, checkpoint.ErrCorrupt)
		require.ErrorContains(t, err, want)
	}
}
