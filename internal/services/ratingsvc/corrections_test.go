package ratingsvc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// tryVoid voids the first match, and names no revision.
func (r *rig) tryVoid(reason string) (*lineupv1.Correction, error) {
	return r.VoidResult(r.t.Context(), &lineupv1.VoidResultRequest{Playlist: "ranked", MatchId: "m1", Reason: reason})
}

func (r *rig) void(answer *lineupv1.RateResultResponse) *lineupv1.Correction {
	return must(r.VoidResult(r.t.Context(), &lineupv1.VoidResultRequest{
		Playlist: answer.GetPlaylist(), MatchId: answer.GetMatchId(), Reason: "wrong", Revision: new(answer.GetRevision()),
	}))
}

func (r *rig) refund(playlistID, cheater string, matchIDs ...string) []*lineupv1.Correction {
	return must(r.RefundLosses(r.t.Context(), &lineupv1.RefundLossesRequest{Playlist: playlistID, PlayerId: cheater, MatchIds: matchIDs})).GetRefunds()
}

func (r *rig) ratings(ids string) []*lineupv1.Rating {
	return must(r.GetRatings(r.t.Context(), &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: strings.Fields(ids)})).GetRatings()
}

func (r *rig) erase(playerID string) {
	must(r.ErasePlayer(r.t.Context(), &lineupv1.ErasePlayerRequest{PlayerId: playerID}))
}

func idsOf(changes []*lineupv1.RatingChange) string {
	var ids []string
	for _, change := range changes {
		ids = append(ids, change.GetPlayerId())
	}
	return strings.Join(ids, " ")
}

func gain(change *lineupv1.RatingChange) float64 {
	return change.GetAfter().GetRating() - change.GetBefore().GetRating()
}

