package ratingsvc_test

import (
	"math"
	"strings"
	"testing"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func proposal(sides ...string) *lineupv1.PredictMatchRequest {
	req := &lineupv1.PredictMatchRequest{Playlist: "event"}
	for _, ids := range sides {
		req.Sides = append(req.Sides, &lineupv1.ProposedSide{PlayerIds: strings.Fields(ids)})
	}
	return req
}

func TestPredictions(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	// The pair's mean is 1400 ± 80.
	r.set("ada", 1200, 96)
	r.set("bo", 1600, 128)
	r.set("cy", 1500, 150)
	r.set("di", 1500, 150)
	two := must(r.PredictMatch(t.Context(), proposal("ada bo", "cy")))
	near(t, "the pair's rating", two.GetSides()[0].GetRating(), 1400)
	near(t, "the pair's chance", two.GetSides()[0].GetWinChance(), 0.376)
	near(t, "cy's chance against the pair", two.GetSides()[1].GetBeats()[0], 0.624)
	near(t, "quality", two.GetQuality(), 0.752)

	// The odds of the three are 0.376/0.624 : 1 : 1.
	three := must(r.PredictMatch(t.Context(), proposal("ada bo", "cy", "di")))
	for i, want := range []float64{0.2315, 0.3842, 0.3842} {
		near(t, "a chance among three", three.GetSides()[i].GetWinChance(), want)
	}
}

func TestABadRequestNamesItsFieldAndChangesNothing(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	ctx := t.Context()
	rate := func(change func(*lineupv1.RateResultRequest)) error {
		req := r.result("ranked", "ada", "bo")
		change(req)
		return errOf(r.RateResult(ctx, req))
	}
	set := func(req *lineupv1.SetRatingRequest) error {
		req.Playlist, req.PlayerId = "ranked", "ada"
		return errOf(r.SetRating(ctx, req))
	}
	type result = lineupv1.RateResultRequest
	for _, c := range []struct {
		field string
		err   error
	}{
		{"playlist", rate(func(q *result) { q.Playlist = "" })},
		{"match_id", rate(func(q *result) { q.MatchId = "" })},
		{"match_id", rate(func(q *result) { q.MatchId = strings.Repeat("x", 129) })},
		{"match_id", rate(func(q *result) { q.MatchId = "\xff" })},
		{"sides", rate(func(q *result) { q.Sides = nil })},
		{"sides[1].place", rate(func(q *result) { q.Sides[1].Place = 0 })},
		{"sides[1].players", rate(func(q *result) { q.Sides[1].Players = nil })},
		{"sides[1].players[0].id", rate(func(q *result) { q.Sides[1].Players[0].Id = "ada" })},
		{"sides[0].players[0].participation", rate(func(q *result) { q.Sides[0].Players[0].Participation = new(1.5) })},
		{"sides[0].players[0].participation", rate(func(q *result) { q.Sides[0].Players[0].Participation = new(math.NaN()) })},
		{"sides[1].players[0].id", errOf(r.RateResult(ctx, r.result("ranked", crowd("p", 1000), "ada")))},
		{"sides[0].players[0].score", rate(func(q *result) { q.Sides[0].Players[0].Score = new(math.NaN()) })},
		{"sides[0].players[0].score", rate(func(q *result) { q.Sides[0].Players[0].Score = new(-1e16) })},
		{"mode", rate(func(q *result) { q.Mode = strings.Repeat("x", 129) })},
		{"facts.spared", rate(func(q *result) { q.Facts = &lineupv1.MatchFacts{Spared: map[string]float64{"bo": 2}} })},
		{"facts.full_sizes", rate(func(q *result) { q.Facts = &lineupv1.MatchFacts{FullSizes: map[string]int32{"bo": 1001}} })},
		{"facts.absentees[0].player_id", rate(func(q *result) { q.Facts = &lineupv1.MatchFacts{Absentees: []*lineupv1.Absentee{{PlayerId: "bo"}}} })},
		{"player_ids[1]", errOf(r.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: []string{"ada", ""}}))},
		{"player_ids", errOf(r.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: strings.Fields(crowd("p", 1001))}))},
		{"player_id", errOf(r.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: "ranked"}))},
		{"player_id", errOf(r.ErasePlayer(ctx, &lineupv1.ErasePlayerRequest{}))},
		{"page_size", errOf(r.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", PageSize: 1001}))},
		{"page_token", errOf(r.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", PageToken: "this-is-not-a-token-at-all"}))},
		{"season", errOf(r.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", Season: -1}))},
		{"around", errOf(r.GetRank(ctx, &lineupv1.GetRankRequest{Playlist: "ranked", PlayerId: "ada", Around: new(int32(-1))}))},
		{"limit", errOf(r.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: "ada", Limit: -1}))},
		{"sides", errOf(r.PredictMatch(ctx, proposal("ada")))},
		{"sides[1].player_ids", errOf(r.PredictMatch(ctx, proposal("ada", "")))},
		{"sides[1].player_ids[0]", errOf(r.PredictMatch(ctx, proposal("ada", "ada")))},
		{"season", errOf(r.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked"}))},
		{"keep", errOf(r.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2, Keep: new(50.0)}))},
		{"min_deviation", errOf(r.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2, MinDeviation: new(math.NaN())}))},
		{"rating", set(&lineupv1.SetRatingRequest{})},
		{"rating", set(&lineupv1.SetRatingRequest{Rating: new(math.Inf(1))})},
		{"deviation", set(&lineupv1.SetRatingRequest{Deviation: new(0.0)})},
		{"volatility", set(&lineupv1.SetRatingRequest{Volatility: new(0.2)})},
		{"games", set(&lineupv1.SetRatingRequest{Games: new(int32(-1))})},
	} {
		if !apierror.InvalidField.Matches(c.err) || apierror.From(c.err).Metadata["field"] != c.field {
			t.Errorf("got %v, want a refusal of %s", c.err, c.field)
		}
	}
	refused(t, rate(func(q *result) { q.Playlist = "other" }), apierror.UnknownPlaylist)
	same(t, "playlists written to", len(must(ratingstore.Playlists(ctx, r.store))), 0)
}

func errOf[T any](_ T, err error) error { return err }
