package matchfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxTitleLines is how far down a file its header may be.
const maxTitleLines = 100

// header is one line read as the column names of one layout.
type header struct {
	line      int
	separator rune
	cells     []string
	layout    layout
	// given holds the headers that --column names.
	given row
	// columns holds an index into cells, or -1.
	columns [fieldCount]int
	found   int
	missing []string
}

// findHeader reads up to and including the first line that names every required column of a layout.
func findHeader(text *bufio.Reader, names row) (*header, error) {
	var nearest *header
	for line := 1; line <= maxTitleLines; line++ {
		content, err := text.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for _, separator := range ",;\t|" {
			cells := headerCells(content, separator)
			var complete []*header
			for _, l := range layouts {
				if len(cells) == 0 || !l.takes(names) {
					continue
				}
				h := &header{line: line, separator: separator, cells: cells, layout: l, given: names}
				if h.findColumns(); len(h.missing) == 0 {
					complete = append(complete, h)
				} else if nearest == nil || h.found > nearest.found || h.found == nearest.found && len(cells) > len(nearest.cells) {
					nearest = h
				}
			}
			if len(complete) > 0 {
				return complete[0], complete[0].check(complete[1:])
			}
		}
		if err != nil {
			break
		}
	}
	if nearest == nil {
		return nil, errors.New("the file is empty")
	}
	const shown = 12
	has := fmt.Sprintf("%.40q", nearest.cells[:min(len(nearest.cells), shown)])
	if len(nearest.cells) > shown {
		has += fmt.Sprintf(" and %d more", len(nearest.cells)-shown)
	}
	return nil, fmt.Errorf("line %d: the header has no column for %s. It has %s. Name the column for a field with --column FIELD=HEADER",
		nearest.line, strings.Join(nearest.missing, ", "), has)
}

func headerCells(content string, separator rune) []string {
	reader := newCSV(strings.NewReader(content), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // a line that is not CSV is not the header
	return trimmed(cells)
}

func (h *header) findColumns() {
	for f := range fieldCount {
		h.columns[f] = h.columnFor(f)
		switch {
		case h.has(f):
			h.found++
		case h.given[f] != "":
			h.missing = append(h.missing, fmt.Sprintf("%s (given as %q)", fieldNames[f], h.given[f]))
		case f == place && h.layout.has(place):
			h.missing = append(h.missing, "place (or outcome)")
		case slices.Contains(h.layout.required, f):
			h.missing = append(h.missing, fieldNames[f])
		}
	}
}

func (h *header) columnFor(f field) int {
	if !h.layout.has(f) {
		return -1
	}
	if h.given[f] != "" {
		return indexOfName(h.cells, h.given[f])
	}
	for _, name := range f.headers() {
		// A column that --column gives to another field is taken. The first fields may share one, as in side=player_id.
		taken := f >= outcome && indexOfName(h.given[:], name) >= 0
		if column := indexOfName(h.cells, name); column >= 0 && !taken {
			return column
		}
	}
	return -1
}

func indexOfName(names []string, name string) int {
	name = plain(name)
	return slices.IndexFunc(names, func(other string) bool { return plain(other) == name })
}

// check refuses a header that could be misread. Its rivals are the later layouts that the same line satisfies.
func (h *header) check(rivals []*header) error {
	for f := range fieldCount {
		if f != score && f != mode && h.twice(f) {
			return fmt.Errorf("line %d: two columns are named %q", h.line, h.name(f))
		}
	}
	if h.has(playerID) {
		return nil
	}
	if len(rivals) > 0 && rivals[0].has(loser) {
		return fmt.Errorf("line %d: either the scores or the column %q could say who won; give --column %q or --column %q",
			h.line, rivals[0].name(winner), "score1="+h.name(score1), "winner="+rivals[0].name(winner))
	}
	for _, name := range []string{"player_id", "player3", "team3", "winner2", "loser2"} {
		if column := indexOfName(h.cells, name); column >= 0 && !slices.Contains(h.columns[:], column) {
			return fmt.Errorf("line %d: the column %q would be ignored, since a row for each match has two names; write a row for each participant", h.line, h.cells[column])
		}
	}
	return nil
}

func (h *header) has(f field) bool { return h.columns[f] >= 0 }

// name returns a field's header as the file spells it.
func (h *header) name(f field) string { return h.cells[h.columns[f]] }

func (h *header) twice(f field) bool {
	return h.has(f) && indexOfName(h.cells[h.columns[f]+1:], h.name(f)) >= 0
}

func (h *header) pick(cells []string) (r row) {
	for f, column := range h.columns {
		if column >= 0 && column < len(cells) {
			r[f] = cells[column]
		}
	}
	return r
}
