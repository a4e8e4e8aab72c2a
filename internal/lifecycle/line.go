package lifecycle

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A match for which no server is free waits in line, whole, with nothing due. It has a place in the line of each region
// that it could play in, by its oldest ticket. The leading director gives the matches at the front their turns (see
// Turns), so one probe stands for a whole line, and it claims only as many more as the line will soon serve (see Gate).

const (
	// maxLines bounds a record that every claim reads. A match that would need more retries by itself, and then gives up.
	maxLines = 1000
	// A line's counts of the matches that it has served fade over these times.
	lately, long = 15 * time.Second, 10 * time.Minute
)

// LineID says which servers a line waits for. Any that suits one match of the line suits the others, maps aside.
type LineID struct {
	// Fleet is the playlist whose allocator it is, or empty for the config's own.
	Fleet string
	// Kind stands for all that the allocator may choose by. It is empty if that is only the region.
	Kind   string
	Region string
}

func idOf(line *record.Line) LineID { return LineID{line.Fleet, line.Kind, line.Region} }

// Index is the name of the index that has the line's places.
func (id LineID) Index() string { return fmt.Sprintf("line/%q/%q/%q", id.Fleet, id.Kind, id.Region) }

func lineOf(m *record.Match, region string) LineID {
	id := LineID{Fleet: m.Rules.Fleet, Region: region}
	if !onStaticServer(m) {
		shared := fnv.New64a()
		fmt.Fprintf(shared, "%q", MatchOn(m)) // in the order of the keys
		id.Kind = fmt.Sprintf("%s/%x", m.Playlist, shared.Sum64())
	}
	return id
}

func regionsOf(m *record.Match) []string { return append([]string{m.Region}, m.OtherRegions...) }

// Finite reports whether an allocator of this type can run out of servers.
func Finite(allocator playlist.AllocatorType) bool {
	return allocator != playlist.NoAllocator && allocator != playlist.ListenAllocator
}

// Lines returns the lines that there are. A change to them does not void the step.
func (w *World) Lines() []*record.Line { return load[record.Lines](w, linesKey, peek).Lines }

func (w *World) peekLines(allocator string) []*record.Line {
	if !Finite(playlist.AllocatorType(allocator)) {
		return nil
	}
	return w.Lines()
}

func findLine(lines []*record.Line, id LineID) *record.Line {
	if at := slices.IndexFunc(lines, func(line *record.Line) bool { return idOf(line) == id }); at >= 0 {
		return lines[at]
	}
	return nil
}

// joinLineIfShort keeps a new match from asking ahead of those who are waiting. It reports whether it is in line.
func (w *World) joinLineIfShort(m *record.Match) bool {
	lines := w.peekLines(m.Rules.AllocatorType)
	return len(lines) > 0 && findLine(lines, lineOf(m, m.Region)).GetShortSince() != 0 && w.joinLine(m)
}

// joinLine gives the match its places, and opens the lines that are missing. It fails if those would be too many.
func (w *World) joinLine(m *record.Match) bool {
	all := load[record.Lines](w, linesKey, write)
	missing := slices.DeleteFunc(regionsOf(m), func(region string) bool { return findLine(all.Lines, lineOf(m, region)) != nil })
	if len(all.Lines)+len(missing) > maxLines {
		return false
	}
	for _, region := range missing {
		id := lineOf(m, region)
		all.Lines = append(all.Lines, &record.Line{Fleet: id.Fleet, Kind: id.Kind, Region: region, OpenedAt: w.now})
	}
	for _, region := range regionsOf(m) {
		findLine(all.Lines, lineOf(m, region)).JoinedAt = w.now
	}
	// A short spell without servers is better waited out than played far away. A long one need not be waited out by each.
	shortSince := earliest(findLine(all.Lines, lineOf(m, m.Region)).ShortSince, w.now)
	m.Place = &record.Place{OthersFrom: shortSince + m.Rules.AllocationTimeout}
	return true
}

// foundNoneFree notes that a region is short of servers, and reports whether the match is in line for one.
func (w *World) foundNoneFree(m *record.Match, region string) bool {
	if m.Place == nil {
		if !w.joinLine(m) {
			return false
		}
		m.Allocation.Region = region
		w.tellOfLine(m)
	}
	id := lineOf(m, region)
	if line := findLine(load[record.Lines](w, linesKey, write).Lines, id); line != nil {
		line.ShortSince = earliest(line.ShortSince, w.now)
	}
	// The allocator may lack servers only for this map, and such matches would gather at the front and close the gate.
	if p := w.playlistOf(m); p != nil && m.Private == nil && id.Kind != "" && len(p.Maps) > 1 && w.reached(m.Place.OthersFrom) {
		m.Map = w.drawMap(p.Maps, w.ticketsOf(m, m.Offers[0]))
	}
	return true
}

