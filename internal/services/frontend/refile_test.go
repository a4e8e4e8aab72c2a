package frontend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func bySide(matchID, winner, loser string) *lineupv1.RateResultRequest {
	return &lineupv1.RateResultRequest{MatchId: matchID, Sides: []*lineupv1.ResultSide{{Name: winner, Place: 1}, {Name: loser, Place: 2}}}
}

func (r *rig) erase(playerID string) {
	r.Helper()
	r.clock.Advance(time.Second)
	r.do(backendKey, &lineupv1.ErasePlayerRequest{PlayerId: playerID})
	r.clock.Advance(time.Second)
}

func (r *rig) archived(query string) []string {
	r.Helper()
	r.drain()
	return archivetest.Rows(r, archivetest.Connect(r, r.archiveURL), query)
}

func TestALateRepeatIsOneThoughAnAliasSortsElsewhere(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	asked := &lineupv1.CreateMatchRequest{Playlist: "pairs", Rated: true, Sides: sidesOf("ada bo", "cy di")}
	id := r.begin(call[*lineupv1.Match](r, r.grpc, backendKey, asked).Id)
	filed := bySide(id, "team_1", "team_2")
	r.do(serverKey, filed)
	r.erase("ada")
	r.expireAll()
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "pairs", MatchId: id, Reason: "a bug"})
	r.drain()
	for range 2 {
		repeat := call[*lineupv1.RateResultResponse](r, r.grpc, serverKey, filed)
		same(r, "the revision, and that it is void", fmt.Sprint(repeat.Revision, repeat.Voided), "0 true")
		slices.Reverse(filed.Sides)
	}
}

func TestALateRepeatNeedsNoScoresThoughAPlayerIsErased(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.begin(call[*lineupv1.Match](r, r.grpc, backendKey, &lineupv1.CreateMatchRequest{Playlist: "duel", Rated: true, Sides: sidesOf("ada", "bo")}).Id)
	scored := result("duel", id, "ada", "bo")
	scored.Sides[0].Players[0].Score, scored.Sides[1].Players[0].Score = new(7.0), new(3.0)
	r.do(serverKey, scored)
	r.erase("ada")
	r.expireAll()
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: id, Reason: "a bug"})
	r.drain()
	repeat := call[*lineupv1.RateResultResponse](r, r.grpc, serverKey, bySide(id, "team_1", "team_2"))
	same(r, "the revision, and that it is void", fmt.Sprint(repeat.Revision, repeat.Voided), "0 true")
}

func TestAResultIsCorrectedWithTheAliasThatItsMatchShows(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"in the store", "in the archive", "made elsewhere"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			r, id := newRig(t), "elsewhere"
			if where != "made elsewhere" {
				id = r.running("ada", "bo")
			}
			r.do(backendKey, result("duel", id, "ada", "bo"))
			if r.erase("ada"); where != "in the store" {
				r.expireAll()
			}
			r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: id, Reason: "swapped"})
			r.drain()
			alias := r.getMatch(backendKey, id).Results[0].Sides[0].Players[0].Id
			same(r, "that it is an alias", strings.HasPrefix(alias, "erased:"), true)
			r.do(backendKey, result("duel", id, "bo", alias))
			for _, table := range []string{"match_players", "result_players"} {
				same(r, table, r.archived(`SELECT DISTINCT player_id FROM `+table+` ORDER BY 1`), []string{"bo", alias})
			}
			same(r, "the games of each", []int32{r.ratingOf("bo").TotalGames, r.ratingOf("ada").TotalGames, r.ratingOf(alias).TotalGames}, []int32{1, 0, 0})
			results := r.getMatch(backendKey, id).Results
			same(r, "which is void", []bool{results[0].Outcome.Voided, results[1].Outcome.Voided}, []bool{true, false})
		})
	}
}

func TestCorrectingAMatchFromElsewhereBringsNobodyBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(backendKey, result("duel", "elsewhere", "erase-me", "bo"))
	r.erase("erase-me")
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "elsewhere", Reason: "swapped"})
	r.do(backendKey, result("duel", "elsewhere", "bo", "erase-me"))
	r.drain()
	r.expireAll()
	same(r, "where she is", r.traces("erase-me"), nil)
}

func TestAVoidThatOvertakesItsResultLeavesTheMatchWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.running("ada", "bo")
	// The frontend that passed this on died before it could end the match.
	_, err := r.options.Ratings.RateResult(r.Context(), result("duel", id, "ada", "bo"))
	r.check(err)
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: id, Reason: "a bug"})
	r.do(serverKey, result("duel", id, "ada", "bo"))
	same(r, "its seats", r.archived(`SELECT m.map, p.side FROM matches m JOIN match_players p ON p.match_id = m.id ORDER BY 2`), []string{"harbour team_1", "harbour team_2"})
}

func TestAPlayerIsToldHowTheyDidAgainstBots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for want, order := range map[lineupv1.PlayerResult_Outcome][2]string{lineupv1.PlayerResult_WON: {"team_1", "team_2"}, lineupv1.PlayerResult_LOST: {"team_2", "team_1"}} {
		asked := &lineupv1.CreateMatchRequest{Playlist: "duel", Sides: append(sidesOf("ada"), &lineupv1.CreateMatchRequest_Side{Bots: 1})}
		r.do(serverKey, bySide(r.begin(call[*lineupv1.Match](r, r.grpc, backendKey, asked).Id), order[0], order[1]))
		same(r, "the outcome", call[*lineupv1.PlayerStatus](r, r.grpc, viewerKey, &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"}).Result.Outcome, want)
	}
}

func TestAnEndedTicketDoesNotNameAnErasedPlayer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.queue("pairs", "ada", "bo")
	r.erase("ada")
	shown := call[*lineupv1.Ticket](r, r.grpc, r.token("bo"), &lineupv1.GetTicketRequest{Id: id})
	alias := lifecycle.Alias(id, "ada")
	same(r, "its players, and who ended it", append(lifecycle.PlayerIDs(shown.Players), shown.LastEvent.AtFault...), []string{alias, "bo", alias})
}

