// Package glicko2 is the arithmetic of Lineup's ratings: Glickman's Glicko-2, extended to teams, to matches
// of many sides, to partial participation and to leavers. It reads no clock and keeps no state.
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
}

// Newcomer returns the skill of a player who has never played.
func Newcomer() Skill {
	return Skill{InitialRating, InitialDeviation, InitialVolatility}
}

// Shown is the cautious figure to show players and to rank them by.
func (s Skill) Shown() float64 {
	return s.Rating - 2*s.Deviation
}

// AfterAbsence returns the skill after so many rating periods without a game. A negative absence counts as none.
func (s Skill) AfterAbsence(periods float64) Skill {
	if drift := s.Volatility * scale; periods > 0 && drift > 0 {
		s.Deviation = math.Sqrt(s.Deviation*s.Deviation + periods*drift*drift)
	}
	s.Deviation = min(s.Deviation, InitialDeviation)
	return s
}

// Strength is the rating and deviation of a whole side, which may be one player.
type Strength struct {
	Rating, Deviation float64
}

// WinChance returns the chance that side a beats side b, with a draw as half a win.
func WinChance(a, b Strength) float64 {
	return expectation(a.Rating-b.Rating, damping(a.Deviation*a.Deviation+b.Deviation*b.Deviation))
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
