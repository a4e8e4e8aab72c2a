// Package page lays out a report of tables and charts, as text for a terminal or as one HTML file that needs nothing else.
package page

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/timetext"
)

// Page is a whole report. All its strings are plain text.
type Page struct {
	Title string
	// Lead says what was run, Notes what went wrong, and Success what went right.
	Lead, Success string
	Notes         []string
	// Verdict is what the figures come to, in paragraphs.
	Verdict []string
	// Tiles are the headline figures. Only HTML has them.
	Tiles    []Tile
	Sections []Section
}

// Tile is one figure in large type.
type Tile struct{ Label, Value, Detail string }

// Section is one topic. A terminal gets its heading, its tables, and those charts that are Drawn.
type Section struct {
	Heading, Text string
	Charts        []Chart
	Tables        []Table
	Code          string
}

// Table has Labels columns of words, and then columns of figures.
type Table struct {
	Labels int
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Column is one figure of each row of a table.
type Column[Row any] struct {
	Title string
	Cell  func(Row) string
}

// NewTable has the title over the rows' names.
func NewTable[Row any](title string, rows []Row, name func(Row) string, columns ...Column[Row]) Table {
	table := Table{Labels: 1, Header: []string{title}}
	for _, column := range columns {
		table.Header = append(table.Header, column.Title)
	}
	for _, row := range rows {
		cells := []string{name(row)}
		for _, column := range columns {
			cells = append(cells, column.Cell(row))
		}
		table.Add(cells...)
	}
	return table
}

// Seconds writes a wait to about three figures.
func Seconds(s float64) string { return Figure(s) + " s" }

// Millis writes a latency to about three figures.
func Millis(ms float64) string { return Figure(ms) + " ms" }

// Figure writes a number to about three figures, and never with an exponent.
func Figure(n float64) string {
	switch size := math.Abs(n); {
	case size >= 99.95, size == 0:
		return strconv.FormatFloat(n, 'f', 0, 64)
	case size >= 0.995:
		return strconv.FormatFloat(n, 'f', 1, 64)
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}

// Percent writes a share, and never rounds one that is there to nothing.
func Percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}

// Count writes a number with its thousands marked.
func Count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Span writes a length of time to the second, or exactly if it is short.
func Span(d time.Duration) string {
	if d > time.Minute {
		d = d.Round(time.Second)
	}
	return timetext.Short(d)
}

// Printable keeps a name from a user's file from moving the terminal's cursor, or turning the text around it backwards.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
