package frontend

import (
	"strings"
	"testing"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func TestASecondBanAnnouncesNoRefundAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	filed := &lineupv1.RateResultRequest{Playlist: "duel", MatchId: "elsewhere"}
	for i, id := range strings.Fields("first p2 p3 fourth fifth last") {
		filed.Sides = append(filed.Sides, &lineupv1.ResultSide{Place: int32(i + 1), Players: []*lineupv1.ResultPlayer{{Id: id}}})
	}
	r.do(backendKey, filed)
	for _, id := range []string{"fifth", "first"} {
		r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: id, Reason: "aim bot", RefundSince: lifecycle.Timestamp(1)})
	}
	r.drain()
	var refunds [][]string
	for _, c := range r.getMatch(viewerKey, "elsewhere").Results[0].Corrections {
		refunds = append(refunds, lifecycle.PlayersIn(c))
	}
	same(r, "the refunds", refunds, [][]string{{"last"}, {"fifth", "fourth"}})
}

func TestSettingARatingPutsNoBannedPlayerOnALeaderboard(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "mal", Reason: "aim bot"})
	r.erase("mal")
	for _, id := range []string{"mal", "bo"} {
		r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: id, Volatility: new(0.07), Games: new(int32(20))})
	}
	board := call[*lineupv1.Leaderboard](r, r.grpc, viewerKey, &lineupv1.GetLeaderboardRequest{Playlist: "duel"})
	same(r, "the leaderboard", lifecycle.PlayersIn(board), []string{"bo"})
	same(r, "the act", r.archived(`SELECT details FROM acts WHERE player_id = 'bo'`), []string{`{"games":"20","volatility":"0.07"}`})
}

func TestAChangedBanGoesOnRefundingAndANewOneDoesNot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "mal", Reason: "aim bot", RefundSince: lifecycle.Timestamp(1)})
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "mal", Reason: "and a wall hack"})
	r.do(backendKey, result("duel", "m1", "mal", "ada"))
	r.do(operatorKey, &lineupv1.LiftBanRequest{PlayerId: "mal"})
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "mal", Reason: "abuse"})
	r.do(backendKey, result("duel", "m2", "mal", "bo"))
	same(r, "who is below 1500", []bool{r.ratingOf("ada").Rating < 1499.99, r.ratingOf("bo").Rating < 1499.99}, []bool{false, true})
}
