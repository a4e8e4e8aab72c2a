package omclient

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/openmatch"
)

// Ping reports whether all three services answer, and whether the core reaches its storage.
// The core has no gRPC health service, so it makes calls that change nothing and never scan the pool.
func (c *Client) Ping(ctx context.Context) error {
	_, frontend := c.frontend.GetTicket(ctx, &openmatch.GetTicketRequest{TicketId: "lineup-ping"})
	_, backend := c.backend.AssignTickets(ctx, &openmatch.AssignTicketsRequest{})
	// Any query would scan the pool, or put an error in the core's log. That it knows no such call is answer enough.
	_, query := grpc_health_v1.NewHealthClient(c.query).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return errors.Join(
		unexpected("frontend", frontend, codes.NotFound),
		unexpected("backend", backend, codes.OK),
		unexpected("query", query, codes.Unimplemented),
	)
}

func unexpected(service string, err error, expected codes.Code) error {
	if err == nil || status.Code(err) == expected {
		return nil
	}
	return fmt.Errorf("reach Open Match's %s service: %w", service, err)
}
