package wire

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
	"github.com/lineup-mm/lineup/mmf"
)

// shelf is a Query service whose tickets, with their ids and creation times, are the test's to choose.
type shelf struct {
	openmatch.UnimplementedQueryServiceServer
	tb    testing.TB
	conn  *grpc.ClientConn
	clock *clockwork.FakeClock

	mu         sync.Mutex
	tickets    []*openmatch.Ticket
	made, sent int
	// afterListing runs when the ids have been listed, and its error is that call's.
	afterListing func() error
}

// newShelf starts with enough tickets to be worth keeping, made a second apart up to noon.
func newShelf(tb testing.TB) *shelf {
	tb.Helper()
	s := &shelf{tb: tb, clock: clockwork.NewFakeClockAt(noon), afterListing: func() error { return nil }}
	s.conn = coretest.Dial(tb, coretest.Serve(tb, func(r grpc.ServiceRegistrar) { openmatch.RegisterQueryServiceServer(r, s) }))
	for i := range 400 {
		s.add(fmt.Sprint("t", i), fmt.Sprint("p", i), noon.Add(-time.Duration(i)*time.Second))
	}
	return s
}

func (s *shelf) reader() *Reader {
	r := NewReader(s.conn)
	r.clock = s.clock
	return r
}

func (s *shelf) add(ticketID, playerID string, createdAt time.Time) {
	s.put(copyOf(s.tb, View{trios, &mmf.Ticket{ID: ticketID, QueuedAt: noon, Players: []mmf.Player{{ID: playerID}}}}), createdAt)
}

func (s *shelf) put(ticket *openmatch.Ticket, createdAt time.Time) {
	s.made++
	ticket.Id, ticket.CreateTime = fmt.Sprint("om", s.made), timestamppb.New(createdAt)
	s.tickets = append(s.tickets, ticket)
}

func (s *shelf) find(pool *openmatch.Pool) []*openmatch.Ticket {
	wanted, err := filter.New(pool)
	if err != nil {
		s.tb.Error(err)
	}
	return slices.DeleteFunc(slices.Clone(s.tickets), func(t *openmatch.Ticket) bool { return !wanted.Keeps(t.SearchFields, t.CreateTime.AsTime()) })
}

func (s *shelf) QueryTickets(request *openmatch.QueryTicketsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketsResponse]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.find(request.Pool)
	s.sent += len(found)
	return stream.Send(&openmatch.QueryTicketsResponse{Tickets: found})
}

func (s *shelf) QueryTicketIds(request *openmatch.QueryTicketIdsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketIdsResponse]) error { //nolint:revive // Open Match names it so.
	s.mu.Lock()
	defer s.mu.Unlock()
	page := &openmatch.QueryTicketIdsResponse{}
	for _, t := range s.find(request.Pool) {
		page.Ids = append(page.Ids, t.Id)
	}
	if err := s.afterListing(); err != nil {
		return err
	}
	return stream.Send(page)
}

// read describes what a pass would get, in a fixed order.
func (s *shelf) read(r *Reader, deployment string, pools ...*openmatch.Pool) (lines []string) {
	pool, err := r.Read(s.tb.Context(), pools, trios, deployment)
	if err != nil {
		s.tb.Error(err)
		return nil
	}
	for _, e := range pool.entries {
		lines = append(lines, strings.Join([]string{e.openMatchID, e.ID, e.Players[0].ID}, " "))
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprint(pool.Malformed, " malformed"))
}

func TestAReaderFetchesOnlyWhatChanged(t *testing.T) {
	s := newShelf(t)
	r := s.reader()
	var pending *openmatch.Ticket
	hide := func() { pending, s.tickets = s.tickets[0], s.tickets[1:] }
	for _, step := range []struct {
		name    string
		change  func()
		fetched int
	}{
		{"the first read", func() {}, 400},
		{"no change", func() {}, 0},
		{"a ticket as old as the newest", func() { s.add("equal", "equal", noon) }, 2},
		{"one goes pending", hide, 0},
		{"it is released", func() { s.tickets = append(s.tickets, pending) }, 0},
		{"a malformed ticket", func() { s.put(foreign(map[string]float64{"party_size": -1}, nil), noon.Add(time.Second)) }, 3},
		{"it is still there", func() {}, 0},
		{"a clock that is a second slow", func() { s.add("slow", "slow", noon) }, 4},
		{"a clock that is a day slow", func() { s.add("late", "late", noon.Add(-24*time.Hour)) }, 404},
		{"a new ticket leaves between the two queries", func() {
			s.add("brief", "brief", noon.Add(time.Minute))
			s.afterListing = func() error { s.tickets = s.tickets[:404]; return nil }
		}, 404},
		{"a Query service that cannot list ids", func() { s.afterListing = func() error { return status.Error(codes.Unimplemented, "") } }, 404},
	} {
		step.change()
		s.sent = 0
		got := s.read(r, "", &openmatch.Pool{})
		if s.sent != step.fetched {
			t.Errorf("%s: fetched %d tickets, want %d", step.name, s.sent, step.fetched)
		}
		if diff := cmp.Diff(s.read(s.reader(), "", &openmatch.Pool{}), got); diff != "" {
			t.Errorf("%s: a new reader differs:\n%s", step.name, diff)
		}
	}
}

