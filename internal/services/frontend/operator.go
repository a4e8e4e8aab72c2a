package frontend

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	maxCancelled = 1000
	// cancelsAtOnce leaves room in the runner's rounds for players' calls.
	cancelsAtOnce = 128
)

type operator struct {
	lineupv1.UnimplementedOperatorServiceServer
	*Frontend
}

func (s *operator) checkPlaylist(field, id string) error {
	_, err := findPlaylist(s.options.Config(), field, id)
	return err
}

// control runs a step on the controls unless the request has a fault.
func (s *operator) control(ctx context.Context, fault error, act *lineupv1.Act, step func(*lifecycle.World) (*record.Controls, error)) (*lineupv1.Controls, error) {
	if fault != nil {
		return nil, fault
	}
	var controls *record.Controls
	err := s.act(ctx, act, func(w *lifecycle.World) (err error) {
		controls, err = step(w)
		return err
	})
	return &lineupv1.Controls{PausedPlaylists: controls.GetPaused(), DrainedRegions: controls.GetDrained()}, err
}

func (s *operator) PausePlaylist(ctx context.Context, request *lineupv1.PausePlaylistRequest) (*lineupv1.Controls, error) {
	fault := cmp.Or(s.checkPlaylist("id", request.Id), checkReason(request.Reason))
	return s.control(ctx, fault, &lineupv1.Act{Action: lineupv1.Act_PAUSE_PLAYLIST, Playlist: request.Id, Reason: request.Reason},
		func(w *lifecycle.World) (*record.Controls, error) { return w.Pause(request.Id, request.Reason) })
}

func (s *operator) ResumePlaylist(ctx context.Context, request *lineupv1.ResumePlaylistRequest) (*lineupv1.Controls, error) {
	fault := cmp.Or(checkID("id", request.Id), checkOptionalReason(request.Reason))
	return s.control(ctx, fault, &lineupv1.Act{Action: lineupv1.Act_RESUME_PLAYLIST, Playlist: request.Id, Reason: request.Reason},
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
	return s.control(ctx, fault, &lineupv1.Act{Action: lineupv1.Act_DRAIN_REGION, Region: request.Id, Reason: request.Reason},
		func(w *lifecycle.World) (*record.Controls, error) { return w.Drain(request.Id, request.Reason) })
}

func (s *operator) ReopenRegion(ctx context.Context, request *lineupv1.ReopenRegionRequest) (*lineupv1.Controls, error) {
	fault := cmp.Or(checkID("id", request.Id), checkOptionalReason(request.Reason))
	return s.control(ctx, fault, &lineupv1.Act{Action: lineupv1.Act_REOPEN_REGION, Region: request.Id, Reason: request.Reason},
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
	act := &lineupv1.Act{Action: lineupv1.Act_CANCEL_TICKETS, Playlist: request.Playlist, Reason: request.Reason}
	act.Details = map[string]string{"tickets": fmt.Sprint(cancelled.Load())}
	if len(request.TicketIds) > 0 {
		act.Details["ticket_ids"] = strings.Join(request.TicketIds, " ")
	}
	return &lineupv1.CancelTicketsResponse{Cancelled: cancelled.Load()}, cmp.Or(err, s.act(ctx, act, nothingMore))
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
