package frontend

import (
	"cmp"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

const (
	// wholePool is the most tickets for which an explanation is of the whole pool.
	wholePool = 1000
	// nearSeats is how many of a larger pool it is of, beyond the seats of two matches.
	nearSeats = 200
)

// neighbourhoods has a large pool's tickets by their match key and by each region that they name, in rating order.
// An explanation then costs the same however many are waiting.
type neighbourhoods map[neighbourhood][]rated

type neighbourhood struct{ key, region string }

type rated struct {
	*mmf.Ticket
	rating float64
}

func byRating(t rated, rating float64) int { return cmp.Compare(t.rating, rating) }

func neighbourhoodsOf(p *playlist.Playlist, tickets []*mmf.Ticket) neighbourhoods {
	all, ceiling := neighbourhoods{}, max(p.Latency.Start, p.Latency.Limit)
	for _, t := range tickets {
		key, _ := rules.MatchKey(p, t)
		for _, ping := range rules.AppendRegions(nil, t, ceiling) {
			at := neighbourhood{key, ping.Region}
			all[at] = append(all[at], rated{t, rules.Rating(p, t)})
		}
	}
	for _, members := range all {
		slices.SortFunc(members, func(a, b rated) int { return byRating(a, b.rating) })
	}
	return all
}

// near returns the tickets that are nearest in rating, of those that one could ever meet, and whether that is all of those.
func (n neighbourhoods) near(p *playlist.Playlist, own *mmf.Ticket) (tickets []*mmf.Ticket, all bool) {
	key, _ := rules.MatchKey(p, own)
	rating, most := rules.Rating(p, own), nearSeats+2*seatsOf(p)
	var found []rated
	all = true
	for _, ping := range rules.AppendRegions(nil, own, max(p.Latency.Start, p.Latency.Limit)) {
		members := n[neighbourhood{key, ping.Region}]
		at, _ := slices.BinarySearchFunc(members, rating, byRating)
		nearest := members[max(at-most, 0):min(at+most, len(members))]
		found, all = append(found, nearest...), all && len(nearest) == len(members)
	}
	slices.SortFunc(found, func(a, b rated) int {
		return cmp.Or(cmp.Compare(math.Abs(a.rating-rating), math.Abs(b.rating-rating)), cmp.Compare(a.ID, b.ID))
	})
	found = slices.Compact(found)
	for _, t := range found[:min(len(found), most)] {
		tickets = append(tickets, t.Ticket)
	}
	return tickets, all && len(found) <= most
}
