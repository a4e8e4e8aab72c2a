package teams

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
	// Ticket is its index among the tickets of a constraint.Set. A waiting one's entry in the pool has the same.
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
	weakest, strongest := glicko2.Strength{Rating: math.Inf(1)}, glicko2.Strength{Rating: math.Inf(-1)}
	for _, team := range teams {
		if team.Players == 0 {
			continue
		}
		// Ties go by deviation, so that the order of the teams does not matter.
		own := glicko2.MeanStrength(team.Players, team.rating, team.variance)
		if own.Rating < weakest.Rating || own.Rating == weakest.Rating && own.Deviation < weakest.Deviation {
			weakest = own
		}
		if own.Rating > strongest.Rating || own.Rating == strongest.Rating && own.Deviation > strongest.Deviation {
			strongest = own
		}
	}
	if strongest.Rating <= weakest.Rating {
		return 1
	}
	return glicko2.Quality(weakest, strongest)
}

// widestGap is the greatest gap in strength at which any sides made of the parties could reach the floor.
func widestGap(parties []Party, floor float64) float64 {
	variance := 0.0
	for _, party := range parties {
		variance = max(variance, party.Variance/float64(party.Size))
	}
	// This is Quality solved for the gap, with both sides as unsure as the least sure party.
	const rounding = 1e-7
	return glicko2.Lead(1-floor/2, math.Sqrt(variance), math.Sqrt(variance)) + rounding
}

// SafeGap is a gap in strength at which any sides reach the floor, however sure their ratings are.
func SafeGap(floor float64) float64 { return glicko2.Lead(1-floor/2, 0, 0) }
