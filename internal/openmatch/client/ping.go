package client

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

// nothing is an id that no ticket has, and a tag that no backfill has.
const nothing = "lineup-ping"

// Ping reports whether all three services answer, and whether the core reaches its storage.
// The core has no gRPC health service, so it makes calls that change nothing and never scan the pool.
func (c *Client) Ping(ctx context.Context) error {
	_, frontend := c.frontend.GetTicket(ctx, &openmatch.GetTicketRequest{TicketId: nothing})
	_, backend := c.backend.AssignTickets(ctx, &openmatch.AssignTicketsRequest{})
	// A query of tickets would scan the pool. Backfills are far fewer.
	stream, query := openmatch.NewQueryServiceClient(c.query).QueryBackfills(ctx, &openmatch.QueryBackfillsRequest{Pool: wire.TaggedPool(nothing, nothing)})
	if query == nil {
		query = wire.Receive(stream, func(*openmatch.QueryBackfillsResponse) {})
	}
	return errors.Join(
		unexpected("frontend", frontend, codes.NotFound),
		unexpected("backend", backend, codes.OK),
		unexpected("query", query, codes.OK),
	)
}

func unexpected(service string, err error, expected codes.Code) error {
	if err == nil || status.Code(err) == expected {
		return nil
	}
	return fmt.Errorf("reach Open Match's %s service: %w", service, err)
}
