package sim

import (
	"math"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const (
	// maxGames and minPlayers end the curve of convergence, as does the loss of a fifth of the players:
	// those who get furthest are those who wait least, and no fair sample.
	maxGames   = 200
	minPlayers = 30
)

// shift is the mean of rating less true skill over the crowd. Results show only differences in skill, so newcomers of
// any mean skill keep a mean rating of about 1500, and a rating is right when it is off by just as much as the rest.
type shift struct{ sum, players float64 }

// underrating is how many points a player's rating is short of the right one.
func (s shift) underrating(own *career) float64 {
	return own.truth.Skill + s.sum/max(s.players, 1) - own.Rating
}

// learning has sums over the players who have played so many games, which is its index.
type learning []ratingSums

type ratingSums struct {
	players, within                                        float64
	rating, skill, ratingSquare, skillSquare, both, stated float64
}

func (l *learning) add(own *career, by shift) {
	games, skill := own.games, own.truth.Skill
	if games > maxGames {
		return
	}
	if games == len(*l) {
		*l = append(*l, ratingSums{})
	}
	// Measured from a newcomer's rating, so that the variance of those who all have it is exactly zero.
	s, rating := &(*l)[games], own.Rating-glicko2.InitialRating
	s.players++
	s.rating += rating
	s.skill += skill
	s.ratingSquare += rating * rating
	s.skillSquare += skill * skill
	s.both += rating * skill
	s.stated += own.Deviation
	if math.Abs(by.underrating(own)) <= 2*own.Deviation {
		s.within++
	}
}

func (l learning) convergence() []Convergence {
	var curve []Convergence
	for games, s := range l {
		if s.players < max(minPlayers, l[0].players*0.8) {
			break
		}
		rating, skill := s.rating/s.players, s.skill/s.players
		ratingVariance, skillVariance := s.ratingSquare/s.players-rating*rating, s.skillSquare/s.players-skill*skill
		covariance := s.both/s.players - rating*skill
		point := Convergence{
			Games: games, Players: int(s.players), Deviation: s.stated / s.players, WithinTwoDeviations: s.within / s.players,
			Error: math.Sqrt(max(ratingVariance+skillVariance-2*covariance, 0)),
		}
		if ratingVariance > 0 && skillVariance > 0 {
			point.Correlation = covariance / math.Sqrt(ratingVariance*skillVariance)
		}
		curve = append(curve, point)
	}
	return curve
}
