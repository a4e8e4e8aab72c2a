package traffic

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/textfile"
	"github.com/lineup-mm/lineup/internal/sim/poolfile"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Longest is the most virtual time that one simulation may take.
const Longest = 31 * day

// noRegion is the home of a recorded ticket whose players have no region in common.
const noRegion = "(none)"

// recorded is one line of a recording.
type recorded struct {
	line   int
	at     time.Time
	ticket *mmf.Ticket
}

// recordingReader hands a recording to poolfile, one stretch at a time, since a pool has each player only once.
type recordingReader struct {
	name    string
	options poolfile.Options
	all     []recorded
	// stretch is the text of the lines from firstLine on, whose tickets are all[read:].
	stretch         bytes.Buffer
	firstLine, read int
	players         map[string]bool
	ticketLines     map[string]int
}

// ReadRecording reads a pool file whose tickets may also have "at", in seconds or as an RFC 3339 time, and whose players may come back.
// A ticket arrives at "at" less "waited", and the earliest arrival is at zero. Ratings are taken for true skill.
// A ticket that a playlist would refuse is the simulation's to count, since it may suit another.
func ReadRecording(name string, source io.Reader, regions []playlist.Region) ([]Arrival, error) {
	r := &recordingReader{
		name: name, options: poolfile.Options{Regions: regions, Now: Epoch},
		firstLine: 1, players: map[string]bool{}, ticketLines: map[string]int{},
	}
	lines := bufio.NewReader(textfile.NewReader(source))
	for line, last := 1, false; !last; line++ {
		text, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if err := r.add(line, bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))); err != nil {
			return nil, err
		}
	}
	if err := r.readStretch(0); err != nil {
		return nil, err
	}
	return r.arrivals()
}

func (r *recordingReader) add(line int, text []byte) error {
	if len(text) == 0 {
		r.stretch.WriteByte('\n')
		return nil
	}
	// Whatever is wrong with the rest of the line is left for poolfile to say.
	var (
		keys    map[string]json.RawMessage
		players []struct{ ID string }
		id      string
	)
	_ = json.Unmarshal(text, &keys)
	_ = json.Unmarshal(keys["players"], &players)
	_ = json.Unmarshal(keys["id"], &id)
	at, err := parseTime(keys["at"])
	if first, seen := r.ticketLines[id]; seen && id != "" {
		err = fmt.Errorf("duplicate ticket id %q, first seen on line %d", id, first)
	}
	if err != nil {
		return errors.Join(r.readStretch(line), fmt.Errorf("%s: line %d: %w", r.name, line, err))
	}
	if slices.ContainsFunc(players, func(p struct{ ID string }) bool { return r.players[p.ID] }) {
		if err := r.readStretch(line); err != nil {
			return err
		}
	}
	for _, player := range players {
		r.players[player.ID] = true
	}
	if keys["at"] != nil {
		delete(keys, "at")
		if text, err = json.Marshal(keys); err != nil {
			return err
		}
	}
	r.stretch.Write(append(text, '\n'))
	r.all, r.ticketLines[id] = append(r.all, recorded{line: line, at: at}), line
	return nil
}

func parseTime(raw json.RawMessage) (time.Time, error) {
	// A Unix time in milliseconds is beyond this, and would be taken for traffic a thousand times thinner.
	const latest = 1e10
	var seconds float64
	var text string
	switch {
	case raw == nil:
		return time.Unix(0, 0), nil
	case string(raw) == "null":
	case json.Unmarshal(raw, &seconds) == nil && 0 <= seconds && seconds < latest:
		whole, part := math.Modf(seconds)
		return time.Unix(int64(whole), int64(math.Round(part*1e6))*1e3), nil
	case json.Unmarshal(raw, &text) == nil:
		// Databases export a space for the T, and offsets in three ways.
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if at, err := time.Parse("2006-01-02T15:04:05"+offset, strings.Replace(text, " ", "T", 1)); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf(`at is %.40s; it must be a number of seconds (not milliseconds), or a time such as "2026-03-01T18:00:00Z"`, raw)
}

func (r *recordingReader) readStretch(nextLine int) error {
	tickets, err := poolfile.Read(r.name, bytes.NewReader(r.stretch.Bytes()), r.options)
	if err != nil {
		// Blank lines in place of the earlier stretches give the faults their true line numbers.
		_, numbered := poolfile.Read(r.name, strings.NewReader(strings.Repeat("\n", r.firstLine-1)+r.stretch.String()), r.options)
		return cmp.Or(numbered, err)
	}
	for i, ticket := range tickets {
		r.all[r.read+i].ticket = ticket
	}
	r.firstLine, r.read = nextLine, len(r.all)
	r.stretch.Reset()
	clear(r.players)
	return nil
}

func (e recorded) queuedAt() time.Time { return e.at.Add(e.ticket.QueuedAt.Sub(Epoch)) }

func (r *recordingReader) arrivals() ([]Arrival, error) {
	if len(r.all) == 0 {
		return nil, fmt.Errorf("%s has no tickets", r.name)
	}
	slices.SortStableFunc(r.all, func(a, b recorded) int { return a.queuedAt().Compare(b.queuedAt()) })
	first, last := r.all[0], r.all[len(r.all)-1]
	start := first.queuedAt()
	if last.queuedAt().Sub(start) > Longest {
		return nil, fmt.Errorf("%s: line %d: arrives more than %d days after the ticket on line %d, which is the most that can be replayed", r.name, last.line, Longest/day, first.line)
	}
	arrivals := make([]Arrival, len(r.all))
	for i, e := range r.all {
		// The ticket's times count back from Epoch, which stood for its own "at".
		shift := e.at.Sub(start)
		e.ticket.QueuedAt = e.ticket.QueuedAt.Add(shift)
		arrivals[i] = Arrival{At: e.ticket.QueuedAt.Sub(Epoch), Ticket: e.ticket, Home: noRegion}
		for _, player := range e.ticket.Players {
			arrivals[i].Truths = append(arrivals[i].Truths, Truth{Skill: player.Rating})
			for o := range player.Opponents {
				player.Opponents[o].MetAt = player.Opponents[o].MetAt.Add(shift)
			}
		}
		if nearest := rules.AppendRegions(nil, e.ticket, math.Inf(1)); len(nearest) > 0 {
			arrivals[i].Home = cmp.Or(nearest[0].Region, noRegion)
		}
	}
	return arrivals, nil
}