func nearly[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func scored(req *lineupv1.RateResultRequest, random *rand.Rand) *lineupv1.RateResultRequest {
	for _, side := range req.GetSides() {
		for _, p := range side.GetPlayers() {
			p.Score = new(random.NormFloat64())
		}
	}
	return req
}

func TestVoidingTheLatestGameLeavesNoTrace(t *testing.T) {
	eachStore(t, func(r *rig) {
		twin := newRig(r.t, storetest.Bolt(r.t))
		for _, each := range []*rig{r, twin} {
			each.configure(func(settings *playlist.Rating) {
				withTiers(settings)
				settings.Scores, settings.PlacementGames = true, 0
			})
			random := rand.New(rand.NewPCG(1, 1))
			for range 5 {
				each.rate(scored(each.result("ranked", "ada bo", "cy dee"), random))
			}
		}
		before, board := r.ratings("ada bo cy new"), r.board(0)
		mistake := r.rate(scored(r.result("ranked", "cy new", "ada bo"), rand.New(rand.NewPCG(2, 2))))
		void := r.void(mistake)
		same(r.t, "the ratings", r.ratings("ada bo cy new"), before)
		same(r.t, "the leaderboard", r.board(0), board)
		same(r.t, "the void's players", idsOf(void.GetPlayers()), "ada bo cy new")
		same(r.t, "what it did to ada", void.GetPlayers()[0].GetAfter(), mistake.GetPlayers()[0].GetBefore())

		// A habit is hidden, but shapes the next result.
		r.clock.Advance(time.Hour)
		twin.clock.Advance(time.Hour)
		nearly(r.t, "the next result", r.play("ada bo", "cy dee").GetPlayers(), twin.play("ada bo", "cy dee").GetPlayers())
		same(r.t, "a repeat of the void", r.void(mistake), void)
	})
}

func TestAVoidTakesItsChangeOutOfLaterGames(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.play("ada", "bo")
	mistake := r.play("bo", "ada")
	r.clock.Advance(time.Hour)
	r.play("ada", "cy")
	before := r.rating("ranked", "ada")
	r.void(mistake)
	after := r.rating("ranked", "ada")
	near(t, "the rating", after.GetRating(), before.GetRating()-gain(mistake.GetPlayers()[0]))
	same(t, "games, streak and the last game", []any{after.GetGames(), after.GetStreak(), after.GetLastPlayedAt()}, []any{int32(2), int32(2), before.GetLastPlayedAt()})
	same(t, "less is known of her", after.GetDeviation() > before.GetDeviation(), true)

	var story []string
	for _, entry := range r.history("ada") {
		story = append(story, fmt.Sprintf("%s %v %v %s", entry.GetMatchId(), entry.GetCorrection(), entry.GetVoided(), entry.GetReason()))
	}
	same(t, "the history", story, []string{"m2 VOID true wrong", "m3 KIND_UNSPECIFIED false ", "m2 KIND_UNSPECIFIED true ", "m1 KIND_UNSPECIFIED false "})
}

func TestAVoidReachesPastTheHistory(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	var games []*lineupv1.RateResultResponse
	for n := range ratingstore.HistoryLength + 5 {
		games = append(games, r.play("ada", fmt.Sprint("victim", n)))
	}
	for i, game := range games {
		r.void(game)
		same(t, "her streak", r.rating("ranked", "ada").GetStreak(), int32(len(games)-1-i))
	}
	nearly(t, "her rating", r.rating("ranked", "ada"), &lineupv1.Rating{PlayerId: "ada", Rating: 1500, Deviation: 350, Volatility: 0.06, Shown: 800, PlacementGamesLeft: 1, Season: 1})
	same(t, "the length of her history", len(r.history("ada")), 2*ratingstore.HistoryLength)
}

func TestAStreakHasNoMoreGamesThanCount(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	var games []*lineupv1.RateResultResponse
	for range 5 {
		games = append(games, r.play("bo", "ada"))
	}
	for range ratingstore.HistoryLength {
		games = append(games, r.play("ada", "bo"))
	}
	for _, game := range games[1:] {
		r.void(game)
	}
	same(t, "their streaks", []int32{r.rating("ranked", "ada").GetStreak(), r.rating("ranked", "bo").GetStreak()}, []int32{-1, 1})
}

func TestAVoidAfterAResetTakesBackWhatWasKept(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.set("ada", 1600, 80)
		r.set("bo", 1605, 80)
		mistake := r.play("ada", "bo")
		r.startSeason(2)
		r.sweep()
		r.startSeason(3)
		r.play("ada", "cy")
		r.sweep()
		before := r.rating("ranked", "ada")
		same(r.t, "the old leaderboard", names(r.board(1).GetEntries()), "1:ada 2:bo")

		same(r.t, "the void's season", r.void(mistake).GetSeason(), 3)
		after := r.rating("ranked", "ada")
		near(r.t, "ada, who has played since", after.GetRating(), before.GetRating()-gain(mistake.GetPlayers()[0])/4)
		near(r.t, "her deviation, which the resets had raised", after.GetDeviation(), before.GetDeviation())
		same(r.t, "her games", []int32{after.GetGames(), after.GetTotalGames()}, []int32{1, 2})
		near(r.t, "bo, who has not", r.rating("ranked", "bo").GetRating(), 1500+105.0/4)
		same(r.t, "the old leaderboard, corrected", names(r.board(1).GetEntries()), "1:bo 2:ada")
	})
}

func TestACorrectionLeavesWhatWasSetSince(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	mistake := r.play("ada", "bo")
	must(r.SetRating(t.Context(), &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: "bo", Rating: new(1700.0)}))
	must(r.SetRating(t.Context(), &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: "ada", Games: new(int32(7))}))
	same(t, "refunds", len(r.refund("ranked", "ada", mistake.GetMatchId())), 0)
	later := r.play("bo", "cy")
	r.void(mistake)
	r.void(later)
	ada, bo := r.rating("ranked", "ada"), r.rating("ranked", "bo")
	nearly(t, "ratings, deviations and games", []float64{ada.GetRating(), float64(ada.GetGames()), bo.GetRating(), bo.GetDeviation(), float64(bo.GetGames())}, []float64{1500, 7, 1700, 350, 0})
}

func TestAVoidPassesOverAnErasedPlayerWhoCameBack(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	mistake := r.play("ada", "bo")
	r.erase("bo")
	r.play("bo", "cy")
	before := r.rating("ranked", "bo")
	same(t, "refunds", len(r.refund("ranked", "ada", mistake.GetMatchId())), 0)
	same(t, "the void's players", idsOf(r.void(mistake).GetPlayers()), "ada")
	same(t, "the new bo", r.rating("ranked", "bo"), before)
	r.erase("ada")
	same(t, "its players, once both are erased", idsOf(r.void(mistake).GetPlayers()), "")
}

