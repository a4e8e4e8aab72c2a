package ratingsvc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func (r *rig) page(token string, size int32) *lineupv1.Leaderboard {
	return must(r.GetLeaderboard(r.t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "ranked", PageToken: token, PageSize: size}))
}

func TestTheLeaderboardGoesByShownRatingThenID(t *testing.T) {
	eachStore(t, func(r *rig) {
		same(r.t, "an empty leaderboard", r.board(0), &lineupv1.Leaderboard{Season: 1, CurrentSeason: 1})
		r.set("unsure", 2000, 300)
		r.set("bo", 1600, 50)
		r.set("ada", 1700, 100)
		r.set("below-zero", 100, 200)
		board := r.board(0)
		same(r.t, "order", names(board.GetEntries()), "1:ada 2:bo 3:unsure 4:below-zero")
		same(r.t, "top", board.GetEntries()[0], &lineupv1.LeaderboardEntry{Rank: 1, PlayerId: "ada", Shown: 1500, Rating: 1700, Deviation: 100, Games: 1})
		same(r.t, "total", board.GetTotal(), 4)
	})
}

func TestPagesDoNotShiftWhenOthersMove(t *testing.T) {
	eachStore(t, func(r *rig) {
		for _, id := range []string{"a", "b", "c", "d", "e", "f"} {
			r.set(id, 1500, 50)
		}
		first := r.page("", 2)
		same(r.t, "first page", names(first.GetEntries()), "1:a 2:b")
		r.set("x", 2000, 50)
		r.set("y", 2000, 50)
		must(r.ErasePlayer(r.t.Context(), &lineupv1.ErasePlayerRequest{PlayerId: "b"}))
		second := r.page(first.GetNextPageToken(), 2)
		same(r.t, "second page", names(second.GetEntries()), "4:c 5:d")
		same(r.t, "total", second.GetTotal(), 7)
		r.startSeason(2)
		last := r.page(second.GetNextPageToken(), 2)
		same(r.t, "last page, still of season 1", names(last.GetEntries()), "6:e 7:f")
		same(r.t, "its token", last.GetNextPageToken(), "")
	})
}

func TestRankAndThePlayersAround(t *testing.T) {
	eachStore(t, func(r *rig) {
		for i, id := range []string{"a", "b", "c", "d", "e", "f"} {
			r.set(id, float64(2000-i/2), 50)
		}
		for _, c := range []struct {
			player       string
			around, rank int32
			want         string
		}{
			{"a", 2, 1, "1:a 2:b 3:c"},
			{"d", 2, 4, "2:b 3:c 4:d 5:e 6:f"},
			{"f", 1, 6, "5:e 6:f"},
			{"c", 0, 3, "3:c"},
		} {
			got := must(r.GetRank(r.t.Context(), &lineupv1.GetRankRequest{Playlist: "ranked", PlayerId: c.player, Around: &c.around}))
			same(r.t, "around "+c.player, names(got.GetEntries()), c.want)
			same(r.t, "rank and total", []int32{got.GetRank(), got.GetTotal()}, []int32{c.rank, 6})
		}
	})
}

func TestPlacementGamesFollowTheConfig(t *testing.T) {
	eachStore(t, func(r *rig) {
		need := func(games int) { r.configure(func(s *playlist.Rating) { s.PlacementGames = games }) }
		need(2)
		r.play("ada", "bo")
		r.play("ada", "cy")
		same(r.t, "with two games needed", names(r.board(0).GetEntries()), "1:ada")
		same(r.t, "bo's games left", r.rating("ranked", "bo").GetPlacementGamesLeft(), 1)
		_, err := r.GetRank(r.t.Context(), &lineupv1.GetRankRequest{Playlist: "ranked", PlayerId: "bo"})
		refused(r.t, err, ratingstore.NotPlaced)
		r.sweep()
		for _, c := range [][2]int{{1, 3}, {3, 0}, {2, 1}} {
			need(c[0])
			r.sweep()
			same(r.t, fmt.Sprint("players when it takes ", c[0]), int(r.board(0).GetTotal()), c[1])
		}
	})
}

