package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMapAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{"S.\n#A\n", "\uFEFFS.\r\n#A", "; a note\n\n  s. \t\n#a\n\n", "S.\r#A\r"} {
		island, err := parseIsland(text)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, []string{"S.", "#A"}, island.Rows)
	}
}

func TestABadMapIsNamedWithItsLine(t *testing.T) {
	for text, cause := range map[string]string{
		"":                         "no square is an S",
		"; a note\r\nS.\r\n.x":     "line 3, square 2: 'X'",
		"S.\n.":                    "line 2 has 1 squares",
		"\xff\xfeS\x00":            "UTF-8",
		strings.Repeat("S\n", 101): "line 101: a side has at most 100",
	} {
		_, err := parseIsland(text)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzParseIsland(f *testing.F) {
	f.Add(islandText)
	f.Fuzz(func(t *testing.T, text string) {
		if island, err := parseIsland(text); err == nil {
			for start := range island.all('S') {
				require.False(t, island.solid(start.vec()))
			}
		}
	})
}
