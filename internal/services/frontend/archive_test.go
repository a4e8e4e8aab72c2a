package frontend

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func withoutArchive(f *Frontend) { f.options.Archive = nil }

func (r *rig) drain() {
	r.Helper()
	r.check(r.options.Archive.Drain(r.Context(), r.options.Runner.Partition()))
}

// expireAll passes the retention, and does all the work that is then due.
func (r *rig) expireAll() {
	r.Helper()
	r.clock.Advance(retention + time.Second)
	for range 2 { // A match goes once its server has been given back.
		due, err := r.options.Runner.Entries(r.Context(), lifecycle.DueIndex)
		r.check(err)
		for _, entry := range due {
			r.step(func(w *lifecycle.World) {
				if m := w.Reconcile(entry.Member).Match; m != nil {
					m.Releases = nil
				}
			})
		}
	}
}

func (r *rig) getMatch(credential, id string) *lineupv1.Match {
	r.Helper()
	return call[*lineupv1.Match](r, r.grpc, credential, &lineupv1.GetMatchRequest{Id: id})
}

func (r *rig) ratingOf(playerID string) *lineupv1.Rating {
	r.Helper()
	return call[*lineupv1.Rating](r, r.grpc, backendKey, &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: playerID})
}

func (r *rig) refuses(reason, credential string, request proto.Message) {
	r.Helper()
	_, err := r.try(r.grpc, credential, request)
	r.wantReason(fmt.Sprint(proto.MessageName(request), request), err, reason)
}

func TestAMatchReadsTheSameFromTheArchive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "ada", Rating: new(1560.0)})
	first := r.queue("duel", "ada")
	r.clock.Advance(7 * time.Second)
	id := r.begin(r.claim("duel", first, r.queue("duel", "bo")))
	credential := lifecycle.MatchCredential(r.matchOf("ada"))
	if during := fmt.Sprint(r.getMatch(r.token("bo"), id)); strings.Contains(during, "rating") || strings.Contains(during, "win_chance") {
		t.Errorf("a player is shown ratings while they play: %s", during)
	}
	r.do(serverKey, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: "bo"})
	outcome := call[*lineupv1.RateResultResponse](r, r.grpc, credential, result("duel", id, "ada", "bo"))

	callers := []string{backendKey, viewerKey, serverKey, credential, r.token("ada"), r.token("bo")}
	var before []*lineupv1.Match
	for _, caller := range callers {
		shown := r.getMatch(caller, id)
		shown.Credential = ""
		for _, seat := range append(shown.Departed, append(shown.Sides[0].Players, shown.Sides[1].Players...)...) {
			seat.JoinToken = ""
		}
		before = append(before, shown)
	}
	r.drain()
	r.expireAll()
	r.refuses("UNKNOWN_MATCH", backendKey, &lineupv1.EndMatchRequest{Id: id})
	for i, caller := range callers {
		if after := r.getMatch(caller, id); !proto.Equal(after, before[i]) {
			t.Errorf("caller %d is shown\n%v\nand was shown\n%v", i, after, before[i])
		}
	}
	r.refuses("UNKNOWN_MATCH", r.token("cy"), &lineupv1.GetMatchRequest{Id: id})
	r.refuses("FORBIDDEN", r.elsewhere(), &lineupv1.GetMatchRequest{Id: id})

	shown := before[1]
	side := shown.Sides[0]
	if len(side.Players) == 0 {
		side = shown.Sides[1]
	}
	same(r, "ada's seat", fmt.Sprint(side.Players[0].GetRating(), side.Players[0].Waited.AsDuration()), "1560 7s")
	same(r, "her side's chance", math.Round(side.GetWinChance()*1000), 546)
	same(r, "who left", shown.Departed[0].Id, "bo")
	same(r, "the result", proto.Equal(shown.Results[0].Outcome, outcome), true)
	same(r, "a late repeat", proto.Equal(call[*lineupv1.RateResultResponse](r, r.grpc, credential, result("", id, "ada", "bo")), outcome), true)
	r.refuses("RESULT_CONFLICT", credential, result("", id, "bo", "ada"))
}

