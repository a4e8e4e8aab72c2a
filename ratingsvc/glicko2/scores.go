package glicko2

import "math"

// A team's result says little about one member, and their score says much more. Scores are taken as noisy readings
// of skill plus habit, and are learned from by Kalman updates after the result's own. Only differences within a match
// are read, so a score that everybody inflates gains nothing.

const (
	// habitDeviation is the uncertainty of a newcomer's habit.
	habitDeviation = 150.0
	// One spread of difference in score is read as so many rating points, and as that uncertain.
	sideNoise, playerNoise = 300.0, 450.0
	// maxSpreads is how far from the mean a score is believed.
	maxSpreads = 3
	// minScoredParticipation leaves out those whose score is low because they missed a part of the match.
	minScoredParticipation = 0.9
)

// Habit is how much a player scores beyond what their skill explains, in rating points. Without it, one whose role
// always scores high would stay overrated. The zero value is a newcomer's.
type Habit struct {
	Mean float64
	// Learned is how far the habit's variance has come down from a newcomer's.
	Learned float64
	// Covariance is with the rating. It turns negative, since scores fix the sum of the two better than either.
	Covariance float64
}

func (h Habit) variance() float64 { return habitDeviation*habitDeviation - h.Learned }

// Sound reports whether a player with a deviation can have the habit, as every one that this package returns can.
func (h Habit) Sound(deviation float64) bool {
	return math.Abs(h.Mean) <= math.MaxFloat64 && h.Learned >= 0 && h.Covariance*h.Covariance <= deviation*deviation*h.variance()
}

// afterResult carries a result over, which moved the rating and took its variance from before to after.
// If scores have fixed the sum, then what a result adds to skill comes off the habit.
func (h Habit) afterResult(moved, before, after float64) Habit {
	if h.Covariance == 0 {
		return h
	}
	slope := h.Covariance / before
	return Habit{Mean: h.Mean + slope*moved, Learned: h.Learned + slope*slope*(before-after), Covariance: slope * after}
}

// RateWithScores is Rate for a game that learns from its players' scores too. It takes in the match's scores to the
// spreads, which the caller keeps from match to match: one for each mode that scores differently.
//
// It leaves out leavers, players with no score and those who played under nine tenths of the match, and learns from
// no score unless two sides have somebody left. A winner's rating can fall, but what they are shown cannot.
func RateWithScores(sides []Side, tau float64, spreads *Spreads) [][]Skill {
	after := rateResult(sides, tau)
	if scored := scoredSides(sides, after); len(scored) >= 2 {
		spreads.add(scored)
		compareSides(scored, spreads.Side.deviation())
		for _, side := range scored {
			compareTeammates(side, spreads.Player.deviation())
		}
	}
	holdShown(sides, after)
	return after
}

// scorers is one side's players whose scores count. A reading moves their skills in place.
type scorers struct {
	skills []*Skill
	scores []float64
}

func scoredSides(sides []Side, after [][]Skill) []scorers {
	var scored []scorers
	for i, side := range sides {
		var own scorers
		for k, p := range side.Players {
			if p.Score != nil && !p.Leaver && p.Participation >= minScoredParticipation {
				own.skills, own.scores = append(own.skills, &after[i][k]), append(own.scores, *p.Score)
			}
		}
		if len(own.skills) > 0 {
			scored = append(scored, own)
		}
	}
	return scored
}

func sideScores(sides []scorers) []float64 {
	means := make([]float64, len(sides))
	for i, side := range sides {
		means[i] = mean(side.scores)
	}
	return means
}

func compareSides(sides []scorers, spread float64) {
	groups := make([][]*Skill, len(sides))
	for i, side := range sides {
		groups[i] = side.skills
	}
	compare(groups, sideScores(sides), spread, sideNoise)
}

func compareTeammates(side scorers, spread float64) {
	groups := make([][]*Skill, len(side.skills))
	for k := range side.skills {
		groups[k] = side.skills[k : k+1]
	}
	compare(groups, side.scores, spread, playerNoise)
}

// compare learns from how some groups of players scored against one another.
//
// Each score is a reading of its group's mean skill and habit, plus a level that they all share and nobody knows.
// The best guess of that level is the mean of the residuals, weighted by precision. What is left of a residual moves
// its players, and the share of its precision that went into guessing the level teaches them nothing.
func compare(groups [][]*Skill, scores []float64, spread, noise float64) {
	if spread == 0 || len(groups) < 2 {
		return
	}
	centre := mean(scores)
	residuals, precisions := make([]float64, len(groups)), make([]float64, len(groups))
	var level, total float64
	for i, group := range groups {
		reading := noise * clamp((scores[i]-centre)/spread, -maxSpreads, maxSpreads)
		expected, variance := expectedScore(group)
		residuals[i], precisions[i] = reading-expected, 1/(noise*noise+variance)
		level += precisions[i] * residuals[i]
		total += precisions[i]
	}
	level /= total
	for i, group := range groups {
		e := evidence{surprise: precisions[i] * (residuals[i] - level), information: precisions[i] * (1 - precisions[i]/total)}
		for _, skill := range group {
			skill.learn(e, 1/float64(len(group)))
		}
	}
}

// expectedScore returns the mean of some players' skill plus habit, and the variance of that mean.
func expectedScore(group []*Skill) (expected, variance float64) {
	n := float64(len(group))
	for _, s := range group {
		expected += (s.Rating + s.Habit.Mean) / n
		variance += (s.Deviation*s.Deviation + 2*s.Habit.Covariance + s.Habit.variance()) / (n * n)
	}
	return expected, variance
}

// learn is a Kalman update, by a reading of which the player is a share.
func (s *Skill) learn(e evidence, share float64) {
	variance := s.Deviation * s.Deviation
	ofRating := share * (variance + s.Habit.Covariance)
	ofHabit := share * (s.Habit.Covariance + s.Habit.variance())

	s.Rating += ofRating * e.surprise
	s.Deviation = math.Sqrt(variance - ofRating*ofRating*e.information)
	s.Habit.Mean += ofHabit * e.surprise
	s.Habit.Learned += ofHabit * ofHabit * e.information
	s.Habit.Covariance -= ofRating * ofHabit * e.information
}

func mean(values []float64) float64 {
	// Measured from the first, so that equal values have exactly their own mean, and no spread.
	var sum float64
	for _, value := range values {
		sum += value - values[0]
	}
	return values[0] + sum/float64(len(values))
}
