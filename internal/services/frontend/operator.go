package frontend

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	maxReasonLength = 256
	maxCancelled    = 1000
	// cancelsAtOnce leaves room in the runner's rounds for players' calls.
	cancelsAtOnce = 128
)

type operator struct {
	lineupv1.UnimplementedOperatorServiceServer
	*Frontend
}

func checkReason(reason string) error {
	if reason == "" || len(reason) > maxReasonLength {
		return apierror.Field("reason", "must be 1 to %d bytes of text for players to read", maxReasonLength)
	}
	return nil
}

func (s *operator) checkPlaylist(field, id string) error {
	_, err := findPlaylist(s.options.Config(), field, id)
	return err
}

// control runs a step on the controls unless the request has a fault, and logs it.
func (s *operator) control(ctx context.Context, fault error, change string, fields logrus.Fields, step func(*lifecycle.World) (*record.Controls, error)) (*lineupv1.Controls, error) {
	if fault != nil {
		return nil, fault
	}
	controls, err := runner.Get(ctx, s.options.Runner, step)
	if err != nil {
		return nil, err
	}
	s.audit(ctx).WithFields(fields).Info(change)
	return &lineupv1.Controls{PausedPlaylists: controls.Paused, DrainedRegions: controls.Drained}, nil
}

func (s *operator) PausePlaylist(ctx context.Context, request *lineupv1.PausePlaylistRequest) (*lineupv1.Controls, error) {
	fault := cmp.Or(s.checkPlaylist("id", request.Id), checkReason(request.Reason))
	return s.control(ctx, fault, "playlist paused", logrus.Fields{"playlist": request.Id, "reason": request.Reason},
		func(w *lifecycle.World) (*record.Controls, error) { return w.Pause(request.Id, request.Reason) })
}

func (s *operator) ResumePlaylist(ctx context.Context, request *lineupv1.ResumePlaylistRequest) (*lineupv1.Controls, error) {
	return s.control(ctx, checkID("id", request.Id), "playlist resumed", logrus.Fields{"playlist": request.Id},
		func(w *lifecycle.World) (*record.Controls, error) {
			// One that was paused and has left the config can still be cleared.
			if _, paused := w.Controls().Paused[request.Id]; !paused {
				return w.Controls(), s.checkPlaylist("id", request.Id)
			}
			return w.Pause(request.Id, "")
		})
}

func (s *operator) DrainRegion(ctx context.Context, request *lineupv1.DrainRegionRequest) (*lineupv1.Controls, error) {
	fault := cmp.Or(checkID("id", request.Id), checkReason(request.Reason), checkRegion(s.options.Config(), "id", request.Id))
	return s.control(ctx, fault, "region drained", logrus.Fields{"region": request.Id, "reason": request.Reason},
		func(w *lifecycle.World) (*record.Controls, error) { return w.Drain(request.Id, request.Reason) })
}

func (s *operator) ReopenRegion(ctx context.Context, request *lineupv1.ReopenRegionRequest) (*lineupv1.Controls, error) {
	return s.control(ctx, checkID("id", request.Id), "region reopened", logrus.Fields{"region": request.Id},
		func(w *lifecycle.World) (*record.Controls, error) { return w.Drain(request.Id, "") })
}

// CancelTickets commits each ticket on its own. If it runs out of time, calling it again does the rest.
func (s *operator) CancelTickets(ctx context.Context, request *lineupv1.CancelTicketsRequest) (*lineupv1.CancelTicketsResponse, error) {
	if err := checkReason(request.Reason); err != nil {
		return nil, err
	}
	ids, err := s.ticketsToCancel(ctx, request)
	if err != nil {
		return nil, err
	}
	var cancelled atomic.Uint32
	var steps errgroup.Group
	steps.SetLimit(cancelsAtOnce)
	for _, id := range ids {
		steps.Go(func() error {
			ended, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (bool, error) { return w.Dismiss(id, request.Reason), nil })
			if ended {
				cancelled.Add(1)
			}
			return err
		})
	}
	err = steps.Wait()
	s.audit(ctx).WithFields(logrus.Fields{"playlist": request.Playlist, "tickets": cancelled.Load(), "reason": request.Reason}).Info("tickets cancelled")
	return &lineupv1.CancelTicketsResponse{Cancelled: cancelled.Load()}, err
}

func (s *operator) ticketsToCancel(ctx context.Context, request *lineupv1.CancelTicketsRequest) ([]string, error) {
	if (request.Playlist == "") == (len(request.TicketIds) == 0) {
		return nil, apierror.Field("ticket_ids", "give either these or playlist")
	}
	if request.Playlist == "" {
		return request.TicketIds, checkIDs("ticket_ids", request.TicketIds, maxCancelled)
	}
	if err := s.checkPlaylist("playlist", request.Playlist); err != nil {
		return nil, err
	}
	searching, err := s.options.Runner.Waiting(ctx, request.Playlist)
	if err != nil {
		return nil, err
	}
	inLine, err := s.options.Runner.InLine(ctx, request.Playlist)
	return append(searching, inLine...), err
}
