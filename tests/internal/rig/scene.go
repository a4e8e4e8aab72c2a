package rig

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/testing/protocmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// Metronome begins a config with a playlist that matches any ticket at once.
const Metronome = "playlists:\n  - {id: metronome, teams: {size: 1}, accept: {timeout: 0s}}\n"

// Scene is one test's corner of a deployment: a playlist and players that no other test uses.
type Scene struct {
	testing.TB
	*Client
	Playlist string
}

// ID returns the id of this scene's player of that name. The scene's other methods take names.
func (s *Scene) ID(name string) string { return s.Playlist + "." + name }

// IDs is ID for several names.
func (s *Scene) IDs(names ...string) []string {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = s.ID(name)
	}
	return ids
}

// Player returns one of the [Players], by name.
func (s *Scene) Player(name string) *lineupv1.Player { return Players(s.ID(name))[0] }

// Request asks for a ticket in the scene's playlist.
func (s *Scene) Request(players ...*lineupv1.Player) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: []string{s.Playlist}, Players: players}
}

// Ticket makes one ticket.
func (s *Scene) Ticket(names ...string) *Ticket {
	s.Helper()
	return s.Queue(s.Playlist, s.IDs(names...)...)
}

// Solos makes a ticket for each.
func (s *Scene) Solos(names ...string) []*Ticket {
	s.Helper()
	tickets := make([]*Ticket, len(names))
	for i, name := range names {
		tickets[i] = s.Ticket(name)
	}
	return tickets
}

// PassCycle returns once a whole cycle has run since the call. The first match may come from one that had begun.
// The config must have the [Metronome].
func (s *Scene) PassCycle() {
	s.Helper()
	for range 2 {
		Allocating(s.Queue("metronome", rand.Text()))
	}
}

// Patient bounds a wait that [Dial] does not.
func (s *Scene) Patient() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), Patience)
	s.Cleanup(cancel)
	return ctx
}

// Must ends the test on an error.
func (s *Scene) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Refused ends the test unless err is that refusal.
func (s *Scene) Refused(err error, code codes.Code, reason string) apierror.Error {
	s.Helper()
	refused := apierror.From(err)
	if refused == nil || refused.Code != code || refused.Reason != reason {
		s.Fatalf("want a refusal with %v and %s, got %v", code, reason, err)
	}
	return *refused
}

// Requeued expects the tickets' match to have fallen through, at no cost to them.
func (s *Scene) Requeued(reason lineupv1.Reason, tickets ...*Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		event := ticket.Expect(lineupv1.TicketEvent_REQUEUED, reason)
		Equal(s, "whom a requeue blames", event.AtFault, nil)
		if event.Message == "" {
			s.Errorf("the requeue has no message: %v", event)
		}
	}
	s.Unharmed(tickets...)
}

// Unharmed checks that the tickets have their original queue time, and their players no cooldown.
func (s *Scene) Unharmed(tickets ...*Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		Equal(s, "queued_at", ticket.Get().QueuedAt, ticket.Made.QueuedAt)
		for _, id := range ticket.Players() {
			Equal(s, "the cooldown of "+id, s.Status(id).CooldownUntil, nil)
		}
	}
}

// Penalised checks that a player cannot queue, and is told until when.
func (s *Scene) Penalised(name string) {
	s.Helper()
	_, err := s.CreateTicket(s.Context(), s.Request(s.Player(name)))
	until := s.Refused(err, codes.FailedPrecondition, "COOLDOWN").Metadata["until"]
	Equal(s, "the cooldown's end", until, s.Status(s.ID(name)).CooldownUntil.AsTime().Format(time.RFC3339Nano))
}

// Untouched checks that nothing has happened to the tickets since they were made.
func (s *Scene) Untouched(tickets ...*Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		if now := ticket.Get(); now.State != lineupv1.Ticket_SEARCHING || now.LastEvent.Number != 1 {
			s.Errorf("the ticket should only have searched so far: %v", now)
		}
	}
}

// Equal fails the test, which goes on, unless two values or messages are the same.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
