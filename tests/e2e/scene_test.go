package e2e

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/refusal"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// scene is one test's corner of a deployment: a playlist and players that no other test uses.
type scene struct {
	testing.TB
	*rig.Client
	deployment *rig.Deployment
	playlist   string
}

func newScene(tb testing.TB, d *rig.Deployment, playlist string) *scene {
	tb.Helper()
	return &scene{tb, d.Client(tb), d, playlist}
}

// id returns the id of this scene's player of that name. The scene's other methods take names.
func (s *scene) id(name string) string { return s.playlist + "." + name }

func (s *scene) ids(names ...string) []string {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = s.id(name)
	}
	return ids
}

func (s *scene) player(name string) *lineupv1.Player { return rig.Players(s.id(name))[0] }

func (s *scene) request(players ...*lineupv1.Player) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: []string{s.playlist}, Players: players}
}

// queue makes one ticket.
func (s *scene) queue(names ...string) *rig.Ticket {
	s.Helper()
	return s.Queue(s.playlist, s.ids(names...)...)
}

// solos makes a ticket for each.
func (s *scene) solos(names ...string) []*rig.Ticket {
	s.Helper()
	tickets := make([]*rig.Ticket, len(names))
	for i, name := range names {
		tickets[i] = s.queue(name)
	}
	return tickets
}

func (s *scene) decline(matchID, name string) {
	s.Helper()
	rig.Call(s, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: matchID, PlayerId: s.id(name)})
}

func (s *scene) setRating(name string, rating float64) {
	s.Helper()
	rig.Call(s, s.SetRating, &lineupv1.SetRatingRequest{Playlist: s.playlist, PlayerId: s.id(name), Rating: &rating})
}

func (s *scene) rating(name string) *lineupv1.Rating {
	s.Helper()
	return s.Rating(s.playlist, s.id(name))
}

// result has sides of one player each, the winner first.
func (s *scene) result(matchID string, names ...string) *lineupv1.RateResultRequest {
	return rig.Result(s.playlist, matchID, slices.Collect(slices.Chunk(s.ids(names...), 1))...)
}

func (s *scene) explain(ticket *rig.Ticket) *lineupv1.PlaylistExplanation {
	s.Helper()
	var explanation *lineupv1.Explanation
	var err error
	// A busy frontend gives up on an explanation, and leaves it to the caller to ask again.
	rig.Await(s, "an explanation", func() bool {
		explanation, err = s.ExplainTicket(s.Context(), &lineupv1.ExplainTicketRequest{Id: ticket.Made.Id})
		return status.Code(err) != codes.Unavailable
	})
	s.must(err)
	if len(explanation.Playlists) != 1 {
		s.Fatalf("the explanation should be of one playlist: %v", explanation)
	}
	return explanation.Playlists[0]
}

// awaitBlocker waits until a rule is what keeps a ticket waiting, which takes the other tickets to be in the pool.
func (s *scene) awaitBlocker(ticket *rig.Ticket, rule string) (explanation *lineupv1.PlaylistExplanation) {
	s.Helper()
	rig.Await(s, "the blocker "+rule, func() bool {
		explanation = s.explain(ticket)
		return explanation.Blocker == rule
	})
	return explanation
}

// waiting returns how many players wait in a playlist.
func (s *scene) waiting(playlist string) uint32 {
	s.Helper()
	playlists := rig.Call(s, s.ListPlaylists, &lineupv1.ListPlaylistsRequest{}).Playlists
	at := slices.IndexFunc(playlists, func(p *lineupv1.Playlist) bool { return p.Id == playlist })
	if at < 0 {
		s.Fatalf("there is no playlist %q", playlist)
	}
	return playlists[at].PlayersWaiting
}

// passCycle returns once a whole cycle has run since the call. The first match may come from one that had begun.
func (s *scene) passCycle() {
	s.Helper()
	for range 2 {
		rig.Allocating(s.Queue("metronome", rand.Text()))
	}
}

// patient is for streams, which would otherwise wait for as long as the test may run.
func (s *scene) patient() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), rig.Patience)
	s.Cleanup(cancel)
	return ctx
}

// atOnce makes some calls side by side, and waits for them all to succeed.
func (s *scene) atOnce(count int, call func(i int) error) {
	s.Helper()
	var calls errgroup.Group
	calls.SetLimit(10)
	for i := range count {
		calls.Go(func() error { return call(i) })
	}
	s.must(calls.Wait())
}

// acceptAtOnce is for a ready check whose time is short.
func (s *scene) acceptAtOnce(matchID string, names ...string) {
	s.Helper()
	s.atOnce(len(names), func(i int) error {
		_, err := s.AcceptMatch(s.Context(), &lineupv1.AcceptMatchRequest{Id: matchID, PlayerId: s.id(names[i])})
		return err
	})
}

func equal[T any](s *scene, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) refused(err error, code codes.Code, reason string) refusal.Error {
	s.Helper()
	refused := refusal.From(err)
	if refused == nil || refused.Code != code || refused.Reason != reason {
		s.Fatalf("want a refusal with %v and %s, got %v", code, reason, err)
	}
	return *refused
}

// requeued expects the tickets' match to have fallen through, at no cost to them.
func (s *scene) requeued(reason lineupv1.Reason, tickets ...*rig.Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		event := ticket.Expect(lineupv1.TicketEvent_REQUEUED, reason)
		equal(s, "whom a requeue blames", event.AtFault, nil)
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

// penalised checks that a player cannot queue, and is told until when.
func (s *scene) penalised(name string) {
	s.Helper()
	_, err := s.CreateTicket(s.Context(), s.request(s.player(name)))
	until := s.refused(err, codes.FailedPrecondition, "COOLDOWN").Metadata["until"]
	equal(s, "the cooldown's end", until, s.Status(s.id(name)).CooldownUntil.AsTime().Format(time.RFC3339Nano))
}

// untouched checks that nothing has happened to the tickets since they were made.
func (s *scene) untouched(tickets ...*rig.Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		if now := ticket.Get(); now.State != lineupv1.Ticket_SEARCHING || now.LastEvent.Number != 1 {
			s.Errorf("the ticket should only have searched so far: %v", now)
		}
	}
}

// sides returns a match's players by name, in an order that does not depend on which side is which.
func (s *scene) sides(match *lineupv1.Match) [][]string {
	var sides [][]string
	for _, side := range match.Sides {
		var names []string
		for _, seat := range side.Players {
			names = append(names, strings.TrimPrefix(seat.Id, s.id("")))
		}
		slices.Sort(names)
		sides = append(sides, names)
	}
	slices.SortFunc(sides, slices.Compare)
	return sides
}
