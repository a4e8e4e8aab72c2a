package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// DrainedFor returns the drained regions that all the players reported, in order.
func DrainedFor(controls *record.Controls, players []*lineupv1.Player) []string {
	var drained []string
	for region := range controls.Drained {
		if allReported(players, region) {
			drained = append(drained, region)
		}
	}
	slices.Sort(drained)
	return drained
}

// stranded reports whether a drain has taken every region that a ticket's players share.
// A ticket with no latencies has no region to lose, so it is never stranded.
func stranded(t *record.Ticket) bool {
	if len(t.DrainedRegions) == 0 {
		return false
	}
	for region := range t.Players[0].Latency {
		if allReported(t.Players, region) && !slices.Contains(t.DrainedRegions, region) {
			return false
		}
	}
	return true
}

func allReported(players []*lineupv1.Player, region string) bool {
	for _, player := range players {
		if _, reported := player.Latency[region]; !reported {
			return false
		}
	}
	return true
}
