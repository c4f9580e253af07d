package wasm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// Source says where a main package's code may be found.
type Source struct {
	// Package is its import path.
	Package string
	// Release is module@version for a program that came from go install, and otherwise empty.
	Release string
	// Dirs are folders that may lie in a checkout of its module, the likeliest first.
	Dirs []string
	// Tags are its build tags.
	Tags string
}

// Self returns the source of the running program. Only the main goroutine can tell where it was compiled.
func Self() (s Source) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return s
	}
	s.Package = info.Path
	if info.Main.Sum != "" {
		s.Release = info.Main.Path + "@" + info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" {
			s.Tags = setting.Value
		}
	}
	if dir := mainDir(); filepath.IsAbs(dir) { // -trimpath leaves an import path
		s.Dirs = append(s.Dirs, dir)
	}
	if s.Package == "command-line-arguments" { // as from go run main.go
		s.Package = "."
	}
	s.Dirs = append(s.Dirs, ".")
	if executable, err := os.Executable(); err == nil {
		s.Dirs = append(s.Dirs, filepath.Dir(executable))
	}
	return s
}

func mainDir() string {
	for depth := 0; ; depth++ {
		pc, file, _, ok := runtime.Caller(depth)
		if !ok {
			return ""
		}
		if runtime.FuncForPC(pc).Name() == "main.main" {
			return filepath.Dir(file)
		}
	}
}

// locate returns a toolchain that runs within the source's module.
func (s Source) locate(ctx context.Context) (toolchain, error) {
	if s.Release != "" {
		outside := toolchain{dir: os.TempDir(), tags: s.Tags, env: []string{"GOWORK=off"}}
		if _, err := outside.run(ctx, nil, "mod", "download", s.Release); err != nil {
			return outside, err
		}
		dir, err := outside.run(ctx, nil, "list", "-m", "-f", "{{.Dir}}", s.Release)
		outside.dir = strings.TrimSpace(dir)
		return outside, err
	}
	for _, dir := range s.Dirs {
		checkout := toolchain{dir: dir, tags: s.Tags}
		name, err := checkout.run(ctx, nil, "list", "-e", "-find", "-f", "{{.Name}}", s.Package)
		if errors.Is(err, ErrNoGo) || ctx.Err() != nil || strings.TrimSpace(name) == "main" {
			return checkout, err
		}
	}
	return toolchain{}, fmt.Errorf("the source of %s is not here; run this from its checkout, or use a release binary", s.Package)
}
