package widening

import (
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/clash"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// draft is what one reading of the pass's tickets gathers, in their own order. They are not read again.
type draft struct {
	// entries leave out the tickets that can play nowhere now. Their Ticket is an index into the pass.
	entries    []entry
	ages       radix.Ages
	ratingKeys []uint64
	places     []int32 // lanes
	lanes      []lane  // with their lengths as their ends
	mayClash   bool

	partitions, regions map[string]uint32
	laneIndex           map[[2]uint32]int32
	sorter              radix.Sorter
}

func draftOf(pass mmf.Pass) *draft {
	p, n := pass.Playlist, len(pass.Tickets)
	d := &draft{
		entries: make([]entry, 0, n), ages: radix.NewAges(n), ratingKeys: make([]uint64, 0, n), places: make([]int32, 0, n),
		partitions: map[string]uint32{}, regions: map[string]uint32{}, laneIndex: map[[2]uint32]int32{},
	}
	var regions []mmf.Ping
	for index, t := range pass.Tickets {
		waited := pass.Now.Sub(t.QueuedAt)
		regions = rules.AppendRegions(regions[:0], t, p.Latency.At(waited))
		attributes, agreed := rules.MatchKey(p, t)
		if len(regions) == 0 || !agreed || len(t.Players) > p.Party.MaxSize {
			continue
		}
		first, partition := len(d.places), intern(d.partitions, attributes)
		for _, ping := range regions {
			d.places = append(d.places, d.join(partition, ping.Region))
		}
		d.entries = append(d.entries, entry{
			Party: seat.PartyOf(p, t, index), window: p.Skill.At(waited), waited: waited,
			firstPlace: int32(first), endPlace: int32(len(d.places)),
		})
		d.ratingKeys = append(d.ratingKeys, radix.FloatKey(d.entries[len(d.entries)-1].Rating))
		d.ages.Add(waited, t.ID)
		d.mayClash = d.mayClash || clash.Possible(p, t)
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
func (d *draft) join(partition uint32, region string) int32 {
	key := [2]uint32{partition, intern(d.regions, region)}
	index, known := d.laneIndex[key]
	if !known {
		index = int32(len(d.lanes))
		d.laneIndex[key], d.lanes = index, append(d.lanes, lane{region: region})
	}
	d.lanes[index].end++
	return index
}
