package batch

import (
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// pool is the tickets that can play somewhere now, by rating and then oldest first.
// An index into its tickets and entries is what names a ticket everywhere else.
type pool struct {
	tickets []*mmf.Ticket
	entries []entry
	// lanes are in no fixed order. Take them in that of laneOrder, which does not depend on the order of the pass.
	lanes     []lane
	laneOrder []int32
	places    []int32 // indexes into lanes
	sorter    radix.Sorter
}

type entry struct {
	teams.Party
	window, allowance float64
	waited            time.Duration
	age               int32 // 0 is the oldest
	// places[firstPlace:endPlace] are its lanes, nearest region first.
	firstPlace, endPlace int32
	taken                bool
	// searched says that it has been the anchor of a search in the row in hand.
	searched bool
}

// lane is the tickets that have one rules.MatchKey and reach one region.
type lane struct {
	region  string
	members []int32 // ascending
	players int
	// hasVisitors says that some member has a nearer region.
	hasVisitors bool
}

// newPool leaves out the lanes that have too few players for so many seats.
func newPool(pass mmf.Pass, seats int) *pool {
	p := &pool{}
	unsorted, ages := p.read(pass)
	order := ages.OldestFirst(&p.sorter, func(index int32) string { return pass.Tickets[unsorted[index].Ticket].ID })
	for age := range order {
		order[age].Key, order[age].Age = radix.FloatKey(unsorted[order[age].Index].Rating), int32(age)
	}
	p.tickets, p.entries = make([]*mmf.Ticket, len(order)), make([]entry, len(order))
	for i, item := range p.sorter.Sort(order) {
		e := &p.entries[i]
		*e = unsorted[item.Index]
		p.tickets[i], e.Ticket, e.age = pass.Tickets[e.Ticket], int32(i), item.Age
	}
	for i := range p.entries {
		for nth, index := range p.placesOf(int32(i)) {
			l := &p.lanes[index]
			if l.players < seats {
				continue
			}
			if l.members == nil {
				l.members, p.laneOrder = make([]int32, 0, min(l.players, len(order))), append(p.laneOrder, index)
			}
			l.members, l.hasVisitors = append(l.members, int32(i)), l.hasVisitors || nth > 0
		}
	}
	setAllowances(pass.Playlist, seats, p.entries)
	return p
}

// read makes the lanes, still empty, and returns the entries in the pass's order. Their Ticket is an index into the pass.
func (p *pool) read(pass mmf.Pass) ([]entry, radix.Ages) {
	type laneKey struct{ match, region string }
	settings, laneOf := pass.Playlist, map[laneKey]int32{}
	entries, ages := make([]entry, 0, len(pass.Tickets)), radix.NewAges(len(pass.Tickets))
	p.places = make([]int32, 0, len(pass.Tickets))
	var reached []mmf.Ping
	for index, t := range pass.Tickets {
		waited := pass.Now.Sub(t.QueuedAt)
		reached = rules.AppendRegions(reached[:0], t, settings.Latency.At(waited))
		match, agreed := rules.MatchKey(settings, t)
		if len(reached) == 0 || !agreed || len(t.Players) > settings.Party.MaxSize {
			continue
		}
		e := entry{Party: teams.PartyOf(settings, t, index), window: settings.Skill.At(waited), waited: waited, firstPlace: int32(len(p.places))}
		for _, ping := range reached {
			key := laneKey{match, ping.Region}
			at, known := laneOf[key]
			if !known {
				at = int32(len(p.lanes))
				laneOf[key], p.lanes = at, append(p.lanes, lane{region: ping.Region})
			}
			p.lanes[at].players += len(t.Players)
			p.places = append(p.places, at)
		}
		e.endPlace = int32(len(p.places))
		entries = append(entries, e)
		ages.Add(waited, t.ID)
	}
	return entries, ages
}

func (p *pool) placesOf(index int32) []int32 {
	return p.places[p.entries[index].firstPlace:p.entries[index].endPlace]
}

// partySizes returns the sizes that there are, ascending.
func (p *pool) partySizes(largest int) (sizes []int) {
	present := make([]bool, largest+1)
	for i := range p.entries {
		present[p.entries[i].Size] = true
	}
	for size, found := range present {
		if found {
			sizes = append(sizes, size)
		}
	}
	return sizes
}