func TestAResultAfterTheRetentionIsHeldAgainstTheArchivedMatch(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.running("ada", "bo")
	r.do(serverKey, &lineupv1.EndMatchRequest{Id: id})
	r.expireAll()
	// The archive does not have it yet, and saying that there is no such match would be wrong.
	r.refuses("UNAVAILABLE", viewerKey, &lineupv1.GetMatchRequest{Id: id})
	r.refuses("UNAVAILABLE", backendKey, result("duel", id, "ada", "cy"))
	r.drain()
	r.refuses("WRONG_PLAYERS", serverKey, result("duel", id, "ada", "cy"))
	r.do(serverKey, result("", id, "ada", "bo"))
	r.drain()
	same(r, "its results", len(r.getMatch(viewerKey, id).Results), 1)
	same(r, "ada's games", r.ratingOf("ada").Games, 1)
}

func TestAPlayersPastIsTheirsAndKeepsHiddenRatingsHidden(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		declined := r.offered("ada", "bo")
		r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: declined, PlayerId: "bo"})
		r.clock.Advance(time.Second)
		r.do(backendKey, &lineupv1.CancelTicketRequest{Id: call[*lineupv1.PlayerStatus](r, via, backendKey, &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"}).Ticket.Id})
		r.clock.Advance(time.Second)
		casual := r.begin(r.claim("casual", r.queue("casual", "ada"), r.queue("casual", "cy")))
		r.do(serverKey, result("casual", casual, "ada", "cy"))
		r.clock.Advance(time.Second)
		r.do(backendKey, result("duel", "elsewhere", "di", "ada"))
		r.drain()

		var listed []*lineupv1.Match
		for request := (&lineupv1.ListPlayerMatchesRequest{PlayerId: "ada", PageSize: 2}); ; {
			page := call[*lineupv1.ListPlayerMatchesResponse](r, via, r.token("ada"), request)
			if listed, request.PageToken = append(listed, page.Matches...), page.NextPageToken; request.PageToken == "" {
				break
			}
		}
		same(r, "her matches", []string{listed[0].Id, listed[1].Id, listed[2].Id}, []string{"elsewhere", casual, declined})
		same(r, "the changes of a ranked one", len(listed[0].Results[0].Outcome.Players), 2)
		if text := fmt.Sprint(listed[1]); strings.Contains(text, "rating") || strings.Contains(text, "win_chance") || len(listed[1].Results) != 1 {
			r.Errorf("she is shown an unranked match as %s", text)
		}
		if text := fmt.Sprint(listed[2]); strings.Contains(text, `"bo"`) || strings.Contains(text, "quality") {
			r.Errorf("she is shown a match that fell through as %s", text)
		}

		endings := func(id string) (words []string) {
			for _, t := range call[*lineupv1.ListPlayerTicketsResponse](r, via, r.token(id), &lineupv1.ListPlayerTicketsRequest{PlayerId: id}).Tickets {
				words = append(words, fmt.Sprint(t.Playlists, " ", t.State, " ", t.AtFault, " ", t.Message))
			}
			return words
		}
		same(r, "her tickets", endings("ada"), []string{"[casual] ASSIGNED false the server is ready", "[duel] CANCELLED false a player cancelled"})
		same(r, "his", endings("bo"), []string{"[duel] DECLINED true a player declined"})
		r.refuses("INVALID_FIELD", viewerKey, &lineupv1.ListPlayerMatchesRequest{PlayerId: "ada", PageToken: "e30"})
		r.refuses("INVALID_FIELD", viewerKey, &lineupv1.ListPlayerMatchesRequest{PlayerId: "ada", PageSize: 101})
	})
}

