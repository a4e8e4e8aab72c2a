package glicko2

import "math"

// Player is one participant in a match.
type Player struct {
	// Skill is the value at the time of the match, with any absence already applied.
	Skill
	// Participation is the share of the match that they played: 1 for all of it. At 0 nothing changes.
	Participation float64
	// Leaver is rated as one who played the whole match and lost to every other side, whatever the side's place.
	Leaver bool
	// Spared is the share of each loss that does not count, from 0 to 1. It is for a player who was left short-handed.
	Spared float64
	// Score is the game's own measure of how they played, where higher is better. Only RateWithScores reads it.
	Score *float64
}

// Counts reports whether a result is a game for the player, which it is unless they took no part.
func (p Player) Counts() bool { return p.Participation > 0 || p.Leaver }

// Side is one team of a match. It has at least one player.
type Side struct {
	// Place is lower for a better result. Equal places are a draw.
	Place   int
	Players []Player
	// FullSize is optional. If the participations sum to less, nobody loses more than they would have on a side that size.
	FullSize int
}

// Strength returns the mean of the side's ratings, weighted by participation unless nobody took part, and the
// uncertainty of that mean.
func (s Side) Strength() Strength {
	mean := s.mean(-1)
	return Strength{mean.rating, math.Sqrt(mean.variance)}
}

// sideMean is a side's strength, and the total participation that its players' shares are taken of.
type sideMean struct {
	rating, variance, participation float64
}

// mean weighs the side. The player at the index inFull, if there is one, counts as having played the whole match.
func (s Side) mean(inFull int) sideMean {
	participation := func(k int) float64 {
		if k == inFull {
			return 1
		}
		return s.Players[k].Participation
	}
	var mean sideMean
	for k := range s.Players {
		mean.participation += participation(k)
	}
	for k, p := range s.Players {
		share := 1 / float64(len(s.Players))
		if mean.participation > 0 {
			share = participation(k) / mean.participation
		}
		mean.rating += share * p.Rating
		mean.variance += p.varianceOf(share)
	}
	mean.rating = clamp(mean.rating, -math.MaxFloat64, math.MaxFloat64)
	return mean
}

// filled returns a short side as it would be in full. Its players make up the shortfall from the time that they missed,
// and any who are not named are taken to be like the rest.
func (s Side) filled(participation float64) Side {
	players := make([]Player, max(len(s.Players), s.FullSize))
	madeUp := (float64(s.FullSize) - participation) / (float64(len(players)) - participation)
	for k := range players {
		p := s.Players[k%len(s.Players)]
		players[k] = Player{Skill: p.Skill, Participation: p.Participation + madeUp*(1-p.Participation)}
	}
	return Side{Place: s.Place, Players: players}
}

// varianceOf is what a player with a share of their side adds to its variance.
func (s Skill) varianceOf(share float64) float64 {
	deviation := share * clamp(s.Deviation, 0, InitialDeviation)
	return deviation * deviation
}

// Rate returns everybody's skill after a match, by side and player. Tau bounds how fast volatility changes;
// 0.5 is usual. With fewer than two sides nothing changes.
//
// Each other side counts as one opponent. A side plays at its mean, so a player with a share w of it moves the odds
// only w times as much as a duellist would, and the result says that much less about them. In 5v5 it takes some
// twenty-five games to learn what one duel shows. For sides of one this is plain Glicko-2.
func Rate(sides []Side, tau float64) [][]Skill {
	after := rateResult(sides, tau)
	holdShown(sides, after)
	return after
}

func rateResult(sides []Side, tau float64) [][]Skill {
	means := make([]sideMean, len(sides))
	for i, side := range sides {
		means[i] = side.mean(-1)
	}
	after := make([][]Skill, len(sides))
	for i, side := range sides {
		after[i] = make([]Skill, len(side.Players))
		for k, p := range side.Players {
			switch {
			case len(sides) < 2, !p.Counts():
				after[i][k] = p.Skill
			case p.Leaver:
				p.Participation, p.Spared = 1, 0
				after[i][k] = p.update(p.evidence(sides, means, i, side.mean(k)), 1, tau)
			default:
				after[i][k] = p.update(p.evidence(sides, means, i, means[i]), p.Participation, tau)
			}
		}
		if len(sides) > 1 && means[i].participation < float64(side.FullSize) {
			limitLosses(sides, means, i, after[i], tau)
		}
	}
	return after
}

// limitLosses holds the losses of the short side at an index to what they would have been in full. Its players' shares
// are larger and its mean may be higher, and either would make them pay for a team-mate's absence.
func limitLosses(sides []Side, means []sideMean, index int, after []Skill, tau float64) {
	full := sides[index].filled(means[index].participation)
	mean := full.mean(-1)
	for k, p := range sides[index].Players {
		if p.Leaver || after[k].Rating >= p.Rating {
			continue
		}
		p = full.Players[k]
		if inFull := p.update(p.evidence(sides, means, index, mean), p.Participation, tau); inFull.Rating > after[k].Rating {
			after[k] = inFull
		}
	}
}

// evidence sums the results of a player of the side at an index, whose strength is own.
func (p Player) evidence(sides []Side, means []sideMean, index int, own sideMean) evidence {
	share := p.Participation / own.participation
	teammates := max(own.variance-p.varianceOf(share), 0)
	// One finish among N sides is far less evidence than N−1 separate games, and so is a part of a match.
	weight := 3 / float64(len(sides)+1) * min(own.participation, 1)

	var e evidence
	for j, other := range means {
		if j == index {
			continue
		}
		outcome := Score(sides[index].Place, sides[j].Place)
		if p.Leaver {
			outcome = 0
		}
		counted := weight
		if outcome == 0 {
			counted *= 1 - p.Spared
		}
		// Everybody's uncertainty blurs the result, but the player's own: that is what is being learned.
		g := damping(teammates + other.variance)
		e.add(counted, share*g, expectation(own.rating-other.rating, g), outcome)
	}
	return e
}

// holdShown keeps the shown rating from falling on a win or rising on a loss, which no player would accept.
// It would otherwise do both, because it moves with the deviation too. Among many sides, the first wins and the last loses.
func holdShown(sides []Side, after [][]Skill) {
	best, worst := math.MaxInt, math.MinInt
	for _, side := range sides {
		best, worst = min(best, side.Place), max(worst, side.Place)
	}
	for i, side := range sides {
		for k, p := range side.Players {
			won := !p.Leaver && side.Place == best && best < worst
			lost := p.Leaver || side.Place == worst && best < worst
			if before, now := p.Shown(), after[i][k].Shown(); won && now < before || lost && now > before {
				after[i][k] = after[i][k].showing(before)
			}
		}
	}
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
