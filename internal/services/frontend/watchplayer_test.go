package frontend

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// eachStream is eachTransport with WebSocket too.
func eachStream(t *testing.T, test func(r *rig, via transport), tweaks ...func(*Frontend)) {
	t.Helper()
	eachTransport(t, test, tweaks...)
	t.Run("websocket", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, tweaks...)
		test(r, r.socket())
	})
}

// client follows a player as a game would, and remembers nothing but its cursor.
type client struct {
	watcher[*lineupv1.PlayerEvent]
	via        transport
	id, cursor string
}

func (r *rig) follow(via transport, credential, id string) *client {
	r.Helper()
	c := &client{via: via, id: id}
	c.r, c.credential = r, credential
	return c.connect()
}

func (c *client) connect() *client {
	c.r.Helper()
	c.watcher = watch[*lineupv1.PlayerEvent](c.r, c.via, c.credential, &lineupv1.WatchPlayerRequest{PlayerId: c.id, After: c.cursor})
	return c
}

func (c *client) take() *lineupv1.PlayerEvent {
	c.r.Helper()
	event := c.next()
	c.cursor = event.Cursor
	return event
}

func (c *client) expect(changes string) *lineupv1.PlayerStatus {
	c.r.Helper()
	event := c.take()
	if got := strings.Trim(fmt.Sprint(event.Changes), "[]"); got != changes {
		c.r.Fatalf("%s got the changes %q, want %q: %v", c.id, got, changes, event.Status)
	}
	same(c.r, "the event's time", event.At.AsTime(), c.r.clock.Now())
	return event.Status
}

// until skips events that may or may not have been merged.
func (c *client) until(change lineupv1.PlayerEvent_Change) *lineupv1.PlayerStatus {
	c.r.Helper()
	for {
		if event := c.take(); slices.Contains(event.Changes, change) {
			return event.Status
		}
	}
}

func TestAPlayersStreamGoesFromAnInvitationToAResult(t *testing.T) {
	eachStream(t, func(r *rig, via transport) {
		ada, token := r.token("ada"), r.token("bo")
		bo := r.follow(via, token, "bo")
		same(r, "whose status", bo.expect("").PlayerId, "bo")
		party := r.party("ada")
		r.do(ada, &lineupv1.InviteToPartyRequest{Id: party, InviteeId: "bo"})
		invitation := bo.expect("INVITATIONS").InvitedBy[0]
		same(r, "the invitation", []string{invitation.PartyId, invitation.InviterId}, []string{party, "ada"})
		r.do(token, &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})
		same(r, "the members", lifecycle.PlayerIDs(bo.expect("INVITATIONS PARTY").Party.Members), []string{"ada", "bo"})
		r.do(ada, &lineupv1.JoinPartyRequest{Id: party, Player: &lineupv1.Player{Latency: map[string]float64{"eu": 9}, Avoid: []string{"nemesis"}}})
		r.shows("a party-mate", bo.expect("PARTY"), "nemesis", false)

		ticket := call[*lineupv1.Ticket](r, r.grpc, ada, &ticketRequest{Playlists: []string{"pairs"}, PartyId: party}).Id
		same(r, "the party's ticket", bo.expect("TICKET").Ticket.Id, ticket)
		match := r.claim("pairs", ticket, r.queue("pairs", "stranger 1", "stranger 2"))
		status := bo.expect("TICKET READY_CHECK")
		r.shows("a ready check", status, "stranger", false)
		check := status.ReadyCheck
		same(r, "the check", fmt.Sprint(check.MatchId, check.MustAnswer, check.Deadline.AsTime().Sub(r.clock.Now())), fmt.Sprint(match, true, 20*time.Second))
		r.do(ada, &lineupv1.AcceptMatchRequest{Id: match})
		later := bo.expect("TICKET").ReadyCheck
		same(r, "the check after another's answer", fmt.Sprint(later.Id, later.MustAnswer, later.Accepted), fmt.Sprint(check.Id, true, 1))
		r.do(token, &lineupv1.AcceptMatchRequest{Id: match})
		same(r, "must answer again", bo.expect("TICKET READY_CHECK").ReadyCheck.MustAnswer, false)

		r.begin(match)
		status = bo.until(lineupv1.PlayerEvent_ASSIGNMENT)
		same(r, "the connection", status.Assignment.Connection, serverAddress)
		same(r, "whose tokens", slices.Collect(maps.Keys(status.Assignment.JoinTokens)), []string{"bo"})
		same(r, "the ticket's end", status.EndedTicket.State, lineupv1.Ticket_ASSIGNED)
		filed := result("pairs", match, "ada", "stranger 1")
		filed.Sides[0].Players = append(filed.Sides[0].Players, &lineupv1.ResultPlayer{Id: "bo"})
		filed.Sides[1].Players = append(filed.Sides[1].Players, &lineupv1.ResultPlayer{Id: "stranger 2"})
		reply := call[*lineupv1.RateResultResponse](r, r.grpc, serverKey, filed)
		status = bo.expect("RESULT ASSIGNMENT")
		same(r, "the outcome", fmt.Sprint(status.Result.Outcome, status.Result.Place, status.Result.Rated), "WON 1 true")
		same(r, "the change is the reply's", proto.Equal(status.Result.RatingChange, reply.Players[1]), true)
		r.shows("a finished match", status, serverAddress, false)

		r.do(serverKey, filed)
		r.do(ada, &lineupv1.KickFromPartyRequest{Id: party, MemberId: "bo"})
		same(r, "the party", bo.expect("PARTY").Party, nil)
	})
}

