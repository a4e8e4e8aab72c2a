package matchfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// field is one thing that a row says. Those before participation are required.
type field int

const (
	matchID field = iota
	playedAt
	side
	place
	playerID
	participation
	leaver
	fieldCount
)

// row holds a text for each field.
type row [fieldCount]string

var fieldNames = row{"match_id", "played_at", "side", "place", "player_id", "participation", "leaver"}

// maxTitleLines is how far down a file its header may be.
const maxTitleLines = 100

// parseColumns returns the header that --column gives each field, which is empty for the rest.
func parseColumns(pairs []string) (row, error) {
	var names row
	for _, list := range pairs {
		// A comma separates pairs, unless it is part of a header.
		parts := strings.Split(list, ",")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "=") }) {
			parts = []string{list}
		}
		for _, pair := range parts {
			name, header, _ := strings.Cut(pair, "=")
			if fieldNamed(name) < 0 {
				name, header = header, name
			}
			f := fieldNamed(name)
			if f < 0 || strings.TrimSpace(header) == "" {
				return names, fmt.Errorf("--column is %q; it must be FIELD=HEADER, where FIELD is one of %s", pair, strings.Join(fieldNames[:], ", "))
			}
			names[f] = strings.TrimSpace(header)
		}
	}
	return names, nil
}

func fieldNamed(name string) int {
	return slices.IndexFunc(fieldNames[:], func(known string) bool { return plain(known) == plain(name) })
}

// plain makes "Match ID", "matchId" and "match_id" the same.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// header is one line read as column names.
type header struct {
	line      int
	separator rune
	cells     []string
	// columns holds an index into cells, or -1.
	columns [fieldCount]int
	found   int
	missing []string
	twice   string
}

// findHeader reads up to and including the first line that names every required column.
func findHeader(text *bufio.Reader, names row) (*header, error) {
	var nearest *header
	for line := 1; line <= maxTitleLines; line++ {
		content, err := text.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for _, separator := range ",;\t|" {
			h := readHeader(line, content, separator, names)
			switch {
			case len(h.missing) == 0 && h.twice != "":
				return nil, fmt.Errorf("line %d: two columns are named %q", line, h.twice)
			case len(h.missing) == 0:
				return h, nil
			case len(h.cells) > 0 && (nearest == nil || h.found > nearest.found || h.found == nearest.found && len(h.cells) > len(nearest.cells)):
				nearest = h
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

func readHeader(line int, content string, separator rune, names row) *header {
	reader := newCSV(strings.NewReader(content), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // a line that is not CSV is not the header
	h := &header{line: line, separator: separator, cells: trimmed(cells)}
	for f, given := range names {
		name, label := fieldNames[f], fieldNames[f]
		if given != "" {
			name, label = given, fmt.Sprintf("%s (given as %q)", label, given)
		}
		named := func(cell string) bool { return plain(cell) == plain(name) }
		h.columns[f] = slices.IndexFunc(h.cells, named)
		switch {
		case h.columns[f] >= 0:
			h.found++
			if slices.ContainsFunc(h.cells[h.columns[f]+1:], named) {
				h.twice = name
			}
		case field(f) < participation, given != "":
			h.missing = append(h.missing, label)
		}
	}
	return h
}

func (h *header) pick(cells []string) (r row) {
	for f, column := range h.columns {
		if column >= 0 && column < len(cells) {
			r[f] = cells[column]
		}
	}
	return r
}
