package stored

import (
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// season plays in ladder, and in the playlist that shares its ratings. It asks the rating service itself, for the sake of the facts.
func (s *story) season() {
	ctx := s.t.Context()
	service := ratingsvc.New(ratingsvc.Options{Store: s.data, Config: func() *playlist.Config { return s.config }, Clock: s.clock})
	play := func(playlistID, matchID, loser string) *lineupv1.RateResultRequest {
		result := rig.Result(playlistID, matchID, []string{"kim", "mate"}, []string{loser, "other"})
		for i, score := range []float64{9, 7, 4, 1} {
			result.Sides[i/2].Players[i%2].Score = &score
		}
		must(service.RateResult(ctx, result))
		return result
	}
	// Kim is expected to win, and her deviation is about to grow, so her shown rating is held.
	must(service.SetRating(ctx, &lineupv1.SetRatingRequest{Playlist: "ladder", PlayerId: "kim", Rating: new(2400.0), Deviation: new(20.0), Volatility: new(0.1), Games: new(int32(1))}))
	for n := range ratingstore.HistoryLength {
		play("ladder", "old-"+string(rune('A'+n)), "lou")
	}
	mistake := play("rungs", "mistake", "lou")
	play("ladder", "later", "max")
	must(service.RefundLosses(ctx, &lineupv1.RefundLossesRequest{Playlist: "ladder", PlayerId: "kim", MatchIds: []string{"later"}}))
	must(service.VoidResult(ctx, &lineupv1.VoidResultRequest{Playlist: "ladder", MatchId: "later", Reason: "the wrong players"}))
	play("ladder", "later", "lou")
	must(service.VoidResult(ctx, &lineupv1.VoidResultRequest{Playlist: "rungs", MatchId: mistake.MatchId, Reason: "a test match"}))
	gone := rig.Result("ladder", "with-one-erased", []string{"lou"}, []string{"gone"})
	gone.Facts = &lineupv1.MatchFacts{Erased: []string{"gone"}}
	must(service.RateResult(ctx, gone))
	nextYear := timestamppb.New(s.clock.Now().Add(365 * 24 * time.Hour))
	must(service.SetBan(ctx, &lineupv1.SetBanRequest{PlayerId: "mate", Ban: &lineupv1.Ban{Until: nextYear}}))
	must(service.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ladder", Season: 2, StartAt: nextYear}))
	for _, id := range []string{"ladder", "rungs"} {
		check(s.t, ratingstore.Open(s.data, id, s.config.Playlist(id).Rating).Upkeep(ctx, s.clock))
	}

	// No receipt is old enough to move, since a fixture has no archive.
	check(s.t, ratingstore.Deployment{Store: s.data, Archive: archivetest.Open(s.t, archivetest.File(s.t))}.Tidy(ctx, s.clock, time.Hour))
}

func TestAResultOfFormat1IsVoidedIfThatIsSound(t *testing.T) {
	t.Parallel()
	s := teamsSite(t, teams.inBolt(t))
	rating := func() *lineupv1.Rating {
		return rig.Call(t, s.GetRating, &lineupv1.GetRatingRequest{Playlist: "fives", PlayerId: "p1"})
	}
	games := rig.Call(t, s.GetHistory, &lineupv1.GetHistoryRequest{Playlist: "fives", PlayerId: "p1"}).Entries
	void := func(game *lineupv1.HistoryEntry) (*lineupv1.Correction, error) {
		return s.VoidResult(t.Context(), &lineupv1.VoidResultRequest{Playlist: "fives", MatchId: game.MatchId, Reason: "wrong"})
	}
	for _, game := range []*lineupv1.HistoryEntry{games[1], games[0]} {
		before := rating()
		same(t, "the void's players", len(must(void(game)).Players), 10)
		same(t, "the change is taken back", math.Abs(before.Rating-rating().Rating-(game.After.Rating-game.Before.Rating)) < 1e-9, true)
		same(t, "games", rating().Games, before.Games-1)
		same(t, "a repeat's players", len(must(void(game)).Players), 10)
	}
	refused := func(game *lineupv1.HistoryEntry, why string) {
		t.Helper()
		if _, err := void(game); client.Reason(err) != "NOT_VOIDABLE" || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %s", err, why)
		}
	}
	refused(games[len(games)-1], "season is over")
	rig.Call(t, s.SetRating, &lineupv1.SetRatingRequest{Playlist: "fives", PlayerId: "p1", Rating: new(1000.0)})
	refused(games[2], "set by hand")
	rig.Call(t, s.ErasePlayer, &lineupv1.ErasePlayerRequest{PlayerId: "p1"})
	refused(games[2], "erased")
}

func TestAnExportWritesNothingToAStoreOfFormat1(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	teams.dump().restore(t, server.Client())
	before := dumpOf(t, server.Client()).text()
	same(t, "it has results", strings.Contains(exportOf(t, storetest.Connect(t, redisstore.Options{URL: server.URL, Purpose: redisstore.Looking})), "receipt"), true)
	same(t, "what Redis holds", string(dumpOf(t, server.Client()).text()), string(before))
}