func TestAPlayerWhoComesBackIsToldWhatTheyMissedAndNothingTwice(t *testing.T) {
	eachStream(t, func(r *rig, via transport) {
		ada := r.follow(via, r.token("ada"), "ada")
		away := func(meanwhile func()) *client {
			ada.hangUp()
			meanwhile()
			return ada.connect()
		}
		ada.expect("")
		var match string
		first := away(func() { match = r.offered("ada", "bo") }).expect("TICKET READY_CHECK")
		away(func() { r.do(r.token("bo"), &lineupv1.DeclineMatchRequest{Id: match}) }).expect("TICKET READY_CHECK")
		second := away(func() { match = r.claim("duel", first.Ticket.Id, r.queue("duel", "cy")) }).expect("TICKET READY_CHECK")
		same(r, "the checks share an id", first.ReadyCheck.Id == second.ReadyCheck.Id, false)
		same(r, "must answer", away(func() {}).expect("").ReadyCheck.MustAnswer, true)

		missed := away(func() { r.do(serverKey, result("duel", r.begin(match), "cy", "ada")) }).expect("RESULT ENDED_TICKET TICKET READY_CHECK")
		same(r, "what was missed", fmt.Sprint(missed.EndedTicket.State, missed.Result.Outcome), "ASSIGNED LOST")
		same(r, "the rating fell", missed.Result.RatingChange.After.Rating < 1500, true)
		away(func() {}).expect("")
		r.follow(via, r.token("ada"), "ada").expect("RESULT ENDED_TICKET")

		forgotten := away(func() { r.pass(retention, lifecycle.PlayerKey("ada"), lifecycle.TicketKey(first.Ticket.Id)) }).expect("")
		same(r, "all is forgotten", proto.Equal(forgotten, &lineupv1.PlayerStatus{PlayerId: "ada"}), true)
	})
}

func TestACursorOfAnotherReleaseIsRead(t *testing.T) {
	status := &lineupv1.PlayerStatus{InvitedBy: []*lineupv1.Invitation{{PartyId: "p"}}, Ban: &lineupv1.Ban{Reason: "r"}}
	now := cursorOf(status)
	if len(now) != len(lineupv1.PlayerEvent_Change_name)-1 {
		t.Errorf("a cursor has %d parts, but the changes are %v", len(now), lineupv1.PlayerEvent_Change_name)
	}
	for text, want := range map[string]string{now.String() + "morepart": "[]", now.String()[:8]: "[BAN]", "": "[INVITATIONS BAN]"} {
		if before, err := parseCursor(text); err != nil || fmt.Sprint(now.changesSince(before)) != want {
			t.Errorf("after %q: got %v and %v, want %s", text, now.changesSince(before), err, want)
		}
	}
}

