package localcore

import (
	"math/rand/v2"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
)

type query struct {
	openmatch.UnimplementedQueryServiceServer
	*Core
}

// answer sends what find finds for the pool, in pages. It shuffles them, so that nobody comes to rely on an order.
func answer[T any](pool *openmatch.Pool, pageSize int, find func(filter.Filter) []T, send func(page []T) error) error {
	wanted, err := filter.New(pool)
	if err != nil {
		return err
	}
	found := find(wanted)
	rand.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	for page := range slices.Chunk(found, pageSize) {
		if err := send(page); err != nil {
			return err
		}
	}
	return nil
}

func (q query) QueryTickets(request *openmatch.QueryTicketsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketsResponse]) error {
	return answer(request.GetPool(), q.options.QueryPageSize, q.pool.visible, func(page []*ticket) error {
		return stream.Send(encodedPage(page))
	})
}

// encodedPage splices the tickets in as raw fields, which on the wire is the same as setting Tickets.
func encodedPage(page []*ticket) *openmatch.QueryTicketsResponse {
	const ticketsField = 1
	size := 0
	for _, t := range page {
		size += protowire.SizeTag(ticketsField) + protowire.SizeBytes(len(t.encoded))
	}
	raw := make([]byte, 0, size)
	for _, t := range page {
		raw = protowire.AppendBytes(protowire.AppendTag(raw, ticketsField, protowire.BytesType), t.encoded)
	}
	response := &openmatch.QueryTicketsResponse{}
	response.ProtoReflect().SetUnknown(raw)
	return response
}

func (q query) QueryTicketIds(request *openmatch.QueryTicketIdsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketIdsResponse]) error { //nolint:revive // Open Match names it so.
	// The ids are read before the shuffle, while the tickets are still in the order of memory.
	visibleIDs := func(wanted filter.Filter) []string {
		tickets := q.pool.visible(wanted)
		ids := make([]string, len(tickets))
		for i, t := range tickets {
			ids[i] = t.id
		}
		return ids
	}
	return answer(request.GetPool(), q.options.QueryPageSize, visibleIDs, func(page []string) error {
		return stream.Send(&openmatch.QueryTicketIdsResponse{Ids: page})
	})
}

func (q query) QueryBackfills(request *openmatch.QueryBackfillsRequest, stream grpc.ServerStreamingServer[openmatch.QueryBackfillsResponse]) error {
	return answer(request.GetPool(), q.options.QueryPageSize, q.pool.visibleBackfills, func(page []*openmatch.Backfill) error {
		return stream.Send(&openmatch.QueryBackfillsResponse{Backfills: page})
	})
}
