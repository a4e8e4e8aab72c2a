// Package poolfile reads a pool of waiting tickets from JSON Lines, and writes the matches made of them.
package poolfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/textfile"
	"github.com/lineup-mm/lineup/mmf"
)

const maxFaults = 10

// Options are what a pool is read against.
type Options struct {
	// Regions, when there are any, are the only ones that players may report.
	Regions []playlist.Region
	// Now is the moment that the file's waits count back from.
	Now time.Time
	// Check, unless nil, sees each ticket that is well formed. Its error is a fault of that line.
	Check func(t *mmf.Ticket, line int) error
}

// Read returns the tickets in the file's order. Its error gives the name, line and cause of the first few faults.
func Read(name string, source io.Reader, options Options) ([]*mmf.Ticket, error) {
	r := reader{Options: options, ticketLines: map[string]int{}, playerLines: map[string]int{}, regions: map[string]string{}}
	var tickets []*mmf.Ticket
	var faults []error
	lines := bufio.NewScanner(textfile.NewReader(source))
	lines.Buffer(make([]byte, 64<<10), 2*textfile.MaxLine)
	for len(faults) < maxFaults && lines.Scan() {
		r.line++
		// Files that were joined together have a byte order mark on the first line of each.
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(text) == 0 {
			continue
		}
		if t, err := r.ticket(text); err == nil {
			tickets = append(tickets, t)
		} else if lines.Err() == nil { // otherwise the line is only cut short by that error
			faults = append(faults, fmt.Errorf("%s: line %d: %w", name, r.line, err))
		}
	}
	switch err := lines.Err(); {
	case err != nil:
		faults = append(faults, fmt.Errorf("%s: %w", name, err))
	case len(faults) == maxFaults:
		faults = append(faults, fmt.Errorf("%s: stopped reading after %d faults", name, maxFaults))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return tickets, nil
}

type reader struct {
	Options
	parser parser
	line   int
	// ticketLines and playerLines say where each id was first seen.
	ticketLines, playerLines map[string]int
	// regions lets a million players share one copy of each name.
	regions map[string]string
}
