package ratingsvc_test

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func TestTheHeldShownRatingIsTheSameEverywhere(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.set("ada", 1900, 50)
	r.set("bo", 1400, 50)
	change := r.play("ada", "bo").GetPlayers()[0].GetAfter()
	r.sweep()
	entry := r.board(0).GetEntries()[0]
	same(t, "the rule alone would lower it", change.GetRating()-2*change.GetDeviation() < 1800, true)
	same(t, "in the reply, her rating, her history and the leaderboard",
		[]float64{change.GetShown(), r.rating("ranked", "ada").GetShown(), r.history("ada")[0].GetAfter().GetShown(), entry.GetShown()},
		[]float64{1800, 1800, 1800, 1800})
	near(t, "her deviation on the leaderboard", entry.GetDeviation(), change.GetDeviation())

	r.set("ada", 1900, 50)
	same(t, "once her rating is set", r.rating("ranked", "ada").GetShown(), 1800)
}

func TestAnAbsenteeLosesAsALeaverAndHisSideLosesLess(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	loss := func(id string) float64 { return 1500 - r.rating("ranked", id).GetRating() }
	r.play("u v w", "x y z")
	req := r.result("ranked", "d e f", "b c")
	req.Facts = &lineupv1.MatchFacts{Absentees: []*lineupv1.Absentee{{PlayerId: "a", TeammateId: "b"}}, Spared: map[string]float64{"b": 5.0 / 9}}
	first := r.rate(req)
	same(t, "the absentee", []any{first.GetPlayers()[0].GetPlayerId(), first.GetPlayers()[0].GetLeaver()}, []any{"a", true})
	same(t, "his history", r.history("a")[0].GetAfter(), first.GetPlayers()[0].GetAfter())
	same(t, "he loses as much as in a full match", loss("a") >= loss("x"), true)
	same(t, "his team-mate loses less than in one", loss("b") > 0 && loss("b") < 0.8*loss("x"), true)

	same(t, "a repeat", r.rate(req), first)
	req.Facts = &lineupv1.MatchFacts{RepeatOnly: true}
	same(t, "a repeat, once the match is forgotten", r.rate(req).GetPlayers(), first.GetPlayers())

	forfeit := r.result("ranked", "g")
	forfeit.Facts = &lineupv1.MatchFacts{Absentees: []*lineupv1.Absentee{{PlayerId: "h"}}}
	r.rate(forfeit)
	near(t, "the loss of one who never came to a duel", loss("h"), 162.311)
}

func TestAShortSideLosesNoMoreThanInFull(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	// play has three lose to newcomers. It returns what the first lost, and what a winner gained.
	play := func(matesRating, participation float64, named int, fullSize int32) (loss, gain float64) {
		n := r.matches.Load()
		req := r.result("ranked", fmt.Sprintf("x%d y%[1]d z%[1]d", n), fmt.Sprintf("a%d b%[1]d c%[1]d", n))
		losers := req.Sides[1].Players
		r.set(losers[2].Id, matesRating, 350)
		losers[2].Participation, req.Sides[1].Players = &participation, losers[:named]
		req.Facts = &lineupv1.MatchFacts{FullSizes: map[string]int32{losers[1].Id: fullSize}}
		changes := r.rate(req).GetPlayers()
		return 1500 - changes[0].GetAfter().GetRating(), changes[named].GetAfter().GetRating() - 1500
	}
	for _, matesRating := range []float64{700, 1500} {
		inFull, _ := play(matesRating, 1, 3, 0)
		for _, participation := range []float64{0, 0.2, 0.9} {
			unlimited, wantGain := play(matesRating, participation, 3, 0)
			loss, gain := play(matesRating, participation, 3, 3)
			same(t, "the rule alone would take more", unlimited > inFull, true)
			near(t, "the loss", loss, inFull)
			near(t, "the gain", gain, wantGain)
		}
	}
	inFull, _ := play(1500, 1, 3, 0)
	loss, _ := play(1500, 0, 2, 3)
	near(t, "the loss when the third is left out", loss, inFull)
}

func TestScoresCountOnlyWhereThePlaylistReadsThem(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	scored := func(sides ...string) *lineupv1.RateResultRequest {
		req := r.result("ranked", sides...)
		for i, score := range []float64{20, 5, 9, 2} {
			req.Sides[i/2].Players[i%2].Score = &score
		}
		return req
	}
	rescored := func(req *lineupv1.RateResultRequest) *lineupv1.RateResultRequest {
		other := proto.CloneOf(req)
		other.Sides[0].Players[0].Score = new(21.0)
		return other
	}
	unread := scored("a b", "c d")
	first := r.rate(unread)
	same(t, "team-mates, with scores off", first.GetPlayers()[0].GetAfter(), first.GetPlayers()[1].GetAfter())

	r.configure(func(rating *playlist.Rating) { rating.Scores = true })
	same(t, "a repeat whose scores were never read", r.rate(rescored(unread)), first)
	read := scored("e f", "g h")
	players := r.rate(read).GetPlayers()
	same(t, "the higher scorer gains more", players[0].GetAfter().GetRating() > players[1].GetAfter().GetRating(), true)
	_, err := r.RateResult(t.Context(), rescored(read))
	refused(t, err, ratingstore.ResultConflict)
}

func TestAPlaylistThatLeftTheConfigIsStillRatedAndRead(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.sweep()
	r.config.Store(&playlist.Config{})
	r.play("ada", "bo")
	same(t, "the leaderboard, under its old placement_games", names(r.board(0).GetEntries()), "1:ada 2:bo")
	same(t, "ada's games", r.rating("ranked", "ada").GetGames(), 1)
	_, err := r.StartSeason(t.Context(), &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2})
	refused(t, err, apierror.UnknownPlaylist)

	unseen := r.result("brief", "ada", "bo")
	_, err = r.RateResult(t.Context(), unseen)
	refused(t, err, apierror.UnknownPlaylist)
	unseen.Facts = &lineupv1.MatchFacts{Ranked: new(true)}
	same(t, "a match of Lineup's in a playlist that this service never saw", r.rate(unseen).GetRated(), true)
}
