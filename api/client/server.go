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
		for len(in.waiting) == 0 {
			switch err := c.readStarts(ctx, address, in); {
			case in.after > 0 && (refusedFor(err, EventsExpired) || Metadata(err)["field"] == "after"):
				in.after = 0 // Lineup has dropped the events since the last, or has begun to count afresh.
			case err != nil:
				return nil, err
			}
		}
		started := in.waiting[0]
		in.waiting = in.waiting[1:]
		m := &Match{client: c, id: started.Id, credential: started.Credential, latest: started}
		m.hold(callbacks)
		return m, nil
	})
}

// inbox is how far one address's events have been read, by one caller at a time.
type inbox struct {
	turn  chan struct{}
	after uint32
	// known has the running matches that have been heard of. A stream that starts afresh tells of them again.
	known map[string]bool
	// waiting has those that are still to be given out.
	waiting []*lineupv1.Match
}

func (c *Client) inboxOf(address string) *inbox {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inboxes[address] == nil {
		c.inboxes[address] = &inbox{turn: make(chan struct{}, 1), known: map[string]bool{}}
	}
	return c.inboxes[address]
}

// readStarts reads until a match is waiting, and the stream is at a place where it can resume.
func (c *Client) readStarts(ctx context.Context, address string, in *inbox) error {
	for event, err := range c.WatchServer(ctx, address, in.after) {
		switch state := event.GetMatch().GetState(); {
		case err != nil:
			return err
		case event.Step == lineupv1.ServerEvent_OFFERED && state == lineupv1.Match_ALLOCATING:
			_, err := persist(ctx, c, c.Servers.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: event.MatchId, Address: address})
			if err := ignoring(err, "NOT_OFFERED", WrongMatchState, UnknownMatch); err != nil {
				return err
			}
		case event.Step == lineupv1.ServerEvent_STARTED && state == lineupv1.Match_RUNNING && !in.known[event.MatchId]:
			in.waiting, in.known[event.MatchId] = append(in.waiting, event.Match), true
		case event.Step == lineupv1.ServerEvent_RELEASED:
			delete(in.known, event.MatchId)
		}
		if in.after = event.Number; len(in.waiting) > 0 && !event.Earlier {
			return nil
		}
	}
	return io.ErrUnexpectedEOF
}
