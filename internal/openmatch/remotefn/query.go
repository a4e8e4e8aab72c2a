package remotefn

import (
	"fmt"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
)

// pageSize keeps a page within gRPC's default limit, which the function may not have raised.
const pageSize = 500

// query serves the tickets of the latest pass, as copies whose Open Match ids are the tickets' own.
type query struct {
	openmatch.UnimplementedQueryServiceServer
	tickets atomic.Pointer[[]*openmatch.Ticket]
	// backfill objects stand for its open matches, and have their ids.
	objects atomic.Pointer[[]*openmatch.Backfill]
	// asked is set by the first query of any pass.
	asked atomic.Bool
}

func (q *query) offer(pass mmf.Pass) error {
	tickets := make([]*openmatch.Ticket, len(pass.Tickets))
	for i, ticket := range pass.Tickets {
		encoded, err := wire.EncodeCopy(deployment, 1, []wire.View{{Playlist: pass.Playlist, Ticket: ticket}})
		if err != nil {
			return fmt.Errorf("ticket %q: %w", ticket.ID, err)
		}
		encoded.Id, encoded.CreateTime = ticket.ID, timestamppb.New(ticket.QueuedAt)
		tickets[i] = encoded
	}
	objects := make([]*openmatch.Backfill, len(pass.Open))
	for i, open := range pass.Open {
		encoded, err := wire.EncodeBackfillObject(deployment, pass.Playlist, open, 1)
		if err != nil {
			return fmt.Errorf("open match %q: %w", open.ID, err)
		}
		encoded.Id, encoded.CreateTime, encoded.Generation = open.ID, timestamppb.New(open.OpenedAt), 1
		objects[i] = encoded
	}
	q.tickets.Store(&tickets)
	q.objects.Store(&objects)
	return nil
}

func (q *query) answer(pool *openmatch.Pool, send func(page []*openmatch.Ticket) error) error {
	q.asked.Store(true)
	wanted, err := filter.New(pool)
	offered := q.tickets.Load()
	if err != nil || offered == nil {
		return err
	}
	found := slices.DeleteFunc(slices.Clone(*offered), func(t *openmatch.Ticket) bool {
		return !wanted.Keeps(t.GetSearchFields(), t.GetCreateTime().AsTime())
	})
	for page := range slices.Chunk(found, pageSize) {
		if err := send(page); err != nil {
			return err
		}
	}
	return nil
}

func (q *query) QueryTickets(request *openmatch.QueryTicketsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketsResponse]) error {
	return q.answer(request.GetPool(), func(page []*openmatch.Ticket) error {
		return stream.Send(&openmatch.QueryTicketsResponse{Tickets: page})
	})
}

func (q *query) QueryTicketIds(request *openmatch.QueryTicketIdsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketIdsResponse]) error { //nolint:revive // Open Match names it so.
	return q.answer(request.GetPool(), func(page []*openmatch.Ticket) error {
		response := &openmatch.QueryTicketIdsResponse{}
		for _, ticket := range page {
			response.Ids = append(response.Ids, ticket.GetId())
		}
		return stream.Send(response)
	})
}

// QueryBackfills sends each on a page of its own, since one alone may be a quarter of gRPC's default limit.
func (q *query) QueryBackfills(request *openmatch.QueryBackfillsRequest, stream grpc.ServerStreamingServer[openmatch.QueryBackfillsResponse]) error {
	wanted, err := filter.New(request.GetPool())
	offered := q.objects.Load()
	if err != nil || offered == nil {
		return err
	}
	for _, object := range *offered {
		if wanted.Keeps(object.GetSearchFields(), object.GetCreateTime().AsTime()) {
			if err := stream.Send(&openmatch.QueryBackfillsResponse{Backfills: []*openmatch.Backfill{object}}); err != nil {
				return err
			}
		}
	}
	return nil
}
