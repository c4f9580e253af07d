package settings

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a key or a table in a file. The name of one in a list of tables has its index.
type entry struct {
	name    string
	line    int
	isTable bool
	// isNumber is for an integer other than zero, and hasControl for text with a control character.
	isNumber, hasControl bool
}

// outline lists a file's entries, as far as it parses.
func outline(text []byte) (entries []entry) {
	var parser unstable.Parser
	lengths := map[string]int{} // of the lists of tables
	line, counted := 1, 0
	name := func(within string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); {
			if n := lengths[within]; n > 0 {
				within += "." + strconv.Itoa(n-1)
			}
			within = strings.TrimPrefix(within+"."+strings.ToLower(string(parts.Node().Data)), ".")
			at := max(int(parts.Node().Raw.Offset), counted)
			line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
		}
		return within
	}
	var descend func(within string, node *unstable.Node)
	descend = func(within string, node *unstable.Node) {
		if node.Kind == unstable.KeyValue {
			within, node = name(within, node), node.Value()
			entries = append(entries, entry{
				name: within, line: line, isNumber: node.Kind == unstable.Integer && string(node.Data) != "0",
				hasControl: node.Kind == unstable.String && bytes.ContainsAny(node.Data, "\b\t\f\r\x1b"),
			})
		}
		for i, children := 0, node.Children(); children.Next(); i++ {
			if node.Kind == unstable.Array {
				descend(within+"."+strconv.Itoa(i), children.Node())
			} else {
				descend(within, children.Node())
			}
		}
	}
	table := ""
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			descend(table, node)
			continue
		}
		if table = name("", node); node.Kind == unstable.ArrayTable {
			lengths[table]++
			table += "." + strconv.Itoa(lengths[table]-1)
		}
		entries = append(entries, entry{name: table, line: line, isTable: true})
	}
	return entries
}
