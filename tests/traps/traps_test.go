package traps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// playlists returns a config with an entry for each list of keys.
func playlists(entries ...string) string {
	return "{allocator: {type: none, timeout: 10m}, playlists: [{" + strings.Join(entries, "}, {") + "}]}"
}

// delivered returns the matches that the core has sent to the director.
func (s *site) delivered() (matches []*openmatch.Match) {
	for _, c := range s.tap.callsOf("FetchMatches") {
		for _, reply := range c.replies {
			matches = append(matches, reply.(*openmatch.FetchMatchesResponse).Match)
		}
	}
	return matches
}

// copies returns every copy that Lineup has made, in order.
func (s *site) copies() (copies []wire.Summary) {
	for _, c := range s.tap.callsOf("CreateTicket") {
		copies = append(copies, wire.Summarize(c.replies[0].(*openmatch.Ticket)))
	}
	return copies
}

func (s *site) copiesOf(ticket *rig.Ticket) []wire.Summary {
	return slices.DeleteFunc(s.copies(), func(c wire.Summary) bool { return c.LineupID != ticket.Made.Id })
}

func TestTrap01MatchesBeforeAnErrorAreKept(t *testing.T) {
	s := newSite(t, settings{})
	alwaysFails := s.outside(func(p pass) error { return errors.Join(p.pair(), errors.New("the function crashed")) })
	s.run(playlists("id: duel, " + duel + ", " + alwaysFails))
	rig.Play(s.solos("duel", "ada", "bob")...)
}

func TestTrap01AStoppingDirectorDrainsItsFetch(t *testing.T) {
	s, held := newSite(t, settings{}), newGate()
	s.run(playlists("id: duel, " + duel + ", " + s.outside(func(p pass) error {
		if len(p.tickets) == 2 {
			s.pass(held)
		}
		return p.pair()
	})))
	tickets := s.solos("duel", "ada", "bob")
	s.awaitAt(held)
	s.stopDirector()
	held.open()
	rig.Found(tickets...)
}

func TestTrap02PlaylistsAreFetchedTogetherWithDeadlines(t *testing.T) {
	const count, budget = 8, 30 * time.Second
	s := newSite(t, settings{budget: budget})
	// No pass ends until the director has begun a fetch for every playlist.
	held := newGate()
	function := s.outside(func(p pass) error {
		if profile, err := wire.DecodeProfile(p.profile); err != nil || profile.Budget <= 0 || profile.Budget > budget {
			t.Errorf("the function was given %v to search (%v), want some of %v", profile.Budget, err, budget)
		}
		s.pass(held)
		return nil
	})
	var entries, ids []string
	for i := range count {
		ids = append(ids, fmt.Sprint("p", i))
		entries = append(entries, fmt.Sprintf("id: p%d, %s, %s", i, duel, function))
	}
	s.run(playlists(entries...))
	s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: ids, Players: rig.Players("ada")})
	s.await("a fetch for every playlist", func() bool { return s.tap.begun("FetchMatches") >= count })
	if ended := len(s.tap.callsOf("FetchMatches")); ended > 0 {
		t.Errorf("%d fetches ended before the last began", ended)
	}
	held.open()
	s.awaitCalls("FetchMatches", count)
	for _, c := range s.tap.callsOf("FetchMatches") {
		if c.allowed == 0 {
			t.Errorf("a fetch had no deadline: %v", c.request)
		}
	}
}

func TestTrap03ReplicasOfAFunctionNeverShareAMatchID(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: one, "+duel+", "+functionKey(s.builtin()), "id: two, "+duel+", "+functionKey(s.builtin())))
	one, two := s.solos("one", "ada", "bob"), s.solos("two", "cat", "dan")
	rig.Found(one...)
	rig.Found(two...)
	// Each is the first match of its replica.
	if matches := s.delivered(); len(matches) != 2 || matches[0].MatchId == matches[1].MatchId {
		t.Errorf("the core delivered %v, want two matches with ids of their own", matches)
	}
}

