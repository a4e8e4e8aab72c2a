package frontend

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// playerWatch is all that a player's stream keeps between its reads.
type playerWatch struct {
	*Frontend
	playerID string
	// shownTo is the player, unless a viewer watches. A backend can then pass events on as they are.
	shownTo  auth.Caller
	seen     cursor
	nextKeys []string
}

func (s *matchmaking) WatchPlayer(request *lineupv1.WatchPlayerRequest, stream grpc.ServerStreamingServer[lineupv1.PlayerEvent]) (err error) {
	ctx := stream.Context()
	p := &playerWatch{Frontend: s.Frontend, shownTo: callerOf(ctx)}
	if p.playerID, err = actor(ctx, "player_id", request.PlayerId); err != nil {
		return err
	}
	if p.seen, err = parseCursor(request.After); err != nil {
		return err
	}
	if p.shownTo.Role == auth.Backend {
		p.shownTo = auth.Caller{Role: auth.Player, PlayerID: p.playerID}
	}
	watch, stop := s.subscribe(stream, lifecycle.PlayerKey(p.playerID))
	defer stop()
	for first := true; ; first = false {
		event, again, err := p.read(ctx)
		if err != nil {
			return err
		}
		if first || len(event.Changes) > 0 {
			if err := stream.Send(event); err != nil {
				return err
			}
			watch.sent()
		}
		if err := watch.await(again, &lineupv1.PlayerEvent{}); err != nil {
			return err
		}
	}
}

// read returns the status as an event, and when to read it again even if nothing wakes the stream.
func (p *playerWatch) read(ctx context.Context) (_ *lineupv1.PlayerEvent, again time.Time, err error) {
	var records lifecycle.Status
	err = p.options.Runner.Apply(ctx, func(w *lifecycle.World) {
		records, again = p.attendStatus(ctx, w, p.playerID, p.nextKeys)
		// A host has no other stream by which to give a sign of life.
		if m := records.Match; m != nil && p.shownTo.Role == auth.Player && serves(p.shownTo, m) {
			again = w.Heard(w.Match(m.Id))
		}
	})
	if err != nil {
		return nil, again, err
	}
	status := p.showStatus(context.WithValue(ctx, callerKey{}, p.shownTo), p.playerID, records)
	for _, end := range []*timestamppb.Timestamp{status.CooldownUntil, status.Ban.GetUntil()} {
		if end != nil && (again.IsZero() || end.AsTime().Before(again)) {
			again = end.AsTime()
		}
	}
	now := cursorOf(status)
	event := &lineupv1.PlayerEvent{Cursor: now.String(), At: timestamppb.New(p.options.Runner.Now()), Changes: now.changesSince(p.seen), Status: status}
	p.seen, p.nextKeys = now, records.NextKeys()
	return event, again, nil
}
