package client

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// MatchCallbacks run one at a time, on the goroutine of a match's stream. Each may be nil.
type MatchCallbacks struct {
	// OnPlayersAdded gets the seats of the players whom backfill has sent.
	OnPlayersAdded func([]*lineupv1.Seat)
	// OnChange gets the match after any change, such as a seat that is free because its player never came.
	OnChange func(*lineupv1.Match)
	// OnLink hears when the stream breaks, and when it is back.
	OnLink func(up bool)
}

// Match is a game server's hold on its match. It keeps the match's stream open, which is the server's sign of life,
// and calls with the match's own credential. Any number of goroutines may use it at once.
//
// Calls about one player, or about backfill, are sent in the order in which they began. One that ends the match waits for all of those.
type Match struct {
	client         *Client
	id, credential string
	// watching ends with the stream. Calls go on working, since a result may follow the match's end.
	watching context.Context
	stop     context.CancelCauseFunc

	mu     sync.Mutex
	latest *lineupv1.Match
	turns  []*turn
}

// turn is a call that is under way, or waiting for earlier ones.
type turn struct {
	subject string
	over    chan struct{}
}

// A turn's subject is one of these, or aboutPlayer and an id.
const aboutAll, aboutBackfill, aboutPlayer = "all", "backfill", "player "

var errMatchOver = errors.New("the match is over")

// Current returns the match as it was last heard of, with its sides, seats and map. Do not change it.
func (m *Match) Current() *lineupv1.Match {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// Done is closed when the match has ended, or can be followed no further.
func (m *Match) Done() <-chan struct{} { return m.watching.Done() }

// Err says why the match can be followed no further. It is nil while it runs, and once it has ended.
func (m *Match) Err() error {
	if err := context.Cause(m.watching); !errors.Is(err, errMatchOver) {
		return err
	}
	return nil
}

// Close closes the match's stream, and leaves the match running. A match that ends needs no closing.
func (m *Match) Close() { m.stop(errClosed) }

// CheckJoin returns the seat of a player who has connected, if they show its token. On any error, keep them out.
func (m *Match) CheckJoin(ctx context.Context, playerID, joinToken string) (*lineupv1.Seat, error) {
	defer m.awaitTurn(ctx, aboutPlayer+playerID)()
	match, err := change(ctx, m, m.client.Servers.JoinMatch, &lineupv1.JoinMatchRequest{Id: m.id, PlayerId: playerID, JoinToken: &joinToken})
	if err != nil {
		return nil, err
	}
	for _, seat := range sentSeats(match) {
		if seat.Id == playerID {
			return seat, nil
		}
	}
	return nil, refusal(codes.FailedPrecondition, SeatGone, "the player has no seat")
}

// ReportLeave says that a player has gone. Unless that is final, the playlist may hold their seat.
// If the match is over, nothing happens.
func (m *Match) ReportLeave(ctx context.Context, playerID string, final bool) error {
	defer m.awaitTurn(ctx, aboutPlayer+playerID)()
	_, err := change(ctx, m, m.client.Servers.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: m.id, PlayerId: playerID, Final: final})
	return ignoring(err, WrongMatchState)
}

// StartBackfill asks for so many more players on each side. With no seats, it keeps the match full from now on.
func (m *Match) StartBackfill(ctx context.Context, seats map[string]uint32) error {
	defer m.awaitTurn(ctx, aboutBackfill)()
	_, err := change(ctx, m, m.client.Servers.StartBackfill, &lineupv1.StartBackfillRequest{Id: m.id, Seats: seats, RequestId: rand.Text()})
	return err
}

// CancelBackfill stops asking, if it is.
func (m *Match) CancelBackfill(ctx context.Context) error {
	defer m.awaitTurn(ctx, aboutBackfill)()
	_, err := change(ctx, m, m.client.Servers.CancelBackfill, &lineupv1.CancelBackfillRequest{Id: m.id})
	return ignoring(err, "NO_BACKFILL")
}

// Abort calls off a match that could not get going. Those at fault get a cooldown, and the others search again.
func (m *Match) Abort(ctx context.Context, atFault ...string) error {
	defer m.awaitTurn(ctx, aboutAll)()
	_, err := change(ctx, m, m.client.Servers.AbortMatch, &lineupv1.AbortMatchRequest{Id: m.id, AtFault: atFault})
	return err
}

// End ends the match with no result, which frees its server.
func (m *Match) End(ctx context.Context) error {
	defer m.awaitTurn(ctx, aboutAll)()
	_, err := change(ctx, m, m.client.Matchmaking.EndMatch, &lineupv1.EndMatchRequest{Id: m.id})
	return err
}

