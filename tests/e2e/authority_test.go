package e2e

import (
	"context"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// authority is a studio's own rating service, with only the two calls that matchmaking needs.
type authority struct {
	lineupv1.UnimplementedRatingServiceServer
	ratings map[string]float64
	results chan *lineupv1.RateResultRequest
}

func (a *authority) GetRatings(_ context.Context, request *lineupv1.GetRatingsRequest) (*lineupv1.GetRatingsResponse, error) {
	reply := &lineupv1.GetRatingsResponse{}
	for _, id := range request.PlayerIds {
		reply.Ratings = append(reply.Ratings, &lineupv1.Rating{PlayerId: id, Rating: a.ratings[id], Deviation: 50})
	}
	return reply, nil
}

func (a *authority) RateResult(_ context.Context, result *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	a.results <- result
	return &lineupv1.RateResultResponse{Rated: true}, nil
}

func TestOwnRatingAuthority(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		own := &authority{
			ratings: map[string]float64{"elo.ada": 2400, "elo.bob": 900, "elo.cat": 2410},
			results: make(chan *lineupv1.RateResultRequest, 2),
		}
		address := coretest.Serve(t, func(s grpc.ServiceRegistrar) { lineupv1.RegisterRatingServiceServer(s, own) })
		d := t.Start(rig.Options{Config: config(playlist("elo", duel)), Flags: map[string]string{"ratings": address}})
		if t.Setup == rig.Services {
			d.Process("ratingsvc").Stop()
		}
		s := newScene(t, d, "elo")

		tickets := s.Solos("ada", "bob", "cat")
		match := rig.Play(tickets[0], tickets[2])
		s.Untouched(tickets[1])
		rig.Equal(s, "a rating", s.rating("bob").Rating, 900)

		result := s.result(match.Id, "cat", "ada")
		reply := rig.Call(s, s.RateResult, result)
		rig.Equal(s, "the reply", reply, &lineupv1.RateResultResponse{Playlist: "elo", MatchId: match.Id, Rated: true})
		if len(own.results) != 1 {
			t.Fatalf("the authority got %d results", len(own.results))
		}
		rig.Equal(s, "the sides that the authority got", (<-own.results).Sides, result.Sides)
		rig.Equal(s, "the match's state", s.Match(match.Id).State, lineupv1.Match_ENDED)

		_, err := s.GetLeaderboard(t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "elo"})
		rig.Equal(s, "a call that the authority lacks", status.Code(err), codes.Unimplemented)
	})
}
