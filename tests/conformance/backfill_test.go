package conformance

import (
	"context"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

func (f *fixture) backfill() *openmatch.Backfill {
	f.Helper()
	created, err := core.CreateBackfill(f.Context(), &openmatch.CreateBackfillRequest{
		Backfill: &openmatch.Backfill{SearchFields: f.fields(), Extensions: note("first"), PersistentField: note("first")},
	})
	check(f.T, err)
	f.backfills = append(f.backfills, created.GetId())
	return created
}

func (f *fixture) getBackfill(id string) (*openmatch.Backfill, error) {
	return core.GetBackfill(f.Context(), &openmatch.GetBackfillRequest{BackfillId: id})
}

func (f *fixture) updateBackfill(backfill *openmatch.Backfill) (*openmatch.Backfill, error) {
	return core.UpdateBackfill(f.Context(), &openmatch.UpdateBackfillRequest{Backfill: backfill})
}

func (f *fixture) acknowledge(id string) (*openmatch.AcknowledgeBackfillResponse, error) {
	return core.AcknowledgeBackfill(f.Context(), &openmatch.AcknowledgeBackfillRequest{BackfillId: id, Assignment: &openmatch.Assignment{Connection: "running"}})
}

func (f *fixture) wantAcknowledged(backfillID string, ticketIDs ...string) {
	f.Helper()
	response, err := f.acknowledge(backfillID)
	check(f.T, err)
	var got []string
	for _, ticket := range response.GetTickets() {
		got = append(got, ticket.GetId())
		f.wantConnection(ticket.GetId(), "running")
	}
	wantSame(f.T, "acknowledged tickets", got, ticketIDs...)
}

func (f *fixture) wantBackfills(ids ...string) {
	f.Helper()
	stream, err := core.QueryBackfills(f.Context(), &openmatch.QueryBackfillsRequest{Pool: f.pool()})
	check(f.T, err)
	var got []string
	check(f.T, wire.Receive(stream, func(page *openmatch.QueryBackfillsResponse) {
		for _, backfill := range page.GetBackfills() {
			got = append(got, backfill.GetId())
		}
	}))
	wantSame(f.T, "visible backfills", got, ids...)
}

func (f *fixture) wantStored(id string, generation int64, extension, persistent string) {
	f.Helper()
	got, err := f.getBackfill(id)
	check(f.T, err)
	if got.GetGeneration() != generation || noted(got.GetExtensions()) != extension || noted(got.GetPersistentField()) != persistent {
		f.Errorf("stored %v, want generation %d, extension %q and persistent field %q", got, generation, extension, persistent)
	}
}

func joining(backfill *openmatch.Backfill, ticketIDs ...string) *openmatch.Match {
	match := matchOf(ticketIDs...)
	match.Backfill = proto.CloneOf(backfill)
	return match
}

func TestBackfillStartsAtGenerationOne(t *testing.T) {
	f := newFixture(t)
	id := f.backfill().GetId()
	f.wantStored(id, 1, "first", "first")
	f.wantBackfills(id)
}

func TestBackfillCallsRefuseWhatIsMissingOrUnknown(t *testing.T) {
	f := newFixture(t)
	_, err := core.CreateBackfill(t.Context(), &openmatch.CreateBackfillRequest{Backfill: &openmatch.Backfill{CreateTime: timestamppb.Now()}})
	wantCode(t, "create with a time", err, codes.InvalidArgument)
	_, err = core.AcknowledgeBackfill(t.Context(), &openmatch.AcknowledgeBackfillRequest{BackfillId: f.backfill().GetId()})
	wantCode(t, "acknowledge with no assignment", err, codes.InvalidArgument)
	_, err = f.acknowledge("")
	wantCode(t, "acknowledge with no id", err, codes.InvalidArgument)
	_, err = f.updateBackfill(&openmatch.Backfill{})
	wantCode(t, "update with no id", err, codes.InvalidArgument)
	_, err = core.DeleteBackfill(t.Context(), &openmatch.DeleteBackfillRequest{})
	wantCode(t, "delete with no id", err, codes.InvalidArgument)

	unknown := f.tag
	_, err = f.getBackfill(unknown)
	wantCode(t, "get", err, codes.NotFound)
	_, err = f.updateBackfill(&openmatch.Backfill{Id: unknown})
	wantCode(t, "update", err, codes.NotFound)
	_, err = f.acknowledge(unknown)
	wantCode(t, "acknowledge", err, codes.NotFound)
	_, err = core.DeleteBackfill(t.Context(), &openmatch.DeleteBackfillRequest{BackfillId: unknown})
	wantCode(t, "delete", err, codes.OK)
}

func TestProposalCreatesABackfillAndAttachesItsTickets(t *testing.T) {
	f := newFixture(t)
	ticket := f.ticket()
	created := deliver(t, joining(&openmatch.Backfill{SearchFields: f.fields(), Extensions: note("new")}, ticket))[0].GetBackfill()
	f.backfills = append(f.backfills, created.GetId())
	f.wantStored(created.GetId(), 1, "new", "")
	f.wantAcknowledged(created.GetId(), ticket)
}

func TestProposalsUpdateABackfillAndAcknowledgingAssignsTheirTicketsOnce(t *testing.T) {
	f := newFixture(t)
	backfill, a, b, deleted := f.backfill(), f.ticket(), f.ticket(), f.ticket()
	backfill.Extensions, backfill.PersistentField = note("second"), note("second")
	if seen := deliver(t, joining(backfill, a, deleted))[0].GetBackfill().GetGeneration(); seen != 1 {
		t.Errorf("the director sees generation %d, want the old one", seen)
	}
	f.wantStored(backfill.GetId(), 2, "second", "first")
	backfill.Generation = 2
	deliver(t, joining(backfill, b))
	f.wantVisible()
	f.delete(deleted)
	f.wantAcknowledged(backfill.GetId(), a, b)
	f.wantAcknowledged(backfill.GetId())
	f.wantStored(backfill.GetId(), 3, "second", "first")
}

func TestProposalForAStaleOrDeletedBackfillIsDroppedSilently(t *testing.T) {
	f := newFixture(t)
	backfill, late, lost := f.backfill(), f.ticket(), f.ticket()
	first := joining(backfill, f.ticket())
	matches, err := fetch(t.Context(), proposing(first, joining(backfill, late), joining(&openmatch.Backfill{Id: f.tag, Generation: 1}, lost)))
	check(t, err)
	wantSame(t, "delivered", matchIDs(matches...), first.GetMatchId())
	f.wantVisible(late, lost)
}

func TestUpdateOverwritesABackfillAndReleasesItsTickets(t *testing.T) {
	f := newFixture(t)
	backfill, ticket := f.backfill(), f.ticket()
	deliver(t, joining(backfill, ticket))
	_, err := f.updateBackfill(&openmatch.Backfill{Id: backfill.GetId(), Generation: 99, Extensions: note("second")})
	check(t, err)
	f.wantStored(backfill.GetId(), 3, "second", "")
	f.wantBackfills() // Its tag went with the search fields.
	f.wantVisible(ticket)
	f.wantAcknowledged(backfill.GetId())
}

func TestDeletingABackfillReleasesItsTickets(t *testing.T) {
	f := newFixture(t)
	backfill, ticket := f.backfill(), f.ticket()
	deliver(t, joining(backfill, ticket))
	_, err := core.DeleteBackfill(t.Context(), &openmatch.DeleteBackfillRequest{BackfillId: backfill.GetId()})
	check(t, err)
	f.wantBackfills()
	f.wantVisible(ticket)
}

func TestReleasingOrAssigningDoesNotDetach(t *testing.T) {
	f := newFixture(t)
	backfill, released, assigned := f.backfill(), f.ticket(), f.ticket()
	deliver(t, joining(backfill, released, assigned))
	f.release(released)
	f.mustAssign("elsewhere", assigned)
	f.wantAcknowledged(backfill.GetId(), released, assigned)
}

func TestOnlyAcknowledgingKeepsABackfillAlive(t *testing.T) {
	needsTime(t)
	f := newFixture(t)
	acknowledged, updated, ticket := f.backfill(), f.backfill(), f.ticket()
	elapse(0.45)
	updated, err := f.updateBackfill(updated)
	check(t, err)
	deliver(t, joining(updated, ticket))
	f.wantAcknowledged(acknowledged.GetId())
	elapse(0.45)

	f.wantBackfills(acknowledged.GetId())
	f.wantStored(updated.GetId(), 3, "first", "first")
	_, err = f.acknowledge(updated.GetId())
	wantCode(t, "acknowledge after expiry", err, codes.Unavailable)
	_, err = f.updateBackfill(updated)
	wantCode(t, "update after expiry", err, codes.Unavailable)
	f.wantVisible()

	deliver(t)
	eventually(t, "the end of a cycle deletes it", func() bool {
		_, err := f.getBackfill(updated.GetId())
		return status.Code(err) == codes.NotFound
	})
	f.wantVisible(ticket)
}

func TestBackfillThatExpiresMidCycleStrandsTheMatchesAfterIt(t *testing.T) {
	needsTime(t)
	f := newFixture(t)
	backfill, before, joiner, after := f.backfill(), matchOf(f.ticket()), f.ticket(), matchOf(f.ticket())
	proposals := proposing(before, joining(backfill, joiner), after)
	matches, err := fetch(t.Context(), func(ctx context.Context, propose func(*openmatch.Match)) error {
		elapse(0.9)
		return proposals(ctx, propose)
	})
	// A real core's clean-up races with its delivery. If it wins, the backfill is gone and only its own match is dropped.
	if err == nil && core.clock == nil {
		wantSame(t, "delivered after the clean-up", matchIDs(matches...), before.GetMatchId(), after.GetMatchId())
		f.wantVisible(joiner)
		return
	}
	wantCode(t, "the call", err, codes.Unknown)
	wantSame(t, "delivered", matchIDs(matches...), before.GetMatchId())
	eventually(t, "every ticket is pending", func() bool { return len(f.visible()) == 0 })
}
