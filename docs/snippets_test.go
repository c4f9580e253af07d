package docs

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/release"
)

// TestSnippetsCompile builds every Go block of the manual.
//
// A block that starts with a package clause is a whole file. The others of a page form
// one package, and import nothing: packages are found by name. Each is declarations,
// statements, or expressions that end in commas. What they need and a reader does not
// goes in a comment that opens with a line of "<!-- go" and closes with one of "-->".
func TestSnippetsCompile(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	pages = slices.DeleteFunc(pages, func(page string) bool { return page == tutorial }) // its own test runs each block
	output, err := compile(t, append(pages, "../README.md")...)
	require.NoError(t, err, output)
}

func TestSnippetsThatAreWrongNameTheirLines(t *testing.T) {
	t.Parallel()
	page := filepath.Join(t.TempDir(), "wrong.md")
	blocks := []string{"var _ = ecs.Gone", "w := 1\nw.Step()", "ecs.Shared(3),", "package main\nvar _ = missing"}
	require.NoError(t, os.WriteFile(page, []byte("```go\n"+strings.Join(blocks, "\n```\n```go\n")+"\n```\n"), 0o600))
	output, err := compile(t, page)
	require.Error(t, err)
	for _, line := range []int{2, 6, 9, 13} {
		assert.Contains(t, output, fmt.Sprint("wrong.md:", line))
	}
}

// compile lays the pages' packages over this module, and builds them all at once.
func compile(t *testing.T, pages ...string) (output string, err error) {
	here, err := os.Getwd()
	require.NoError(t, err)
	scratch, known := t.TempDir(), packagesByName(t)
	overlay, packages := map[string]string{}, map[string]bool{}
	for _, page := range pages {
		for _, b := range blocksOf(t, page) {
			require.False(t, b.language == "golang" || b.language == "" && looksLikeGo.MatchString(b.text), "%s:%d: mark the block as go", page, b.line)
			if b.language != "go" {
				continue
			}
			dir := "./snippets/" + strings.TrimSuffix(filepath.Base(page), ".md") + "-page"
			source := fmt.Sprintf("//line %s:%d\n%s", filepath.Base(page), b.line, b.text)
			if _, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly); err == nil {
				dir += fmt.Sprint(b.line)
			} else {
				source = complete(t, source, known)
			}
			file := filepath.Join(scratch, fmt.Sprint(len(overlay)))
			require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
			overlay[filepath.Join(here, dir, fmt.Sprint("line", b.line, ".go"))], packages[dir] = file, true
		}
	}
	require.Greater(t, len(packages), 1, "go build would link a lone program")
	description, err := json.Marshal(map[string]any{"Replace": overlay})
	require.NoError(t, err)
	file := filepath.Join(scratch, "overlay.json")
	require.NoError(t, os.WriteFile(file, description, 0o600))
	return goCommand(t, here, slices.AppendSeq([]string{"build", "-overlay", file}, maps.Keys(packages))...)
}

var looksLikeGo = regexp.MustCompile(`:= |\bfunc\b|\b(ecs|systems|tickwire)\.[A-Z]`)

// complete makes a file of a fragment.
func complete(t *testing.T, fragment string, known map[string]string) string {
	var failures []error
	for _, form := range []string{"\n%s", "\nfunc _() (_ error) {\n%s\n/*uses*/\nreturn }", "\nvar _ = []any{\n%s}"} {
		body := fmt.Sprintf(form, fragment)
		file, err := parser.ParseFile(token.NewFileSet(), "", "package page\n"+body, 0)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		// A page may embed a folder that only its reader has.
		body = strings.ReplaceAll(body, "//go:embed", "// embed")
		return "package page\n" + importsOf(file, known) + strings.Replace(body, "/*uses*/", usesOf(file), 1)
	}
	require.Fail(t, "a snippet is neither declarations, statements nor expressions", "%v", failures)
	return ""
}

func importsOf(file *ast.File, known map[string]string) (text string) {
	imported := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			// A name that the snippet itself declares is no package.
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil && known[name.Name] != "" && !imported[name.Name] {
				imported[name.Name] = true
				text += fmt.Sprintf("import %q\n", known[name.Name])
			}
		}
	}
	return text
}

// usesOf lets wrapped statements leave their results to the reader.
func usesOf(file *ast.File) (text string) {
	if len(file.Decls) == 0 {
		return ""
	}
	if wrapper, ok := file.Decls[0].(*ast.FuncDecl); ok && wrapper.Body != nil {
		for _, statement := range wrapper.Body.List {
			if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
				for _, left := range assignment.Lhs {
					if name := fmt.Sprint(left); name != "_" {
						text += "_ = " + name + ";"
					}
				}
			}
		}
	}
	return text
}

func packagesByName(t *testing.T) map[string]string {
	own, err := goCommand(t, "..", "list", "-e", "-find", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	require.NoError(t, err, own)
	known := map[string]string{"rand": "math/rand/v2"}
	for _, imported := range strings.Fields(own + `bytes cmp context database/sql embed encoding/json errors fmt io io/fs log log/slog
		maps math net net/http os os/signal slices strconv strings sync sync/atomic syscall testing time
		github.com/stretchr/testify/assert github.com/stretchr/testify/require github.com/VictoriaMetrics/metrics`) {
		if !strings.Contains(strings.TrimPrefix(imported, release.Module), "/internal") {
			known[path.Base(imported)] = imported
		}
	}
	return known
}
