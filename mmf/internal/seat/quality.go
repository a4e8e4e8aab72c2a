package seat

import (
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// Party is all that seating needs to know of a ticket.
type Party struct {
	Rating float64
	// Variance is the sum of its players' squared deviations.
	Variance float64
	Size     int32
	// Ticket is its index in the caller's tickets and in the clash graph.
	Ticket int32
}

// PartyOf measures the ticket that has the given index.
func PartyOf(p *playlist.Playlist, t *mmf.Ticket, index int) Party {
	party := Party{Rating: rules.Rating(p, t), Size: int32(len(t.Players)), Ticket: int32(index)}
	for i := range t.Players {
		party.Variance += t.Players[i].Deviation * t.Players[i].Deviation
	}
	return party
}

// Team is the sums over the players of one side.
type Team struct {
	Players          int
	rating, variance float64
}

// Add puts a party on the team.
func (t *Team) Add(party Party) {
	t.Players += int(party.Size)
	t.rating += party.Rating * float64(party.Size)
	t.variance += party.Variance
}

func (t *Team) strength() float64 { return t.rating / float64(t.Players) }

// Quality is 1 − 2·|p − ½|, where p is the chance that the strongest team beats the weakest. Empty teams do not count.
func Quality(teams []Team) float64 {
	weakest, strongest := math.Inf(1), math.Inf(-1)
	var weakVariance, strongVariance float64
	for i := range teams {
		if teams[i].Players == 0 {
			continue
		}
		strength, variance := teams[i].strength(), teams[i].variance/float64(teams[i].Players)
		// Ties go by variance, so that the order of the teams does not matter.
		if strength < weakest || strength == weakest && variance < weakVariance {
			weakest, weakVariance = strength, variance
		}
		if strength > strongest || strength == strongest && variance > strongVariance {
			strongest, strongVariance = strength, variance
		}
	}
	if strongest <= weakest {
		return 1
	}
	return 2 * glicko2.WinChance(
		glicko2.Strength{Rating: weakest, Deviation: math.Sqrt(weakVariance)},
		glicko2.Strength{Rating: strongest, Deviation: math.Sqrt(strongVariance)})
}

// widestGap is the greatest gap in strength at which any sides made of the parties could reach the floor.
func widestGap(parties []Party, floor float64) float64 {
	if floor <= 0 {
		return math.Inf(1)
	}
	variance := 0.0
	for _, party := range parties {
		variance = max(variance, party.Variance/float64(party.Size))
	}
	// This is Quality solved for the gap, with both sides as unsure as the least sure party.
	const scale, rounding = 173.7178, 1e-7
	return math.Log(2/floor-1)*math.Sqrt(scale*scale+6*variance/(math.Pi*math.Pi)) + rounding
}
