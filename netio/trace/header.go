package trace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// headerSearchLines bounds the titles and comments above the header.
const headerSearchLines = 50

// header is the line that names the columns.
type header struct {
	line      int
	separator rune
	width     int      // cells in the line
	positions []int    // of the columns asked for
	missing   []string // columns asked for that the line lacks
	repeated  string   // a column asked for that the line has twice
}

// findHeader returns the first line that names every column, and the text below it.
func findHeader(text []byte, columns []string) (header, []byte, error) {
	var closest header
	for line := 1; line <= headerSearchLines && len(text) > 0; line++ {
		var candidate []byte
		candidate, text, _ = bytes.Cut(text, newline)
		for _, separator := range ",;\t" {
			names, err := newCSVReader(candidate, separator).Read()
			if err != nil {
				continue
			}
			head := matchHeader(names, columns)
			head.line, head.separator = line, separator
			switch {
			case len(head.missing) == 0 && head.repeated != "":
				return header{}, nil, fmt.Errorf("line %d: the header has column %s twice", line, head.repeated)
			case len(head.missing) == 0:
				return head, text, nil
			case len(head.positions) > len(closest.positions):
				closest = head
			}
		}
	}
	if len(closest.positions) > 0 {
		return header{}, nil, fmt.Errorf("line %d: the header lacks column %s (want %s)",
			closest.line, strings.Join(closest.missing, ", "), strings.Join(columns, ","))
	}
	return header{}, nil, fmt.Errorf("no header with the columns %s, parted by commas, semicolons or tabs, in the first %d lines",
		strings.Join(columns, ","), headerSearchLines)
}

func matchHeader(names, columns []string) header {
	head := header{width: len(names)}
	for _, column := range columns {
		isColumn := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) }
		position := slices.IndexFunc(names, isColumn)
		if position < 0 {
			head.missing = append(head.missing, column)
			continue
		}
		head.positions = append(head.positions, position)
		if slices.ContainsFunc(names[position+1:], isColumn) {
			head.repeated = column
		}
	}
	return head
}