func TestAPlayerIsToldOfAnAbortedStartAndOfACooldownsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.configure(`playlists: [{id: duel, teams: {count: 2, size: 1}, accept: {cooldowns: [20ms]}}]`)
	match := r.running("ada", "bo")
	ada, bo := r.follow(r.grpc, r.token("ada"), "ada"), r.follow(r.grpc, r.token("bo"), "bo")
	old := ada.expect("ENDED_TICKET ASSIGNMENT").EndedTicket
	bo.take()
	r.do(serverKey, &lineupv1.AbortMatchRequest{Id: match, AtFault: []string{"bo"}})
	again := ada.expect("TICKET ASSIGNMENT").Ticket
	same(r, "the new ticket", fmt.Sprint(again.LastEvent.Reason, again.Id != old.Id, again.QueuedAt.AsTime()), fmt.Sprint(lineupv1.Reason_START_ABORTED, true, old.QueuedAt.AsTime()))
	bo.expect("ASSIGNMENT COOLDOWN")
	r.clock.Advance(20 * time.Millisecond)
	same(r, "the cooldown", bo.expect("COOLDOWN").CooldownUntil, nil)
}

func TestAPlayersStreamIsEnoughToHost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.configure(`playlists: [{id: hosted, teams: {size: 3}, accept: {timeout: 0s}, allocator: {type: listen}}]`)
	match := r.claim("hosted", r.queue("hosted", "ada"), r.queue("hosted", "bo"), r.queue("hosted", "cy"))
	ada, bo, cy := r.follow(r.grpc, r.token("ada"), "ada"), r.follow(r.grpc, r.token("bo"), "bo"), r.follow(r.grpc, r.token("cy"), "cy")
	same(r, "the match to host", ada.expect("TICKET HOST_REQUEST").HostRequest.MatchId, match)
	r.shows("a guest's status", bo.expect("TICKET"), `"ada"`, false)
	cy.take()
	r.do(ada.credential, &lineupv1.ReportHostRequest{Id: match, Connection: "at-ada"})
	ada.expect("ENDED_TICKET TICKET HOST_REQUEST ASSIGNMENT")
	bo.take()
	same(r, "the first host", cy.expect("ENDED_TICKET TICKET ASSIGNMENT").Assignment.Connection, "at-ada")

	r.clock.Advance(time.Minute)
	ada.hangUp()
	ada.connect().expect("")
	same(r, "the host's last sign of life", r.matchOf("ada").HeardAt, r.clock.Now().UnixMicro())

	r.do(ada.credential, &lineupv1.LeaveMatchRequest{Id: match})
	bo.expect("HOST_REQUEST ASSIGNMENT")
	same(r, "between two hosts", cy.expect("ASSIGNMENT").Assignment.Connection, "")
	r.do(bo.credential, &lineupv1.ReportHostRequest{Id: match, Connection: "at-bo"})
	same(r, "the second host", cy.expect("ASSIGNMENT").Assignment.Connection, "at-bo")
}

func TestOnlyAViewerWatchesAPlayerUnnoticedOrSeesMoreThanTheyDo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for name, credential := range map[string]string{"player": r.token("player"), "backend": backendKey, "viewer": viewerKey} {
		ticket := call[*lineupv1.Ticket](r, r.grpc, r.token(name), ticketFor("casual", name)).Id
		r.clock.Advance(time.Minute)
		c := r.follow(r.grpc, credential, name)
		same(r, name+" sees the rating", c.expect("TICKET").Ticket.LastEvent.Searches[0].Rating != nil, name == "viewer")
		same(r, name+" keeps the ticket", r.stored(ticket).WatchedUntil > r.clock.Now().UnixMicro(), name != "viewer")
		match := r.begin(r.claim("casual", ticket, r.queue("casual", "rival")))
		same(r, name+" sees the token", len(c.until(lineupv1.PlayerEvent_ASSIGNMENT).Assignment.JoinTokens) == 1, name != "viewer")
		r.do(serverKey, result("casual", match, name, "rival"))
		own := c.expect("RESULT ASSIGNMENT").Result
		same(r, name+" sees the outcome and the change", fmt.Sprint(own.Outcome, own.RatingChange != nil), fmt.Sprint("WON ", name == "viewer"))
	}
	r.configure(`playlists: [{id: duel, teams: {count: 2, size: 1}}]`)
	same(r, "the change once its playlist is gone", r.follow(r.grpc, r.token("rival"), "rival").take().Status.Result.RatingChange, nil)
}