func TestWithNoArchiveNothingPilesUpAndTheCallsSaySo(t *testing.T) {
	t.Parallel()
	r := newRig(t, withoutArchive)
	id := r.running("ada", "bo")
	r.do(serverKey, result("duel", id, "ada", "bo"))
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "ada", Reason: "cheating"})
	r.changesNothing("the refusals", func() {
		for _, request := range []proto.Message{
			&lineupv1.ListPlayerMatchesRequest{PlayerId: "ada"}, &lineupv1.ListPlayerTicketsRequest{PlayerId: "ada"}, &lineupv1.ListActsRequest{},
			&lineupv1.BanPlayerRequest{PlayerId: "bo", Reason: "cheating", RefundSince: timestamppb.New(r.clock.Now())},
		} {
			r.refuses("NO_ARCHIVE", backendKey, request)
		}
	})
	backlog, err := r.options.Runner.Partition().ReadLog(r.Context(), lifecycle.BacklogLog, 0, 0)
	r.check(err)
	same(r, "the backlog's entries", backlog.Last, 0)
	r.expireAll()
	r.refuses("UNKNOWN_MATCH", backendKey, &lineupv1.GetMatchRequest{Id: id})
}

func TestWhileTheArchiveIsDownMatchesArePlayedAndRated(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.check(r.options.Archive.Close())
	r.do(serverKey, result("duel", r.running("ada", "bo"), "ada", "bo"))
	r.do(backendKey, result("duel", "elsewhere", "ada", "bo"))
	r.do(backendKey, &lineupv1.ErasePlayerRequest{PlayerId: "bo"})
	r.refuses("UNAVAILABLE", backendKey, &lineupv1.ListPlayerMatchesRequest{PlayerId: "ada"})

	back := archivetest.Open(t, r.archiveURL)
	r.check(back.Drain(r.Context(), r.options.Runner.Partition()))
	same(r, "the matches' players", archivetest.Rows(t, archivetest.Connect(t, r.archiveURL),
		`SELECT substr(player_id, 1, 7), count(*) FROM match_players GROUP BY 1 ORDER BY 1`), []string{"ada 2", "erased: 2"})
}

func TestABanEndsATicketAndRefusesNewOnesUntilItEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.offered("ada", "bo")
	own, other := lifecycle.SeatOf(r.matchOf("ada"), "ada").TicketId, lifecycle.SeatOf(r.matchOf("bo"), "bo").TicketId
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "ada", Reason: "aim bot", Until: timestamppb.New(r.clock.Now().Add(time.Hour))})
	ending := func(ticketID string) string {
		return fmt.Sprint(r.stored(ticketID).State, " ", lifecycle.Newest(r.stored(ticketID).Events).Reason)
	}
	same(r, "the tickets", []string{ending(own), ending(other)}, []string{"CANCELLED PLAYER_BANNED", "SEARCHING OPERATOR_CANCELLED"})
	same(r, "the match", r.getMatch(backendKey, id).State, lineupv1.Match_ABANDONED)
	status := call[*lineupv1.PlayerStatus](r, r.grpc, r.token("ada"), &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"})
	same(r, "what she is told", fmt.Sprint(status.Ban.GetReason(), status.CooldownUntil != nil), "aim botfalse")
	r.refuses("BANNED", r.token("ada"), ticketFor("casual", "ada"))
	r.refuses("BANNED", backendKey, ticketFor("pairs", "cy", "ada"))

	// Asking to be forgotten is no way round it.
	r.do(backendKey, &lineupv1.ErasePlayerRequest{PlayerId: "ada"})
	r.refuses("BANNED", r.token("ada"), ticketFor("casual", "ada"))
	r.clock.Advance(time.Hour)
	r.queue("duel", "ada")

	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "ada", Reason: "again"})
	r.clock.Advance(10 * 365 * 24 * time.Hour)
	r.refuses("BANNED", backendKey, ticketFor("duel", "ada"))
	r.do(operatorKey, &lineupv1.LiftBanRequest{PlayerId: "ada"})
	r.queue("duel", "ada")

	for _, request := range []*lineupv1.BanPlayerRequest{
		{PlayerId: "ada"},
		{Reason: "x"},
		{PlayerId: "ada", Reason: "x", Until: timestamppb.New(r.clock.Now())},
		{PlayerId: "ada", Reason: "x", Until: &timestamppb.Timestamp{Seconds: math.MaxInt64}},
		{PlayerId: "ada", Reason: "x", RefundSince: timestamppb.New(r.clock.Now().Add(time.Second))},
	} {
		r.refuses("INVALID_FIELD", operatorKey, request)
	}
}