func TestTrap04PendingIsNoLock(t *testing.T) {
	servers := &slowAllocator{gate: newGate()}
	s := newSite(t, settings{pendingTimeout: 20 * time.Millisecond, allocator: servers})
	// The copies come back into the pool during the ready check, and are proposed again during the allocation.
	held := newGate()
	var first atomic.Pointer[[]*openmatch.Ticket]
	s.run(playlists("id: duel, " + duel + ", " + s.outside(func(p pass) error {
		switch {
		case len(p.tickets) == 2 && first.CompareAndSwap(nil, &p.tickets):
			return p.pair()
		case len(p.tickets) == 3:
			s.pass(held)
			return p.propose(&openmatch.Match{Tickets: *first.Load()})
		}
		return nil
	})))
	tickets := s.solos("duel", "ada", "bob")
	match := rig.Found(tickets...)
	s.Queue("duel", "cat") // Cycles run only while somebody waits.
	s.awaitAt(held)
	s.Accept(match, "ada", "bob")
	rig.Allocating(tickets...)
	s.awaitAt(servers.gate)
	held.open()
	s.await("the same copies to be delivered again", func() bool { return len(s.delivered()) >= 2 })
	s.awaitCalls("FetchMatches", 1) // The next cycle begins once that proposal has been dealt with.
	servers.open()
	if started := rig.Assigned(tickets...); started.Id != match {
		t.Errorf("they were sent to match %s, but accepted %s", started.Id, match)
	}
}

func TestTrap05ACancelBeforeTheAssignmentCostsTheOthersNothing(t *testing.T) {
	servers := &slowAllocator{gate: newGate()}
	s := newSite(t, settings{allocator: servers})
	s.run(playlists("id: twos, teams: {count: 2, size: 2}, accept: {timeout: 10m}"))
	tickets := s.solos("twos", "ada", "bob", "cat", "dan")
	rig.Ready(tickets...)
	s.awaitAt(servers.gate)
	tickets[0].Cancel()
	servers.open()

	for _, other := range tickets[1:] {
		other.Expect(lineupv1.TicketEvent_REQUEUED, lineupv1.Reason_PLAYER_CANCELLED)
		s.await("a new copy", func() bool { return len(s.copiesOf(other)) > 1 })
		if got, want := s.copiesOf(other)[1].QueuedAt, other.Made.QueuedAt.AsTime(); !got.Equal(want) {
			t.Errorf("the new copy of %q has queued since %v, want %v", other.Players(), got, want)
		}
	}
	s.await("the server to go back", func() bool { return servers.released.Load() > 0 })
	if calls := s.tap.callsOf("AssignTickets"); len(calls) > 0 {
		t.Errorf("a match that fell through was assigned: %v", calls[0].request)
	}
}

func TestTrap05AFailedAssignmentUndoesNoMatch(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: duel, " + duel))
	tickets := s.solos("duel", "ada", "bob")
	id := rig.Found(tickets...)
	s.check(s.openMatch.DeleteCopy(t.Context(), s.delivered()[0].Tickets[0].Id))
	s.Accept(id, "ada", "bob")
	rig.Allocating(tickets...)
	rig.Assigned(tickets...)

	s.await("the assignment", func() bool { return len(s.tap.callsOf("AssignTickets")) > 0 })
	if reply := s.tap.callsOf("AssignTickets")[0].replies[0].(*openmatch.AssignTicketsResponse); len(reply.Failures) != 1 {
		t.Fatalf("the core answered {%v}, want one failure", reply)
	}
	s.Queue("duel", "cat") // Cycles run only while somebody waits.
	s.awaitCalls("FetchMatches", 2)
	if match := s.Match(id); match.State != lineupv1.Match_RUNNING {
		t.Errorf("the match is %v", match.State)
	}
}

// trio is a playlist that refills its one team of three.
const trio = "id: trio, teams: {count: 1, size: 3}, backfill: auto, accept: {timeout: 10m}"

