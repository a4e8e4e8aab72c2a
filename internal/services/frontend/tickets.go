package frontend

import (
	"context"
	"time"

	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// visibleTicket returns a ticket if the caller may know of it. To a player, somebody else's does not exist.
func visibleTicket(w *lifecycle.World, caller auth.Caller, id string) (*record.Ticket, error) {
	if err := checkID("id", id); err != nil {
		return nil, err
	}
	t := w.ReadTicket(id)
	if t.Id == "" || caller.Role == auth.Player && !lifecycle.Includes(t.Players, caller.PlayerID) {
		return nil, lifecycle.NoTicket(id)
	}
	return t, nil
}

// attend keeps a ticket from being abandoned, and returns when to do so again. A viewer changes nothing by looking.
func attend(w *lifecycle.World, caller auth.Caller, t *record.Ticket) time.Time {
	if caller.Role == auth.Viewer {
		return time.Time{}
	}
	return w.Watched(t)
}

func (f *Frontend) pollTicket(ctx context.Context, id string) (t *record.Ticket, again time.Time, err error) {
	caller := callerOf(ctx)
	t, err = runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) (*record.Ticket, error) {
		t, err := visibleTicket(w, caller, id)
		if err != nil {
			return nil, err
		}
		again = attend(w, caller, t)
		return w.ShownTicket(t), nil
	})
	return t, again, err
}

func (s *matchmaking) GetTicket(ctx context.Context, request *lineupv1.GetTicketRequest) (*lineupv1.Ticket, error) {
	t, _, err := s.pollTicket(ctx, request.Id)
	if err != nil {
		return nil, err
	}
	return s.showTicket(ctx, t), nil
}

func (s *matchmaking) CancelTicket(ctx context.Context, request *lineupv1.CancelTicketRequest) (*lineupv1.Ticket, error) {
	canceller, err := optionalActor(ctx, request.PlayerId)
	if err != nil {
		return nil, err
	}
	t, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Ticket, error) {
		if _, err := visibleTicket(w, callerOf(ctx), request.Id); err != nil {
			return nil, err
		}
		return w.Cancel(request.Id, canceller)
	})
	if err != nil {
		return nil, err
	}
	return s.showTicket(ctx, t), nil
}

func (s *matchmaking) WatchTicket(request *lineupv1.WatchTicketRequest, stream grpc.ServerStreamingServer[lineupv1.TicketEvent]) error {
	ctx := stream.Context()
	var t *record.Ticket
	read := func() (told story[*lineupv1.TicketEvent], err error) {
		if t, told.readAgainAt, err = s.pollTicket(ctx, request.Id); err == nil {
			told.events, told.over = t.Events, !lifecycle.Live(t)
		}
		return told, err
	}
	return follow(s.Frontend, stream, lifecycle.TicketKey(request.Id), request.After, read, func(event *lineupv1.TicketEvent) error {
		if event == lifecycle.Newest(t.Events) {
			s.addSearches(ctx, t, event)
		}
		return stream.Send(showTicketEvent(callerOf(ctx), event))
	})
}
