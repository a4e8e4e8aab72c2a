package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/omwire"
	"github.com/lineup-mm/lineup/internal/refusal"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// scene is one test's corner of a stage: a playlist, a fleet and players that no other test uses.
type scene struct {
	testing.TB
	*rig.Client
	stage    *stage
	playlist string
	fleet    *fleet
	// These reach the core directly, past any proxy.
	core  openmatch.FrontendServiceClient
	query openmatch.QueryServiceClient
}

func newScene(tb testing.TB, st *stage, playlist string) *scene {
	tb.Helper()
	core := rig.Dial(tb, st.OpenMatch)
	return &scene{tb, st.Client(tb), st, playlist, st.fleets[playlist], openmatch.NewFrontendServiceClient(core), openmatch.NewQueryServiceClient(core)}
}

// id returns the id of this scene's player of that name. The scene's other methods take names.
func (s *scene) id(name string) string { return s.playlist + "." + name }

func (s *scene) name(id string) string { return strings.TrimPrefix(id, s.id("")) }

func (s *scene) player(name string) *lineupv1.Player { return rig.Players(s.id(name))[0] }

func (s *scene) request(players ...*lineupv1.Player) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: []string{s.playlist}, Players: players}
}

func (s *scene) queue(name string) *rig.Ticket {
	s.Helper()
	return s.QueueWith(s.request(s.player(name)))
}

// solos makes a ticket for each.
func (s *scene) solos(names ...string) []*rig.Ticket {
	s.Helper()
	return s.onBuild("", names...)
}

// onBuild is solos with a value for the attribute build.
func (s *scene) onBuild(build string, names ...string) (tickets []*rig.Ticket) {
	s.Helper()
	for _, name := range names {
		player := s.player(name)
		if build != "" {
			player.Attributes = map[string]*structpb.Value{"build": structpb.NewStringValue(build)}
		}
		tickets = append(tickets, s.QueueWith(s.request(player)))
	}
	return tickets
}

// sent expects the tickets to go to one match with no ready check, and returns it.
func sent(tickets ...*rig.Ticket) *lineupv1.Match {
	rig.Allocating(tickets...)
	return rig.Assigned(tickets...)
}

// sentTo is sent for a match that is known.
func (s *scene) sentTo(match *lineupv1.Match, tickets ...*rig.Ticket) {
	s.Helper()
	if got := sent(tickets...); got.Id != match.Id {
		s.Fatalf("%q should have joined match %s, and went to {%v}", tickets[0].Players(), match.Id, got)
	}
}

func (s *scene) join(match *lineupv1.Match, name string) {
	s.Helper()
	rig.Call(s, s.JoinMatch, &lineupv1.JoinMatchRequest{Id: match.Id, PlayerId: s.id(name)})
}

func (s *scene) leave(match *lineupv1.Match, name string) {
	s.Helper()
	rig.Call(s, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match.Id, PlayerId: s.id(name)})
}

// seat returns a player's seat in a match as given, or nil.
func (s *scene) seat(match *lineupv1.Match, name string) *lineupv1.Seat {
	for _, side := range match.Sides {
		for _, seat := range side.Players {
			if seat.Id == s.id(name) {
				return seat
			}
		}
	}
	return nil
}

// stands checks how many players each side has now, and the backfill's state.
func (s *scene) stands(match *lineupv1.Match, backfill lineupv1.Backfill_State, heads ...int) {
	s.Helper()
	now := s.Match(match.Id)
	var got []int
	for _, side := range now.Sides {
		got = append(got, len(side.Players))
	}
	equal(s, "the sides' sizes", got, heads)
	equal(s, "the backfill's state", now.Backfill.GetState(), backfill)
}

// names returns who is in some seats, sorted.
func (s *scene) names(seats []*lineupv1.Seat) (names []string) {
	for _, seat := range seats {
		names = append(names, s.name(seat.Id))
	}
	slices.Sort(names)
	return names
}

// patient is for streams, which would otherwise wait for as long as the test may run.
func (s *scene) patient() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), rig.Patience)
	s.Cleanup(cancel)
	return ctx
}

// matchStream is a game server's open stream of one match.
type matchStream struct {
	scene  *scene
	events grpc.ServerStreamingClient[lineupv1.MatchEvent]
	close  func()
}

func (s *scene) watch(matchID string) matchStream {
	s.Helper()
	ctx, hangUp := context.WithCancel(s.patient())
	events, err := s.WatchMatch(ctx, &lineupv1.WatchMatchRequest{Id: matchID})
	s.must(err)
	return matchStream{s, events, hangUp}
}