func TestAnAbortedStartDoesNotQueueSomebodyWhoIsBannedMeanwhile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.running("ada", "bo")
	r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "ada", Reason: "aim bot"})
	r.do(serverKey, &lineupv1.AbortMatchRequest{Id: id})
	r.step(func(w *lifecycle.World) {
		_, _ = w.Player("ada"), w.Player("bo")
		if len(w.Missing()) == 0 {
			same(r, "who searches", []bool{w.Player("ada").TicketId != "", w.Player("bo").TicketId != ""}, []bool{false, true})
		}
	})
}

func TestAnOperatorsCooldownIsNotCutShortByALesserOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, day := r.running("ada", "bo"), r.clock.Now().Add(24*time.Hour)
	ticket := r.queue("duel", "ada")
	r.do(operatorKey, &lineupv1.SetCooldownRequest{PlayerId: "ada", Reason: "abuse", Duration: durationpb.New(24 * time.Hour)})
	same(r, "her ticket", lifecycle.Newest(r.stored(ticket).Events).Reason, lineupv1.Reason_OPERATOR_COOLDOWN)
	left := result("duel", id, "bo", "ada")
	left.Sides[1].Players[0].Leaver = true
	r.clock.Advance(time.Second)
	r.do(serverKey, left)
	r.pass(23*time.Hour, "p/ada")
	same(r, "its end", call[*lineupv1.PlayerStatus](r, r.grpc, viewerKey, &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"}).CooldownUntil.AsTime(), day)
	r.refuses("COOLDOWN", backendKey, ticketFor("duel", "ada"))
	r.drain()
	same(r, "the causes", archivetest.Rows(t, archivetest.Connect(t, r.archiveURL), `SELECT reason, match_id FROM cooldowns ORDER BY at`),
		[]string{"OPERATOR_COOLDOWN -", "LEFT_MATCH " + id})
	r.clock.Advance(time.Hour)
	r.queue("duel", "ada")
	r.refuses("INVALID_FIELD", operatorKey, &lineupv1.SetCooldownRequest{PlayerId: "ada", Reason: "abuse"})
	r.refuses("INVALID_FIELD", operatorKey, &lineupv1.SetCooldownRequest{PlayerId: "ada", Reason: "abuse", Duration: durationpb.New(-time.Second)})
}

func TestEveryActIsRecordedWithWhoAndWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.do(backendKey, result("duel", "m1", "ada", "bo"))
	requests := []proto.Message{
		&lineupv1.PausePlaylistRequest{Id: "duel", Reason: "1"}, &lineupv1.ResumePlaylistRequest{Id: "duel", Reason: "2"},
		&lineupv1.DrainRegionRequest{Id: "eu", Reason: "3"}, &lineupv1.ReopenRegionRequest{Id: "eu", Reason: "4"},
		&lineupv1.CancelTicketsRequest{Playlist: "duel", Reason: "5"},
		&lineupv1.SetCooldownRequest{PlayerId: "ada", Reason: "6", Duration: durationpb.New(time.Hour)}, &lineupv1.LiftCooldownRequest{PlayerId: "ada", Reason: "7"},
		&lineupv1.BanPlayerRequest{PlayerId: "ada", Reason: "8"}, &lineupv1.LiftBanRequest{PlayerId: "ada", Reason: "9"},
		&lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "m1", Reason: "10"}, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2, Reason: "11"},
		&lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "ada", Rating: new(1.0), Reason: "12"}, &lineupv1.ErasePlayerRequest{PlayerId: "cy", Reason: "13"},
		&lineupv1.CancelSeasonRequest{Playlist: "duel", Season: 3, Reason: "14"},
	}
	for _, request := range requests {
		r.clock.Advance(time.Second)
		r.do(backendKey, request)
	}
	r.refuses("UNKNOWN_PLAYLIST", backendKey, &lineupv1.ResumePlaylistRequest{Id: "nope"})
	r.drain()
	acts := call[*lineupv1.ListActsResponse](r, r.http, viewerKey, &lineupv1.ListActsRequest{}).Acts
	same(r, "how many there are", len(acts), len(lineupv1.Act_Action_name)-1)
	for i, act := range acts {
		// The reasons are the numbers of the actions.
		same(r, "an act", fmt.Sprint(int(act.Action), " ", act.By[:8], r.clock.Now().Sub(act.At.AsTime())), fmt.Sprint(act.Reason, " backend:", time.Duration(i)*time.Second))
	}
	same(r, "those about her", len(call[*lineupv1.ListActsResponse](r, r.http, viewerKey, &lineupv1.ListActsRequest{PlayerId: "ada"}).Acts), 5)
}

