package ratingsvc_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

func TestAResultMovesOnlyItsOwnPlaylist(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		answer := r.play("zed", "ada")
		same(t, "rated", answer.GetRated(), true)
		same(t, "first player", answer.GetPlayers()[0].GetPlayerId(), "ada")
		near(t, "ada before", answer.GetPlayers()[0].GetBefore().GetShown(), 800)
		near(t, "ada after", answer.GetPlayers()[0].GetAfter().GetRating(), 1337.689)

		got := must(r.GetRatings(t.Context(), &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: []string{"zed", "new", "ada", "zed"}})).GetRatings()
		near(t, "zed's rating", got[0].GetRating(), 1662.311)
		near(t, "zed's shown rating", got[0].GetShown(), 1662.311-2*290.319)
		same(t, "a newcomer", got[1], &lineupv1.Rating{PlayerId: "new", Rating: 1500, Deviation: 350, Volatility: 0.06, Shown: 800, PlacementGamesLeft: 1, Season: 1})
		same(t, "ada's games", got[2].GetGames(), 1)
		same(t, "zed again", got[3], got[0])
		same(t, "zed in casual", skillOf(r.rating("casual", "zed")), glicko2.Newcomer())
	})
}

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		req := r.result("ranked", "ada bo", "cy di")
		first := r.rate(req)
		r.play("cy", "ada")
		r.clock.Advance(1000 * period)
		r.startSeason(2)
		before := r.rating("ranked", "ada")

		again := proto.CloneOf(req)
		slices.Reverse(again.GetSides())
		slices.Reverse(again.GetSides()[0].GetPlayers())
		again.Sides[0].Players[0].Participation = new(1.0)
		again.Facts = &lineupv1.MatchFacts{RepeatOnly: true, UnratedReason: "BOTS", Leavers: []string{"ada"}}
		same(t, "the repeat's answer", r.rate(again), first)
		same(t, "ada", r.rating("ranked", "ada"), before)
	})
}

func TestADifferentResultIsAConflict(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		req := r.result("ranked", "ada bo", "cy di")
		r.rate(req)
		for name, change := range map[string]func(sides []*lineupv1.ResultSide){
			"place":         func(s []*lineupv1.ResultSide) { s[0].Place = 2 },
			"player":        func(s []*lineupv1.ResultSide) { s[1].Players[1].Id = "ed" },
			"team-mates":    func(s []*lineupv1.ResultSide) { s[0].Players[1].Id, s[1].Players[0].Id = "cy", "bo" },
			"leaver":        func(s []*lineupv1.ResultSide) { s[0].Players[0].Leaver = true },
			"participation": func(s []*lineupv1.ResultSide) { s[0].Players[0].Participation = new(0.0) },
		} {
			other := proto.CloneOf(req)
			change(other.GetSides())
			if _, err := r.RateResult(t.Context(), other); !ratingstore.ResultConflict.Matches(err) {
				t.Errorf("another %s: got %v, want a conflict", name, err)
			}
		}
		same(t, "ada's games", r.rating("ranked", "ada").GetGames(), 1)
	})
}

func TestRepeatOnlyRatesNothing(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	req := r.result("ranked", "ada", "bo")
	req.Facts = &lineupv1.MatchFacts{RepeatOnly: true}
	_, err := r.RateResult(t.Context(), req)
	refused(t, err, ratingstore.UnknownResult)
	same(t, "ada's games", r.rating("ranked", "ada").GetGames(), 0)
}

func TestUnratedResultsSayWhyAndKeepAReceipt(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.set("ada", 1800, 60)
	before := r.rating("ranked", "ada")
	bots := r.result("ranked", "ada", "bo")
	bots.Facts = &lineupv1.MatchFacts{UnratedReason: "BOTS"}
	coop := r.result("ranked", "ada bo")
	coop.Sides[0].Place = 0
	for reason, req := range map[string]*lineupv1.RateResultRequest{"BOTS": bots, "ONE_SIDE": coop, "RATINGS_FROM_ANOTHER_PLAYLIST": r.result("event", "ada", "bo")} {
		first := r.rate(req)
		same(t, "rated", first.GetRated(), false)
		same(t, "reason", first.GetReason(), reason)
		req.Facts = &lineupv1.MatchFacts{RepeatOnly: true}
		same(t, "the repeat's answer", r.rate(req), first)
	}
	same(t, "ada in ranked", r.rating("ranked", "ada"), before)
	same(t, "ada in event", r.rating("event", "ada"), before)
}

func TestTheLeaverRuleIsForRankedPlaylists(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	for playlistID, punished := range map[string]bool{"ranked": true, "casual": false} {
		req := r.result(playlistID, "ada bo cy", "di ed flo")
		req.Sides[0].Players[0].Leaver = true
		req.Facts = &lineupv1.MatchFacts{Leavers: []string{"bo", "nobody"}}
		for i, change := range r.rate(req).GetPlayers()[:3] {
			what := change.GetPlayerId() + " in " + playlistID
			same(t, what+" is a leaver", change.GetLeaver(), punished && i < 2)
			same(t, what+" fell", change.GetAfter().GetRating() < 1500, punished && i < 2)
		}
	}
}

func TestAPlayerWhoTookNoPartIsUntouched(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.set("ada", 1800, 60)
	r.clock.Advance(period)
	before := r.rating("ranked", "ada")
	req := r.result("ranked", "ada bo", "cy")
	req.Sides[0].Players[0].Participation = new(0.0)
	r.rate(req)
	same(t, "ada", r.rating("ranked", "ada"), before)
	same(t, "ada's history", len(r.history("ada")), 0)
}

