package conformance

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
)

func TestTicketGetsItsIDAndTimeFromTheCoreAndKeepsTheRest(t *testing.T) {
	f := newFixture(t)
	sent := &openmatch.Ticket{
		Id:              "mine",
		SearchFields:    &openmatch.SearchFields{DoubleArgs: map[string]float64{"rating": 1512.5}, StringArgs: map[string]string{"build": "7"}},
		Extensions:      note("extension"),
		PersistentField: note("persistent"),
	}
	created := f.create(sent)
	if len(created.GetId()) != 20 || !created.GetCreateTime().IsValid() {
		t.Fatalf("created %v, want a 20-character id and a time", created)
	}
	sent.Id, sent.CreateTime = created.GetId(), created.GetCreateTime()
	stored, err := f.get(created.GetId())
	check(t, err)
	if !proto.Equal(created, sent) || !proto.Equal(stored, sent) {
		t.Errorf("created %v and stored %v, want %v", created, stored, sent)
	}
}

func TestRepeatedCreateMakesASecondTicket(t *testing.T) {
	f := newFixture(t)
	first := f.ticket()
	second := f.create(&openmatch.Ticket{Id: first}).GetId()
	f.wantVisible(first, second)
}

func TestCreateRefusesWhatOnlyTheCoreSets(t *testing.T) {
	f := newFixture(t)
	_, err := core.CreateTicket(t.Context(), &openmatch.CreateTicketRequest{})
	wantCode(t, "no ticket", err, codes.InvalidArgument)
	_, err = f.tryCreate(&openmatch.Ticket{CreateTime: timestamppb.Now()})
	wantCode(t, "a create_time", err, codes.InvalidArgument)
	_, err = f.tryCreate(&openmatch.Ticket{Assignment: &openmatch.Assignment{}})
	wantCode(t, "an empty assignment", err, codes.InvalidArgument)
	f.wantVisible()
}

func TestDeleteHidesATicketAtOnceAndMayBeRepeated(t *testing.T) {
	f := newFixture(t)
	kept, deleted := f.ticket(), f.ticket()
	for range 2 {
		_, err := core.DeleteTicket(t.Context(), &openmatch.DeleteTicketRequest{TicketId: deleted})
		check(t, err)
		f.wantVisible(kept)
	}
}

func TestPendingTicketIsHiddenUntilReleased(t *testing.T) {
	f := newFixture(t)
	waiting, pending := f.ticket(), f.create(&openmatch.Ticket{})
	deliver(t, matchOf(pending.GetId()))
	f.wantVisible(waiting)
	stored, err := f.get(pending.GetId())
	check(t, err)
	if !proto.Equal(stored, pending) {
		t.Errorf("a pending ticket reads %v, want it unchanged from %v", stored, pending)
	}
	f.release(pending.GetId(), waiting, f.tag)
	f.wantVisible(waiting, pending.GetId())
}

func TestPendingIsNoLock(t *testing.T) {
	needsTime(t)
	f := newFixture(t)
	id := f.ticket()
	deliver(t, matchOf(id))
	elapse(0.6)
	f.wantVisible()
	elapse(0.5)
	f.wantVisible(id)
}

func TestAssignedTicketNeverReturnsAndTheLastAssignmentWins(t *testing.T) {
	f := newFixture(t)
	id := f.ticket()
	f.mustAssign("first", id)
	f.mustAssign("second", id)
	f.release(id)
	f.wantVisible()
	f.wantConnection(id, "second")
}

func TestAssignmentMayHaveNoConnection(t *testing.T) {
	f := newFixture(t)
	f.mustAssign("", f.ticket())
	f.wantVisible()
}

func TestAssignReportsAMissingTicketAndAssignsTheRest(t *testing.T) {
	f := newFixture(t)
	kept, deleted := f.ticket(), f.ticket()
	f.delete(deleted)
	response, err := f.assign(group("server", deleted, kept))
	check(t, err)
	want := &openmatch.AssignTicketsResponse{Failures: []*openmatch.AssignmentFailure{{TicketId: deleted, Cause: openmatch.AssignmentFailure_TICKET_NOT_FOUND}}}
	if !proto.Equal(response, want) {
		t.Errorf("got %v, want %v", response, want)
	}
	f.wantConnection(kept, "server")
}

func TestAssignRefusesABadCallWhole(t *testing.T) {
	f := newFixture(t)
	a, b := f.ticket(), f.ticket()
	for name, groups := range map[string][]*openmatch.AssignmentGroup{
		"an id twice":   {group("x", a, b), group("y", b)},
		"no assignment": {group("x", a), {TicketIds: []string{b}}},
		"no ids":        {group("x"), group("y")},
	} {
		_, err := f.assign(groups...)
		wantCode(t, name, err, codes.InvalidArgument)
	}
	_, err := f.assign()
	wantCode(t, "no groups", err, codes.OK)
	f.wantVisible(a, b)
}

func TestWatchSendsEachAssignmentUntilTheTicketIsGone(t *testing.T) {
	f := newFixture(t)
	id := f.ticket()
	f.mustAssign("first", id)
	stream, err := core.WatchAssignments(t.Context(), &openmatch.WatchAssignmentsRequest{TicketId: id})
	check(t, err)
	wantNext := func(want string) {
		response, err := stream.Recv()
		check(t, err)
		if got := response.GetAssignment().GetConnection(); got != want {
			t.Errorf("watched %q, want %q", got, want)
		}
	}
	wantNext("first")
	f.mustAssign("second", id)
	wantNext("second")
	f.delete(id)
	_, err = stream.Recv()
	wantCode(t, "the watch of a deleted ticket", err, codes.NotFound)
}