func TestAPlayersStreamIsLimitedLapsesAndStops(t *testing.T) {
	eachStream(t, func(r *rig, via transport) {
		var streams []*client
		for range playerStreams {
			streams = append(streams, r.follow(via, r.tokenFor("ada", time.Minute), "ada"))
			streams[len(streams)-1].take()
		}
		r.refused(via, r.token("ada"), &lineupv1.WatchPlayerRequest{PlayerId: "ada"}, "TOO_MANY_STREAMS")
		streams[0].hangUp()
		r.eventually("a stream that is hung up counts no more", func() bool {
			_, err := r.try(via, r.tokenFor("ada", 48*time.Hour), &lineupv1.WatchPlayerRequest{PlayerId: "ada"})
			r.clock.Advance(50 * time.Millisecond) // for the rate limit
			return err == nil
		})
		bo := r.follow(via, r.token("bo"), "bo")
		bo.take()
		r.clock.Advance(time.Hour)
		_, err := streams[1].rest()
		r.wantReason("a lapsed token", err, "TOKEN_EXPIRED")
		r.stop()
		_, err = bo.rest()
		r.wantReason("a stopping frontend", err, "UNAVAILABLE")
	})
}

// callCounter counts the reads and commits that concern a ticket or a player.
type callCounter struct {
	store.Store
	reads, commits atomic.Int64
}

type countedPartition struct {
	store.Partition
	counter *callCounter
}

func (c *callCounter) Partition(name string) store.Partition {
	return countedPartition{c.Store.Partition(name), c}
}

func isPersonal(key string) bool {
	return strings.HasPrefix(key, lifecycle.TicketKey("")) || strings.HasPrefix(key, lifecycle.PlayerKey(""))
}

func (p countedPartition) Get(ctx context.Context, keys ...string) ([]store.Record, error) {
	if slices.ContainsFunc(keys, isPersonal) {
		p.counter.reads.Add(1)
	}
	return p.Partition.Get(ctx, keys...)
}

func (p countedPartition) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	for _, txn := range txns {
		if slices.ContainsFunc(txn.Put, func(put store.Put) bool { return isPersonal(put.Key) }) {
			p.counter.commits.Add(1)
		}
	}
	return p.Partition.Commit(ctx, txns...)
}

// The streams are on a frontend of their own, so all that it asks of the store is theirs.
func TestAPlayersStreamAsksOfTheStoreWhatATicketsDoes(t *testing.T) {
	t.Parallel()
	shared := storetest.Redis(t)
	counter := &callCounter{Store: shared}
	r, streaming := rigOn(t, shared), rigOn(t, counter)
	// Each stream notes once that it is watching, and no timer of its own fires during the test.
	r.configure(`{regions: [{id: eu}], playlists: [{id: duel, teams: {count: 2, size: 1}, timeout: 0s, abandon_after: 64h}]}`)
	streaming.clock.Advance(2 * time.Hour)
	cost := func(id string, request func(ticketID string) proto.Message) []int64 {
		woken, stop := shared.Partition(lifecycle.Partition).Watch(lifecycle.PlayerKey(id))
		defer stop()
		ticket := call[*lineupv1.Ticket](r, r.grpc, r.token(id), ticketFor("duel", id)).Id
		<-woken
		stream := watch[proto.Message](streaming, streaming.grpc, r.token(id), request(ticket))
		stream.next()
		match := r.claim("duel", ticket, r.queue("duel", "rival of "+id))
		for _, playerID := range []string{id, "rival of " + id} {
			stream.next()
			r.do(backendKey, &lineupv1.AcceptMatchRequest{Id: match, PlayerId: playerID})
		}
		stream.next()
		r.begin(match)
		r.shows("the last event", stream.next(), serverAddress, true)
		return []int64{counter.reads.Swap(0), counter.commits.Swap(0)}
	}
	ofTicket := cost("ada", func(id string) proto.Message { return &lineupv1.WatchTicketRequest{Id: id} })
	ofPlayer := cost("bo", func(string) proto.Message { return &lineupv1.WatchPlayerRequest{} })
	same(r, "a ticket's stream's reads and commits", ofTicket, []int64{5, 1})
	same(r, "a player's stream's, which must first find the ticket", ofPlayer, []int64{6, 1})
}

