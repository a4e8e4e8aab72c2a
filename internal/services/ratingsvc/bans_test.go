package ratingsvc_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func (r *rig) ban(playerID string, until *timestamppb.Timestamp) {
	must(r.SetBan(r.t.Context(), &lineupv1.SetBanRequest{PlayerId: playerID, Ban: &lineupv1.Ban{Reason: "cheating", Until: until}}))
}

func (r *rig) lift(playerID string) {
	must(r.SetBan(r.t.Context(), &lineupv1.SetBanRequest{PlayerId: playerID}))
}

// run starts Run, and returns what moves the clock and waits until it has done all that was due.
func (r *rig) run() (turn func(time.Duration)) {
	ctx, stop := context.WithCancel(r.t.Context())
	done := make(chan error)
	go func() { done <- r.Run(ctx) }()
	r.t.Cleanup(func() {
		stop()
		<-done
	})
	turn = func(by time.Duration) {
		r.clock.Advance(by)
		if err := r.clock.BlockUntilContext(ctx, runLoops); err != nil {
			r.t.Fatal(err)
		}
	}
	turn(0)
	return turn
}

func TestABanHoldsOnEveryLeaderboardUntilItEnds(t *testing.T) {
	eachStore(t, func(r *rig) {
		old := playlist.New("old")
		old.Rating.PlacementGames = 1
		r.config.Store(&playlist.Config{Playlists: append(r.config.Load().Playlists, old)})
		turn := r.run()
		r.rate(r.result("old", "eve", "ada"))
		r.play("eve", "ada")
		r.startSeason(2)
		r.play("eve", "ada")
		r.configure(func(*playlist.Rating) {})
		turn(time.Second)
		check := func(when, want string) {
			r.t.Helper()
			retired := must(r.GetLeaderboard(r.t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "old"}))
			same(r.t, when, []string{names(r.board(1).GetEntries()), names(r.board(2).GetEntries()), names(retired.GetEntries())}, []string{want, want, want})
		}

		r.ban("eve", timestamppb.New(r.clock.Now().Add(period)))
		check("once banned", "1:ada")
		r.play("eve", "ada")
		turn(period - time.Second)
		if err := ratingstore.Open(r.store, "ranked", r.config.Load().Playlist("ranked").Rating).Rebuild(r.t.Context(), r.clock); err != nil {
			r.t.Fatal(err)
		}
		check("after a result, a sweep and a rebuild", "1:ada")
		turn(time.Second)
		check("at its end", "1:eve 2:ada")

		r.ban("eve", timestamppb.New(r.clock.Now().Add(time.Hour)))
		r.ban("eve", nil)
		turn(period)
		check("once it has been given no end", "1:ada")
		r.lift("eve")
		check("once lifted", "1:eve 2:ada")
	})
}

func TestABanCoversAPlayerWithNoRecordYet(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	told := func(sides ...string) {
		req := r.result("ranked", sides...)
		req.Facts = &lineupv1.MatchFacts{Bans: map[string]*lineupv1.Ban{sides[0]: {Reason: "cheating"}}}
		r.rate(req)
	}
	r.ban("eve", nil)
	r.set("eve", 2000, 50)
	told("mal", "ada")
	// This ban comes after the result has read that there is none.
	racing := r.replica(r.beforeCommit(1, func() error { r.ban("oz", nil); return nil }))
	must(racing.RateResult(t.Context(), r.result("ranked", "oz", "ada")))
	same(t, "the leaderboard", names(r.board(0).GetEntries()), "1:ada")

	r.lift("mal")
	told("mal", "ada")
	same(t, "after late word of a ban that was lifted", names(r.board(0).GetEntries()), "1:mal 2:ada")
	r.erase("eve")
	r.set("eve", 3000, 50)
	same(t, "after an erasure", names(r.board(0).GetEntries()), "1:eve 2:mal 3:ada")
}

func TestABanThatIsCutShortIsFinished(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.play("eve", "ada")
	dying := r.replica(r.beforeCommit(2, func() error { return errors.New("killed") }))
	if _, err := dying.SetBan(t.Context(), &lineupv1.SetBanRequest{PlayerId: "eve", Ban: &lineupv1.Ban{}}); err == nil {
		t.Fatal("the ban was not cut short")
	}
	r.run()
	same(t, "the leaderboard", names(r.board(0).GetEntries()), "1:ada")
}

func TestABanThatEndsDuringAFirstResultLeavesNoMark(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.play("ada", "bo")
	r.ban("eve", timestamppb.New(r.clock.Now().Add(time.Second)))
	slow := r.replica(r.beforeCommit(1, func() error {
		r.clock.Advance(time.Second)
		return ratingstore.Deployment{Store: r.store, Config: r.config.Load()}.FollowBans(t.Context(), r.clock.Now())
	}))
	must(slow.RateResult(t.Context(), r.result("ranked", "eve", "ada")))
	same(t, "the leaderboard", names(r.board(0).GetEntries()), "1:eve 2:ada 3:bo")
}
