package trace_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tickwire/tickwire/netio/trace"
)

const clean = "t,rtt\n0,31.5\n1000,1.234\n"

func TestFilesAsUsersSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":          clean,
		"BOM":            "\ufeff" + clean,
		"UTF-16":         utf16,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"minus sign":     "t,rtt\n0,31.5\n1000,1234e\u22123\n",
		"no last break":  strings.TrimSpace(clean),
		"semicolons":     strings.ReplaceAll(clean, ",", ";"),
		"decimal commas": "t;rtt\n0;31,5\n1000;1,234\n",
		"tabs":           "t\tnote\trtt\n0\t\t31.5\n1000\t\t1.234\n",
		"case and order": "RTT,T\n31.5,0\n1.234,1e3\n",
		"extra columns":  "note,t,rtt,\n\"a, b\",0,31.5,\nsnow,1000,1.234,,\n",
		"padding":        " t , \"rtt\"\n 0 , 31.5 \n1000,\t1.234\n",
		"empty rows":     "\nt,rtt\n\n0,31.5\n,\n  \n1000,1.234\n,,\n",
		"title":          "Drive to work, \"May\nsep=,\n\n" + clean,
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := trace.Read(strings.NewReader(text), "t", "rtt")
			require.NoError(t, err)
			require.Len(t, rows, 2)
			assert.Equal(t, []float64{0, 31.5}, rows[0].Values)
			assert.Equal(t, []float64{1000, 1.234}, rows[1].Values)
		})
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "no header with the columns t,rtt",
		"0,1\n":                     "no header with the columns t,rtt",
		"title\nt,ping\n0,1\n":      "line 2: the header lacks column rtt",
		"t,rtt,RTT\n0,1,2\n":        "line 1: the header has column rtt twice",
		"t,rtt\n\n":                 "no rows below the header",
		"title\nt,rtt\n\n0,fast\n":  `line 4, column rtt: "fast" is not a finite number`,
		"t,rtt\n0,NaN\n":            `line 2, column rtt: "NaN"`,
		"t,rtt\n-Inf,1\n":           `line 2, column t: "-Inf"`,
		"t,rtt\n0,1e999\n":          `"1e999"`,
		"t,rtt\n0\n":                `line 2, column rtt: ""`,
		"t,rtt\n0,31,5\n":           "line 2: 3 cells under a header of 2",
		"t,rtt,note\n0,1,\"a\n2,3,": "line 2: extraneous or missing \"",
		"t;rtt\n1,065;31\n":         `line 2, column t: "1,065" is ambiguous`,
		"t;rtt\n1.065;31,5\n":       `line 2, column t: "1.065" has a point, but "31,5"`,
	} {
		_, err := trace.Read(strings.NewReader(text), "t", "rtt")
		assert.ErrorContains(t, err, want)
	}
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func compress(t *testing.T, text string) []byte {
	t.Helper()
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return compressed.Bytes()
}

func TestGzip(t *testing.T) {
	compressed := compress(t, clean)
	rows, err := trace.ReadFile(writeFile(t, "a.csv.gz", compressed), "rtt")
	require.NoError(t, err)
	assert.Equal(t, []trace.Row{{Line: 2, Values: []float64{31.5}}, {Line: 3, Values: []float64{1.234}}}, rows)

	_, err = trace.ReadFile(writeFile(t, "cut.csv.gz", compressed[:len(compressed)-4]), "rtt")
	require.ErrorContains(t, err, "cut.csv.gz: unexpected EOF")
	_, err = trace.ReadFile(writeFile(t, "plain.csv.gz", []byte(clean)), "rtt")
	require.ErrorContains(t, err, "plain.csv.gz: not a gzip file")

	bomb := bytes.Repeat(compress(t, strings.Repeat("0", 1<<20)), 1000)
	_, err = trace.ReadFile(writeFile(t, "bomb.csv.gz", bomb), "rtt")
	require.ErrorContains(t, err, "bomb.csv.gz: trace is larger than the limit of 64 MiB")
}

func TestTooManyLinesAreRefused(t *testing.T) {
	_, err := trace.Read(strings.NewReader("t\n"+strings.Repeat("0\n", trace.MaxLines)), "t")
	assert.ErrorContains(t, err, "limit of 2000000 lines")
}

func ExampleRead() {
	rows, err := trace.Read(strings.NewReader("Lost;RTT_ms\n0;31,5\n1;0\n"), "rtt_ms", "lost")
	fmt.Println(rows, err)
	// Output: [{2 [31.5 0]} {3 [0 1]}] <nil>
}