func TestAPlayerIsToldOfABan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.queue("duel", "ada")
	ada := r.follow(r.grpc, r.token("ada"), "ada")
	ada.take()
	r.step(func(w *lifecycle.World) { w.SetBan("ada", &lineupv1.Ban{Reason: "cheating"}, nil) })
	status := ada.expect("ENDED_TICKET TICKET BAN")
	same(r, "the ban", fmt.Sprint(status.EndedTicket.LastEvent.Reason, " ", status.Ban.Reason), "PLAYER_BANNED cheating")
	r.step(func(w *lifecycle.World) { w.SetBan("ada", nil, nil) })
	same(r, "the ban once it is lifted", ada.expect("BAN").Ban, nil)
	brief := &lineupv1.Ban{Reason: "rudeness", Until: timestamppb.New(r.clock.Now().Add(20 * time.Millisecond))}
	r.step(func(w *lifecycle.World) { w.SetBan("ada", brief, nil) })
	ada.expect("BAN")
	r.clock.Advance(20 * time.Millisecond)
	same(r, "the ban once it is over", ada.expect("BAN").Ban, nil)
}

func TestAPlayerIsToldOfAVoidOrARefundOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for playlistID, shown := range map[string]bool{"duel": true, "casual": false} {
		match := r.begin(r.claim(playlistID, r.queue(playlistID, playlistID), r.queue(playlistID, "rival")))
		r.do(serverKey, result(playlistID, match, "rival", playlistID))
		c := r.follow(r.grpc, r.token(playlistID), playlistID)
		c.take()
		for _, kind := range []lineupv1.Correction_Kind{lineupv1.Correction_REFUND, lineupv1.Correction_VOID} {
			correction := &lineupv1.Correction{Kind: kind, Playlist: playlistID, MatchId: match, At: timestamppb.New(r.clock.Now()), Players: []*lineupv1.RatingChange{
				{PlayerId: playlistID, After: &lineupv1.RatingValues{Rating: 1500}}, {PlayerId: "rival"},
			}}
			for range 2 {
				r.step(func(w *lifecycle.World) { w.Corrected(correction) })
			}
			status := c.expect("CORRECTION")
			same(r, "the kind", status.Correction.Kind, kind)
			same(r, "the change is shown", status.Correction.RatingChange.GetAfter().GetRating() == 1500, shown)
			same(r, "the result is voided", status.Result.Voided, kind == lineupv1.Correction_VOID)
		}
		c.hangUp()
		c.connect().expect("")
	}
}

func TestNoStatusNamesAnErasedPlayer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.configure(`playlists: [{id: pairs, teams: {count: 2, size: 2}}, {id: roles, teams: {size: 2}, roles: {tank: 1, healer: 1}}]`)
	r.invite(r.party("gone 1", "mate"), "invitee")
	r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: r.claim("pairs", r.queue("pairs", "gone 2", "let down"), r.queue("pairs", "a", "b")), PlayerId: "gone 2"})
	match := r.begin(r.claim("roles", r.queue("roles", "gone 3", "playing")))
	statusOf := func(id string) *lineupv1.PlayerStatus { return r.follow(r.grpc, r.token(id), id).take().Status }
	others := []string{"mate", "invitee", "let down", "playing"}
	for _, id := range others {
		r.shows("the status of "+id, statusOf(id), "gone", true)
	}
	for _, id := range []string{"gone 1", "gone 2", "gone 3"} {
		r.step(func(w *lifecycle.World) { w.Erase(id) })
	}
	r.clock.Advance(time.Second)
	for _, id := range others {
		r.shows("the later status of "+id, statusOf(id), "gone", false)
	}
	r.do(serverKey, &lineupv1.RateResultRequest{MatchId: match, Sides: []*lineupv1.ResultSide{{Place: 1, Players: []*lineupv1.ResultPlayer{{Id: "gone 3"}, {Id: "playing"}}}}})
	same(r, "who has the result", []bool{statusOf("playing").Result != nil, statusOf("gone 3").Result != nil}, []bool{true, false})
}
