package glicko2

import "math"

// Player is one participant in a match.
type Player struct {
	// Skill is the value at the time of the match, with any absence already applied.
	Skill
	// Participation is the share of the match that they played: 1 for all of it. At 0 nothing changes.
	Participation float64
	// Leaver loses to every other side at full weight, whatever the side's place and the participation.
	Leaver bool
}

// Side is one team of a match. It has at least one player.
type Side struct {
	// Place is lower for a better result. Equal places are a draw.
	Place   int
	Players []Player
}

// Strength returns the mean of the side's ratings and the root mean square of its deviations.
// Both are weighted by participation, unless nobody took part.
func (s Side) Strength() Strength {
	var total, rating, variance float64
	for _, p := range s.Players {
		total += p.Participation
	}
	for _, p := range s.Players {
		weight := 1 / float64(len(s.Players))
		if total > 0 {
			weight = p.Participation / total
		}
		rating += weight * p.Rating
		variance += weight * p.Deviation * p.Deviation
	}
	return Strength{clamp(rating, -math.MaxFloat64, math.MaxFloat64), math.Sqrt(variance)}
}

// Rate returns everybody's skill after a match, by side and player. Tau bounds how fast volatility changes;
// 0.5 is usual. With fewer than two sides nothing changes.
//
// Each other side counts as one opponent. A side shares one expectation, and each of its players moves by
// their own deviation.
func Rate(sides []Side, tau float64) [][]Skill {
	ratings, dampings := make([]float64, len(sides)), make([]float64, len(sides))
	for i, side := range sides {
		strength := side.Strength()
		ratings[i], dampings[i] = strength.Rating, damping(strength.Deviation*strength.Deviation)
	}
	// One finish among N sides is far less evidence than N−1 separate games.
	weight := 3 / float64(len(sides)+1)

	after := make([][]Skill, len(sides))
	for i, side := range sides {
		var played evidence
		var forfeited float64
		for j, other := range sides {
			if j != i {
				score := Score(side.Place, other.Place)
				played.add(ratings[i]-ratings[j], dampings[j], score)
				forfeited += dampings[j] * score
			}
		}
		left := evidence{played.information, min(played.surprise-forfeited, 0)}

		after[i] = make([]Skill, len(side.Players))
		for k, p := range side.Players {
			switch {
			case len(sides) < 2, p.Participation <= 0 && !p.Leaver:
				after[i][k] = p.Skill
			case p.Leaver:
				after[i][k] = p.update(left.times(weight), 1, tau)
			default:
				after[i][k] = p.update(played.times(weight*p.Participation), p.Participation, tau)
			}
		}
	}
	return after
}

// Score is what a side in one place earns against a side in another: 1, ½ or 0.
func Score(place, other int) float64 {
	switch {
	case place < other:
		return 1
	case place > other:
		return 0
	}
	return 0.5
}
