// Package trace reads recorded traces: CSV files of numbers under named columns.
//
// It takes a file as spreadsheets and editors save it: UTF-8, or UTF-16 with a
// byte order mark; commas, semicolons or tabs between cells; decimal points or
// commas; columns in any order and letter case; extra columns, padding, empty
// rows, and a title above the header. What is ambiguous is an error.
package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one trace. Input past either is refused.
const (
	MaxBytes = 64 << 20 // after decompression
	MaxLines = 2_000_000
)

var newline = []byte("\n")

// Row is one record of a trace.
type Row struct {
	Line   int       // where it stands in the file, counted from 1
	Values []float64 // finite, in the order of the columns asked for
}

// ReadFile is [Read] for a file, which is taken as gzip if its name ends in
// ".gz". Errors name the file.
func ReadFile(path string, columns ...string) ([]Row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.

	var r io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: not a gzip file: %w", path, err)
		}
	}
	rows, err := Read(r, columns...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// Read returns the named columns of every row, of which there is at least one.
// An error about a cell names its line, column and value.
func Read(r io.Reader, columns ...string) ([]Row, error) {
	r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("trace is larger than the limit of %d MiB", MaxBytes>>20)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), newline), []byte("\r"), newline)
	if bytes.Count(text, newline) > MaxLines {
		return nil, fmt.Errorf("trace is longer than the limit of %d lines", MaxLines)
	}
	head, body, err := findHeader(text, columns)
	if err != nil {
		return nil, err
	}
	return readRows(head, body, columns)
}

func readRows(head header, body []byte, columns []string) ([]Row, error) {
	var (
		rows    []Row
		numbers numberReader
		records = newCSVReader(body, head.separator)
	)
	for {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", head.line+malformed.StartLine, malformed.Err)
		}
		if !slices.ContainsFunc(cells, filled) {
			continue
		}
		line, _ := records.FieldPos(0)
		row := Row{Line: head.line + line, Values: make([]float64, len(columns))}
		if len(cells) > head.width && slices.ContainsFunc(cells[head.width:], filled) {
			return nil, fmt.Errorf("line %d: %d cells under a header of %d", row.Line, len(cells), head.width)
		}
		for i, position := range head.positions {
			c := cell{line: row.Line, column: columns[i]}
			if position < len(cells) {
				c.text = strings.TrimSpace(cells[position])
			}
			if row.Values[i], err = numbers.read(c); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("no rows below the header on line %d", head.line)
	}
	if err := numbers.ambiguity(); err != nil {
		return nil, err
	}
	return rows, nil
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	r.ReuseRecord = true
	return r
}

func filled(text string) bool { return strings.TrimSpace(text) != "" }
