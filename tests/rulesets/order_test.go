package rulesets

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// fourSeats is a rule set of one team, with further top-level keys.
const fourSeats = `{"teams": [{"name": "all", "minPlayers": 4, "maxPlayers": 4}],
	"playerAttributes": [{"name": "level", "type": "number"}, {"name": "maps", "type": "string_number_map"}], %s}`

// queueOfLoners is oldest first. No two levels are the same distance from the first's, and no two players rate a map alike.
func queueOfLoners(seed, tickets int) (queue []*mmf.Ticket) {
	rng := seeded(seed)
	levels, docks, mills := rng.Perm(tickets), rng.Perm(tickets), rng.Perm(tickets)
	for i := range tickets {
		id := fmt.Sprint("t", i)
		queue = append(queue, &mmf.Ticket{ID: id, QueuedAt: noon.Add(time.Duration(i-tickets) * time.Second), Players: []mmf.Player{{
			ID: id, Rating: float64(1400 + rng.IntN(200)), Deviation: 60, Attributes: map[string]mmf.Attribute{
				"level": {Kind: mmf.NumberAttribute, Number: math.Sqrt(float64(levels[i]) + 0.1)},
				"maps":  {Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{"dock": float64(docks[i]), "mill": float64(mills[i]) + 0.5}},
			},
		}}})
	}
	return queue
}

func TestTheLongestWaiterPicksInTheOrderOfASort(t *testing.T) {
	t.Parallel()
	level := func(t *mmf.Ticket) float64 { return t.Players[0].Attributes["level"].Number }
	rates := func(t, anchor *mmf.Ticket, favourite bool) float64 {
		own, anchors := t.Players[0].Attributes["maps"].Numbers, anchor.Players[0].Attributes["maps"].Numbers
		if (anchors["dock"] > anchors["mill"]) == favourite {
			return own["dock"]
		}
		return own["mill"]
	}
	for keys, measure := range map[string]func(t, anchor *mmf.Ticket) float64{
		`"type": "absoluteSort", "sortAttribute": "level"`:                      func(t, _ *mmf.Ticket) float64 { return level(t) },
		`"type": "distanceSort", "sortAttribute": "level"`:                      func(t, anchor *mmf.Ticket) float64 { return math.Abs(level(t) - level(anchor)) },
		`"type": "absoluteSort", "sortAttribute": "maps", "mapKey": "maxValue"`: func(t, anchor *mmf.Ticket) float64 { return rates(t, anchor, true) },
		`"type": "absoluteSort", "sortAttribute": "maps", "mapKey": "minValue"`: func(t, anchor *mmf.Ticket) float64 { return rates(t, anchor, false) },
	} {
		for direction, sign := range map[string]float64{"ascending": 1, "descending": -1} {
			s := readSubject(t, "sort.json", fmt.Appendf(nil, fourSeats, `"rules": [{"name": "s", `+keys+`, "sortDirection": "`+direction+`"}]`))
			for seed := range seeds(5) {
				queue := queueOfLoners(seed, 40)
				first := run(t, "widening", mmf.Pass{Playlist: s.playlist, Tickets: queue, Now: noon})[0]
				picked := ticketsIn(first)
				for _, left := range queue {
					if !slices.Contains(picked, left) && !every(picked, func(t *mmf.Ticket) bool {
						return t == queue[0] || sign*measure(t, queue[0]) < sign*measure(left, queue[0])
					}) {
						t.Fatalf("%s, %s: passed over%s%s", keys, direction, showTickets([]*mmf.Ticket{left}), show(first))
					}
				}
			}
		}
	}
}

func TestALowBackfillPriorityLeavesOpenMatchesWhatIsLeft(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		priority string
		waiting  int
		want     formed
	}{{"normal", 4, formed{Joins: 1}}, {"high", 4, formed{Joins: 1}}, {"low", 4, formed{Matches: 1}}, {"low", 5, formed{Matches: 1, Joins: 1}}} {
		s := readSubject(t, "priority.json", fmt.Appendf(nil, fourSeats, `"algorithm": {"backfillPriority": "`+c.priority+`"}`))
		queue := queueOfLoners(0, 3+c.waiting)
		open := &mmf.OpenMatch{ID: "open", OpenedAt: noon, Sides: []mmf.OpenSide{{Name: "all", Size: 4, MinSize: 4, Wanted: 1, Tickets: queue[:3]}}}
		var got formed
		got.confirm(t, "widening", s, mmf.Pass{Playlist: s.playlist, Tickets: queue[3:], Open: []*mmf.OpenMatch{open}, Now: noon})
		if got != c.want {
			t.Errorf("%s, with %d waiting: got %+v, want %+v", c.priority, c.waiting, got, c.want)
		}
	}
}
