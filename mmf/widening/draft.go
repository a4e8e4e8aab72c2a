package widening

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// draft is what one reading of the pass's tickets gathers, in their own order. They are not read again.
type draft struct {
	// entries leave out the tickets that can play nowhere now. Their Ticket is an index into the pass.
	entries     []entry
	ages        radix.Ages
	axisKeys    []uint64
	partitionOf []uint32
	places      []int32 // lanes
	lanes       []lane  // with their lengths as their ends
	mayConflict bool
	// table has every ticket of the pass, and is nil with neither a rule set nor roles.
	table *ruleeval.Table
	axis  *axis

	partitions, regions map[string]uint32
	laneIndex           map[laneKey]int32
	warmed              int
	sorter              radix.Sorter
}

type laneKey struct {
	partition, region uint32
	cell              uint64
}

func draftOf(pass mmf.Pass) *draft {
	p, n := pass.Playlist, len(pass.Tickets)
	d := &draft{
		entries: make([]entry, 0, n), ages: radix.NewAges(n), axisKeys: make([]uint64, 0, n), partitionOf: make([]uint32, 0, n), places: make([]int32, 0, n),
		partitions: map[string]uint32{}, regions: map[string]uint32{}, laneIndex: map[laneKey]int32{}, table: ruleeval.NewPartitioned(p, pass.Now),
	}
	if d.axis = axisOf(p, d.table); d.table != nil {
		d.table.Grow(n)
	}
	if d.axis.cellWidth > 0 {
		d.places = slices.Grow(d.places, 2*n)
	}
	var (
		regions []mmf.Ping
		cells   []float64
	)
	for index, t := range pass.Tickets {
		if index%warmBatch == 0 && p.RuleSet != nil {
			d.warm(pass.Tickets[index:min(index+warmBatch, n)])
		}
		waited := pass.Now.Sub(t.QueuedAt)
		regions = rules.AppendRegions(regions[:0], t, p.Latency.At(waited))
		if d.table != nil {
			fit := d.table.Enter(t)
			regions = slices.DeleteFunc(regions, func(ping mmf.Ping) bool { return !fit || !ruleeval.Reaches(p, t, ping.Region, waited) })
		}
		attributes, agreed := rules.MatchKey(p, t)
		if len(regions) == 0 || !agreed || len(t.Players) > p.Party.MaxSize {
			continue
		}
		first, partition := len(d.places), intern(d.partitions, attributes)
		cells = d.axis.appendCells(cells[:0], int32(index))
		for _, ping := range regions {
			for _, cell := range cells {
				d.places = append(d.places, d.join(partition, ping.Region, cell))
			}
		}
		e := entry{Party: teams.PartyOf(p, t, index), waited: waited, firstPlace: int32(first), endPlace: int32(len(d.places))}
		e.along, e.window = d.axis.locate(e.Ticket, e.Rating, waited)
		d.entries, d.axisKeys = append(d.entries, e), append(d.axisKeys, radix.FloatKey(e.along))
		d.partitionOf = append(d.partitionOf, partition)
		d.ages.Add(waited, t.ID)
		d.mayConflict = d.mayConflict || conflict.Possible(p, t)
	}
	return d
}

func intern(numbers map[string]uint32, name string) uint32 {
	number, known := numbers[name]
	if !known {
		number = uint32(len(numbers))
		numbers[name] = number
	}
	return number
}

// join counts one more ticket in a lane, and returns the lane.
func (d *draft) join(partition uint32, region string, cell float64) int32 {
	key := laneKey{partition, intern(d.regions, region), radix.FloatKey(cell)}
	index, known := d.laneIndex[key]
	if !known {
		index = int32(len(d.lanes))
		d.laneIndex[key], d.lanes = index, append(d.lanes, lane{region: region})
	}
	d.lanes[index].end++
	return index
}
