package sim

import (
	"math"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const (
	// mostGames and fewestPlayers end the curve of convergence, as does the loss of a fifth of the players:
	// those who get furthest are those who wait least, and no fair sample.
	mostGames     = 200
	fewestPlayers = 30
)

// learning has sums over the players who have played so many games, which is its index.
type learning []ratingSums

type ratingSums struct {
	players                                                float64
	rating, skill, ratingSquare, skillSquare, both, stated float64
}

func (l *learning) add(games int, rated glicko2.Skill, skill float64) {
	if games > mostGames {
		return
	}
	if games == len(*l) {
		*l = append(*l, ratingSums{})
	}
	// Measured from a newcomer's rating, so that the variance of those who all have it is exactly zero.
	s, rating := &(*l)[games], rated.Rating-glicko2.InitialRating
	s.players++
	s.rating += rating
	s.skill += skill
	s.ratingSquare += rating * rating
	s.skillSquare += skill * skill
	s.both += rating * skill
	s.stated += rated.Deviation
}

func (l learning) convergence() []Convergence {
	var curve []Convergence
	for games, s := range l {
		if s.players < max(fewestPlayers, l[0].players*0.8) {
			break
		}
		rating, skill := s.rating/s.players, s.skill/s.players
		ratingVariance, skillVariance := s.ratingSquare/s.players-rating*rating, s.skillSquare/s.players-skill*skill
		covariance := s.both/s.players - rating*skill
		point := Convergence{
			Games: games, Players: int(s.players), Deviation: s.stated / s.players,
			Error: math.Sqrt(max(ratingVariance+skillVariance-2*covariance, 0)),
		}
		if ratingVariance > 0 && skillVariance > 0 {
			point.Correlation = covariance / math.Sqrt(ratingVariance*skillVariance)
		}
		curve = append(curve, point)
	}
	return curve
}
