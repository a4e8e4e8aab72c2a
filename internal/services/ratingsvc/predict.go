package ratingsvc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// maxProposedSides bounds the answer, which has a chance for every pair.
const maxProposedSides = 200

// PredictMatch gives the win chances of any proposed sides.
func (s *Service) PredictMatch(ctx context.Context, req *lineupv1.PredictMatchRequest) (*lineupv1.Prediction, error) {
	ids, err := proposedPlayers(req.GetSides())
	if err != nil {
		return nil, err
	}
	standings, err := s.standings(ctx, req.GetPlaylist(), ids)
	if err != nil {
		return nil, err
	}
	strengths := make([]glicko2.Strength, len(req.GetSides()))
	for i, proposed := range req.GetSides() {
		var side glicko2.Side
		for _, standing := range standings[:len(proposed.GetPlayerIds())] {
			side.Players = append(side.Players, glicko2.Player{Skill: standing.Skill, Participation: 1})
		}
		strengths[i], standings = side.Strength(), standings[len(side.Players):]
	}
	return predict(strengths), nil
}

func proposedPlayers(sides []*lineupv1.ProposedSide) ([]string, error) {
	if len(sides) < 2 || len(sides) > maxProposedSides {
		return nil, apierror.Field("sides", "has %d; it must have from 2 to %d", len(sides), maxProposedSides)
	}
	var ids []string
	everybody := result.Roster{}
	for i, side := range sides {
		if len(side.GetPlayerIds()) == 0 {
			return nil, apierror.Field(fmt.Sprintf("sides[%d].player_ids", i), "is empty")
		}
		for k, id := range side.GetPlayerIds() {
			if err := everybody.Add(id); err != nil {
				return nil, apierror.Field(fmt.Sprintf("sides[%d].player_ids[%d]", i, k), "%v", err)
			}
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func predict(strengths []glicko2.Strength) *lineupv1.Prediction {
	byRating := func(a, b glicko2.Strength) int { return cmp.Compare(a.Rating, b.Rating) }
	prediction := &lineupv1.Prediction{Quality: glicko2.Quality(slices.MinFunc(strengths, byRating), slices.MaxFunc(strengths, byRating))}

	for i, chance := range glicko2.ChancesOfFirst(strengths) {
		side := &lineupv1.PredictedSide{Rating: strengths[i].Rating, Deviation: strengths[i].Deviation, WinChance: chance}
		for _, other := range strengths {
			side.Beats = append(side.Beats, glicko2.WinChance(strengths[i], other))
		}
		prediction.Sides = append(prediction.Sides, side)
	}
	return prediction
}