// FileResult files the match's result, which ends it. Each side needs only its name and place.
// It has no limit but ctx: it tries until Lineup acknowledges the result or refuses it.
func (m *Match) FileResult(ctx context.Context, result *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	defer m.awaitTurn(ctx, aboutAll)()
	filled := &lineupv1.RateResultRequest{MatchId: m.id}
	proto.Merge(filled, result)
	return during(m.signed(ctx), m.client.life, func(ctx context.Context) (*lineupv1.RateResultResponse, error) {
		return persist(ctx, m.client, m.client.Ratings.RateResult, filled)
	})
}

// awaitTurn waits for the earlier calls on a subject, or for the end of ctx. Otherwise a leave that is being retried
// could drop a player who has come back, or be missing from the result.
func (m *Match) awaitTurn(ctx context.Context, subject string) (done func()) {
	mine := &turn{subject, make(chan struct{})}
	m.mu.Lock()
	earlier := slices.Clone(m.turns)
	m.turns = append(m.turns, mine)
	m.mu.Unlock()
	for _, other := range earlier {
		if other.subject != aboutAll && (subject == aboutAll || subject == other.subject) {
			select {
			case <-other.over:
			case <-ctx.Done():
			}
		}
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.turns = slices.DeleteFunc(m.turns, func(other *turn) bool { return other == mine })
		close(mine.over)
	}
}

// signed leaves the client's own credential to a match that was stored without one.
func (m *Match) signed(ctx context.Context) context.Context {
	if m.credential == "" {
		return ctx
	}
	return context.WithValue(ctx, matchCredential{}, m.credential)
}

// change makes a call whose reply is the match.
func change[Request any](ctx context.Context, m *Match, call method[Request, lineupv1.Match], request Request) (*lineupv1.Match, error) {
	match, err := retry(m.signed(ctx), m.client.life, m.client, call, request)
	m.keep(match)
	return match, err
}

// keep takes a match unless a later one has overtaken it.
func (m *Match) keep(match *lineupv1.Match) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if match != nil && match.LastEvent.GetNumber() >= m.latest.GetLastEvent().GetNumber() {
		m.latest = match
	}
}

// track shows the match to a function as it is now, and after each change, for as long as that wants more.
func (m *Match) track(ctx context.Context, onLink func(error), wantsMore func(*lineupv1.Match) bool) error {
	c := m.client
	ctx = m.signed(ctx)
	open := func(ctx context.Context, after uint32) (grpc.ServerStreamingClient[lineupv1.MatchEvent], error) {
		return c.Matchmaking.WatchMatch(ctx, &lineupv1.WatchMatchRequest{Id: m.id, After: after})
	}
	read := func() error {
		match, err := persist(ctx, c, c.Matchmaking.GetMatch, &lineupv1.GetMatchRequest{Id: m.id})
		m.keep(match)
		return err
	}
	for {
		shown := m.Current()
		if !wantsMore(shown) {
			return nil
		}
		events := func(yield func(*lineupv1.MatchEvent, error) bool) {
			follow(ctx, c, byNumber(shown.LastEvent.GetNumber(), open), onLink, yield)
		}
		for event, err := range events {
			// An event has only a part of what changed, so the match is read whole, unless a call has done that since.
			if err == nil && event.Number > m.Current().LastEvent.GetNumber() {
				err = read()
			}
			if ignoring(err, EventsExpired) != nil || err == nil && !wantsMore(m.Current()) {
				return err
			}
		}
		// The link was dead for so long that the events in between are no longer kept.
		if err := read(); err != nil {
			return err
		}
	}
}

// hold follows a match that has started.
func (m *Match) hold(callbacks MatchCallbacks) {
	m.watching, m.stop = context.WithCancelCause(m.client.life)
	// A player who left and was sent again has another ticket.
	type arrival struct{ player, ticket string }
	var known map[arrival]bool
	newSeats := func(match *lineupv1.Match) (added []*lineupv1.Seat) {
		before := known
		known = map[arrival]bool{}
		for _, seat := range sentSeats(match) {
			if known[arrival{seat.Id, seat.TicketId}] = true; !before[arrival{seat.Id, seat.TicketId}] {
				added = append(added, seat)
			}
		}
		return added
	}
	told := m.Current()
	newSeats(told)
	go func() {
		err := m.track(m.watching, linkChanges(callbacks.OnLink), func(match *lineupv1.Match) bool {
			if added := newSeats(match); len(added) > 0 {
				notify(callbacks.OnPlayersAdded, added)
			}
			if match.LastEvent.GetNumber() > told.LastEvent.GetNumber() {
				told = match
				notify(callbacks.OnChange, match)
			}
			return match.State == lineupv1.Match_RUNNING
		})
		if err == nil {
			err = errMatchOver
		}
		m.stop(err)
	}()
}

// sentSeats leaves out joiners who are still being asked.
func sentSeats(match *lineupv1.Match) (seats []*lineupv1.Seat) {
	for _, side := range match.Sides {
		for _, seat := range side.Players {
			if seat.State != lineupv1.Seat_ASKED && seat.State != lineupv1.Seat_ACCEPTED {
				seats = append(seats, seat)
			}
		}
	}
	return seats
}
