package widening

import (
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/clash"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
)

// pool is the index of one pass. Its large arrays hold no pointers, so the garbage collector never reads them, and
// tickets that are close in rating are close in memory.
type pool struct {
	// tickets and entries are those that can play somewhere now, by rating and then oldest first.
	// An index into them is what names a ticket everywhere else.
	tickets []*mmf.Ticket
	entries []entry
	// oldestFirst is the order of the anchors.
	oldestFirst []int32
	taken       bitmap
	players     int
	sizes       []int // the party sizes that there are, ascending
	clashes     *clash.Graph

	lanes  []lane
	slots  []slot // of every lane, one after another
	places []place
	// free[size] is the set of the slots whose ticket has so many players and is not taken.
	free []slotSet

	warmed int32 // keeps the compiler from dropping warm's reads
}

type entry struct {
	seat.Party
	window float64
	waited time.Duration
	age    int32 // its position in oldestFirst
	// places[firstPlace:endPlace] are its lanes, nearest region first.
	firstPlace, endPlace int32
}

// lane is the tickets that share their match_on attributes and reach one region: slots[first:end], in entry order.
type lane struct {
	region     string
	first, end int32
	players    int // who are not taken
}

type slot struct {
	rating float64
	entry  int32
	// run is the first slot of the lane that has this rating.
	run int32
}

type place struct{ lane, slot int32 }

func newPool(pass mmf.Pass) *pool {
	d := draftOf(pass)
	p := &pool{lanes: d.lanes}
	order := d.ages.OldestFirst(&d.sorter, func(index int32) string { return pass.Tickets[d.entries[index].Ticket].ID })
	for age := range order {
		order[age].Key, order[age].Age = d.ratingKeys[order[age].Index], int32(age)
	}
	p.layOut(d, d.sorter.Sort(order), pass.Tickets)
	p.fillLanes()
	if d.mayClash {
		p.clashes = clash.Among(pass.Playlist, p.tickets, pass.Now)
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
			s := slot{rating: e.Rating, entry: int32(i), run: l.end}
			if l.end > l.first && p.slots[l.end-1].rating == s.rating {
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
func (p *pool) take(parties []seat.Party) {
	for _, party := range parties {
		p.taken.add(party.Ticket)
		for _, at := range p.placesOf(party.Ticket) {
			p.free[party.Size].remove(at.slot)
			p.lanes[at.lane].players -= int(party.Size)
		}
	}
}