func TestAKeptPoolIsAlwaysWhatANewReaderFinds(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(1, 2)), newShelf(t)
	replicas := []*Reader{s.reader(), s.reader()}
	// Some fall just on the cuts between stretches.
	skews := append([]time.Duration{0, time.Nanosecond, time.Hour, -time.Hour}, lookBacks...)
	var pending []*openmatch.Ticket
	for round := range 150 {
		for range rng.IntN(12) {
			createdAt := s.clock.Now().Add(-skews[rng.IntN(len(skews))])
			switch at := rng.IntN(len(s.tickets)); rng.IntN(6) {
			case 0, 1: // This is often a second copy, or a player's second ticket.
				s.add(fmt.Sprint("t", rng.IntN(600)), fmt.Sprint("p", rng.IntN(600)), createdAt)
			case 2:
				s.put(foreign(map[string]float64{"party_size": float64(rng.IntN(3))}, map[string]string{"players": fmt.Sprint("p", at)}), createdAt)
			case 3:
				pending = append(pending, s.tickets[at])
				fallthrough
			case 4:
				s.tickets = slices.Delete(s.tickets, at, at+1)
			case 5:
				s.tickets, pending = append(s.tickets, pending[:len(pending)/2]...), pending[len(pending)/2:]
			}
		}
		if round == 100 { // The core restarts, and is filled again.
			s.tickets, pending = nil, nil
			for i := range 400 {
				s.add(fmt.Sprint("t", i), fmt.Sprint("p", i), s.clock.Now())
			}
		}
		s.clock.Advance(time.Duration(rng.IntN(3)) * time.Second)
		pools := [][]*openmatch.Pool{
			{{}},
			PlaylistPools("game", trios.ID),
			{{CreatedAfter: timestamppb.New(noon.Add(-time.Minute))}, {CreatedBefore: timestamppb.New(noon.Add(time.Minute))}},
			{{CreatedAfter: timestamppb.New(s.clock.Now().Add(-time.Minute)), CreatedBefore: timestamppb.New(s.clock.Now())}},
		}[rng.IntN(4)]
		want, r := s.read(s.reader(), "", pools...), replicas[rng.IntN(2)]
		var reads sync.WaitGroup
		for range 2 {
			reads.Go(func() {
				if diff := cmp.Diff(want, s.read(r, "", pools...)); diff != "" {
					t.Errorf("round %d:\n%s", round, diff)
				}
			})
		}
		reads.Wait()
	}
}

func TestAReadKeepsATicketThatAnotherForgotMeanwhile(t *testing.T) {
	c := newCache(trios, "game")
	found := c.decode(nil, [][]byte{encoded(t, copyOf(t, View{trios, fullTicket()}))}, noon)
	later := noon.Add(2 * keptUnseen)
	if other, own := c.pool(nil, later), c.pool(found, later); len(other.Tickets) != 0 || len(own.Tickets) != 1 {
		t.Errorf("the reads have %d and %d tickets, want 0 and 1", len(other.Tickets), len(own.Tickets))
	}
}

func TestMemoryGoesWithTheTicketsAndWithThePlaylist(t *testing.T) {
	s := newShelf(t)
	r := s.reader()
	kept := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.kept)
	}
	if s.read(r, OfflineDeployment, &openmatch.Pool{}); kept() != 0 {
		t.Error("the tickets of an offline pass were kept")
	}
	s.read(r, "game", &openmatch.Pool{})
	s.tickets = s.tickets[:350]
	s.clock.Advance(2 * keptUnseen)
	s.read(r, "game", &openmatch.Pool{})
	if c := r.kept[viewpoint{"game", trios.ID, 3}]; len(c.byID) != 350 || len(c.order) != 350 || len(c.holders) != 700 {
		t.Errorf("of 350 tickets it has %d ids, %d in order and %d names", len(c.byID), len(c.order), len(c.holders))
	}
	s.clock.Advance(keptUnread)
	for kept() > 0 { // The timer's work runs by itself.
		time.Sleep(time.Millisecond)
	}
}
