package frontend

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/store"
)

var unknownServer = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_SERVER"}

type servers struct {
	lineupv1.UnimplementedGameServerServiceServer
	*Frontend
}

// serves reports whether a caller has a game server's rights over a match.
// A static server has them once it has the match, and not while it is only offered it.
// A player has them from when they have reported their address until another is asked to host.
func serves(caller auth.Caller, m *record.Match) bool {
	switch caller.Role {
	case auth.Player:
		return m.GetHosting().GetPlayerId() == caller.PlayerID && m.Allocation.GetServer() != nil
	case auth.MatchServer:
		return m.GetId() == caller.Scope
	case auth.StaticServer:
		return m.GetRules().GetAllocatorType() == string(playlist.StaticAllocator) && m.Allocation.GetServer().GetId() == caller.Scope
	}
	return caller.Role != auth.Viewer
}

// checkOwnAddress holds a static server with a key of its own to the address that the key is for.
func checkOwnAddress(ctx context.Context, address string) error {
	if caller := callerOf(ctx); caller.Role == auth.StaticServer && address != caller.Scope {
		return forbidden.Errorf("address: this key is for the server %q alone", caller.Scope).With("field", "address")
	}
	return checkAddress("address", address)
}

// asServer runs a step that only a match's server may take. Taking it is a sign of life.
// The reply is the match as GetMatch would show it, so that a server can keep whichever came last.
func (f *Frontend) asServer(ctx context.Context, id string, fault error, step func(*lifecycle.World) (*record.Match, error)) (*lineupv1.Match, error) {
	if fault != nil {
		return nil, fault
	}
	m, err := f.stepMatch(ctx, id, func(w *lifecycle.World) (*record.Match, error) {
		m := w.Match(id)
		if !serves(callerOf(ctx), m) {
			return nil, forbidden.Errorf("only the game server of match %q may do that", id)
		}
		w.Heard(m)
		return step(w)
	})
	if err != nil {
		return nil, err
	}
	return showWholeMatch(callerOf(ctx), f.options.Config(), m), nil
}

func (s *servers) JoinMatch(ctx context.Context, request *lineupv1.JoinMatchRequest) (*lineupv1.Match, error) {
	return s.asServer(ctx, request.Id, checkID("player_id", request.PlayerId), func(w *lifecycle.World) (*record.Match, error) {
		return w.Join(request.Id, request.PlayerId, request.GetJoinToken())
	})
}

func (s *servers) LeaveMatch(ctx context.Context, request *lineupv1.LeaveMatchRequest) (*lineupv1.Match, error) {
	caller := callerOf(ctx)
	leaver := cmp.Or(request.PlayerId, caller.PlayerID)
	if caller.Role == auth.Player && leaver == caller.PlayerID {
		return s.changeMatch(ctx, request.Id, func(w *lifecycle.World) (*record.Match, error) { return w.Quit(request.Id, leaver) })
	}
	return s.asServer(ctx, request.Id, checkID("player_id", leaver), func(w *lifecycle.World) (*record.Match, error) {
		return w.Leave(request.Id, leaver, request.Final)
	})
}

func (s *servers) AbortMatch(ctx context.Context, request *lineupv1.AbortMatchRequest) (*lineupv1.Match, error) {
	fault := checkNames("at_fault", request.AtFault)
	if callerOf(ctx).Role == auth.Player && len(request.AtFault) > 0 {
		fault = forbidden.Errorf("at_fault: a player cannot give others a cooldown").With("field", "at_fault")
	}
	return s.asServer(ctx, request.Id, fault, func(w *lifecycle.World) (*record.Match, error) {
		// A host has seen who is in the match, and could otherwise dodge it for nothing.
		if caller := callerOf(ctx); caller.Role == auth.Player && w.Match(request.Id).Rules.Ranked {
			return w.Abort(request.Id, []string{caller.PlayerID})
		}
		return w.Abort(request.Id, request.AtFault)
	})
}

func (s *servers) StartBackfill(ctx context.Context, request *lineupv1.StartBackfillRequest) (*lineupv1.Match, error) {
	if len(request.RequestId) > maxIDLength {
		return nil, checkID("request_id", request.RequestId)
	}
	implied := lineupv1.Backfill_MAX_POSSIBLE
	if len(request.Seats) > 0 {
		implied = lineupv1.Backfill_CUSTOM
	}
	return s.asServer(ctx, request.Id, nil, func(w *lifecycle.World) (*record.Match, error) {
		return w.StartBackfill(request.Id, request.RequestId, cmp.Or(request.Strategy, implied), request.Seats)
	})
}

