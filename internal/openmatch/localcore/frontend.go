package localcore

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/lineup-mm/lineup/api/openmatch"
)

type frontend struct {
	openmatch.UnimplementedFrontendServiceServer
	*Core
}

func invalid(message string) error { return status.Error(codes.InvalidArgument, message) }

func ticketNotFound(id string) error {
	return status.Errorf(codes.NotFound, "ticket %q was not found", id)
}

func (f frontend) CreateTicket(_ context.Context, request *openmatch.CreateTicketRequest) (*openmatch.Ticket, error) {
	ticket := request.GetTicket()
	switch {
	case ticket == nil:
		return nil, invalid("ticket is required")
	case ticket.GetAssignment() != nil:
		return nil, invalid("a new ticket cannot have an assignment")
	case ticket.GetCreateTime() != nil:
		return nil, invalid("a new ticket cannot have a create_time")
	}
	if err := f.pool.create(ticket); err != nil {
		return nil, status.Errorf(codes.Internal, "store the ticket: %v", err)
	}
	return ticket, nil
}

func (f frontend) GetTicket(_ context.Context, request *openmatch.GetTicketRequest) (*openmatch.Ticket, error) {
	if ticket := f.pool.get(request.GetTicketId()); ticket != nil {
		return ticket, nil
	}
	return nil, ticketNotFound(request.GetTicketId())
}

func (f frontend) DeleteTicket(_ context.Context, request *openmatch.DeleteTicketRequest) (*emptypb.Empty, error) {
	f.pool.delete(request.GetTicketId())
	return &emptypb.Empty{}, nil
}

func (f frontend) WatchAssignments(request *openmatch.WatchAssignmentsRequest, stream grpc.ServerStreamingServer[openmatch.WatchAssignmentsResponse]) error {
	var sent *openmatch.Assignment
	for {
		seen, ok := f.pool.watch(request.GetTicketId())
		if !ok {
			return ticketNotFound(request.GetTicketId())
		}
		if !proto.Equal(seen.assignment, sent) {
			sent = seen.assignment
			if err := stream.Send(&openmatch.WatchAssignmentsResponse{Assignment: sent}); err != nil {
				return err
			}
		}
		if err := f.awaitChange(stream.Context(), seen); err != nil {
			return err
		}
	}
}

func (f frontend) awaitChange(ctx context.Context, seen sighting) error {
	var expired <-chan time.Time
	if seen.assignment != nil {
		timer := f.options.Clock.NewTimer(f.options.Clock.Until(seen.expiresAt))
		defer timer.Stop()
		expired = timer.Chan()
	}
	select {
	case <-seen.changed:
	case <-expired:
	case <-f.alive.Done():
		return status.Error(codes.Unavailable, errClosed.Error())
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
	return nil
}

func (f frontend) CreateBackfill(_ context.Context, request *openmatch.CreateBackfillRequest) (*openmatch.Backfill, error) {
	switch {
	case request.GetBackfill() == nil:
		return nil, invalid("backfill is required")
	case request.GetBackfill().GetCreateTime() != nil:
		return nil, invalid("a new backfill cannot have a create_time")
	}
	return f.pool.createBackfill(request.GetBackfill(), nil), nil
}

func (f frontend) GetBackfill(_ context.Context, request *openmatch.GetBackfillRequest) (*openmatch.Backfill, error) {
	return f.pool.getBackfill(request.GetBackfillId())
}

func (f frontend) UpdateBackfill(_ context.Context, request *openmatch.UpdateBackfillRequest) (*openmatch.Backfill, error) {
	if request.GetBackfill().GetId() == "" {
		return nil, invalid("backfill and its id are required")
	}
	return f.pool.updateBackfill(request.GetBackfill())
}

func (f frontend) DeleteBackfill(_ context.Context, request *openmatch.DeleteBackfillRequest) (*emptypb.Empty, error) {
	if request.GetBackfillId() == "" {
		return nil, invalid("backfill_id is required")
	}
	f.pool.deleteBackfill(request.GetBackfillId())
	return &emptypb.Empty{}, nil
}

func (f frontend) AcknowledgeBackfill(_ context.Context, request *openmatch.AcknowledgeBackfillRequest) (*openmatch.AcknowledgeBackfillResponse, error) {
	if request.GetBackfillId() == "" || request.GetAssignment() == nil {
		return nil, invalid("backfill_id and assignment are required")
	}
	return f.pool.acknowledgeBackfill(request.GetBackfillId(), request.GetAssignment())
}
