package lifecycle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// LinesTopic is woken when a match joins a line, or a line opens or closes.
const LinesTopic = linesKey

// Line is a line with its places, as they were read at one time.
type Line struct {
	*record.Line
	// Places are oldest first.
	Places []Place
}

// ID names the line.
func (l Line) ID() LineID { return idOf(l.Line) }

// Place is one match in one line. It has all that the decisions below need, so they read no match.
type Place struct {
	MatchID, Playlist, Map string
	// QueuedAt is that of the match's oldest ticket.
	QueuedAt int64
	// Choice is 0 in the match's own region, and counts up through the others.
	Choice int
	// From is when it may first have a turn here. It is Never until everybody has accepted.
	From int64
}

// Never is later than any instant.
const Never = math.MaxInt64

const placeFormat = "%q %q %q %d %d"

func placesOf(m *record.Match) (entries []store.IndexChange) {
	if m.Place == nil {
		return nil
	}
	var queuedAt int64
	for _, seat := range m.Seats {
		if !seat.Backfilled {
			queuedAt = earliest(queuedAt, seat.QueuedAt)
		}
	}
	for choice, region := range regionsOf(m) {
		from := m.Place.OthersFrom * int64(min(choice, 1))
		if m.State != lineupv1.Match_ALLOCATING {
			from = Never
		}
		entry := store.Entry{Member: fmt.Sprintf(placeFormat, m.Id, m.Playlist, m.Map, choice, from), Score: float64(queuedAt)}
		entries = append(entries, store.IndexChange{Index: lineOf(m, region).Index(), Entry: entry})
	}
	return entries
}

// ReadLine returns a line with the entries of its index.
func ReadLine(line *record.Line, entries []store.Entry) (Line, error) {
	read := Line{Line: line, Places: make([]Place, len(entries))}
	for i, entry := range entries {
		p := &read.Places[i]
		p.QueuedAt = int64(entry.Score)
		if _, err := fmt.Sscanf(entry.Member, placeFormat, &p.MatchID, &p.Playlist, &p.Map, &p.Choice, &p.From); err != nil {
			return Line{}, fmt.Errorf("the place %q cannot be read: %w", entry.Member, err)
		}
	}
	return read, nil
}

// Turn is a match in line, and where it may ask for a server now, best first.
type Turn struct {
	MatchID string
	Asks    []Ask
}

// Ask is a question to an allocator. If one match hears that none is free, so would any other with the same Ask.
type Ask struct {
	LineID
	// Map is empty for an allocator that cannot choose by it.
	Map string
}

// Turns returns the matches of all the lines, oldest ticket first.
func Turns(lines []Line, now time.Time) (turns []Turn) {
	type listed struct {
		Place
		ask Ask
	}
	var all []listed
	for _, line := range lines {
		for _, place := range line.Places {
			ask := Ask{LineID: line.ID()}
			if line.Kind != "" {
				ask.Map = place.Map
			}
			if place.From <= now.UnixMicro() {
				all = append(all, listed{place, ask})
			}
		}
	}
	slices.SortFunc(all, func(a, b listed) int {
		return cmp.Or(cmp.Compare(a.QueuedAt, b.QueuedAt), cmp.Compare(a.MatchID, b.MatchID), a.Choice-b.Choice)
	})
	for _, place := range all {
		if len(turns) == 0 || turns[len(turns)-1].MatchID != place.MatchID {
			turns = append(turns, Turn{MatchID: place.MatchID})
		}
		turns[len(turns)-1].Asks = append(turns[len(turns)-1].Asks, place.ask)
	}
	return turns
}

// MinAhead is how many matches a line keeps ready even if it has served none lately.
const MinAhead = 8

// Length is how many matches the line should have ready: about as many as it serves in a quarter of a minute.
// When many servers come free at once, each match that is served thus makes room for two.
func (l Line) Length(now time.Time) int {
	return MinAhead + int(faded(l.GetServedLately(), now.UnixMicro()-l.GetServedAt(), lately))
}

