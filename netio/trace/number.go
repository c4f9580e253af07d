package trace

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// groupedThousands matches what could be either 1234 or 1.234.
var groupedThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)

// cell is one value and where it stands. The zero cell is none.
type cell struct {
	line         int
	column, text string
}

func (c cell) fail(reason string) error {
	return fmt.Errorf("line %d, column %s: %.40q %s", c.line, c.column, c.text, reason)
}

// numberReader parses cells and remembers how they mark decimals, since only
// the whole file can tell what "1,234" means.
type numberReader struct {
	firstPoint, firstComma cell
	commaIsDecimal         bool
}

func (n *numberReader) read(c cell) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(strings.Replace(c.text, "\u2212", "-", 1), ",", ".", 1), 64) // some locales have that minus
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, c.fail("is not a finite number such as 1234.5")
	}
	if n.firstPoint.line == 0 && strings.Contains(c.text, ".") {
		n.firstPoint = c
	}
	if !n.commaIsDecimal && strings.Contains(c.text, ",") {
		n.commaIsDecimal = !groupedThousands.MatchString(c.text)
		if n.firstComma.line == 0 {
			n.firstComma = c
		}
	}
	return value, nil
}

// ambiguity reports a number that may have been misread, once all are read.
func (n *numberReader) ambiguity() error {
	switch {
	case n.firstComma.line != 0 && !n.commaIsDecimal:
		return n.firstComma.fail("is ambiguous: write decimals with a point, and no thousands separator")
	case n.firstComma.line != 0 && n.firstPoint.line != 0:
		return n.firstPoint.fail(fmt.Sprintf("has a point, but %.40q on line %d has a comma: use one decimal mark, and no thousands separator",
			n.firstComma.text, n.firstComma.line))
	}
	return nil
}