// traces returns where an id is still to be found: in the store's records, the feed as it is read, and the archive's files.
func (r *rig) traces(id string) (places []string) {
	r.Helper()
	note := func(place string, content string) {
		if strings.Contains(content, id) {
			places = append(places, place)
		}
	}
	for name := range r.store.names.Range {
		partition := r.store.Store.Partition(name.(string))
		r.check(partition.Keys(r.Context(), "", func(keys []string) error {
			records, err := partition.Get(r.Context(), keys...)
			for i, record := range records {
				note(keys[i], keys[i]+string(record.Value))
			}
			return err
		}))
	}
	events, _, err := r.options.Runner.ReadFeed(r.Context(), 0, 1000)
	r.check(err)
	for _, event := range events {
		note(fmt.Sprint("the feed: ", event), fmt.Sprint(event))
	}
	for _, suffix := range []string{"", "-wal"} {
		content, _ := os.ReadFile(strings.TrimPrefix(r.archiveURL, "sqlite:") + suffix)
		note("the archive"+suffix, string(content))
	}
	return places
}

func TestErasureLeavesNoTraceThoughAMatchIsStillRunning(t *testing.T) {
	t.Parallel()
	const gone = "forget-me"
	r := newRig(t)
	r.do(serverKey, result("duel", r.running(gone, "bo"), gone, "bo"))
	r.do(backendKey, result("duel", "elsewhere", "bo", gone))
	r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "elsewhere", Reason: "a bug"})
	r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: r.offered(gone, "cy"), PlayerId: gone})
	r.do(operatorKey, &lineupv1.LiftCooldownRequest{PlayerId: gone, Reason: gone + " lost their link"})
	former := r.party("di", gone)
	r.do(backendKey, &lineupv1.LeavePartyRequest{Id: former, PlayerId: gone})
	running := r.hostedBy(gone, "ed")
	inFlight := r.running(gone, "bo")
	party := r.party(gone, "flo")
	r.invite(r.party("gus"), gone)
	r.drain()
	if places := fmt.Sprint(r.traces(gone)); !strings.Contains(places, "the archive") || !strings.Contains(places, "the feed") {
		t.Fatalf("before the erasure they are only in %s", places)
	}

	r.clock.Advance(time.Second)
	r.do(backendKey, &lineupv1.ErasePlayerRequest{PlayerId: gone})
	r.clock.Advance(time.Second)
	same(r, "who leads her party", call[*lineupv1.Party](r, r.grpc, backendKey, &lineupv1.GetPartyRequest{Id: party}).LeaderId, "flo")
	left := result("duel", inFlight, "bo", gone)
	left.Sides[1].Players[0].Leaver = true
	before := r.ratingOf("bo").Rating
	r.do(serverKey, left)
	r.do(serverKey, left)
	r.do(serverKey, &lineupv1.EndMatchRequest{Id: running})
	same(r, "her games", r.ratingOf(gone).TotalGames, 0)
	same(r, "that he has his win", r.ratingOf("bo").Rating > before, true)
	next, err := r.grpc.start(r.Context(), backendKey, &lineupv1.WatchPartyRequest{Id: former})
	r.check(err)
	for _, shown := range []proto.Message{r.getMatch(viewerKey, inFlight), must(next()), must(next()), must(next()), must(next())} {
		if strings.Contains(fmt.Sprint(shown), gone) {
			t.Errorf("a reply names her: %v", shown)
		}
	}

	r.drain()
	r.expireAll()
	// A party that she had left before is not known to her record. It hides her as it is read, and is gone within the hour.
	same(r, "where she is", r.traces(gone), []string{lifecycle.PartyKey(former)})

	// The result can still be corrected, by her id or her alias, and neither brings her back.
	alias := lifecycle.Alias(inFlight, gone)
	for i, corrected := range []*lineupv1.RateResultRequest{result("duel", inFlight, gone, "bo"), result("duel", inFlight, "bo", alias)} {
		r.do(operatorKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: inFlight, Reason: fmt.Sprint("bug ", i)})
		same(r, "the revision", call[*lineupv1.RateResultResponse](r, r.grpc, backendKey, corrected).Revision, uint32(i+1))
		r.drain()
		same(r, "where she is then", r.traces(gone), []string{lifecycle.PartyKey(former)})
	}
	repeat := call[*lineupv1.RateResultResponse](r, r.grpc, serverKey, result("duel", inFlight, alias, "bo"))
	same(r, "a repeat under her alias", fmt.Sprint(repeat.Revision, repeat.Voided), "1 true")

	// Coming back is starting anew.
	r.do(serverKey, result("duel", r.running(gone, "bo"), gone, "bo"))
	r.drain()
	same(r, "her games since", r.ratingOf(gone).TotalGames, 1)
	same(r, "her matches", len(call[*lineupv1.ListPlayerMatchesResponse](r, r.grpc, viewerKey, &lineupv1.ListPlayerMatchesRequest{PlayerId: gone}).Matches), 1)
}