func (w *World) tellOfLine(m *record.Match) {
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ALLOCATING, Reason: lineupv1.Reason_NO_SERVER})
	for _, t := range w.ticketsOf(m, m.Offers[0]) {
		w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_ALLOCATING, Reason: lineupv1.Reason_NO_SERVER, MatchId: m.Id})
	}
}

// Probe gives a match in line its turn in one region. It returns nil if the match is not waiting for that.
func (w *World) Probe(matchID, region string) *Attempt {
	m, drained := w.Match(matchID), w.Controls().Drained[region] != ""
	if m.Place == nil || m.State != lineupv1.Match_ALLOCATING || m.Allocation.NextAttemptAt != 0 || !slices.Contains(regionsOf(m), region) {
		return nil
	}
	if w.abandonIfOutdated(m) {
		return nil
	}
	if regionOf(m, m.Allocation) != region {
		m.Place.Parked = append(m.Place.Parked, m.Allocation)
		w.turnTo(m, region)
	}
	if drained {
		w.giveUpRegion(m)
		return nil
	}
	m.Allocation.Deadline, m.Allocation.NextAttemptAt = w.now+m.Rules.AllocationTimeout, w.now
	return w.beginAttempt(m)
}

// abandonIfOutdated sends a match's players back if the config has dropped the playlist or allocator that it waits for.
func (w *World) abandonIfOutdated(m *record.Match) bool {
	config, removed := w.inputs.Config, w.playlistOf(m) == nil
	if config == nil || !removed && string(config.AllocatorOf(m.Playlist).Type) == m.Rules.AllocatorType {
		return false
	}
	w.abandon(m, lineupv1.Reason_NO_SERVER)
	for _, seat := range m.Seats {
		if removed {
			w.LeavePlaylist(seat.TicketId, m.Playlist)
		}
	}
	return true
}

// turnTo makes a region's allocation the present one, with nothing due. A region keeps its key from turn to turn.
func (w *World) turnTo(m *record.Match, region string) {
	m.Allocation = &record.Allocation{Key: w.newID(), Region: region}
	if at := slices.IndexFunc(m.Place.Parked, func(a *record.Allocation) bool { return a.Region == region }); at >= 0 {
		m.Allocation = m.Place.Parked[at]
		m.Place.Parked = slices.Delete(m.Place.Parked, at, at+1)
	}
}

// unpark forgets a key that is being given back.
func unpark(m *record.Match, key string) {
	if m.Place != nil {
		m.Place.Parked = slices.DeleteFunc(m.Place.Parked, func(a *record.Allocation) bool { return a.Key == key })
	}
}

// serve takes a match that has got its server out of line, and moves it to that server's region.
func (w *World) serve(m *record.Match) {
	if m.Place == nil {
		return
	}
	region := regionOf(m, m.Allocation)
	if line := findLine(load[record.Lines](w, linesKey, write).Lines, lineOf(m, region)); line != nil {
		line.ServedLately = faded(line.ServedLately, w.now-line.ServedAt, lately) + 1
		line.ServedLong = faded(line.ServedLong, w.now-line.ServedAt, long) + 1
		line.ServedAt = w.now
	}
	if region != m.Region {
		w.moveTo(m, region)
	}
	w.leaveLine(m)
}

func faded(count float64, micros int64, over time.Duration) float64 {
	return count * math.Exp(-float64(max(micros, 0))/float64(over.Microseconds()))
}

func (w *World) leaveLine(m *record.Match) {
	for _, parked := range m.Place.GetParked() {
		w.release(m, parked)
	}
	m.Place = nil
}

// EaseLine says that a line's region has servers enough, so new matches need not join it. If the line had no places when
// it was read, and nobody has joined since, it is closed.
func (w *World) EaseLine(read Line) {
	all := load[record.Lines](w, linesKey, write)
	line := findLine(all.Lines, read.ID())
	if line == nil {
		return
	}
	line.ShortSince = 0
	if len(read.Places) == 0 && line.JoinedAt == read.JoinedAt {
		all.Lines = slices.DeleteFunc(all.Lines, func(other *record.Line) bool { return other == line })
	}
}
