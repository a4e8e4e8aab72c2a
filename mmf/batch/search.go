package batch

import (
	"iter"
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// stranded yields the runs that have a party and are worth making, but of which the plan takes nobody.
func (c *chooser) stranded(plan []run) iter.Seq[run] {
	return func(yield func(run) bool) {
		for r := range c.row.runs(c.shape.Seats) {
			for len(plan) > 0 && plan[0].end <= r.first {
				plan = plan[1:]
			}
			untouched, hasParty := len(plan) == 0 || plan[0].first >= r.end, r.players > r.end-r.first
			if untouched && hasParty && !yield(r) {
				return
			}
		}
	}
}

// searchAround gives each ticket of the runs its nearest legal company in the row, if that is worth it.
// It reports whether it made any match.
func (c *chooser) searchAround(runs iter.Seq[run]) (matched bool) {
	anchors := c.anchorsIn(runs)
	if len(anchors) == 0 {
		return false
	}
	c.neighbours.load(c.row.entries)
	for _, item := range anchors {
		anchor := c.row.entries[item.Index]
		if anchor.taken || anchor.searched {
			continue
		}
		if c.stop() {
			break
		}
		anchor.searched = true
		request := search.Request{
			Goal: c.shape.Goal(anchor.waited), Floor: c.playlist.Quality.At(anchor.waited),
			Anchor: search.Candidate{Party: anchor.Party, Window: anchor.window}, Mutual: c.playlist.Skill.Policy == playlist.Mutual,
		}
		request.Fewest = request.Most
		c.neighbours.start(anchor)
		// Only a rule set would ask for the region's name.
		seating, _ := c.searcher.FindAnywhere(&request, &c.budget, 1, func(int) (string, search.Source) { return "", &c.neighbours })
		if seating != nil && c.gainOf(seating) >= 0 {
			c.take(seating)
			matched = true
		}
	}
	return matched
}

// anchorsIn returns the row's positions that are in any of the runs, with the middles of the best runs first.
func (c *chooser) anchorsIn(runs iter.Seq[run]) []radix.Item {
	key := func(gain float64) uint64 { return ^radix.FloatKey(gain) }
	var anchors []radix.Item
	listed := 0
	for r := range runs {
		for at := max(listed, r.first); at < r.end; at++ {
			anchors = append(anchors, radix.Item{Key: key(0), Index: int32(at)})
		}
		listed = r.end
		middle := &anchors[len(anchors)-(r.end-r.first+1)/2]
		middle.Key = min(middle.Key, key(r.gain))
	}
	return c.pool.sorter.Sort(anchors)
}

func (c *chooser) gainOf(seating *teams.Seating) float64 {
	sum, low, high := tally{}, math.Inf(1), math.Inf(-1)
	for _, party := range seating.Parties {
		sum, low, high = sum.plus(&c.pool.entries[party.Ticket]), min(low, party.Rating), max(high, party.Rating)
	}
	return sum.gain(high - low)
}
