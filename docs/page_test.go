package docs

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// block is fenced code, or a comment that opens with "<!-- go".
type block struct {
	language string
	line     int // of its first line of text
	text     string
}

var opening = regexp.MustCompile("^\\s*(?:(```+|~~~+)\\s*(\\w*).*|<!-- (go))\\s*$")

func blocksOf(t *testing.T, page string) (blocks []block) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	closing, number := "", 0
	for line := range strings.Lines(string(text)) {
		number++
		switch match := opening.FindStringSubmatch(line); {
		case closing == "" && match != nil:
			if closing = match[1]; closing == "" {
				closing = "-->"
			}
			blocks = append(blocks, block{language: strings.ToLower(match[2] + match[3]), line: number + 1})
		case closing == "":
		case strings.TrimSpace(line) == closing:
			closing = ""
		default:
			blocks[len(blocks)-1].text += line
		}
	}
	require.Empty(t, closing, "%s ends inside a block", page)
	return blocks
}

func goCommand(t *testing.T, dir string, args ...string) (output string, err error) {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	text, err := command.CombinedOutput()
	return string(text), err
}