func TestOnlyRankedPlaylistsHaveALeaderboard(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	for _, id := range []string{"casual", "event"} {
		_, err := r.GetLeaderboard(t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: id})
		refused(t, err, ratingstore.NoLeaderboard)
		_, err = r.GetRank(t.Context(), &lineupv1.GetRankRequest{Playlist: id, PlayerId: "ada"})
		refused(t, err, ratingstore.NoLeaderboard)
	}
	r.configure(func(s *playlist.Rating) { s.Ranked = false })
	r.play("ada", "bo")
	r.sweep()
	r.configure(func(*playlist.Rating) {})
	r.sweep()
	same(t, "once it is ranked", names(r.board(0).GetEntries()), "1:ada 2:bo")
}

func TestRunSinksAnAbsentPlayer(t *testing.T) {
	eachStore(t, func(r *rig) {
		ctx, stop := context.WithCancel(r.t.Context())
		done := make(chan error)
		go func() { done <- r.Run(ctx) }()
		// turn moves the clock and waits until Run has done all that was due.
		turn := func(by time.Duration) {
			r.clock.Advance(by)
			if err := r.clock.BlockUntilContext(ctx, runLoops); err != nil {
				r.t.Fatal(err)
			}
		}
		turn(0)
		r.set("absent", 1800, 50)
		r.set("present", 1780, 50)
		turn(20 * period)
		r.set("present", 1780, 50)
		board := r.board(0)
		same(r.t, "order", names(board.GetEntries()), "1:present 2:absent")
		near(r.t, "absent's deviation", board.GetEntries()[1].GetDeviation(), r.rating("ranked", "absent").GetDeviation())

		turn(period/100 - time.Second)
		same(r.t, "as of, just inside the bound", r.board(0).GetAsOf(), board.GetAsOf())
		turn(time.Second)
		same(r.t, "as of, at the bound", r.board(0).GetAsOf().AsTime(), r.clock.Now())
		stop()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
	})
}

func TestAnotherReplicaFinishesASweepThatDied(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.play(strings.Fields(crowd("p", 600))...)
		r.sweep()
		r.clock.Advance(10 * period)
		if err := r.upkeep(r.beforeCommit(3, func() error { return errors.New("killed") })); err == nil {
			r.t.Fatal("the sweep finished in fewer than three commits")
		}
		stale := func() (count int) {
			for _, e := range r.board(0).GetEntries() {
				if e.GetShown() != r.rating("ranked", e.GetPlayerId()).GetShown() {
					count++
				}
			}
			return count
		}
		r.sweep()
		same(r.t, "stale entries while the lease lasts", stale(), 350)
		r.clock.Advance(time.Minute)
		r.sweep()
		same(r.t, "stale entries after it", stale(), 0)
	})
}

func TestASweepUndoesNoResultOrErasure(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.play("ada", "bo", "cy")
		r.sweep()
		r.clock.Advance(period)
		err := r.upkeep(r.beforeCommit(2, func() error {
			r.set("cy", 3000, 50)
			_, err := r.ErasePlayer(r.t.Context(), &lineupv1.ErasePlayerRequest{PlayerId: "bo"})
			return err
		}))
		if err != nil {
			r.t.Fatal(err)
		}
		same(r.t, "order", names(r.board(0).GetEntries()), "1:cy 2:ada")
		same(r.t, "total", r.board(0).GetTotal(), 2)
	})
}

func TestASweepThatLostItsLeaseWritesNothing(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.set("ada", 1800, 50)
		err := r.upkeep(r.beforeCommit(2, func() error {
			r.clock.Advance(10 * period)
			return r.upkeep(r.store)
		}))
		if err != nil {
			r.t.Fatal(err)
		}
		same(r.t, "shown", r.board(0).GetEntries()[0].GetShown(), r.rating("ranked", "ada").GetShown())
	})
}

func crowd(prefix string, size int) (ids string) {
	for i := range size {
		ids += fmt.Sprint(prefix, i, " ")
	}
	return ids
}
