package pool

import (
	"cmp"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// New indexes the tickets of a pass.
func New(pass mmf.Pass, options constraint.Options) *Pool {
	d := read(pass, options)
	return d.layOut(d.ages.OldestFirst(&d.sorter, func(index int32) string { return pass.Tickets[d.entries[index].Ticket].ID }))
}

// InOrder is New for tickets that count as older the earlier they come in the pass.
func InOrder(pass mmf.Pass, options constraint.Options) *Pool {
	d := read(pass, options)
	order := make([]radix.Item, len(d.entries))
	for i := range order {
		order[i].Index = int32(i)
	}
	return d.layOut(order)
}

// census is what one reading of the tickets gathers, in the pass's order. Reading them is most of the cost of a large
// pool, since each is somewhere else in memory, so they are not read again.
type census struct {
	// pool has its lanes, each with its length as its end.
	pool    *Pool
	entries []Entry
	// along and partition go with entries. A partition is the number of a key.
	along     []float64
	partition []uint32
	ages      radix.Ages
	places    []int32 // lanes

	keys, regions names
	lanes         map[laneKey]int32
	sorter        radix.Sorter
}

type laneKey struct {
	partition, region uint32
	cell              uint64
}

// uncut is the cell of a lane that has all the cells.
const uncut = math.MaxUint64

func read(pass mmf.Pass, options constraint.Options) *census {
	set, n := constraint.Compile(pass, options), len(pass.Tickets)
	d := &census{
		pool: &Pool{Set: set, Stages: make([]bool, len(set.Stages))}, ages: radix.NewAges(n),
		entries: make([]Entry, 0, n), along: make([]float64, 0, n), partition: make([]uint32, 0, n), places: make([]int32, 0, n),
		lanes: map[laneKey]int32{},
	}
	var e constraint.Entry
	for index, t := range pass.Tickets {
		if set.Enter(&e, index) == "" {
			d.add(&e, t)
		}
	}
	return d
}

// reopen finds the lane of each open match.
func (d *census) reopen() {
	set, e := d.pool.Set, constraint.Entry{}
	for _, open := range slices.SortedFunc(slices.Values(set.Open), longestOpenFirst) {
		first := set.Reopen(&e, open)
		key := laneKey{d.keys.number(e.Key), d.regions.number(e.Regions[0].Region), uncut}
		if lane, known := d.lanes[key]; known {
			d.pool.Open = append(d.pool.Open, Open{OpenMatch: open, Lane: lane, FirstTicket: first, Stage: e.Stage, along: e.Along})
		}
	}
}

func longestOpenFirst(a, b *mmf.OpenMatch) int {
	if order := a.OpenedAt.Compare(b.OpenedAt); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

func (d *census) add(e *constraint.Entry, t *mmf.Ticket) {
	set, partition := d.pool.Set, d.keys.number(e.Key)
	entry := Entry{Party: teams.PartyOf(set.Playlist, t, e.Index), Window: e.Window, Waited: e.Waited, needs: e.Shelves}
	entry.Stage = int16(e.Stage)
	entry.firstPlace = int32(len(d.places))
	for _, ping := range e.Regions {
		for _, cell := range e.Cells {
			d.join(partition, ping.Region, radix.FloatKey(cell))
		}
	}
	// An open match is in no one cell, so it looks in a lane that has them all.
	if len(e.Cells) == 0 || len(set.Open) > 0 {
		for _, ping := range e.Regions {
			d.join(partition, ping.Region, uncut)
		}
	}
	entry.endPlace = int32(len(d.places))
	if len(e.Cells) > 0 && len(set.Open) > 0 {
		entry.uncutPlaces = int16(len(e.Regions))
	}
	d.entries = append(d.entries, entry)
	d.along = append(d.along, e.Along)
	d.partition = append(d.partition, partition)
	d.ages.Add(e.Waited, t.ID)
	d.pool.Stages[e.Stage] = true
}

// names numbers strings. In most pools one ticket's is the last one's, which saves looking it up.
type names struct {
	numbers    map[string]uint32
	last       string
	lastNumber uint32
}

func (n *names) number(name string) uint32 {
	if n.numbers == nil {
		n.numbers, n.last = map[string]uint32{name: 0}, name
	}
	if name != n.last {
		number, known := n.numbers[name]
		if !known {
			number = uint32(len(n.numbers))
			n.numbers[name] = number
		}
		n.last, n.lastNumber = name, number
	}
	return n.lastNumber
}

// join gives the ticket in hand a place in a lane.
func (d *census) join(partition uint32, region string, cell uint64) {
	key := laneKey{partition, d.regions.number(region), cell}
	lane, known := d.lanes[key]
	if !known {
		lane = int32(len(d.pool.Lanes))
		d.lanes[key] = lane
		d.pool.Lanes = append(d.pool.Lanes, Lane{Region: region})
	}
	d.pool.Lanes[lane].end++
	d.places = append(d.places, lane)
}

// layOut takes the entries oldest first, and returns the pool. Each sort is stable, so the last one counts most.
func (d *census) layOut(order []radix.Item) *Pool {
	for age := range order {
		order[age].Key = radix.FloatKey(d.along[order[age].Index])
		order[age].Age = int32(age)
	}
	order = d.sorter.Sort(order)
	if len(d.keys.numbers) > 1 {
		// Only a lane needs to be in order, and its neighbours should not have other partitions between them in memory.
		for i := range order {
			order[i].Key = uint64(d.partition[order[i].Index])
		}
		order = d.sorter.Sort(order)
	}
	p := d.pool
	p.Entries, p.OldestFirst, p.taken = make([]Entry, len(order)), make([]int32, len(order)), newBitmap(len(order))
	p.From, p.places, p.slots = make([]int32, len(order)), make([]Place, 0, len(d.places)), make([]slot, len(d.places))
	// Each of these loops has few scattered accesses, so that the processor can wait for many at once.
	along, largest := make([]float64, len(order)), 1
	for i, item := range order {
		p.Entries[i], along[i] = d.entries[item.Index], d.along[item.Index]
		p.OldestFirst[item.Age] = int32(i)
	}
	for i := range p.Entries {
		e, first := &p.Entries[i], len(p.places)
		for _, lane := range d.places[e.firstPlace:e.endPlace] {
			p.places = append(p.places, Place{Lane: lane})
		}
		p.From[i] = e.Ticket
		e.Ticket, e.Age = int32(i), order[i].Age
		e.firstPlace, e.endPlace = int32(first), int32(len(p.places))
		largest = max(largest, int(e.Size))
	}
	p.free = make([]slotSet, p.SizeShelf(largest)+1)
	p.fillLanes(along)
	p.Set.Renumber(p.From)
	d.reopen()
	p.Set.Prepare()
	return p
}

// fillLanes gives each place its slot, and puts it on its shelves.
func (p *Pool) fillLanes(along []float64) {
	var slots int32
	for i := range p.Lanes {
		l := &p.Lanes[i]
		length := l.end
		l.first, l.end = slots, slots
		slots += length
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		for at := e.firstPlace; at < e.endPlace; at++ {
			l := &p.Lanes[p.places[at].Lane]
			s := slot{along: along[i], entry: int32(i), run: l.end}
			if l.end > l.first && p.slots[l.end-1].along == s.along {
				s.run = p.slots[l.end-1].run
			}
			p.slots[l.end], p.places[at].slot = s, l.end
			p.shelvesOf(e, func(shelf int) {
				if p.free[shelf] == nil {
					p.free[shelf] = newSlotSet(len(p.slots))
				}
				p.free[shelf].add(l.end)
			})
			l.end++
			l.Players += int(e.Size)
		}
	}
	for size, free := range p.free[p.SizeShelf(0):] {
		if free != nil {
			p.Sizes = append(p.Sizes, size)
		}
	}
}
