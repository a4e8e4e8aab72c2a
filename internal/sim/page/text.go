package page

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// WriteText writes the page for a terminal. The verdict and the notes come last, where the eye is when the command ends.
func (p *Page) WriteText(out io.Writer) error {
	blocks := []string{Printable(p.Lead) + "\n"}
	for _, s := range p.Sections {
		var body []string
		for _, chart := range s.Charts {
			if chart.Drawn {
				body = append(body, chart.text())
			}
		}
		for _, table := range s.Tables {
			body = append(body, table.text())
		}
		if len(body) > 0 {
			blocks = append(blocks, Printable(s.Heading)+"\n"+strings.Join(body, "\n"))
		}
	}
	for _, note := range slices.Concat(p.Verdict, p.Notes, []string{p.Success}) {
		if note != "" {
			blocks = append(blocks, Printable(note)+"\n")
		}
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n"))
	return err
}

func (t Table) text() string {
	rows, widths := append([][]string{t.Header}, t.Rows...), make([]int, len(t.Header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(Printable(cell)))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if i < t.Labels {
				fmt.Fprintf(&line, "  %-*s", widths[i], Printable(cell))
			} else {
				fmt.Fprintf(&line, "  %*s", widths[i], Printable(cell))
			}
		}
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return b.String()
}

// text draws the series in order, so a later one covers an earlier.
func (c Chart) text() string {
	const width, rowsPerTick, margin = 60, 3, 8
	x, y, series := c.settle()
	yTicks := y.ticks()
	height := rowsPerTick * (len(yTicks) - 1)
	grid := make([][]rune, height+1)
	for row := range grid {
		grid[row] = slices.Repeat([]rune{' '}, width+1)
	}
	var legend []string
	for _, s := range series {
		if s.Symbol == 0 {
			continue
		}
		legend = append(legend, string(s.Symbol)+" "+Printable(s.Name))
		for _, p := range s.cells(x, y, width, height) {
			grid[min(max(int(math.Round(p.Y)), 0), height)][min(max(int(math.Round(p.X)), 0), width)] = s.Symbol
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "  %s\n", c.Y.Label())
	for row, cells := range slices.Backward(grid) {
		label, edge := "", "│"
		if row%rowsPerTick == 0 {
			label, edge = yTicks[row/rowsPerTick].Label, "┤"
		}
		fmt.Fprintf(&b, "%*s %s%s\n", margin-2, label, edge, strings.TrimRight(string(cells), " "))
	}
	axis, labels := slices.Repeat([]rune{'─'}, width+1), ""
	for _, t := range x.ticks() {
		column := int(math.Round(t.At * width))
		axis[column] = '┬'
		labels += fmt.Sprintf("%*s", margin+column+1+(len(t.Label)-1)/2-len(labels), t.Label)
	}
	fmt.Fprintf(&b, "%*s%s\n%s\n%*s\n%*s%s\n", margin, "└", string(axis), labels, margin+width+1, c.X.Label(), margin, "", strings.Join(legend, "   "))
	return b.String()
}

// cells returns the places that a series covers, in columns and rows.
func (s Series) cells(x, y scale, width, height int) (cells []Point) {
	for _, p := range s.Points {
		next := Point{x.at(p.X) * float64(width), y.at(p.Y) * float64(height)}
		switch {
		case s.Style == Rule:
			for row := range height + 1 {
				cells = append(cells, Point{next.X, float64(row)})
			}
		case s.Style == Line && len(cells) > 0:
			last := cells[len(cells)-1]
			steps := math.Ceil(max(math.Abs(next.X-last.X), math.Abs(next.Y-last.Y)))
			for step := 1.0; step < steps; step++ {
				cells = append(cells, Point{last.X + (next.X-last.X)*step/steps, last.Y + (next.Y-last.Y)*step/steps})
			}
		}
		cells = append(cells, next)
	}
	return cells
}