func TestAVoidedResultCanBeFiledAgain(t *testing.T) {
	eachStore(t, func(r *rig) {
		wrong, right, third := r.result("ranked", "ada", "bo"), r.result("ranked", "bo", "ada"), r.result("ranked", "ada", "cy")
		right.MatchId, third.MatchId = "m1", "m1"
		try := func(req *lineupv1.RateResultRequest, revision uint32) error {
			req.Revision = revision
			defer func() { req.Revision = 0 }()
			_, err := r.RateResult(r.t.Context(), req)
			return err
		}
		_, err := r.tryVoid("early")
		refused(r.t, err, ratingstore.UnknownResult)
		first := r.rate(wrong)
		refused(r.t, try(wrong, 1), ratingstore.ResultConflict)
		void := must(r.tryVoid("swapped"))
		first.Voided = true
		same(r.t, "a late resend", r.rate(wrong), first)
		third.Facts = &lineupv1.MatchFacts{RepeatOnly: true}
		refused(r.t, try(third, 0), ratingstore.ResultConflict)
		third.Facts = nil

		second := r.rate(right)
		same(r.t, "the corrected result", []any{second.GetRevision(), second.GetVoided(), second.GetPlayers()[1].GetAfter()}, []any{uint32(1), false, first.GetPlayers()[0].GetAfter()})
		same(r.t, "a late resend of the first", r.rate(wrong), first)
		same(r.t, "a late resend of the void", must(r.tryVoid("swapped")), void)
		same(r.t, "a repeat of the second", r.rate(right), second)
		refused(r.t, try(third, 0), ratingstore.ResultConflict)

		same(r.t, "a void for another reason", must(r.tryVoid("by mistake")).GetRevision(), 1)
		if err := try(right, 3); err == nil || !strings.Contains(err.Error(), "next is 2") {
			r.t.Errorf("a revision too far gives %v", err)
		}
		right.Revision = 2
		again := r.rate(right)
		same(r.t, "the same result, filed again", []any{again.GetRevision(), again.GetPlayers()}, []any{uint32(2), second.GetPlayers()})
		same(r.t, "its repeat", r.rate(right), again)
		same(r.t, "bo's games", r.rating("ranked", "bo").GetGames(), 1)
	})
}

func TestAnUnratedResultCanBeVoidedAndABadVoidIsRefused(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	unrated, right := r.play("ada bo"), r.result("ranked", "ada", "bo")
	for _, reason := range []string{"", " ", strings.Repeat("x", 257)} {
		if _, err := r.tryVoid(reason); err == nil || !strings.Contains(err.Error(), "reason") {
			t.Errorf("the reason %q gives %v", reason, err)
		}
	}
	_, err := r.VoidResult(t.Context(), &lineupv1.VoidResultRequest{Playlist: "ranked", MatchId: "m1", Reason: "wrong", Revision: new(uint32(1))})
	refused(t, err, ratingstore.UnknownResult)
	same(t, "the void's players", idsOf(r.void(unrated).GetPlayers()), "")
	right.MatchId = "m1"
	same(t, "the corrected result is rated", r.rate(right).GetRated(), true)
}

func TestARefundGoesOnceToThoseWhoLostToTheCheater(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.set("above", 2500, 200)
		won, lost, race := r.play("eve mal", "ada bo"), r.play("cy dee", "eve fay"), r.play("gus", "above", "eve", "hal")
		same(r.t, "one who finished above her lost rating", gain(race.GetPlayers()[0]) < 0, true)
		games := r.rating("ranked", "ada")
		refunds := r.refund("ranked", "eve", won.GetMatchId(), lost.GetMatchId(), race.GetMatchId(), "unknown", r.play("ida", "jo").GetMatchId(), won.GetMatchId())
		same(r.t, "who had a loss back", []string{idsOf(refunds[0].GetPlayers()), idsOf(refunds[1].GetPlayers()), fmt.Sprint(len(refunds))}, []string{"ada bo", "hal", "2"})
		ada := r.rating("ranked", "ada")
		same(r.t, "ada", []any{ada.GetRating(), ada.GetDeviation(), ada.GetGames()}, []any{1500.0, games.GetDeviation(), int32(1)})
		same(r.t, "her history", r.history("ada")[0].GetCorrection(), lineupv1.Correction_REFUND)

		r.clock.Advance(time.Second)
		same(r.t, "a repeat", r.refund("ranked", "eve", won.GetMatchId()), refunds[:1])
		same(r.t, "the other cheater's", r.refund("ranked", "mal", won.GetMatchId()), refunds[:1])
		r.void(won)
		same(r.t, "ada, after a void too", r.rating("ranked", "ada").GetRating(), 1500)
		same(r.t, "refunds of a voided match", len(r.refund("ranked", "eve", won.GetMatchId())), 0)
	})
}