// openSeats starts a trio, and has all but ada leave it.
func (s *site) openSeats() (matchID string) {
	s.Helper()
	matchID = rig.Play(s.solos("trio", "ada", "bob", "eve")...).Id
	for _, leaver := range []string{"bob", "eve"} {
		rig.Call(s.T, s.servers.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: matchID, PlayerId: leaver, Final: true})
	}
	s.await("both seats to be shown", func() bool {
		pass, err := s.openMatch.Pass(s.Context(), playlist.New("trio"))
		return err == nil && len(pass.Open) == 1 && pass.Open[0].Sides[0].Wanted == 2
	})
	return matchID
}

func TestTrap06LineupAttachesNoTicketToABackfillAndKeepsItAlive(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists(trio))
	match := s.openSeats()
	s.awaitCalls("AcknowledgeBackfill", 3)
	if joined := rig.Play(s.Queue("trio", "cat")); joined.Id != match {
		t.Errorf("cat was sent to %s, want the open seat of %s", joined.Id, match)
	}
	for _, proposal := range s.delivered() {
		if proposal.Backfill != nil {
			t.Errorf("a proposal set Match.backfill, so an acknowledgement would assign it unasked: %v", proposal)
		}
	}
}

func TestTrap06AnAttachedTicketThatSearchesAgainGetsANewCopy(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists(trio+", "+s.outside(pass.attachOrStart), "id: other, "+duel))
	match := s.openSeats()
	// Until the backfill is updated, cat's copy stays attached to it.
	update := newGate()
	s.tap.before("UpdateBackfill", func() { s.pass(update) })
	cat := s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"trio", "other"}, Players: rig.Players("cat")})
	rig.Found(cat)
	s.await("an acknowledgement to assign cat's copy for good", func() bool {
		return slices.ContainsFunc(s.tap.callsOf("AcknowledgeBackfill"), func(c call) bool {
			return c.err == nil && len(c.replies[0].(*openmatch.AcknowledgeBackfillResponse).Tickets) > 0
		})
	})
	update.open()
	if state := cat.Get().State; state != lineupv1.Ticket_ACCEPTING {
		t.Errorf("cat is %v after an acknowledgement", state)
	}
	s.End(match)
	cat.Expect(lineupv1.TicketEvent_REQUEUED, lineupv1.Reason_SEAT_GONE)
	rig.Found(cat, s.Queue("other", "dan"))
}

func TestTrap07AnUpdateOrALostAcknowledgementDropsNoJoiner(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists(trio+", "+s.outside(pass.attachOrStart), "id: other, "+duel))
	s.tap.loseReplies("AcknowledgeBackfill")
	match := s.openSeats()
	s.awaitCalls("AcknowledgeBackfill", 1)
	updates := len(s.tap.callsOf("UpdateBackfill"))
	cat := s.Queue("trio", "cat")
	rig.Found(cat)
	// Showing one seat fewer detaches cat's copy, unless an acknowledgement has assigned it unbeknown to Lineup.
	s.await("an update", func() bool { return len(s.tap.callsOf("UpdateBackfill")) > updates })
	s.Queue("other", "dan") // Cycles run only while somebody waits.
	s.awaitCalls("FetchMatches", 2)

	s.Accept(match, "cat")
	rig.Allocating(cat)
	var seated []string
	for _, side := range rig.Assigned(cat).Sides {
		for _, seat := range side.Players {
			seated = append(seated, seat.Id)
		}
	}
	if slices.Sort(seated); !slices.Equal(seated, []string{"ada", "cat"}) {
		t.Errorf("the match has %q, want ada and cat", seated)
	}
}

func TestTrap09NobodyWatchesAssignments(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: duel, " + duel))
	// Play follows both tickets' streams to their end.
	rig.Play(s.solos("duel", "ada", "bob")...)
	s.await("the assignment in Open Match", func() bool { return len(s.tap.callsOf("AssignTickets")) > 0 })
	if watches := s.tap.begun("WatchAssignments"); watches > 0 {
		t.Errorf("Lineup opened %d watches on the core", watches)
	}
}

