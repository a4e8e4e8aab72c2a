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

// visibleMatch returns a match if the caller may know of it. To a player, somebody else's does not exist.
func visibleMatch(w *lifecycle.World, caller auth.Caller, field, id string) (*record.Match, error) {
	if err := checkID(field, id); err != nil {
		return nil, err
	}
	if caller.Role == auth.MatchServer && id != caller.Scope {
		return nil, forbidden.Errorf("%s: this credential is for match %q alone", field, caller.Scope).With("field", field)
	}
	if m := w.Match(id); m.Id != "" && knownTo(caller, m) {
		return m, nil
	}
	return nil, lifecycle.NoMatch(id)
}

func knownTo(caller auth.Caller, m *record.Match) bool {
	return caller.Role != auth.Player || lifecycle.SeatOf(m, caller.PlayerID) != nil
}

// readMatch looks in the store, and then in the archive.
func (f *Frontend) readMatch(ctx context.Context, id, playlist string) (*record.Match, error) {
	caller := callerOf(ctx)
	m, err := runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) (*record.Match, error) {
		m, err := visibleMatch(w, caller, "id", id)
		if err != nil {
			return nil, err
		}
		// The backend's polling says nothing of the server.
		if serves(caller, m) && caller.Role != auth.Backend {
			w.Heard(m)
		}
		return w.ShownMatch(m), nil
	})
	if lifecycle.UnknownMatch.Matches(err) {
		return f.archivedMatch(ctx, id, playlist)
	}
	return m, err
}

// stepMatch runs a step on a match that the caller may know of.
func (f *Frontend) stepMatch(ctx context.Context, id string, step func(*lifecycle.World) (*record.Match, error)) (*record.Match, error) {
	caller := callerOf(ctx)
	return runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) (*record.Match, error) {
		if _, err := visibleMatch(w, caller, "id", id); err != nil {
			return nil, err
		}
		m, err := step(w)
		if err != nil {
			return nil, err
		}
		return w.ShownMatch(m), nil
	})
}

// changeMatch runs a step, and shows the caller the outcome in brief, since every player's answer to a ready check comes this way.
func (f *Frontend) changeMatch(ctx context.Context, id string, step func(*lifecycle.World) (*record.Match, error)) (*lineupv1.Match, error) {
	m, err := f.stepMatch(ctx, id, step)
	if err != nil {
		return nil, err
	}
	return showMatch(callerOf(ctx), m), nil
}

func (s *matchmaking) GetMatch(ctx context.Context, request *lineupv1.GetMatchRequest) (*lineupv1.Match, error) {
	if err := checkOptionalID("playlist", request.Playlist); err != nil {
		return nil, err
	}
	m, err := s.readMatch(ctx, request.Id, request.Playlist)
	if err != nil {
		return nil, err
	}
	return showWholeMatch(callerOf(ctx), s.options.Config(), m), nil
}

func (s *matchmaking) WatchMatch(request *lineupv1.WatchMatchRequest, stream grpc.ServerStreamingServer[lineupv1.MatchEvent]) error {
	ctx := stream.Context()
	caller := callerOf(ctx)
	var watcher audience
	read := func() (told story[*lineupv1.MatchEvent], err error) {
		m, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Match, error) {
			m, err := visibleMatch(w, caller, "id", request.Id)
			if told.readAgainAt = (time.Time{}); err == nil && serves(caller, m) {
				told.readAgainAt = w.Heard(m)
			}
			if err != nil {
				return nil, err
			}
			return w.ShownMatch(m), nil
		})
		watcher, told.events, told.over = audienceOf(caller, m), m.GetEvents(), m.GetEndedAt() != 0
		return told, err
	}
	return follow(s.Frontend, stream, lifecycle.MatchKey(request.Id), request.After, read, func(event *lineupv1.MatchEvent) error {
		return stream.Send(watcher.showEvent(event))
	})
}

func (s *matchmaking) AcceptMatch(ctx context.Context, request *lineupv1.AcceptMatchRequest) (*lineupv1.Match, error) {
	player, err := actor(ctx, "player_id", request.PlayerId)
	if err != nil {
		return nil, err
	}
	return s.changeMatch(ctx, request.Id, func(w *lifecycle.World) (*record.Match, error) { return w.Accept(request.Id, player) })
}

func (s *matchmaking) DeclineMatch(ctx context.Context, request *lineupv1.DeclineMatchRequest) (*lineupv1.Match, error) {
	player, err := actor(ctx, "player_id", request.PlayerId)
	if err != nil {
		return nil, err
	}
	return s.changeMatch(ctx, request.Id, func(w *lifecycle.World) (*record.Match, error) { return w.Decline(request.Id, player) })
}

func (s *matchmaking) EndMatch(ctx context.Context, request *lineupv1.EndMatchRequest) (*lineupv1.Match, error) {
	return s.asServer(ctx, request.Id, nil, func(w *lifecycle.World) (*record.Match, error) {
		return w.End(request.Id, lineupv1.Reason_END_REPORTED)
	})
}
