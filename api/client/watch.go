package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// WatchTicket yields the events of a ticket that come after a number, each once and in order, up to its last.
// After zero is from the oldest that is kept.
//
// It reconnects and resumes for as long as ctx lasts. When ctx ends, or Lineup gives a refusal that retrying
// cannot mend, it yields that error and stops. Leaving the loop closes the stream.
func (c *Client) WatchTicket(ctx context.Context, id string, after uint32) iter.Seq2[*lineupv1.TicketEvent, error] {
	return watch(ctx, c, after, func(ctx context.Context, after uint32) (grpc.ServerStreamingClient[lineupv1.TicketEvent], error) {
		return c.Matchmaking.WatchTicket(ctx, &lineupv1.WatchTicketRequest{Id: id, After: after})
	})
}

// WatchMatch yields a match's events up to its last, as [Client.WatchTicket] does a ticket's.
func (c *Client) WatchMatch(ctx context.Context, id string, after uint32) iter.Seq2[*lineupv1.MatchEvent, error] {
	return watch(ctx, c, after, func(ctx context.Context, after uint32) (grpc.ServerStreamingClient[lineupv1.MatchEvent], error) {
		return c.Matchmaking.WatchMatch(ctx, &lineupv1.WatchMatchRequest{Id: id, After: after})
	})
}

// WatchParty yields a party's events until it is gone or the caller has left it, as [Client.WatchTicket] does a ticket's.
func (c *Client) WatchParty(ctx context.Context, id string, after uint32) iter.Seq2[*lineupv1.PartyEvent, error] {
	return watch(ctx, c, after, func(ctx context.Context, after uint32) (grpc.ServerStreamingClient[lineupv1.PartyEvent], error) {
		return c.Parties.WatchParty(ctx, &lineupv1.WatchPartyRequest{Id: id, After: after})
	})
}

// WatchServer yields the events of a static server, as [Client.WatchTicket] does a ticket's. There is no last one.
func (c *Client) WatchServer(ctx context.Context, address string, after uint32) iter.Seq2[*lineupv1.ServerEvent, error] {
	return watch(ctx, c, after, func(ctx context.Context, after uint32) (grpc.ServerStreamingClient[lineupv1.ServerEvent], error) {
		return c.Servers.WatchServer(ctx, &lineupv1.WatchServerRequest{Address: address, After: after})
	})
}

// WatchFeed yields every ticket, match and rating event, as [Client.WatchTicket] does a ticket's. There is no last one.
// A reader that falls further behind than the feed's retention gets a refusal with the reason EVENTS_EXPIRED.
func (c *Client) WatchFeed(ctx context.Context, after uint64) iter.Seq2[*lineupv1.FeedEvent, error] {
	return watch(ctx, c, after, func(ctx context.Context, after uint64) (grpc.ServerStreamingClient[lineupv1.FeedEvent], error) {
		return c.Feed.WatchFeed(ctx, &lineupv1.WatchFeedRequest{After: after})
	})
}

// WatchPlayer yields a player's status: first as it is, again after each reconnect, and whenever it changes.
// The changes of the first event are those since a cursor, or since a blank status. There is no last one.
func (c *Client) WatchPlayer(ctx context.Context, playerID, after string) iter.Seq2[*lineupv1.PlayerEvent, error] {
	return func(yield func(*lineupv1.PlayerEvent, error) bool) {
		follow(ctx, c, c.playerSource(playerID, after), nil, yield)
	}
}

type number interface{ uint32 | uint64 }

// numbered is a pointer to the event type E.
type numbered[E any, N number] interface {
	*E
	GetNumber() N
}

// opener opens a stream of the events after a number.
type opener[E any, N number] func(ctx context.Context, after N) (grpc.ServerStreamingClient[E], error)

func watch[E any, N number, P numbered[E, N]](ctx context.Context, c *Client, after N, open opener[E, N]) iter.Seq2[*E, error] {
	return func(yield func(*E, error) bool) { follow(ctx, c, byNumber[E, N, P](after, open), nil, yield) }
}

// source is a stream that knows how far it has been read.
type source[E any] struct {
	// open opens it at that place.
	open func(context.Context) (grpc.ServerStreamingClient[E], error)
	// advance moves the place on, unless the event is a repeat or a keep-alive.
	advance func(*E) (isNew bool, err error)
	// endless says that it has no last event, so that even a clean end is a break.
	endless bool
}

func byNumber[E any, N number, P numbered[E, N]](seen N, open opener[E, N]) source[E] {
	return source[E]{
		open: func(ctx context.Context) (grpc.ServerStreamingClient[E], error) { return open(ctx, seen) },
		advance: func(event *E) (bool, error) {
			n := P(event).GetNumber()
			switch {
			case n <= seen:
				return false, nil
			case seen != 0 && n != seen+1:
				return false, status.Errorf(codes.DataLoss, "event %d came after event %d, so some are missing", n, seen)
			}
			seen = n
			return true, nil
		},
	}
}

func (c *Client) playerSource(playerID, cursor string) source[lineupv1.PlayerEvent] {
	return source[lineupv1.PlayerEvent]{
		open: func(ctx context.Context) (grpc.ServerStreamingClient[lineupv1.PlayerEvent], error) {
			return c.Matchmaking.WatchPlayer(ctx, &lineupv1.WatchPlayerRequest{PlayerId: playerID, After: cursor})
		},
		advance: func(event *lineupv1.PlayerEvent) (bool, error) {
			if event.Status != nil {
				cursor = event.Cursor
			}
			return event.Status != nil, nil
		},
		endless: true,
	}
}

// follow yields a source's events over as many streams as it takes. onLink, if set, hears why each broke, and nil as each opens.
func follow[E any](ctx context.Context, c *Client, from source[E], onLink func(error), yield func(*E, error) bool) {
	if onLink == nil {
		onLink = func(error) {}
	}
	retries := c.newRetrier()
	for {
		began := time.Now()
		err := relay(ctx, c, from, onLink, func(event *E) bool {
			retries.recovered()
			return yield(event, nil)
		})
		if err == nil {
			return
		}
		if time.Since(began) > maxPause {
			retries.recovered()
		}
		if ctx.Err() == nil {
			onLink(err)
		}
		if err := retries.pause(ctx, err); err != nil {
			yield(nil, err)
			return
		}
	}
}

// relay yields the events of one stream. It returns nil when no more will come or are wanted.
func relay[E any](ctx context.Context, c *Client, from source[E], onLink func(error), yield func(*E) bool) (err error) {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	conn := c.link.inUse()
	// It runs only while Lineup is awaited, so a slow reader is no silence.
	idle := time.AfterFunc(c.options.IdleTimeout, func() { hangUp(errSilent) })
	defer func() {
		if idle.Stop(); err != nil && errors.Is(context.Cause(ctx), errSilent) {
			c.link.replace(conn)
			err = errSilent
		}
	}()
	stream, err := from.open(ctx)
	if err != nil {
		return err
	}
	// A stream that is refused has no header, and Recv says why.
	if header, _ := stream.Header(); header != nil {
		idle.Stop()
		onLink(nil)
	}
	for {
		idle.Reset(c.options.IdleTimeout)
		event, err := stream.Recv()
		idle.Stop()
		switch {
		case errors.Is(err, io.EOF) && from.endless:
			return status.Error(codes.Unavailable, "lineup client: the stream was closed")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if isNew, err := from.advance(event); err != nil || isNew && !yield(event) {
			return err
		}
	}
}
