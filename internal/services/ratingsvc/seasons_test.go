package ratingsvc_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func (r *rig) schedule(at time.Time) (*lineupv1.Season, error) {
	return r.StartSeason(r.t.Context(), &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2, StartAt: timestamppb.New(at)})
}

func (r *rig) seasons() *lineupv1.Seasons {
	return must(r.ListSeasons(r.t.Context(), &lineupv1.ListSeasonsRequest{Playlist: "ranked"}))
}

func TestASeasonStartsAtItsTimeWithNothingRunning(t *testing.T) {
	eachStore(t, func(r *rig) {
		twin, at := newRig(r.t, storetest.Bolt(r.t)), r.clock.Now().Add(period)
		r.set("ada", 1900, 60)
		twin.set("ada", 1900, 60)
		coming := must(r.schedule(at))
		same(r.t, "the reply", coming, &lineupv1.Season{Season: 2, StartAt: timestamppb.New(at), Keep: 0.5, MinDeviation: 150})
		same(r.t, "the seasons", r.seasons(), &lineupv1.Seasons{Seasons: []*lineupv1.Season{{Season: 1}}, Coming: coming})
		r.clock.Advance(period - time.Millisecond)
		same(r.t, "the season just before", r.rating("ranked", "ada").GetSeason(), 1)
		r.clock.Advance(time.Millisecond)
		same(r.t, "the season on the dot", []int32{r.rating("ranked", "ada").GetSeason(), r.board(0).GetSeason()}, []int32{2, 2})

		twin.clock.Advance(period)
		started := twin.startSeason(2)
		for _, each := range []*rig{r, twin} {
			each.clock.Advance(3 * period)
		}
		same(r.t, "the seasons", r.seasons(), twin.seasons())
		same(r.t, "the rating", r.rating("ranked", "ada"), twin.rating("ranked", "ada"))
		r.sweep()
		twin.sweep()
		same(r.t, "the final leaderboard", r.board(1), twin.board(1))
		same(r.t, "the next result", r.play("ada", "bo"), twin.play("ada", "bo"))
		same(r.t, "a late repeat of the request", must(r.schedule(at)), started)
	})
}

func TestASeasonCanBeMovedOrCalledOffUntilItStarts(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	cancel := func(season int32) error {
		_, err := r.CancelSeason(t.Context(), &lineupv1.CancelSeasonRequest{Playlist: "ranked", Season: season})
		return err
	}
	r.set("ada", 1900, 60)
	if _, err := r.schedule(r.clock.Now().Add(-time.Second)); err == nil || !strings.Contains(err.Error(), "has passed") {
		t.Errorf("a time in the past gives %v", err)
	}
	must(r.schedule(r.clock.Now().Add(time.Hour)))
	must(r.schedule(r.clock.Now().Add(3 * time.Hour)))
	r.clock.Advance(2 * time.Hour)
	refused(t, cancel(3), ratingstore.SeasonConflict)
	same(t, "calling it off, twice", []error{cancel(2), cancel(2)}, []error{nil, nil})
	r.clock.Advance(2 * time.Hour)
	same(t, "the seasons", r.seasons(), &lineupv1.Seasons{Seasons: []*lineupv1.Season{{Season: 1}}})

	must(r.schedule(r.clock.Now().Add(time.Hour)))
	r.configure(withTiers)
	r.sweep()
	r.clock.Advance(time.Hour)
	same(t, "the old season has the settings that it ended with", r.board(1).GetEntries()[0].GetTier().GetName(), "Gold")
	refused(t, cancel(2), ratingstore.SeasonConflict)
	_, err := r.schedule(r.clock.Now().Add(time.Hour))
	refused(t, err, ratingstore.SeasonConflict)
}

func TestAResultThatASeasonOvertakesCountsInTheNewOne(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.play("ada", "bo")
	must(r.schedule(r.clock.Now().Add(time.Second)))
	slow := r.replica(r.beforeCommit(1, func() error {
		r.clock.Advance(time.Second)
		return r.upkeep(r.store)
	}))
	same(t, "its season", must(slow.RateResult(t.Context(), r.result("ranked", "bo", "ada"))).GetSeason(), 2)
	same(t, "the final leaderboard", names(r.board(1).GetEntries()), "1:ada 2:bo")
}

// withDuos adds a playlist that shares ranked's ratings, or has its own.
func (r *rig) withDuos(shares string) {
	r.configure(func(*playlist.Rating) {})
	duos := playlist.New("duos")
	duos.Rating.Shares = shares
	r.config.Store(&playlist.Config{Playlists: append(r.config.Load().Playlists, duos)})
}

func TestTwoPlaylistsMoveTheSameRatings(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.withDuos("ranked")
		turn := r.run()
		here, there := r.play("ada", "bo"), r.result("duos", "ada", "cy")
		there.MatchId = here.GetMatchId()
		shared := r.rate(there)
		same(r.t, "where the second began", shared.GetPlayers()[0].GetBefore(), here.GetPlayers()[0].GetAfter())
		same(r.t, "her rating by either name", r.rating("duos", "ada"), r.rating("ranked", "ada"))
		same(r.t, "the leaderboard", must(r.GetLeaderboard(r.t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "duos"})), r.board(0))
		same(r.t, "her history", []string{r.history("ada")[0].GetPlaylist(), r.history("ada")[1].GetPlaylist()}, []string{"duos", "ranked"})
		same(r.t, "a refund", idsOf(r.refund("duos", "ada", "m1")[0].GetPlayers()), "cy")
		same(r.t, "a void", idsOf(r.void(shared).GetPlayers()), "ada cy")
		same(r.t, "the other match of that id", r.history("bo")[0].GetVoided(), false)
		must(r.StartSeason(r.t.Context(), &lineupv1.StartSeasonRequest{Playlist: "duos", Season: 2}))
		same(r.t, "the season", r.rating("ranked", "ada").GetSeason(), 2)

		r.configure(func(*playlist.Rating) {})
		turn(time.Second)
		r.rate(r.result("duos", "dee", "ada"))
		same(r.t, "once it has left the config", names(r.board(0).GetEntries()), "1:dee 2:ada")
	})
}

func TestARepeatIsARepeatAfterSharingStartsOrStops(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.withDuos("")
	before, during := r.result("duos", "ada", "bo"), r.result("duos", "cy", "dee")
	first := r.rate(before)
	r.withDuos("ranked")
	second := r.rate(during)
	for _, shares := range []string{"ranked", "", "casual"} {
		r.withDuos(shares)
		r.clock.Advance(time.Second)
		same(t, "the repeats", []any{r.rate(before), r.rate(during)}, []any{first, second})
	}
	r.void(second)
	same(t, "games where the match was rated", r.rating("ranked", "cy").GetGames(), 0)
}