func (s *servers) CancelBackfill(ctx context.Context, request *lineupv1.CancelBackfillRequest) (*lineupv1.Match, error) {
	return s.asServer(ctx, request.Id, nil, func(w *lifecycle.World) (*record.Match, error) { return w.CancelBackfill(request.Id) })
}

func (s *servers) ConfirmMatch(ctx context.Context, request *lineupv1.ConfirmMatchRequest) (*lineupv1.Match, error) {
	return s.answer(ctx, request.Id, request.Address, true)
}

func (s *servers) RefuseMatch(ctx context.Context, request *lineupv1.RefuseMatchRequest) (*lineupv1.Match, error) {
	return s.answer(ctx, request.Id, request.Address, false)
}

func (s *servers) answer(ctx context.Context, id, address string, confirmed bool) (*lineupv1.Match, error) {
	if err := checkOwnAddress(ctx, address); err != nil {
		return nil, err
	}
	return s.changeMatch(ctx, id, func(w *lifecycle.World) (*record.Match, error) {
		if m := w.Match(id); serves(callerOf(ctx), m) {
			w.Heard(m)
		}
		return w.Answer(id, address, confirmed)
	})
}

func (s *servers) ReportHost(ctx context.Context, request *lineupv1.ReportHostRequest) (*lineupv1.Match, error) {
	host, err := actor(ctx, "player_id", request.PlayerId)
	if err := cmp.Or(err, checkAddress("connection", request.Connection)); err != nil {
		return nil, err
	}
	return s.changeMatch(ctx, request.Id, func(w *lifecycle.World) (*record.Match, error) {
		return w.ReportHost(request.Id, host, request.Connection)
	})
}

func (s *servers) WatchServer(request *lineupv1.WatchServerRequest, stream grpc.ServerStreamingServer[lineupv1.ServerEvent]) error {
	ctx := stream.Context()
	if err := checkOwnAddress(ctx, request.Address); err != nil {
		return err
	}
	var running []store.Entry
	if request.After == 0 {
		var err error
		if running, err = s.options.Runner.Entries(ctx, lifecycle.RunningIndex(request.Address)); err != nil {
			return err
		}
	}
	read := func() (told story[*lineupv1.ServerEvent], err error) {
		silentAfter, listed := shortestSilence(s.options.Config(), request.Address)
		if !listed {
			return told, unknownServer.Errorf("address: no static allocator lists the server %q", request.Address).With("field", "address")
		}
		err = s.options.Runner.Apply(ctx, func(w *lifecycle.World) {
			host := w.Host(request.Address)
			told.events = host.Events
			if callerOf(ctx).Role != auth.Viewer {
				told.readAgainAt = w.HeardHost(host, silentAfter)
			}
		})
		told.events, running = lifecycle.WithEarlierStarts(told.events, running), nil
		return told, err
	}
	return follow(s.Frontend, stream, lifecycle.HostKey(request.Address), request.After, read, func(event *lineupv1.ServerEvent) error {
		if event.Step != lineupv1.ServerEvent_RELEASED {
			switch m, err := s.readMatch(ctx, event.MatchId, ""); {
			case err == nil && event.Step == lineupv1.ServerEvent_STARTED:
				event.Match = showWholeMatch(callerOf(ctx), s.options.Config(), m)
			case err == nil:
				event.Match = showMatch(callerOf(ctx), m)
			case !lifecycle.UnknownMatch.Matches(err):
				return err
			}
		}
		return stream.Send(event)
	})
}

// shortestSilence is the least silent_after of the playlists that use a static server.
func shortestSilence(config *playlist.Config, address string) (shortest time.Duration, listed bool) {
	for _, p := range config.Playlists {
		uses := slices.ContainsFunc(config.AllocatorOf(p.ID).Servers, func(server playlist.StaticServer) bool { return server.Address == address })
		if uses && (!listed || p.Server.SilentAfter < shortest) {
			shortest, listed = p.Server.SilentAfter, true
		}
	}
	return shortest, listed
}