func must(message proto.Message, err error) proto.Message {
	if err != nil {
		panic(err)
	}
	return message
}

// heldUp does something between a result's checks and its rating.
type heldUp struct {
	lineupv1.RatingServiceClient
	meanwhile *func()
}

func (h heldUp) RateResult(ctx context.Context, request *lineupv1.RateResultRequest, options ...grpc.CallOption) (*lineupv1.RateResultResponse, error) {
	(*h.meanwhile)()
	return h.RatingServiceClient.RateResult(ctx, request, options...)
}

func TestWhatComesWhileAResultIsBeingRatedStillHolds(t *testing.T) {
	t.Parallel()
	var meanwhile func()
	r := newRig(t, func(f *Frontend) { f.options.Ratings = heldUp{f.options.Ratings, &meanwhile} })

	meanwhile = func() { r.do(backendKey, &lineupv1.ErasePlayerRequest{PlayerId: "ada"}) }
	r.do(serverKey, result("duel", r.running("ada", "bo"), "ada", "bo"))
	same(r, "the games of one who was erased", r.ratingOf("ada").TotalGames, 0)

	meanwhile = func() {
		r.do(operatorKey, &lineupv1.BanPlayerRequest{PlayerId: "cy", Reason: "aim bot", RefundSince: timestamppb.New(r.clock.Now().Add(-time.Hour))})
	}
	r.do(serverKey, result("duel", r.running("cy", "di"), "cy", "di"))
	same(r, "the rating of one who lost to a cheater", math.Round(r.ratingOf("di").Rating), 1500)
	r.refuses("NOT_PLACED", backendKey, &lineupv1.GetRankRequest{Playlist: "duel", PlayerId: "cy"})
}
