// Package pool is the index of one pass's waiting tickets. Every function, backfill and the explanation read the same one.
//
// Tickets that could meet form a lane: they have the same key, reach one region and share a cell. A lane is in order
// along an axis, usually the rating, and then oldest first. Each ticket is also on some shelves: that of its party's
// size, and those of the needs that it meets. A search reads one shelf of one lane at a time, and never meets a ticket
// that is taken.
//
// The large arrays hold no pointers, so the garbage collector never reads them.
package pool

import (
	"iter"
	"math/bits"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Pool is not safe for concurrent use.
type Pool struct {
	Set *constraint.Set
	// Entries are the tickets that can play somewhere now: by key, along the axis, and then oldest first.
	Entries []Entry
	// OldestFirst lists the entries' indexes, and From has each one's index in the pass.
	OldestFirst, From []int32
	// Open are the open matches that have a lane, the longest open first.
	Open  []Open
	Lanes []Lane
	// Sizes are the party sizes that there are, ascending. Stages marks those that some entry is at.
	Sizes  []int
	Stages []bool

	places []Place
	slots  []slot // of every lane, one after another
	taken  bitmap // by entry
	// free has, for each shelf, the slots of its tickets that are not taken, or nil if it never had any.
	free []slotSet
	// fresh is free without those that have been set aside. It is nil until one is.
	fresh []slotSet
}

// Entry is a waiting ticket. It fills one line of the processor's cache.
type Entry struct {
	teams.Party
	Window float64
	Waited time.Duration
	// Age is its position in OldestFirst.
	Age int32
	// places[firstPlace:endPlace] are its lanes, nearest region first. The last uncutPlaces are only for open matches.
	firstPlace, endPlace int32
	uncutPlaces          int16
	// Stage is how many of a rule set's expansions it has waited for.
	Stage int16
	needs uint32 // the Shelves of its constraint.Entry
}

// Lane is slots[first:end], which are in the order of their entries.
type Lane struct {
	Region string
	// Players counts those who are not taken.
	Players    int
	first, end int32
}

// Place is a ticket's slot in one lane.
type Place struct{ Lane, slot int32 }

type slot struct {
	along float64
	entry int32
	// run is the first slot of the lane that is as far along.
	run int32
}

// Open is a match that wants more players.
type Open struct {
	*mmf.OpenMatch
	Lane int32
	// FirstTicket is where its own tickets begin among those of the Set.
	FirstTicket int
	Stage       int
	along       float64
}

// Shelves is one more than the highest shelf.
func (p *Pool) Shelves() int { return len(p.free) }

// SizeShelf returns the shelf of the parties of one size.
func (p *Pool) SizeShelf(size int) int { return 2*p.Set.Shelves + size }

// NeedShelves returns the two halves of a need's shelf. Parties are apart from solos because they are harder to fit,
// and so pile up at the front.
func NeedShelves(shelf int) (solos, parties int) { return 2 * shelf, 2*shelf + 1 }

// shelvesOf yields the shelves that an entry is on.
func (p *Pool) shelvesOf(e *Entry, yield func(shelf int)) {
	yield(p.SizeShelf(int(e.Size)))
	for needs := e.needs; needs != 0; needs &= needs - 1 {
		yield(2*bits.TrailingZeros32(needs) + min(int(e.Size)-1, 1))
	}
}

func (p *Pool) allPlacesOf(e *Entry) []Place { return p.places[e.firstPlace:e.endPlace] }

// PlacesOf returns the lanes in which a ticket could start a match, nearest region first.
func (p *Pool) PlacesOf(e *Entry) []Place {
	return p.places[e.firstPlace : e.endPlace-int32(e.uncutPlaces)]
}

// Members yields a lane's entries that are not taken, in order.
func (p *Pool) Members(lane int32) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, s := range p.slots[p.Lanes[lane].first:p.Lanes[lane].end] {
			if !p.Taken(s.entry) && !yield(&p.Entries[s.entry]) {
				return
			}
		}
	}
}

// First returns the entry at the start of a lane, taken or not.
func (p *Pool) First(lane int32) *Entry { return &p.Entries[p.slots[p.Lanes[lane].first].entry] }

// Taken reports whether an entry is in a match.
func (p *Pool) Taken(entry int32) bool { return p.taken.has(entry) }

// Take removes an entry from every lane.
func (p *Pool) Take(entry int32) {
	e := &p.Entries[entry]
	p.taken.add(entry)
	for _, at := range p.allPlacesOf(e) {
		p.Lanes[at.Lane].Players -= int(e.Size)
		p.shelvesOf(e, func(shelf int) {
			p.free[shelf].remove(at.slot)
			if p.fresh != nil {
				p.fresh[shelf].remove(at.slot)
			}
		})
	}
}

// Release undoes Take. Nobody is set aside any longer.
func (p *Pool) Release(entry int32) {
	e := &p.Entries[entry]
	p.taken.remove(entry)
	p.fresh = nil
	for _, at := range p.allPlacesOf(e) {
		p.Lanes[at.Lane].Players += int(e.Size)
		p.shelvesOf(e, func(shelf int) { p.free[shelf].add(at.slot) })
	}
}

// SetAside keeps an entry from the walks that ask only for fresh ones.
func (p *Pool) SetAside(e *Entry) {
	if p.fresh == nil {
		for _, shelf := range p.free {
			p.fresh = append(p.fresh, shelf.clone())
		}
	}
	for _, at := range p.allPlacesOf(e) {
		p.shelvesOf(e, func(shelf int) { p.fresh[shelf].remove(at.slot) })
	}
}

// AnySetAside reports whether the fresh entries are fewer than all.
func (p *Pool) AnySetAside() bool { return p.fresh != nil }

// Candidate is a ticket that might join a match.
type Candidate struct {
	*Entry
	// Distance, and on a tie the lower Rank, says which of two candidates is more wanted.
	Distance float64
	Rank     int32
}

// Before reports whether c is more wanted than another.
func (c *Candidate) Before(other *Candidate) bool {
	return c.Distance < other.Distance || c.Distance == other.Distance && c.Rank < other.Rank
}

// Source supplies one search with candidates. A search asks only for as many as it needs.
type Source interface {
	// Next returns the most wanted ticket on the shelf that it has not given yet. Its Entry is nil if there is none.
	Next(shelf int) Candidate
}
