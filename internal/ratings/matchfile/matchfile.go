// Package matchfile reads a studio's match history: CSV with a row for each participant or for each match, as people
// really save it.
package matchfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/config/textfile"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// maxFaults is how many faults one error lists.
const maxFaults = 10

// Options says what a file cannot say for itself.
type Options struct {
	// Columns are FIELD=HEADER pairs, for the columns that the file names in its own way.
	Columns []string
	// DateOrder is dmy, mdy or ymd, or empty to let the file's own dates settle it.
	DateOrder string
	// Now is the time of every match in a file that has no dates.
	Now time.Time
}

// File is a whole history that has passed every check.
type File struct {
	// Results are sorted, and come in order of time and then of match id. Where the file lacks either, the order of
	// its rows breaks ties.
	Results []result.Result
	// HasScores is whether any player has a score.
	HasScores bool
	// ScoresErr is why the score or mode column cannot be used. Results then have neither, and serve for all else.
	ScoresErr error
	// Warnings name the matches that were left out, and those that look wrong.
	Warnings []string
}

// Read reads and checks a whole file. Its error names the line of each fault.
func Read(source io.Reader, options Options) (*File, error) {
	names, err := parseColumns(options.Columns)
	if err != nil {
		return nil, err
	}
	if options.DateOrder != "" && !slices.Contains(dateOrders, options.DateOrder) {
		return nil, fmt.Errorf("--date-order is %q; it must be dmy, mdy or ymd", options.DateOrder)
	}
	text := bufio.NewReader(textfile.NewReader(source))
	head, err := findHeader(text, names)
	if err != nil {
		return nil, err
	}

	body, err := io.ReadAll(text)
	if err != nil {
		return nil, err
	}

	// Some cells mean nothing alone, such as a 1 that is a win or a place, so the rows are read twice.
	c := newCollector(head)
	for line, r := range readRows(body, head, &faults{}) {
		c.finishes.survey(line, r)
		c.numbers.survey(r)
	}
	if err := c.finishes.settle(); err != nil {
		return nil, err
	}
	for line, r := range readRows(body, head, &c.faults) {
		if err := c.add(line, r); err != nil {
			c.faults.add(line, "%v", err)
		}
	}
	if err := c.faults.err(); err != nil {
		return nil, err
	}
	return c.finish(options)
}

// readRows yields each row with its line, and notes a fault for each line that is no row.
func readRows(body []byte, head *header, bad *faults) iter.Seq2[int, row] {
	return func(yield func(int, row) bool) {
		rows := newCSV(bytes.NewReader(body), head.separator)
		rows.ReuseRecord = true
		for {
			cells, err := rows.Read()
			if quote, ok := errors.AsType[*csv.ParseError](err); ok {
				bad.add(head.line+quote.StartLine, `a quote is out of place; put the whole value in quotes, and write each quote inside it as ""`)
			}
			if err != nil {
				return
			}
			line, _ := rows.FieldPos(0)
			line += head.line
			switch cells = trimmed(cells); {
			case len(cells) == 0, slices.Equal(cells, head.cells): // files that were joined repeat their header
			case len(cells) > len(head.cells):
				bad.add(line, "there are %d values, and the header has %d; put a value that contains %q in quotes", len(cells), len(head.cells), head.separator)
			case !yield(line, head.pick(cells)):
				return
			}
		}
	}
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma = separator
	rows.FieldsPerRecord = -1
	// Trimming would swallow the tabs around an empty cell.
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}

// trimmed drops the space around each cell, and the empty cells at the end.
func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.TrimPrefix(cell, "\uFEFF"))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// faults gathers what is wrong with a file, so that one run shows more than one thing to mend.
type faults struct {
	first []string
	count int
}

func (f *faults) add(line int, format string, args ...any) {
	if f.count++; f.count <= maxFaults {
		f.first = append(f.first, fmt.Sprintf("line %d: %s", line, fmt.Sprintf(format, args...)))
	}
}

func (f *faults) err() error {
	switch list := strings.Join(f.first, "\n  "); {
	case f.count == 0:
		return nil
	case f.count == 1:
		return errors.New(list)
	case f.count <= maxFaults:
		return fmt.Errorf("%d faults:\n  %s", f.count, list)
	default:
		return fmt.Errorf("%d faults; the first %d:\n  %s", f.count, maxFaults, list)
	}
}
