package widening

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/search"
)

// walk reads a lane outwards from an anchor: the nearest on the axis first, and the older on a tie.
type walk struct {
	pool          *pool
	lane          *lane
	anchor        int32 // its slot
	along, window float64
	cursors       []cursor // by shelf
}

// cursor is the next free slot in each direction, or none.
type cursor struct {
	started  bool
	up, down int32
	// Equal places are oldest first, so the way down reads each run of them upwards, as far as runLast.
	runLast int32
}

func newWalk(p *pool) walk { return walk{pool: p, cursors: make([]cursor, len(p.free))} }

func (w *walk) start(anchor place, window float64) {
	w.lane, w.anchor, w.along, w.window = &w.pool.lanes[anchor.lane], anchor.slot, w.pool.slots[anchor.slot].along, window
	for _, size := range w.pool.shelves {
		w.cursors[size].started = false
	}
}

// Next implements search.Source.
func (w *walk) Next(size int, candidate *search.Candidate) bool {
	if size >= len(w.cursors) || w.pool.free[size] == nil {
		return false
	}
	c, free, slots := &w.cursors[size], w.pool.free[size], w.pool.slots
	if !c.started {
		c.started, c.up = true, w.upFrom(free, slots[w.anchor].run)
		w.enterRunBefore(c, free, slots[w.anchor].run)
	}
	above, below := math.Inf(1), math.Inf(1)
	if c.up != none {
		above = slots[c.up].along - w.along
	}
	if c.down != none {
		below = w.along - slots[c.down].along
	}
	if c.up == none && c.down == none || min(above, below) > w.window {
		return false
	}
	var next int32
	if c.down == none || c.up != none && (above < below || above == below && w.age(c.up) < w.age(c.down)) {
		next, c.up = c.up, w.upFrom(free, c.up+1)
	} else if next = c.down; next < c.runLast {
		c.down = free.from(next + 1)
	} else {
		w.enterRunBefore(c, free, slots[next].run)
	}
	e := &w.pool.entries[slots[next].entry]
	*candidate = search.Candidate{Party: e.Party, Distance: min(above, below), Rank: e.age, Window: e.window}
	return true
}

func (w *walk) age(slot int32) int32 { return w.pool.entries[w.pool.slots[slot].entry].age }

func (w *walk) upFrom(free slotSet, slot int32) int32 {
	next := free.from(slot)
	if next == w.anchor {
		next = free.from(next + 1)
	}
	if next >= w.lane.end {
		return none
	}
	return next
}

func (w *walk) enterRunBefore(c *cursor, free slotSet, slot int32) {
	c.down, c.runLast = none, free.before(slot)
	if c.runLast >= w.lane.first {
		c.down = free.from(w.pool.slots[c.runLast].run)
	}
}
