package main

import (
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// panel is one measure of several contenders: a column of a table, and a group of bars in the chart.
type panel struct {
	title, format string
	names         []string
	values        []float64
}

func panelOf[T any](title, format string, figure func(T) float64, contenders []*contender[T]) panel {
	p := panel{title: title, format: format}
	for _, c := range contenders {
		p.names, p.values = append(p.names, c.name), append(p.values, c.median(figure))
	}
	return p
}

// printTable gives the figures of panels that have the same contenders, and their ratios to the first's.
func printTable(panels []panel) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, p := range panels {
		fmt.Fprintf(table, "\t%s\tratio", p.title)
	}
	for row, name := range panels[0].names {
		fmt.Fprint(table, "\n", name)
		for _, p := range panels {
			fmt.Fprintf(table, "\t%*s\t%.3f", len([]rune(p.title)), fmt.Sprintf(p.format, p.values[row]), p.values[row]/p.values[0])
		}
	}
	fmt.Fprintln(table)
	_ = table.Flush() // as with Println
}

// The chart has no background, and its colours have a contrast of about 4 to 1 with both white and black.
const (
	ink, ours, theirs = "#767e88", "#2b7de9", "#949ba4"

	panelWidth, panelHeight = 400, 196
	longestBar, rowHeight   = 320, 38
)

// chart draws panels two abreast.
func chart(panels []panel) []byte {
	width, height := 2*panelWidth, (len(panels)+1)/2*panelHeight
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n", width, height, ink)
	svg = append(svg, "<title>The crowd in Tickwire and in Colyseus. Shorter is better.</title>\n"...)
	for i, p := range panels {
		svg = fmt.Appendf(svg, `<g transform="translate(%d %d)">`+"\n", i%2*panelWidth+4, i/2*panelHeight)
		svg = fmt.Appendf(svg, `<text y="18" font-size="16" font-weight="600">%s</text>`+"\n", html.EscapeString(p.title))
		for row, name := range p.names {
			colour, y, length := theirs, 42+row*rowHeight, max(longestBar*p.values[row]/slices.Max(p.values), 1)
			if strings.HasPrefix(name, "Tickwire") {
				colour = ours
			}
			svg = fmt.Appendf(svg, `<text y="%d">%s</text><rect y="%d" width="%.1f" height="14" rx="2" fill="%s"/>`, y, html.EscapeString(name), y+5, length, colour)
			svg = fmt.Appendf(svg, `<text x="%.1f" y="%d" font-weight="600">`+p.format+"</text>\n", length+6, y+17, p.values[row])
		}
		svg = append(svg, "</g>\n"...)
	}
	return append(svg, "</svg>\n"...)
}
