// Package glicko2 is the arithmetic of Lineup's ratings: Glickman's Glicko-2, extended to teams, to matches
// of many sides, to partial participation, to leavers and to players' scores.
// It reads no clock and keeps no state.
//
// All values are on the familiar scale, where a newcomer has 1500. Finite inputs give finite outputs.
package glicko2

import "math"

// A newcomer's values. No deviation grows past a newcomer's.
const (
	InitialRating     = 1500.0
	InitialDeviation  = 350.0
	InitialVolatility = 0.06
)

// MaxVolatility caps volatility. Uncapped, a run of upsets feeds on itself until the ratings diverge.
const MaxVolatility = 0.1

const (
	// scale is the number of rating points in one unit of the paper's μ and φ.
	scale = 173.7178
	// maxLogOdds keeps every expectation strictly between 0 and 1, since the update divides by E·(1−E).
	// It starts to bind at a gap of about 5,200 points.
	maxLogOdds = 30
)

// Skill is what is known of one player.
type Skill struct {
	Rating float64
	// Deviation is the uncertainty of the rating, as one standard deviation.
	Deviation float64
	// Volatility is how fast the player's strength is thought to change.
	Volatility float64
	// ShownOffset is what keeps Shown from falling on the player's last win, or rising on their last loss.
	// It is usually 0.
	ShownOffset float64
	// Habit is zero until the player is rated with scores.
	Habit Habit
}

// Newcomer returns the skill of a player who has never played.
func Newcomer() Skill {
	return Skill{Rating: InitialRating, Deviation: InitialDeviation, Volatility: InitialVolatility}
}

// Shown is the cautious figure to show players and to rank them by: the rating less two deviations, except that a
// win never lowers it and a loss never raises it.
func (s Skill) Shown() float64 {
	return s.Rating - 2*s.Deviation + s.ShownOffset
}

// showing returns the skill with the offset that makes Shown give a figure. Where rounding leaves no such offset,
// Shown errs on the far side of the figure, so a floor or a ceiling holds to the last bit.
func (s Skill) showing(figure float64) Skill {
	s.ShownOffset = 0
	plain := s.Shown()
	s.ShownOffset = clamp(figure-plain, -math.MaxFloat64, math.MaxFloat64)
	if got := s.Shown(); got != figure && (got < figure) == (plain < figure) {
		s.ShownOffset = math.Nextafter(s.ShownOffset, math.Copysign(math.MaxFloat64, s.ShownOffset))
	}
	return s
}

// AfterAbsence returns the skill after so many rating periods without a game. A negative absence counts as none.
func (s Skill) AfterAbsence(periods float64) Skill {
	if drift := s.Volatility * scale; periods > 0 && drift > 0 {
		s.Deviation = math.Sqrt(s.Deviation*s.Deviation + periods*drift*drift)
	}
	s.Deviation = min(s.Deviation, InitialDeviation)
	return s
}

// Strength is the rating of a whole side, which may be one player, and the uncertainty of that rating.
type Strength struct {
	Rating, Deviation float64
}

// MeanStrength returns the strength of so many players who all play the whole match, from the sum of their ratings
// and the sum of their squared deviations. Their errors partly cancel, so a side is better known than its members.
func MeanStrength(players int, ratings, variances float64) Strength {
	return Strength{ratings / float64(players), math.Sqrt(variances) / float64(players)}
}

// WinChance returns the chance that side a beats side b, with a draw as half a win.
func WinChance(a, b Strength) float64 {
	return expectation(a.Rating-b.Rating, damping(a.Deviation*a.Deviation+b.Deviation*b.Deviation))
}

// Lead is WinChance turned round: the lead in rating that gives a side a chance against another, when the two have
// these deviations.
func Lead(chance, deviationA, deviationB float64) float64 {
	return scale * math.Log(chance/(1-chance)) / damping(deviationA*deviationA+deviationB*deviationB)
}

// Quality is 1 for an even pair of sides, and falls towards 0 as either becomes sure to win: 1 − 2·|WinChance − ½|.
func Quality(a, b Strength) float64 {
	if a.Rating > b.Rating {
		a, b = b, a
	}
	return 2 * WinChance(a, b)
}

// damping is the paper's g, of a squared deviation: how much less a gap means when it is that uncertain.
func damping(variance float64) float64 {
	const factor = 3 / (math.Pi * math.Pi * scale * scale)
	return 1 / math.Sqrt(1+factor*min(variance, math.MaxFloat64))
}

// expectation is the paper's E, for a lead in rating points.
func expectation(lead, damping float64) float64 {
	return 1 / (1 + math.Exp(-clamp(damping*lead/scale, -maxLogOdds, maxLogOdds)))
}

func clamp(x, lowest, highest float64) float64 {
	return min(max(x, lowest), highest)
}
