package localcore

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/openmatch"
)

type backend struct {
	openmatch.UnimplementedBackendServiceServer
	*Core
}

func (b backend) FetchMatches(request *openmatch.FetchMatchesRequest, stream grpc.ServerStreamingServer[openmatch.FetchMatchesResponse]) error {
	if request.GetConfig() == nil || request.GetProfile() == nil {
		return invalid("config and profile are required")
	}
	matches, failure := b.cycles.fetch(stream.Context(), request)
	for _, match := range matches {
		if err := stream.Send(&openmatch.FetchMatchesResponse{Match: match}); err != nil {
			return err
		}
	}
	if err := stream.Context().Err(); err != nil {
		return status.FromContextError(err).Err()
	}
	if failure != nil {
		// The real core, too, keeps the cause only in the text.
		return status.Error(codes.Unknown, failure.Error())
	}
	return nil
}

func (b backend) AssignTickets(_ context.Context, request *openmatch.AssignTicketsRequest) (*openmatch.AssignTicketsResponse, error) {
	seen := map[string]bool{}
	for _, group := range request.GetAssignments() {
		if group.GetAssignment() == nil {
			return nil, invalid("every group needs an assignment")
		}
		for _, id := range group.GetTicketIds() {
			if seen[id] {
				return nil, invalid(fmt.Sprintf("ticket %q is in the call twice", id))
			}
			seen[id] = true
		}
	}
	if len(request.GetAssignments()) > 0 && len(seen) == 0 {
		return nil, invalid("the groups have no ticket ids")
	}
	response := &openmatch.AssignTicketsResponse{}
	for _, id := range b.pool.assign(request.GetAssignments()) {
		response.Failures = append(response.Failures, &openmatch.AssignmentFailure{TicketId: id, Cause: openmatch.AssignmentFailure_TICKET_NOT_FOUND})
	}
	return response, nil
}

func (b backend) ReleaseTickets(_ context.Context, request *openmatch.ReleaseTicketsRequest) (*openmatch.ReleaseTicketsResponse, error) {
	b.pool.release(request.GetTicketIds())
	return &openmatch.ReleaseTicketsResponse{}, nil
}

func (b backend) ReleaseAllTickets(context.Context, *openmatch.ReleaseAllTicketsRequest) (*openmatch.ReleaseAllTicketsResponse, error) {
	b.pool.releaseAll()
	return &openmatch.ReleaseAllTicketsResponse{}, nil
}
