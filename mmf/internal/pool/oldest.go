package pool

import (
	"math"
	"slices"
)

// Oldest is the Source of an open match. It gives the tickets of the match's lane whose own windows cover its skill,
// oldest first. Each shelf of a lane gets a tree when a match first asks for it.
type Oldest struct {
	pool  *Pool
	trees map[int32][]shelfTree // by lane and shelf
	// The match in hand.
	open    *Open
	shelves []shelfTree
	reach   float64
	drawn   []drawn
}

type shelfTree struct {
	tree
	// shown is the leaf that the match in hand drew last, or 0. Often it draws no further, so that one stays in the tree.
	shown int32
}

type drawn struct {
	from *shelfTree
	leaf node
}

// NewOldest returns one that is ready to Start. It does not see entries that are released later.
func (p *Pool) NewOldest() *Oldest { return &Oldest{pool: p, trees: map[int32][]shelfTree{}} }

// Start begins again, for the same match or another. It will give only those within reach of the match's skill.
// The tickets that were drawn and are not taken go back in their trees.
func (o *Oldest) Start(open *Open, reach float64) {
	for _, d := range o.drawn {
		d.from.shown = 0
		if o.pool.Taken(o.pool.OldestFirst[d.leaf.rank]) {
			d.from.remove(d.leaf.leaf)
		} else {
			d.from.set(d.leaf.leaf, d.leaf)
		}
	}
	if o.trees[open.Lane] == nil {
		o.trees[open.Lane] = make([]shelfTree, len(o.pool.free))
	}
	o.open, o.shelves, o.reach, o.drawn = open, o.trees[open.Lane], reach, o.drawn[:0]
}

// Any reports whether an open match has a candidate of at most the given size. Many have none, and need not be read.
func (o *Oldest) Any(open *Open, size int) bool {
	o.Start(open, math.Inf(1))
	return slices.ContainsFunc(o.pool.Sizes, func(own int) bool { return own <= size && o.Next(o.pool.SizeShelf(own)).Entry != nil })
}

// skill is what a joiner's window must cover.
func (o *Open) skill() skills {
	if math.IsNaN(o.along) {
		return noSkills
	}
	return skills{o.along, o.along}
}

// Next implements Source. A ticket that went to a match in another lane leaves this one's tree only when it comes up.
func (o *Oldest) Next(shelf int) Candidate {
	t := &o.shelves[shelf]
	if t.tree == nil {
		t.tree = o.plant(o.pool.free[shelf])
	}
	for {
		if t.shown != 0 {
			t.remove(t.shown)
		}
		leaf, ok := t.oldest(o.open.skill())
		t.shown = leaf.leaf
		if !ok {
			return Candidate{}
		}
		e := &o.pool.Entries[o.pool.OldestFirst[leaf.rank]]
		if o.pool.Taken(e.Ticket) {
			continue
		}
		o.drawn = append(o.drawn, drawn{t, leaf})
		if tooFar := math.Abs(e.Rating-o.open.along) > o.reach; !tooFar {
			return Candidate{Entry: e, Rank: leaf.rank}
		}
	}
}

func (o *Oldest) plant(free slotSet) tree {
	lane := &o.pool.Lanes[o.open.Lane]
	var slots []int32
	for at := free.from(lane.first); at != none && at < lane.end; at = free.from(at + 1) {
		slots = append(slots, at)
	}
	return newTree(len(slots), func(nth int) (skills, int32) { return o.pool.covered(slots[nth]) })
}

// covered returns what the window of a slot's ticket covers, and the ticket's age.
func (p *Pool) covered(at int32) (window skills, age int32) {
	s := &p.slots[at]
	e := &p.Entries[s.entry]
	return skills{s.along - e.Window, s.along + e.Window}, e.Age
}

// Offers reports whether an Oldest would give the entry to the open match.
func (p *Pool) Offers(e *Entry, open *Open) bool {
	return slices.ContainsFunc(p.allPlacesOf(e), func(at Place) bool {
		window, _ := p.covered(at.slot)
		return at.Lane == open.Lane && window.covers(open.skill())
	})
}
