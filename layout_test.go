package tickwire_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tickwire/tickwire"

// layers lists the top-level folders from the bottom up.
var layers = [][]string{
	{"wire"}, {"ecs"}, {"systems"}, {"netio"}, {"client"}, {"session"}, {"control"},
	{".", "internal"},
	{"examples", "cmd", "benchmarks", "fuzz", "docs"},
}

func layerOf(dir string) int {
	top, _, _ := strings.Cut(dir, "/")
	return slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, top) })
}

func under(dir string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(dir+"/", root+"/") })
}

// isCore reports whether a package is one that the caller hands time and packets to.
func isCore(dir string) bool {
	return dir == "client" || dir == "client/browser" || under(dir, "wire", "ecs", "systems", "session")
}

type source struct {
	*ast.File
	name, dir string
}

// sources parses every file but tests, whatever its build tags.
func sources(t *testing.T) (all []source) {
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "gen"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		all = append(all, source{file, name, path.Dir(name)})
		return err
	}))
	require.NotEmpty(t, all)
	return all
}

// ownImports returns the folders of this module that a file imports.
func (s source) ownImports() (dirs []string) {
	for _, spec := range s.Imports {
		if imported, _ := strconv.Unquote(spec.Path.Value); under(imported, module) {
			dirs = append(dirs, path.Join(".", strings.TrimPrefix(imported, module)))
		}
	}
	return dirs
}

func TestEveryFolderHasALayer(t *testing.T) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains([]string{"bin", "dist", "node_modules", "tickwire-data"}, name) { // made by make and serve
			assert.NotEqual(t, -1, layerOf(name), "%s is in no layer", name)
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	for _, s := range sources(t) {
		for _, dir := range s.ownImports() {
			assert.LessOrEqual(t, layerOf(dir), layerOf(s.dir), "%s imports %s", s.name, dir)
		}
	}
}

func TestExamplesUseOnlyThePublicAPI(t *testing.T) {
	for _, s := range sources(t) {
		if under(s.dir, "examples") {
			for _, dir := range s.ownImports() {
				assert.NotContains(t, strings.Split(dir, "/"), "internal", "%s imports %s", s.name, dir)
			}
		}
	}
}

func TestCoreAndLinkReachNoServerLibrary(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-e", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	require.NoError(t, err)
	var checked []string
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		dir := strings.TrimPrefix(packages[0], module+"/")
		if !isCore(dir) && dir != "netio/link" {
			continue
		}
		checked = append(checked, dir)
		for _, reached := range packages[1:] {
			assert.False(t, under(reached, "github.com/panjf2000/gnet", "net/http", "github.com/VictoriaMetrics"), "%s reaches %s", dir, reached)
		}
	}
	assert.Subset(t, checked, []string{"wire", "ecs", "systems", "session", "client", "netio/link"})
}

func TestCoreStartsNoGoroutineAndReadsNoClock(t *testing.T) {
	clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	for _, s := range sources(t) {
		if !isCore(s.dir) {
			continue
		}
		isStopwatch := s.dir == "session/sessiontest" // it reports what a tick cost
		for node := range ast.Preorder(s.File) {
			switch node := node.(type) {
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", s.name)
			case *ast.SelectorExpr:
				from, _ := node.X.(*ast.Ident)
				if from.String() == "time" && slices.Contains(clock, node.Sel.Name) && !isStopwatch {
					t.Errorf("%s uses time.%s", s.name, node.Sel.Name)
				}
				if node.Sel.Name == "Go" {
					t.Errorf("%s starts a goroutine in a group", s.name)
				}
			}
		}
	}
}

func TestBrowserBuildReachesNoServerLibrary(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./cmd/tickwire")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	listing, err := list.Output()
	require.NoError(t, err)
	packages := strings.Fields(string(listing))
	assert.Contains(t, packages, module+"/client/browser")
	for _, reached := range packages {
		assert.False(t, under(reached, "github.com/panjf2000/gnet", "net/http", "github.com/VictoriaMetrics", module+"/netio/trace"), reached)
	}
}
