package conformance

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

// fixture is one case's share of the core: whatever it makes has its own tag, and is deleted afterwards.
type fixture struct {
	*testing.T
	tag string

	mu        sync.Mutex
	tickets   []string
	backfills []string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{T: t, tag: "conformance-" + rand.Text()}
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		var deletions errgroup.Group
		deletions.SetLimit(32)
		for _, id := range f.backfills {
			deletions.Go(func() error {
				_, err := core.DeleteBackfill(ctx, &openmatch.DeleteBackfillRequest{BackfillId: id})
				return err
			})
		}
		for _, id := range f.tickets {
			deletions.Go(func() error {
				_, err := core.DeleteTicket(ctx, &openmatch.DeleteTicketRequest{TicketId: id})
				return err
			})
		}
		check(t, deletions.Wait())
	})
	return f
}

func (f *fixture) fields() *openmatch.SearchFields {
	return &openmatch.SearchFields{Tags: []string{f.tag}}
}

func (f *fixture) pool() *openmatch.Pool { return wire.TaggedPool("", f.tag) }

func (f *fixture) tryCreate(ticket *openmatch.Ticket) (*openmatch.Ticket, error) {
	if ticket.SearchFields == nil {
		ticket.SearchFields = &openmatch.SearchFields{}
	}
	ticket.SearchFields.Tags = append(ticket.SearchFields.Tags, f.tag)
	created, err := core.CreateTicket(f.Context(), &openmatch.CreateTicketRequest{Ticket: ticket})
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.tickets = append(f.tickets, created.GetId())
	}
	return created, err
}

func (f *fixture) create(ticket *openmatch.Ticket) *openmatch.Ticket {
	f.Helper()
	created, err := f.tryCreate(ticket)
	check(f.T, err)
	return created
}

// ticket makes a plain ticket and returns its id.
func (f *fixture) ticket() string {
	f.Helper()
	return f.create(&openmatch.Ticket{}).GetId()
}

func (f *fixture) get(id string) (*openmatch.Ticket, error) {
	return core.GetTicket(f.Context(), &openmatch.GetTicketRequest{TicketId: id})
}

// delete waits until the record is gone, which in a real core is a moment after queries lose it.
func (f *fixture) delete(id string) {
	f.Helper()
	_, err := core.DeleteTicket(f.Context(), &openmatch.DeleteTicketRequest{TicketId: id})
	check(f.T, err)
	eventually(f.T, "the ticket is gone", func() bool {
		_, err := f.get(id)
		return status.Code(err) == codes.NotFound
	})
}

func group(connection string, ids ...string) *openmatch.AssignmentGroup {
	return &openmatch.AssignmentGroup{TicketIds: ids, Assignment: &openmatch.Assignment{Connection: connection}}
}

func (f *fixture) assign(groups ...*openmatch.AssignmentGroup) (*openmatch.AssignTicketsResponse, error) {
	return core.AssignTickets(f.Context(), &openmatch.AssignTicketsRequest{Assignments: groups})
}

func (f *fixture) mustAssign(connection string, ids ...string) {
	f.Helper()
	_, err := f.assign(group(connection, ids...))
	check(f.T, err)
}

func (f *fixture) release(ids ...string) {
	f.Helper()
	_, err := core.ReleaseTickets(f.Context(), &openmatch.ReleaseTicketsRequest{TicketIds: ids})
	check(f.T, err)
}

func (f *fixture) query(pool *openmatch.Pool) (ids []string, err error) {
	stream, err := core.QueryTicketIds(f.Context(), &openmatch.QueryTicketIdsRequest{Pool: pool})
	if err == nil {
		err = wire.Receive(stream, func(page *openmatch.QueryTicketIdsResponse) { ids = append(ids, page.GetIds()...) })
	}
	return ids, err
}

func (f *fixture) visible() []string {
	f.Helper()
	ids, err := f.query(f.pool())
	check(f.T, err)
	return ids
}

func (f *fixture) wantVisible(ids ...string) {
	f.Helper()
	wantSame(f.T, "visible tickets", f.visible(), ids...)
}

func (f *fixture) wantConnection(id, want string) {
	f.Helper()
	ticket, err := f.get(id)
	check(f.T, err)
	if got := ticket.GetAssignment().GetConnection(); got != want {
		f.Errorf("the ticket's connection is %q, want %q", got, want)
	}
}

// note is a map of extensions that holds some text.
func note(text string) map[string]*anypb.Any {
	return map[string]*anypb.Any{"note": {TypeUrl: "example.com/note", Value: []byte(text)}}
}

func noted(extensions map[string]*anypb.Any) string { return string(extensions["note"].GetValue()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, what string, err error, want codes.Code) {
	t.Helper()
	if status.Code(err) != want {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// wantSame compares two lists in any order.
func wantSame(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(10 * time.Second)
	for poll := time.Tick(5 * time.Millisecond); !holds(); <-poll {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
