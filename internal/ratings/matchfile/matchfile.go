// Package matchfile reads a studio's match history: CSV with a row for each participant, as people really save it.
package matchfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/textfile"
)

// maxFaults is how many faults one error lists.
const maxFaults = 10

// Options says what a file cannot say for itself.
type Options struct {
	// Columns are FIELD=HEADER pairs, for the columns that the file names in its own way.
	Columns []string
	// DateOrder is dmy, mdy or ymd, or empty to let the file's own dates settle it.
	DateOrder string
}

// File is a whole history that has passed every check.
type File struct {
	// Results are sorted, and come in order of time and then of match id, whatever the order of the rows.
	Results []result.Result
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

	c := newCollector()
	if err := readRows(text, head, c); err != nil {
		return nil, err
	}
	if err := c.faults.err(); err != nil {
		return nil, err
	}
	if len(c.matches) == 0 {
		return nil, errors.New("the file has a header and no matches")
	}
	return c.finish(options.DateOrder)
}

func readRows(text io.Reader, head *header, c *collector) error {
	rows := newCSV(text, head.separator)
	rows.ReuseRecord = true
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			c.faults.add(head.line+bad.StartLine, `a quote is out of place; put the whole value in quotes, and write each quote inside it as ""`)
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		line += head.line
		switch cells = trimmed(cells); {
		case len(cells) == 0, slices.Equal(cells, head.cells): // files that were joined repeat their header
		case len(cells) > len(head.cells):
			c.faults.add(line, "there are %d values, and the header has %d; put a value that contains %q in quotes", len(cells), len(head.cells), head.separator)
		default:
			if err := c.add(line, head.pick(cells)); err != nil {
				c.faults.add(line, "%v", err)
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
