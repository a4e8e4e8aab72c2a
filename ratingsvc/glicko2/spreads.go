package glicko2

import "math"

// MaxScore bounds the size of a score, so that sums of their squares are finite.
const MaxScore = 1e15

const (
	// maxSamples is how much a spread remembers, so that it follows a game whose scoring changes.
	maxSamples = 5000
	// No match counts for more than maxOutlier times the usual variance. One broken score would otherwise drown
	// every other for thousands of matches.
	maxOutlier = 100
	// Until a spread has seen settledMatches, the broken score may be in it already, so the bound holds both ways.
	settledMatches = 20
)

// Spreads is how widely a game's scores vary, which makes their unit irrelevant. The zero value has seen no match.
type Spreads struct {
	// Player is the spread of players about their side's mean, and Side that of sides' means about the match's.
	Player, Side Spread
}

// Spread is a running variance.
type Spread struct {
	// Squares sums squared differences from a mean, and Samples their degrees of freedom.
	Squares, Samples float64
}

func (s *Spreads) add(sides []scorers) {
	var players Spread
	for _, side := range sides {
		own := spreadOf(side.scores)
		players.Squares += own.Squares
		players.Samples += own.Samples
	}
	s.Player.add(players)
	s.Side.add(spreadOf(sideScores(sides)))
}

func spreadOf(values []float64) Spread {
	spread, centre := Spread{Samples: float64(len(values) - 1)}, mean(values)
	for _, value := range values {
		spread.Squares += (value - centre) * (value - centre)
	}
	return spread
}

func (s *Spread) add(match Spread) {
	switch {
	case s.Squares == 0:
		// Equal scores give no scale to hold the next match to, so they settle nothing.
		s.Samples = 0
	case match.Squares > 0:
		if s.Samples < settledMatches*match.Samples {
			s.bound(match)
		}
		match.bound(*s)
	}
	s.Squares += match.Squares
	s.Samples += match.Samples
	if s.Samples > maxSamples {
		s.Squares, s.Samples = s.Squares*maxSamples/s.Samples, maxSamples
	}
}

// bound lowers a variance to at most maxOutlier times another.
func (s *Spread) bound(by Spread) {
	s.Squares = min(s.Squares, maxOutlier*s.Samples*by.Squares/by.Samples)
}

func (s Spread) deviation() float64 {
	if s.Samples == 0 {
		return 0
	}
	return math.Sqrt(s.Squares / s.Samples)
}
