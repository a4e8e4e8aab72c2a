package widening

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// pool is the index of one pass. Its large arrays hold no pointers, so the garbage collector never reads them, and
// tickets that are close in rating are close in memory.
type pool struct {
	playlist *playlist.Playlist
	// tickets and entries are those that can play somewhere now: by partition, along the axis and then oldest first.
	// An index into them is what names a ticket everywhere else.
	tickets []*mmf.Ticket
	entries []entry
	// oldestFirst is the order of the anchors.
	oldestFirst []int32
	taken       bitmap
	players     int
	sizes       []int // the party sizes that there are, ascending
	shelves     []int // the sizes, and then the shelves of roles that have anybody
	conflicts   *conflict.Graph
	table       *ruleeval.Table
	// byRating says that the axis is the rating.
	byRating bool

	lanes  []lane
	slots  []slot // of every lane, one after another
	places []place
	// free[size] is the set of the slots whose ticket has so many players and is not taken. The shelves of roles follow.
	free []slotSet

	warmed int32 // keeps the compiler from dropping warm's reads
}

type entry struct {
	teams.Party
	// along is its place on the axis.
	along, window float64
	waited        time.Duration
	age           int32 // its position in oldestFirst
	// places[firstPlace:endPlace] are its lanes, nearest region first.
	firstPlace, endPlace int32
}

// lane is the tickets that share the attributes that must be equal and a cell, and reach one region: slots[first:end], in entry order.
type lane struct {
	region     string
	first, end int32
	players    int // who are not taken
}

type slot struct {
	along float64
	entry int32
	// run is the first slot of the lane that is as far along.
	run int32
}

type place struct{ lane, slot int32 }

func newPool(pass mmf.Pass) *pool {
	d := draftOf(pass)
	p := &pool{lanes: d.lanes, table: d.table, playlist: pass.Playlist, byRating: d.axis.column == ruleset.None}
	order := d.ages.OldestFirst(&d.sorter, func(index int32) string { return pass.Tickets[d.entries[index].Ticket].ID })
	for age := range order {
		order[age].Key, order[age].Age = d.axisKeys[order[age].Index], int32(age)
	}
	if order = d.sorter.Sort(order); len(d.partitions) > 1 {
		// Only a lane needs to be in order, and its neighbours should not have other partitions between them in memory.
		for i := range order {
			order[i].Key = uint64(d.partitionOf[order[i].Index])
		}
		order = d.sorter.Sort(order)
	}
	p.layOut(d, order, pass.Tickets)
	if p.fillLanes(); len(pass.Playlist.Roles) > 0 {
		p.fillShelves()
	}
	if d.mayConflict {
		p.conflicts = conflict.Among(pass.Playlist, p.tickets, pass.Now)
	}
	return p
}

// layOut copies the draft's entries in the given order. Each loop has one scattered access, so that many can overlap.
func (p *pool) layOut(d *draft, order []radix.Item, tickets []*mmf.Ticket) {
	p.tickets, p.entries = make([]*mmf.Ticket, len(order)), make([]entry, len(order))
	p.oldestFirst, p.taken = make([]int32, len(order)), newBitmap(len(order))
	for i, it := range order {
		p.entries[i] = d.entries[it.Index]
		p.entries[i].age = it.Age
	}
	for i, it := range order {
		p.oldestFirst[it.Age] = int32(i)
	}
	if p.table != nil {
		p.table.Keep(len(order), func(nth int) int32 { return p.entries[nth].Ticket })
	}
	for i := range p.entries {
		e := &p.entries[i]
		p.tickets[i], e.Ticket = tickets[e.Ticket], int32(i)
	}
	p.places = make([]place, 0, len(d.places))
	for i := range p.entries {
		e := &p.entries[i]
		first := len(p.places)
		for _, lane := range d.places[e.firstPlace:e.endPlace] {
			p.places = append(p.places, place{lane: lane})
		}
		e.firstPlace, e.endPlace = int32(first), int32(len(p.places))
	}
}

// fillLanes gives each place its slot. On entry, each lane's end is its length.
func (p *pool) fillLanes() {
	var slots int32
	for i := range p.lanes {
		l := &p.lanes[i]
		l.first, l.end, slots = slots, slots, slots+l.end
	}
	p.slots = make([]slot, slots)
	for i := range p.entries {
		e := &p.entries[i]
		free := p.freeOf(int(e.Size))
		p.players += int(e.Size)
		for at := e.firstPlace; at < e.endPlace; at++ {
			l := &p.lanes[p.places[at].lane]
			s := slot{along: e.along, entry: int32(i), run: l.end}
			if l.end > l.first && p.slots[l.end-1].along == s.along {
				s.run = p.slots[l.end-1].run
			}
			p.slots[l.end], p.places[at].slot = s, l.end
			free.add(l.end)
			l.end++
			l.players += int(e.Size)
		}
	}
	for size, free := range p.free {
		if free != nil {
			p.sizes = append(p.sizes, size)
		}
	}
	p.shelves = slices.Clip(p.sizes)
}

// fillShelves files each ticket under the roles that its players accept.
func (p *pool) fillShelves() {
	for i := range int32(len(p.entries)) {
		for shelf := range search.RoleShelves(p.playlist, p.table.ShelvesOf(i), int(p.entries[i].Size)) {
			for _, at := range p.placesOf(i) {
				p.freeOf(shelf).add(at.slot)
			}
		}
	}
	for shelf := p.playlist.Party.MaxSize + 1; shelf < len(p.free); shelf++ {
		if p.free[shelf] != nil {
			p.shelves = append(p.shelves, shelf)
		}
	}
}

func (p *pool) freeOf(size int) slotSet {
	for len(p.free) <= size {
		p.free = append(p.free, nil)
	}
	if p.free[size] == nil {
		p.free[size] = newSlotSet(len(p.slots))
	}
	return p.free[size]
}

func (p *pool) placesOf(index int32) []place {
	return p.places[p.entries[index].firstPlace:p.entries[index].endPlace]
}

// take removes the parties from every lane.
func (p *pool) take(parties []teams.Party) {
	for _, party := range parties {
		p.taken.add(party.Ticket)
		for _, at := range p.placesOf(party.Ticket) {
			p.free[party.Size].remove(at.slot)
			p.lanes[at.lane].players -= int(party.Size)
			if p.table == nil {
				continue
			}
			for shelf := range search.RoleShelves(p.playlist, p.table.ShelvesOf(party.Ticket), int(party.Size)) {
				p.free[shelf].remove(at.slot)
			}
		}
	}
}