func TestTrap10IDsFromClientsNeverReachTheCore(t *testing.T) {
	const index = "allTickets" // The core's own key, which a DeleteTicket would erase.
	s := newSite(t, settings{})
	s.run(playlists("id: duel, " + duel))
	request := &lineupv1.CreateTicketRequest{Playlists: []string{"duel"}, Players: rig.Players(index), RequestId: index}
	named := s.QueueWith(request)
	s.await("its copy", func() bool { return len(s.copies()) > 0 })

	for _, id := range []string{index, s.copies()[0].OpenMatchID} {
		_, cancelled := s.CancelTicket(t.Context(), &lineupv1.CancelTicketRequest{Id: id})
		_, read := s.GetTicket(t.Context(), &lineupv1.GetTicketRequest{Id: id})
		_, explained := s.ExplainTicket(t.Context(), &lineupv1.ExplainTicketRequest{Id: id})
		for _, err := range []error{cancelled, read, explained} {
			if status.Code(err) != codes.NotFound {
				t.Errorf("a call for ticket %q gave %v, want NotFound", id, err)
			}
		}
	}
	if calls := s.tap.callsOf("GetTicket", "DeleteTicket"); len(calls) > 0 {
		t.Errorf("the core was called with {%v}", calls[0].request)
	}
	named.Cancel()
	s.await("its copy to go", func() bool { return len(s.tap.callsOf("DeleteTicket")) > 0 })
	if got, want := s.tap.callsOf("DeleteTicket")[0].request.(*openmatch.DeleteTicketRequest).TicketId, s.copies()[0].OpenMatchID; got != want {
		t.Errorf("Lineup deleted %q, want the core's own id %q", got, want)
	}
}

func TestTrap10AbandonedTicketsAndSpareCopiesAreRemoved(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: duel, abandon_after: 2s, " + duel))
	stranger := rig.Call(t, openmatch.NewFrontendServiceClient(s.core).CreateTicket, &openmatch.CreateTicketRequest{Ticket: &openmatch.Ticket{}})
	// Lineup never learns the id of this ticket's copy.
	s.tap.loseReplies("CreateTicket")
	s.Queue("duel", "ada")
	// Reading the ticket would keep it alive, and reading the feed does not.
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	end := must(must(s.WatchFeed(ctx, &lineupv1.WatchFeedRequest{After: 1})).Recv())
	if end.GetTicket().GetReason() != lineupv1.Reason_UNWATCHED {
		t.Errorf("the ticket's second event is {%v}", end)
	}
	s.await("its copies to go", func() bool {
		left, err := s.openMatch.CopyIDs(t.Context())
		return err == nil && len(left) == 0 && len(s.tap.callsOf("DeleteTicket")) > 0
	})
	rig.Call(t, openmatch.NewFrontendServiceClient(s.core).GetTicket, &openmatch.GetTicketRequest{TicketId: stranger.Id})
}

func TestTrap10DuplicatesAndOverlapsStartOneMatch(t *testing.T) {
	s := newSite(t, settings{evaluator: acceptAll{}})
	s.run(playlists("id: duel, " + duel + ", " + s.outside(func(p pass) error {
		if len(p.tickets) < 3 {
			return nil
		}
		a, b, c := p.tickets[0], p.tickets[1], p.tickets[2]
		var faults []error
		for _, pair := range [][]*openmatch.Ticket{{a, b}, {b, c}, {a, c}} {
			faults = append(faults, p.propose(&openmatch.Match{Tickets: pair}))
		}
		return errors.Join(faults...)
	})))
	tickets := s.solos("duel", "ada", "bob", "cat")
	_, err := s.CreateTicket(t.Context(), &lineupv1.CreateTicketRequest{Playlists: []string{"duel"}, Players: rig.Players("ada")})
	if client.Reason(err) != "ALREADY_QUEUED" {
		t.Errorf("a second ticket for ada gave %v", err)
	}
	s.await("the three overlapping matches", func() bool { return len(s.delivered()) >= 3 })
	s.awaitCalls("FetchMatches", 1)
	slices.SortFunc(tickets, func(a, b *rig.Ticket) int { return int(a.Get().State - b.Get().State) })
	s.untouched(tickets[0])
	rig.Play(tickets[1:]...)
}
