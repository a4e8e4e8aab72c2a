package batch

import (
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// These were chosen by simulation, and the results change little near them.
const (
	// growthShare is how much of its window's growth a ticket's allowance gets. Having waited makes the next arrival
	// come no sooner, so it is a poor reason to take a worse match.
	growthShare = 0.05
	// rarityScale is how far from the centre an allowance is e times as large. Among ratings of 1500 ± 300 that makes
	// it about the inverse square root of the density, which is where waiting and spread balance.
	rarityScale = 650
	maxRarity   = 5
	// priorTickets is the weight of the rating that everybody starts from. A small pool says little about its centre.
	priorTickets = 16
)

// setAllowances gives each entry the spread that it is worth to end its wait.
func (c *chooser) setAllowances() {
	p, seats, entries := c.pool.Set.Playlist, c.shape.Seats(), c.entries
	sum, tickets := priorTickets*float64(glicko2.InitialRating), priorTickets
	for _, e := range entries {
		if !c.pool.Taken(e.Ticket) {
			sum += e.Rating
			tickets++
		}
	}
	centre := sum / float64(tickets)
	// An anchor's window reaches both ways, which a match makes more use of the larger it is.
	width := 2 - 2/float64(seats)
	if p.Skill.Policy == playlist.Mutual {
		width = 1
	}
	for i := range entries {
		e := &entries[i]
		distance := (e.Rating - centre) / rarityScale
		rarity := min(math.Exp(distance*distance), maxRarity)
		e.allowance = width * rarity * (p.Skill.Start + growthShare*(e.Window-p.Skill.Start))
	}
}

// tally is the sums over some tickets that their gain as a match depends on.
type tally struct {
	players   int
	allowance float64 // summed over the players
}

func (t tally) plus(e *entry) tally {
	return tally{t.players + int(e.Size), t.allowance + float64(e.Size)*e.allowance}
}

func (t tally) minus(other tally) tally {
	return tally{t.players - other.players, t.allowance - other.allowance}
}

// gain is negative for a match that is not worth making yet.
func (t tally) gain(spread float64) float64 { return t.allowance/float64(t.players) - spread }