// Rate is how many matches the line serves a second. It is 0 until it has served two.
func (l Line) Rate(now time.Time) float64 {
	served := faded(l.ServedLong, now.UnixMicro()-l.ServedAt, long)
	if l.ServedLong <= 1 {
		return 0
	}
	// A young line has had less than the whole of the fading time to count in.
	return served / (long.Seconds() * (1 - faded(1, max(now.UnixMicro()-l.OpenedAt, 1), long)))
}

// Gate decides which of a playlist's proposals are worth claiming while servers are short. The others' tickets go on
// searching, which writes nothing to the store and keeps them free for a better match or another playlist.
type Gate struct {
	playlist *playlist.Playlist
	rules    *record.Rules
	lines    map[LineID]Line
	now      time.Time
	// admitted counts, by line, the proposals that have been let through.
	admitted map[LineID]int
}

// NewGate returns the gate of a playlist, or nil if none of its lines is short.
func NewGate(p *playlist.Playlist, allocator *playlist.Allocator, lines []Line, now time.Time) *Gate {
	g := &Gate{playlist: p, rules: rulesOf(p, allocator), lines: map[LineID]Line{}, now: now, admitted: map[LineID]int{}}
	short := false
	for _, line := range lines {
		if line.Fleet == g.rules.Fleet && Finite(allocator.Type) {
			g.lines[line.ID()] = line
			short = short || line.ShortSince != 0
		}
	}
	if !short {
		return nil
	}
	return g
}

// Lines returns those in which a match of these tickets would have a turn now, its own region's first, or nil if that
// region is not short. The region is empty if the function chose none.
func (g *Gate) Lines(tickets []*mmf.Ticket, region string) (lines []Line) {
	if reached := rules.AppendRegions(nil, tickets[0], math.Inf(1)); region == "" && len(reached) > 0 {
		region = reached[0].Region
	}
	m := &record.Match{Playlist: g.playlist.ID, Rules: g.rules, MatchOn: sharedAttributes(g.playlist, tickets[0])}
	own := g.lines[lineOf(m, region)]
	if own.GetShortSince() == 0 {
		return nil
	}
	lines = append(lines, own)
	if own.ShortSince+g.rules.AllocationTimeout > g.now.UnixMicro() {
		return lines
	}
	for _, other := range otherRegions(g.playlist, mmf.Proposal{Anchor: tickets[0], Region: region, Sides: []mmf.Side{{Tickets: tickets}}}, g.now) {
		line, known := g.lines[lineOf(m, other)]
		if !known {
			line.Line = &record.Line{Fleet: own.Fleet, Kind: own.Kind, Region: other}
		}
		lines = append(lines, line)
	}
	return lines
}

// Admit reports whether a match of these tickets would be near enough to the front of some line. If not, it also returns
// the line that it is kept out of. Ask it of the oldest proposals first.
//
// It goes by the match's place and not by the line's length, so an older ticket gets in ahead of a full line.
func (g *Gate) Admit(tickets []*mmf.Ticket, region string) (admitted bool, keptFrom LineID) {
	lines := g.Lines(tickets, region)
	if lines == nil {
		return true, LineID{}
	}
	queuedAt := slices.MinFunc(tickets, rules.OldestFirst).QueuedAt
	for _, line := range lines {
		admitted = admitted || line.Ahead(queuedAt)+g.admitted[line.ID()] < line.Length(g.now)
	}
	for i := 0; admitted && i < len(lines); i++ {
		g.admitted[lines[i].ID()]++
	}
	return admitted, lines[0].ID()
}

// Ahead counts the line's matches whose oldest ticket is no newer than the given time.
func (l Line) Ahead(queuedAt time.Time) int {
	ahead, _ := slices.BinarySearchFunc(l.Places, queuedAt.UnixMicro()+1, func(p Place, at int64) int { return cmp.Compare(p.QueuedAt, at) })
	return ahead
}