// next passes over the events of other steps.
func (m matchStream) next(step lineupv1.MatchEvent_Step) *lineupv1.MatchEvent {
	m.scene.Helper()
	for {
		event, err := m.events.Recv()
		if err != nil {
			m.scene.Fatalf("the match has no further %v: %v", step, err)
		}
		if event.Step == step {
			return event
		}
	}
}

// expect checks the reason and the players of the step's next event.
func (m matchStream) expect(step lineupv1.MatchEvent_Step, reason lineupv1.Reason, names ...string) *lineupv1.MatchEvent {
	m.scene.Helper()
	event := m.next(step)
	equal(m.scene, "the reason for "+step.String(), event.Reason, reason)
	equal(m.scene, "the players of "+step.String(), m.scene.names(event.Players), names)
	return event
}

// story ends a match, and returns all its events.
func (s *scene) story(match *lineupv1.Match) []*lineupv1.MatchEvent {
	s.Helper()
	s.End(match.Id)
	return drain(s, s.watch(match.Id).events, nil)
}

func drain[T any](s *scene, stream grpc.ServerStreamingClient[T], err error) (all []*T) {
	s.Helper()
	s.must(err)
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return all
		}
		s.must(err)
		all = append(all, message)
	}
}

// tag is on the playlist's copies and backfill objects, and in its profile.
func (s *scene) tag() string { return omwire.PlaylistTag(s.stage.Name, s.playlist) }

// copies returns the ids of the Open Match tickets with a tag that a pass would see.
func (s *scene) copies(tag string) (ids []string) {
	s.Helper()
	stream, err := s.query.QueryTicketIds(s.patient(), &openmatch.QueryTicketIdsRequest{Pool: omwire.TaggedPool("test", tag)})
	for _, page := range drain(s, stream, err) {
		ids = append(ids, page.Ids...)
	}
	return ids
}

func (s *scene) awaitCopies(count int) {
	s.Helper()
	rig.Await(s, "the pool to hold the playlist's copies", func() bool { return len(s.copies(s.tag())) == count })
}

// awaitAdverts waits until the playlist has so many backfill objects in Open Match, and returns their ids by match.
func (s *scene) awaitAdverts(count int) (ids map[string]string) {
	s.Helper()
	rig.Await(s, "the pool to hold the playlist's backfills", func() bool {
		ids = map[string]string{}
		stream, err := s.query.QueryBackfills(s.patient(), &openmatch.QueryBackfillsRequest{Pool: omwire.TaggedPool("test", s.tag())})
		for _, page := range drain(s, stream, err) {
			for _, backfill := range page.Backfills {
				ids[omwire.OpeningOf(backfill).MatchID] = backfill.Id
			}
		}
		return len(ids) == count
	})
	return ids
}

// passCycle returns once a whole cycle has run since the call. The first match may come from one that had begun.
func (s *scene) passCycle() {
	s.Helper()
	for range 2 {
		rig.Allocating(s.Queue("metronome", rand.Text()))
	}
}

// passedOver checks that a pass sees the playlist's only waiting ticket, and leaves it alone.
func (s *scene) passedOver(ticket *rig.Ticket) {
	s.Helper()
	s.awaitCopies(1)
	s.passCycle()
	if now := ticket.Get(); now.State != lineupv1.Ticket_SEARCHING || now.LastEvent.Number != 1 {
		s.Fatalf("the ticket should only have searched so far: %v", now)
	}
}

// requeued expects the tickets' match to have fallen through, at no cost to them.
func (s *scene) requeued(reason lineupv1.Reason, tickets ...*rig.Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		if event := ticket.Expect(lineupv1.TicketEvent_REQUEUED, reason); event.Message == "" {
			s.Errorf("the requeue has no message: %v", event)
		}
	}
	s.unharmed(tickets...)
}

// unharmed checks that the tickets have their original queue time, and their players no cooldown.
func (s *scene) unharmed(tickets ...*rig.Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		equal(s, "queued_at", ticket.Get().QueuedAt, ticket.Made.QueuedAt)
		for _, id := range ticket.Players() {
			equal(s, "the cooldown of "+id, s.Status(id).CooldownUntil, nil)
		}
	}
}

func (s *scene) penalised(name string) {
	s.Helper()
	_, err := s.CreateTicket(s.Context(), s.request(s.player(name)))
	s.refused(err, "COOLDOWN")
}

func (s *scene) refused(err error, reason string) {
	s.Helper()
	if refused := refusal.From(err); refused == nil || refused.Reason != reason {
		s.Fatalf("want the refusal %s, got %v", reason, err)
	}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func equal[T any](s *scene, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// await waits for a channel to be closed.
func (s *scene) await(what string, done <-chan struct{}) {
	s.Helper()
	select {
	case <-done:
	case <-s.patient().Done():
		s.Fatalf("waited %v for %s", rig.Patience, what)
	}
}
