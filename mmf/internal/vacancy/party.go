package vacancy

import (
	"math"

	"github.com/lineup-mm/lineup/mmf"
)

// LargestParty is the players of the largest ticket, or 0.
func LargestParty(tickets []*mmf.Ticket) (players int) {
	for _, t := range tickets {
		players = max(players, len(t.Players))
	}
	return players
}

// PartyLimit is the largest party that may join a match whose sides' largest parties may differ by the mismatch.
// One as large as a party that is there already widens no gap. Solos may yet take an empty side, so it counts as theirs.
//
// It holds for each joiner alone, on any side, so a join stays within it whichever of the others decline.
func PartyLimit(open *mmf.OpenMatch, mismatch float64) int {
	least, most := math.MaxInt32, 0
	for i := range open.Sides {
		largest := max(LargestParty(open.Sides[i].Tickets), 1)
		least, most = min(least, largest), max(most, largest)
	}
	return max(most, int(min(float64(least)+mismatch, math.MaxInt32)))
}
