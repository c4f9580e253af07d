package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tickwire/tickwire/internal/release"
)

// Engine is the Tickwire that a new game depends on. The game takes over its
// requirements and their checksums, so it builds at once and for every platform.
type Engine struct {
	version, replace string
	sums             []byte
	manifest         struct {
		Module  struct{ Path string }
		Go      string
		Require []struct{ Path, Version string }
	}
}

// Checkout returns the Tickwire whose source is in a folder.
func Checkout(ctx context.Context, dir string) (e Engine, err error) {
	e.version = "v0.0.0"
	if e.replace, err = filepath.Abs(dir); err != nil {
		return e, err
	}
	return e, e.read(ctx, e.replace)
}

// Release fetches a version of Tickwire, which may be given as a commit.
func Release(ctx context.Context, version string) (e Engine, err error) {
	if release.IsLocal(version) {
		return e, fmt.Errorf("this is a development build of Tickwire (%s), which a game cannot fetch", version)
	}
	var fetched struct{ Version, Dir, Sum, GoModSum, Error string }
	if err := goJSON(ctx, &fetched, "mod", "download", "-json", release.Module+"@"+version); err != nil {
		return e, fmt.Errorf("cannot fetch Tickwire %s: %w%s", version, err, fetched.Error)
	}
	e.version = fetched.Version
	e.sums = fmt.Appendf(nil, "%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", release.Module, e.version, fetched.Sum, fetched.GoModSum)
	return e, e.read(ctx, fetched.Dir)
}

func (e *Engine) read(ctx context.Context, dir string) error {
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum")) //nolint:gosec // the user names the folder
	if err != nil {
		return fmt.Errorf("%s is not the top of a checkout of Tickwire: %w", dir, err)
	}
	e.sums = append(e.sums, sums...)
	if err := goJSON(ctx, &e.manifest, "mod", "edit", "-json", filepath.Join(dir, "go.mod")); err != nil {
		return err
	}
	if e.manifest.Module.Path != release.Module {
		return fmt.Errorf("%s holds module %s, and not Tickwire", dir, e.manifest.Module.Path)
	}
	return nil
}

func (e *Engine) goMod(name string) []byte {
	text := fmt.Appendf(nil, "module example.com/%s\n\ngo %s\n\nrequire %s %s\n\n", name, e.manifest.Go, release.Module, e.version)
	if e.replace != "" {
		text = fmt.Appendf(text, "replace %s => %q\n\n", release.Module, e.replace)
	}
	text = append(text, "require (\n"...)
	for _, needed := range e.manifest.Require {
		text = fmt.Appendf(text, "\t%s %s // indirect\n", needed.Path, needed.Version)
	}
	return append(text, ")\n"...)
}

// goJSON runs the go command outside any module, and decodes what it prints even if it fails.
func goJSON(ctx context.Context, into any, args ...string) error {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...) //nolint:gosec // a version or a path, and never a flag
	command.Dir, command.Env, command.Stderr = os.TempDir(), append(os.Environ(), "GOWORK=off"), &complaints
	output, err := command.Output()
	decodeErr := json.Unmarshal(output, into)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGo
	case err != nil:
		return fmt.Errorf("go %s: %w\n%s", strings.Join(args[:2], " "), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return decodeErr
}

// ErrNoGo says that the go command is missing.
var ErrNoGo = errors.New("a game needs the go command, which is not on PATH; install Go from https://go.dev/dl")
