package wasm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// ErrNoGo says that the go command is missing.
var ErrNoGo = errors.New("building it needs the go command, which is not on PATH; install Go from https://go.dev/dl, or use a release binary")

// toolchain is the go command, aimed at the browser.
type toolchain struct {
	dir, tags string
	env       []string
}

// compile runs a command that takes build flags. They are the same for each, so that all share Go's build cache.
func (t toolchain) compile(ctx context.Context, onPackage func(), command string, args ...string) (string, error) {
	return t.run(ctx, onPackage, slices.Concat([]string{command, "-trimpath", "-buildvcs=false", "-tags", t.tags}, args)...)
}

// run returns a command's output. onPackage, if set, is called for each import path that -v prints.
func (t toolchain) run(ctx context.Context, onPackage func(), args ...string) (string, error) {
	var output, complaints strings.Builder
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stdout = t.dir, &output
	command.Env = slices.Concat(os.Environ(), t.env, []string{"GOOS=js", "GOARCH=wasm"})
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", ErrNoGo
	} else if err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if onPackage != nil && !strings.Contains(lines.Text(), " ") {
			onPackage()
		} else {
			complaints.WriteString("\n" + lines.Text())
		}
	}
	if err := command.Wait(); err != nil {
		return "", fmt.Errorf("go %s: %w%s", args[0], err, &complaints)
	}
	return output.String(), nil
}