func TestErasedPlayersCountAsNewcomersAndLeaveNothing(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.set("bo", 2400, 50)
	cameBack := r.rating("ranked", "bo")
	req := r.result("ranked", "ada dee", "bo")
	req.Facts = &lineupv1.MatchFacts{Erased: []string{"bo", "erased:1"}, Absentees: []*lineupv1.Absentee{{PlayerId: "erased:1", TeammateId: "bo"}, {PlayerId: "cy", TeammateId: "bo"}}}
	answer := r.rate(req)
	same(t, "the reply's players", idsOf(answer.GetPlayers()), "ada cy dee")
	same(t, "ada's change", answer.GetPlayers()[0].GetAfter(), r.play("a b", "c").GetPlayers()[0].GetAfter())
	same(t, "the bo who came back", r.rating("ranked", "bo"), cameBack)
	same(t, "the alias", r.rating("ranked", "erased:1").GetGames(), 0)
	req.Facts = nil
	same(t, "a late repeat, which names the absentee", r.rate(req), answer)
}

func TestVoidingEverythingInAnyOrderLeadsBackToTheStart(t *testing.T) {
	seeds := 30
	if testing.Short() {
		seeds = 4
	}
	const everybody = "a b c d e f g h"
	for seed := range uint64(seeds) {
		r, twin, random := newRig(t, storetest.Bolt(t)), newRig(t, storetest.Bolt(t)), rand.New(rand.NewPCG(seed, 1))
		for _, each := range []*rig{r, twin} {
			each.configure(func(settings *playlist.Rating) { withTiers(settings); settings.Scores = seed%2 == 0 })
			for i, id := range strings.Fields(everybody)[2:] {
				each.set(id, 1250+150*float64(i), 70+20*float64(i))
			}
			each.play("c", "h")
		}
		counting, season := r.playAtRandom(random, strings.Fields(everybody))
		for next := int32(2); next <= season; next++ {
			twin.startSeason(next)
		}
		for _, i := range random.Perm(len(counting)) {
			r.void(counting[i])
		}
		nearly(t, fmt.Sprint("the ratings, with seed ", seed), r.ratings(everybody), twin.ratings(everybody))
		for ; season > 0; season-- {
			nearly(t, fmt.Sprint("a leaderboard, with seed ", seed), r.board(season).GetEntries(), twin.board(season).GetEntries())
		}
	}
}

// playAtRandom mixes results, voids, corrected results, refunds and resets, and returns the results that count at the end.
func (r *rig) playAtRandom(random *rand.Rand, ids []string) (counting []*lineupv1.RateResultResponse, season int32) {
	draw := func() *lineupv1.RateResultRequest {
		random.Shuffle(len(ids), func(i, k int) { ids[i], ids[k] = ids[k], ids[i] })
		size, sides := 1+random.IntN(2), make([]string, 2+random.IntN(2))
		for i := range sides {
			sides[i] = strings.Join(ids[i*size:(i+1)*size], " ")
		}
		req := scored(r.result("ranked", sides...), random)
		req.Sides[1].Place -= int32(random.IntN(6) / 5)
		req.Sides[0].Players[0].Leaver = random.IntN(8) == 0
		return req
	}
	season = 1
	for range 30 {
		switch roll, i := random.IntN(20), random.IntN(max(len(counting), 1)); {
		case roll < 12 || len(counting) == 0:
			counting = append(counting, r.rate(draw()))
		case roll < 16:
			r.void(counting[i])
			corrected := draw()
			corrected.MatchId, corrected.Revision = counting[i].GetMatchId(), counting[i].GetRevision()+1
			counting[i] = r.rate(corrected)
		case roll < 19:
			r.refund("ranked", counting[i].GetPlayers()[0].GetPlayerId(), counting[i].GetMatchId())
		default:
			season++
			r.startSeason(season)
		}
	}
	return counting, season
}
