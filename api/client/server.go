package client

import (
	"context"
	"io"
	"strings"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

var (
	errNotMatchCredential = refusal(codes.Unauthenticated, InvalidCredential, "a match's credential has the form match.ID.SECRET")
	errNotRunning         = refusal(codes.FailedPrecondition, WrongMatchState, "the match is over")
)

// TakeMatch returns the match that a credential is for, once its players have been sent. The client needs no credential of its own.
// A webhook must answer before it calls this, since the match starts only then. A match that is over is WRONG_MATCH_STATE.
func (c *Client) TakeMatch(ctx context.Context, credential string, callbacks MatchCallbacks) (*Match, error) {
	parts := strings.Split(trim(credential), ".")
	if len(parts) != 3 || parts[0] != "match" {
		return nil, errNotMatchCredential
	}
	m := &Match{client: c, id: parts[1], credential: credential}
	if _, err := change(ctx, m, c.Matchmaking.GetMatch, &lineupv1.GetMatchRequest{Id: m.id}); err != nil {
		return nil, err
	}
	return during(ctx, c.life, func(ctx context.Context) (*Match, error) {
		err := m.track(ctx, nil, func(match *lineupv1.Match) bool {
			return match.State == lineupv1.Match_ACCEPTING || match.State == lineupv1.Match_ALLOCATING
		})
		switch {
		case err != nil:
			return nil, err
		case m.Current().State != lineupv1.Match_RUNNING:
			return nil, errNotRunning
		}
		m.hold(callbacks)
		return m, nil
	})
}

// NextMatch waits for a static server's next running match, and confirms what it is offered meanwhile.
// The client's credential must be that server's key. It returns each match once, and a new client begins with those that are still running.
func (c *Client) NextMatch(ctx context.Context, address string, callbacks MatchCallbacks) (*Match, error) {
	in := c.inboxOf(address)
	return during(ctx, c.life, func(ctx context.Context) (*Match, error) {
		select {
		case in.turn <- struct{}{}:
			defer func() { <-in.turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		started, err := c.nextStart(ctx, address, in)
		// Lineup has dropped the events since the last, or has begun to count afresh.
		for in.after > 0 && (refusedFor(err, EventsExpired) || Metadata(err)["field"] == "after") {
			in.after = 0
			started, err = c.nextStart(ctx, address, in)
		}
		if err != nil {
			return nil, err
		}
		m := &Match{client: c, id: started.Id, credential: started.Credential, latest: started}
		m.hold(callbacks)
		return m, nil
	})
}

// inbox is how far one address's events have been read, by one caller at a time.
type inbox struct {
	turn  chan struct{}
	after uint32
	// given has the running matches that have been given out. A stream that starts afresh tells of them again.
	given map[string]bool
}

func (c *Client) inboxOf(address string) *inbox {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inboxes[address] == nil {
		c.inboxes[address] = &inbox{turn: make(chan struct{}, 1), given: map[string]bool{}}
	}
	return c.inboxes[address]
}

func (c *Client) nextStart(ctx context.Context, address string, in *inbox) (*lineupv1.Match, error) {
	for event, err := range c.WatchServer(ctx, address, in.after) {
		switch state := event.GetMatch().GetState(); {
		case err != nil:
			return nil, err
		case event.Step == lineupv1.ServerEvent_OFFERED && state == lineupv1.Match_ALLOCATING:
			_, err := persist(ctx, c, c.Servers.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: event.MatchId, Address: address})
			if err := ignoring(err, "NOT_OFFERED", WrongMatchState, UnknownMatch); err != nil {
				return nil, err
			}
		case event.Step == lineupv1.ServerEvent_STARTED && state == lineupv1.Match_RUNNING && !in.given[event.MatchId]:
			in.after, in.given[event.MatchId] = event.Number, true
			return event.Match, nil
		case event.Step == lineupv1.ServerEvent_RELEASED:
			delete(in.given, event.MatchId)
		}
		in.after = event.Number
	}
	return nil, io.ErrUnexpectedEOF
}
