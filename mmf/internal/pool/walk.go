package pool

import "math"

// Walk is the Source of a new match. It reads a lane outwards from an anchor: the nearest on the axis first, and the
// older on a tie. If the lanes have no axis everybody ties, and so it reads them oldest first.
type Walk struct {
	pool          *Pool
	shelves       []slotSet
	lane          *Lane
	anchor        int32 // its slot
	along, window float64
	// cursors are by shelf. One belongs to this walk if it has the walk's number.
	cursors []cursor
	number  int
}

// cursor is the next free slot in each direction, or none.
type cursor struct {
	walk     int
	up, down int32
	// Equal places are oldest first, so the way down reads each run of them upwards, as far as runLast.
	runLast int32
}

// NewWalk returns one that is ready to Start.
func (p *Pool) NewWalk() *Walk { return &Walk{pool: p, cursors: make([]cursor, len(p.free))} }

// Start begins again from another anchor. It leaves out those that have been set aside if it is to be fresh.
func (w *Walk) Start(anchor Place, window float64, fresh bool) {
	w.lane, w.anchor = &w.pool.Lanes[anchor.Lane], anchor.slot
	w.along, w.window = w.pool.slots[anchor.slot].along, window
	w.number++
	w.shelves = w.pool.free
	if fresh {
		w.shelves = w.pool.fresh
	}
}

// Next implements Source.
func (w *Walk) Next(shelf int) Candidate {
	c, free, slots := &w.cursors[shelf], w.shelves[shelf], w.pool.slots
	if free == nil {
		return Candidate{}
	}
	if c.walk != w.number {
		c.walk, c.up = w.number, w.upFrom(free, slots[w.anchor].run)
		w.enterRunBefore(c, free, slots[w.anchor].run)
	}
	above, below := math.Inf(1), math.Inf(1)
	if c.up != none {
		above = slots[c.up].along - w.along
	}
	if c.down != none {
		below = w.along - slots[c.down].along
	}
	next, distance := c.down, below
	if c.down == none || c.up != none && (above < below || above == below && w.age(c.up) < w.age(c.down)) {
		next, distance = c.up, above
	}
	switch {
	case next == none || distance > w.window:
		return Candidate{}
	case next == c.up:
		c.up = w.upFrom(free, next+1)
	case next < c.runLast:
		c.down = free.from(next + 1)
	default:
		w.enterRunBefore(c, free, slots[next].run)
	}
	e := &w.pool.Entries[slots[next].entry]
	return Candidate{Entry: e, Distance: distance, Rank: e.Age}
}

func (w *Walk) age(slot int32) int32 { return w.pool.Entries[w.pool.slots[slot].entry].Age }

func (w *Walk) upFrom(free slotSet, slot int32) int32 {
	next := free.from(slot)
	if next == w.anchor {
		next = free.from(next + 1)
	}
	if next >= w.lane.end {
		return none
	}
	return next
}

func (w *Walk) enterRunBefore(c *cursor, free slotSet, slot int32) {
	c.down, c.runLast = none, free.before(slot)
	if c.runLast >= w.lane.first {
		c.down = free.from(w.pool.slots[c.runLast].run)
	}
}
