// Package scaffold writes a new game: a copy of package starter, in a module of its own.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed all:starter
var embedded embed.FS

// placeholder is the starter's folder, and the word in its files that becomes the game's name.
const placeholder = "starter"

// Write makes a game in a folder that is new, or that holds only hidden files such
// as .git, and returns the game's name. It overwrites nothing.
func Write(dir string, on Engine) (name string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	name = nameFor(filepath.Base(dir))
	files := map[string][]byte{"go.mod": on.goMod(name), "go.sum": on.sums}
	err = fs.WalkDir(embedded, placeholder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := embedded.ReadFile(path)
		files[strings.TrimPrefix(path, placeholder+"/")] = bytes.ReplaceAll(text, []byte(placeholder), []byte(name))
		return err
	})
	if err != nil {
		return "", err
	}
	if err := checkRoom(dir, files); err != nil {
		return "", err
	}
	for path, text := range files {
		if err := create(filepath.Join(dir, path), text); err != nil {
			return "", err
		}
	}
	return name, nil
}

func checkRoom(dir string, files map[string][]byte) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' || files[name] != nil {
			return fmt.Errorf("%s already holds %s; name a new or empty folder", dir, name)
		}
	}
	return err
}

//nolint:gosec // source code, whose mode is for the user's umask to narrow
func create(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

const maxName = 32

var (
	word = regexp.MustCompile(`[a-z0-9]+`)
	// reserved names mean something else to Go or to Windows, or would name the binary as a folder of the game.
	reserved = regexp.MustCompile(`^(|v\d+|vendor|web|tickwire-data|con|prn|aux|nul|com\d|lpt\d)$`)
)

// nameFor turns a folder's name into one that suits a game, a module and a binary.
func nameFor(folder string) string {
	name := strings.Join(word.FindAllString(strings.ToLower(folder), -1), "-")
	name = strings.TrimSuffix(name[:min(len(name), maxName)], "-")
	if reserved.MatchString(name) {
		return "game"
	}
	return name
}