func TestPlaylistsMayShareTheIDOfAMatchFromElsewhere(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(backendKey, result("duel", "1001", "erase-me", "bo"))
	r.clock.Advance(time.Second)
	r.do(backendKey, result("pairs", "1001", "cy", "di"))
	r.drain()
	playlistFor := func(credential, playlist string) string {
		return call[*lineupv1.Match](r, r.grpc, credential, &lineupv1.GetMatchRequest{Id: "1001", Playlist: playlist}).Playlist
	}
	same(r, "the newest, the one asked for, and a player's own",
		[]string{playlistFor(viewerKey, ""), playlistFor(viewerKey, "duel"), playlistFor(r.token("bo"), "")}, []string{"pairs", "duel", "duel"})

	r.erase("erase-me")
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "1001", Reason: "swapped"})
	r.do(backendKey, result("duel", "1001", "bo", "erase-me"))
	r.drain()
	r.expireAll()
	same(r, "where she is", r.traces("erase-me"), nil)
}

func TestARefusedResultDoesNotCloseAttendance(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*lineupv1.RateResultRequest){
		"a participation": func(f *lineupv1.RateResultRequest) { f.Sides[0].Players[0].Participation = new(7.0) },
		"a score":         func(f *lineupv1.RateResultRequest) { f.Sides[0].Players[0].Score = new(1e300) },
		"a revision":      func(f *lineupv1.RateResultRequest) { f.Revision = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			spoilt := result("duel", r.running("ada", "bo"), "ada", "bo")
			spoil(spoilt)
			r.changesNothing("the refusal", func() { r.refuses("INVALID_FIELD", backendKey, spoilt) })
		})
	}
}

func TestAMatchFromElsewhereHasThePlayersOfItsLatestResult(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	refile := func(reason, winner, loser string) {
		r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "elsewhere", Reason: reason})
		r.do(backendKey, result("duel", "elsewhere", winner, loser))
		r.drain()
	}
	r.do(backendKey, result("duel", "elsewhere", "ada", "bo"))
	refile("it was not ada", "erase-me", "bo")
	m := r.getMatch(r.token("erase-me"), "elsewhere")
	same(r, "the winner, the loser and the other", []string{m.Sides[0].Players[0].Id, m.Sides[1].Players[0].Id, m.Departed[0].Id}, []string{"erase-me", "bo", "ada"})

	r.erase("erase-me")
	r.expireAll()
	refile("swapped", "bo", "erase-me")
	r.expireAll()
	same(r, "where she is", r.traces("erase-me"), nil)
}

func TestVoidingAPrunedMatchBringsNobodyBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.running("erase-me", "bo")
	r.do(serverKey, result("duel", id, "erase-me", "bo"))
	r.erase("erase-me")
	r.pass(time.Hour, lifecycle.MatchKey(id))
	r.drain()
	_, err := r.options.Archive.Prune(r.Context(), r.clock.Now())
	r.check(err)

	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: id, Reason: "swapped"})
	r.drain()
	same(r, "the void that its loser reads", r.getMatch(r.token("bo"), id).Results[0].Corrections[0].Reason, "swapped")
	r.do(serverKey, result("duel", id, "erase-me", "bo"))
	r.do(backendKey, result("duel", id, "bo", "erase-me"))
	r.drain()
	r.expireAll()
	same(r, "where she is, and his games", fmt.Sprint(r.traces("erase-me"), r.ratingOf("bo").TotalGames), "[] 1")
}

func TestACorrectionThatOutrunsTheArchiveBringsNobodyBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Only the ratings know of it, as after a replay.
	_, err := r.options.Ratings.RateResult(r.Context(), result("duel", "replayed", "erase-me", "bo"))
	r.check(err)
	r.erase("erase-me")
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "replayed", Reason: "swapped"})
	r.do(backendKey, result("duel", "replayed", "bo", "erase-me"))
	r.drain()
	r.expireAll()
	same(r, "where she is, and their games", fmt.Sprint(r.traces("erase-me"), r.ratingOf("erase-me").TotalGames, r.ratingOf("bo").TotalGames), "[] 0 1")
}

func TestAMatchsCredentialCannotUndoAVoid(t *testing.T) {
	t.Parallel()
	for _, forgotten := range []bool{false, true} {
		r := newRig(t)
		id := r.running("ada", "bo")
		credential, filed := r.getMatch(backendKey, id).Credential, result("duel", id, "ada", "bo")
		r.do(credential, filed)
		if r.drain(); forgotten {
			r.expireAll()
		}
		r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: id, Reason: "rigged"})
		same(r, "that its repeat is void", call[*lineupv1.RateResultResponse](r, r.grpc, credential, filed).Voided, true)
		filed.Sides[1].Place = 3
		r.refuses("RESULT_CONFLICT", credential, filed)
		same(r, "the backend's revision", call[*lineupv1.RateResultResponse](r, r.grpc, backendKey, filed).Revision, 1)
	}
}
