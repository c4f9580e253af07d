package docs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/scaffold"
)

const tutorial = "tutorial.md"

// TestTutorialWorks does to a new game what the page says. A Go block is a new
// file, and a diff changes one; each names its file in its first line.
func TestTutorialWorks(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "tag")
	engine, err := scaffold.Checkout(t.Context(), "..")
	require.NoError(t, err)
	_, err = scaffold.Write(dir, engine)
	require.NoError(t, err)

	for _, b := range blocksOf(t, tutorial) {
		heading, body, _ := strings.Cut(b.text, "\n")
		file := filepath.Join(dir, strings.TrimLeft(heading, "/- "))
		switch b.language {
		case "sh":
			continue
		case "go":
			require.NoFileExists(t, file)
			require.Equal(t, ".go", filepath.Ext(file), "line %d must name a file", b.line)
		case "diff":
			old, err := os.ReadFile(file)
			require.NoError(t, err)
			before, after := sidesOf(body)
			require.Equal(t, 1, strings.Count(string(old), before), "the diff at line %d must fit one place", b.line)
			body = strings.Replace(string(old), before, after, 1)
		default:
			require.Failf(t, "a block is no step", "line %d", b.line)
		}
		require.NoError(t, os.WriteFile(file, []byte(body), 0o600))
	}

	output, err := goCommand(t, dir, "test", "-v", "-bench", ".", "-benchtime", "1x")
	require.NoError(t, err, output)
	for _, ran := range []string{"PASS: TestItPasses", "PASS: TestCoinsReach", "B/client/s"} {
		assert.Contains(t, output, ran)
	}
}

func sidesOf(diff string) (before, after string) {
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}