func TestConcurrentResultsLoseNoUpdate(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		const matches = 25
		var group sync.WaitGroup
		for i := range matches {
			req := r.result("ranked", "ada", fmt.Sprint("p", i))
			for range 2 {
				group.Go(func() {
					if _, err := r.replica(r.store).RateResult(t.Context(), req); err != nil {
						t.Error(err)
					}
				})
			}
		}
		group.Wait()
		same(t, "ada's games", r.rating("ranked", "ada").GetGames(), matches)
		history := r.history("ada")
		for i := 1; i < matches; i++ {
			same(t, "a game's start against the last one's end", history[i-1].GetBefore(), history[i].GetAfter())
		}
	})
}

func TestAResultWhoseReplyIsLostIsRatedOnce(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		r.play("cy", "di")
		lossy := r.replica(hookedStore{r.store, func(commit func() error) error {
			return errors.Join(commit(), errors.New("connection to 10.0.0.1 reset"))
		}})
		req := r.result("ranked", "ada", "bo")
		_, err := lossy.RateResult(t.Context(), req)
		refused(t, err, apierror.Unavailable)
		same(t, "the store's words reach the caller", strings.Contains(err.Error(), "10.0.0.1"), false)
		r.rate(req)
		same(t, "ada's games", r.rating("ranked", "ada").GetGames(), 1)
	})
}

func TestStoredGamesEqualARunInMemory(t *testing.T) {
	games := 1000
	if testing.Short() {
		games = 30
	}
	eachStore(t, func(r *rig) {
		t := r.t
		r.configure(func(rating *playlist.Rating) { rating.Scores = true })
		random, spreads := rand.New(rand.NewPCG(1, 2)), map[string]*glicko2.Spreads{"": {}, "siege": {}}
		ids := strings.Fields("a b c d e f g h i j")
		skills := map[string]glicko2.Skill{}
		for _, id := range ids {
			skills[id] = glicko2.Newcomer()
		}
		for range games {
			r.clock.Advance(period / 8)
			random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
			// The service sums players and sides in order of id, and the last bits depend on the order.
			slices.Sort(ids[:5])
			slices.Sort(ids[5:])
			req := r.result("ranked", strings.Join(ids[:5], " "), strings.Join(ids[5:], " "))
			req.Mode = []string{"", "siege"}[random.IntN(2)]
			sides := []glicko2.Side{{Place: 1}, {Place: 2}}
			for i, id := range ids {
				score := float64(random.IntN(20 + 100*len(req.GetMode())))
				req.Sides[i/5].Players[i%5].Score = &score
				sides[i/5].Players = append(sides[i/5].Players, glicko2.Player{Skill: skills[id].AfterAbsence(1.0 / 8), Participation: 1, Score: &score})
			}
			if ids[0] > ids[5] {
				slices.Reverse(sides)
				ids = slices.Concat(ids[5:], ids[:5])
			}
			r.rate(req)
			after := slices.Concat(glicko2.RateWithScores(sides, 0.5, spreads[req.GetMode()])...)
			for i, got := range must(r.GetRatings(t.Context(), &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: ids})).GetRatings() {
				skills[ids[i]] = after[i]
				if got.GetRating() != after[i].Rating || got.GetDeviation() != after[i].Deviation || got.GetVolatility() != after[i].Volatility || got.GetShown() != after[i].Shown() {
					t.Fatalf("stored %v, in memory %v", got, after[i])
				}
			}
		}
	})
}

func TestALastGameInTheFutureIsNoAbsence(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.clock.Advance(100 * period)
	r.set("ada", 1800, 60)
	r.clock.Advance(-100 * period)
	same(t, "ada", skillOf(r.rating("ranked", "ada")), glicko2.Skill{Rating: 1800, Deviation: 60, Volatility: 0.06})

	change := r.play("ada", "bo").GetPlayers()[0]
	near(t, "her deviation before a game", change.GetBefore().GetDeviation(), 60)
	r.clock.Advance(period)
	same(t, "absence counts from that game", r.rating("ranked", "ada").GetDeviation() > change.GetAfter().GetDeviation(), true)
}

func TestAnyTextIsAnID(t *testing.T) {
	eachStore(t, func(r *rig) {
		t := r.t
		for _, id := range []string{"seasons", "p/ada", "{a}*?[\\", "<b>Ü\n\x00", " ", strings.Repeat("é", 64)} {
			req := r.result("ranked", "x", "ada")
			req.MatchId, req.Sides[0].Players[0].Id = id, id
			r.rate(req)
			same(t, "match id", r.history(id)[0].GetMatchId(), id)
		}
		r.sweep()
		same(t, "players on the leaderboard", r.board(0).GetTotal(), 7)
	})
}

func TestHistoryIsBoundedAndNewestFirst(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	var last *lineupv1.RateResultResponse
	for range ratingstore.HistoryLength + 5 {
		r.clock.Advance(time.Hour)
		req := r.result("ranked", "cy", "bo", "ada")
		req.Sides[1].Players[0].Participation = new(0.5)
		last = r.rate(req)
	}
	history := r.history("bo")
	same(t, "length", len(history), ratingstore.HistoryLength)
	same(t, "newest", history[0], &lineupv1.HistoryEntry{
		Playlist: "ranked", MatchId: last.GetMatchId(), PlayedAt: last.GetRatedAt(), Season: 1, Place: 2, Sides: 3, Score: 0.5, Participation: 0.5,
		Before: last.GetPlayers()[1].GetBefore(), After: last.GetPlayers()[1].GetAfter(),
	})
	same(t, "oldest", history[ratingstore.HistoryLength-1].GetMatchId(), "m6")
	same(t, "two, through event", must(r.GetHistory(t.Context(), &lineupv1.GetHistoryRequest{Playlist: "event", PlayerId: "bo", Limit: 2})).GetEntries(), history[:2])
}
