package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Search says what to look for. Its callbacks run on the goroutine that called FindMatch, and must not call it again.
type Search struct {
	Playlists []string
	// OnProgress hears of the ticket's steps. Those that come close together are heard as the last of them.
	OnProgress func(*lineupv1.Ticket)
	// OnReadyCheck is called once for each check. If neither it nor the player's is set, every match is accepted.
	OnReadyCheck func(*ReadyCheck)
}

// FindMatch queues the player, or their party, and goes on through requeues until they have somewhere to go.
// If they have a live ticket already, as after a restart or when their leader has queued, it follows that one, unless it is being cancelled.
// A search that ends with no match gives a [SearchError].
//
// When ctx ends it cancels the ticket, which in an outage can take as long as Options.Patience. The error is then both
// a SearchError and ctx's. If it is too late to cancel, it returns the assignment.
func (p *Player) FindMatch(ctx context.Context, search Search) (*Assignment, error) {
	defer p.beginFinding(ctx, search)()
	if err := p.Connect(ctx); err != nil {
		return nil, err
	}
	before := p.snapshot()
	ticket, err := p.queue(ctx, search.Playlists)
	if err != nil {
		return nil, err
	}
	s := &searcher{Search: search, player: p, ticket: ticket, checked: before.PlayerEvent}
	found, err := s.follow(ctx)
	if ctx.Err() != nil && err != nil {
		found, err = s.cancel(context.WithoutCancel(ctx))
		if err != nil {
			err = errors.Join(err, ctx.Err())
		}
	}
	return found, err
}

// findCall is a call of FindMatch that has yet to return.
type findCall struct {
	// err is that of its context.
	err     func() error
	prompts bool
	over    chan struct{}
}

func (p *Player) findCalls() []*findCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.finding)
}

// beginFinding waits for the calls that have been cancelled, or for the end of ctx.
// Otherwise this search would adopt the ticket that one of those is cancelling.
func (p *Player) beginFinding(ctx context.Context, search Search) (done func()) {
	mine, earlier := &findCall{ctx.Err, search.OnReadyCheck != nil, make(chan struct{})}, p.findCalls()
	p.mu.Lock()
	p.finding = append(p.finding, mine)
	p.mu.Unlock()
	for _, other := range earlier {
		if other.err() != nil {
			select {
			case <-other.over:
			case <-ctx.Done():
			}
		}
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.finding = slices.DeleteFunc(p.finding, func(other *findCall) bool { return other == mine })
		close(mine.over)
	}
}

// queue returns the ticket that the player has, or a new one.
func (p *Player) queue(ctx context.Context, playlists []string) (*lineupv1.Ticket, error) {
	status, err := p.readStatus(ctx)
	if err != nil || status.Ticket != nil {
		return status.GetTicket(), err
	}
	request := &lineupv1.CreateTicketRequest{Playlists: playlists, PartyId: status.PartyId, RequestId: rand.Text()}
	if status.PartyId == "" {
		request.Players = []*lineupv1.Player{p.self()}
	} else if err := p.updateMember(ctx, status.Party); err != nil {
		return nil, err
	}
	// While there may be a ticket, the tries go on past the end of ctx, so that it can be cancelled.
	unsure := false
	create := func(try context.Context, request *lineupv1.CreateTicketRequest, _ ...grpc.CallOption) (*lineupv1.Ticket, error) {
		if ctx.Err() != nil && !unsure {
			return nil, ctx.Err()
		}
		ticket, err := p.client.Matchmaking.CreateTicket(try, request)
		unsure = unsure || mayHaveWorked(err)
		return ticket, err
	}
	ticket, err := retry(context.WithoutCancel(ctx), p.life, p.client, create, request)
	if refusedFor(err, AlreadyQueued) && Metadata(err)["player_id"] == p.id {
		return retry(context.WithoutCancel(ctx), p.life, p.client, p.client.Matchmaking.GetTicket, &lineupv1.GetTicketRequest{Id: Metadata(err)["ticket_id"]})
	}
	return ticket, err
}

// searcher follows one search in a player's statuses.
type searcher struct {
	Search
	player *Player
	// ticket is the search's. An aborted start gives it another, with the same queue time.
	ticket *lineupv1.Ticket
	// checked is the last event without that ticket that is known to be only out of date.
	checked *lineupv1.PlayerEvent
	// step and prompted are the last ticket event and ready check that the callbacks have had.
	step     uint32
	prompted string
	// cancelled is the ticket that it was too late to cancel.
	cancelled string
}

func (s *searcher) follow(ctx context.Context) (*Assignment, error) {
	for {
		now := s.player.snapshot()
		if found, err := s.look(ctx, now); found != nil || err != nil {
			return found, err
		}
		if s.cancelled != "" && s.cancelled != s.ticket.Id {
			return s.cancel(ctx)
		}
		select {
		case <-now.outdated:
		case <-s.player.life.Done():
			return nil, s.player.Err()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// look acts on one status. It returns neither an assignment nor an error while the search goes on.
func (s *searcher) look(ctx context.Context, now snapshot) (*Assignment, error) {
	status := now.Status
	if lastTicket(status).GetId() != s.ticket.Id && now.PlayerEvent != s.checked {
		if err := s.catchUp(ctx); err != nil {
			return nil, err
		}
		s.checked = now.PlayerEvent
	}
	switch ticket := lastTicket(status); {
	case ticket.GetId() != s.ticket.Id:
	case status.Ticket != nil:
		return nil, s.report(ctx, now)
	case ticket.State != lineupv1.Ticket_ASSIGNED || status.Assignment.GetMatchId() != ticket.MatchId:
		return nil, &SearchError{ticket}
	case usable(status.Assignment):
		return s.player.own(status.Assignment), nil
	}
	return nil, nil
}

func lastTicket(status *lineupv1.PlayerStatus) *lineupv1.Ticket {
	return cmp.Or(status.Ticket, status.EndedTicket)
}

// catchUp finds out whether a status lacks the search's ticket because it is too old, or because the ticket is.
func (s *searcher) catchUp(ctx context.Context) error {
	p := s.player
	status, err := during(ctx, p.life, func(ctx context.Context) (*lineupv1.PlayerStatus, error) {
		return persist(ctx, p.client, p.client.Matchmaking.GetPlayerStatus, &lineupv1.GetPlayerStatusRequest{PlayerId: p.id})
	})
	if err != nil {
		return err
	}
	if ticket := lastTicket(status); proto.Equal(ticket.GetQueuedAt(), s.ticket.QueuedAt) {
		if ticket.Id != s.ticket.Id {
			s.ticket, s.step = ticket, 0
		}
		return nil
	}
	ended, err := retry(ctx, p.life, p.client, p.client.Matchmaking.GetTicket, &lineupv1.GetTicketRequest{Id: s.ticket.Id})
	if err != nil {
		return err
	}
	return &SearchError{ended}
}

func (s *searcher) report(ctx context.Context, now snapshot) error {
	if s.cancelled != "" {
		return nil
	}
	if ticket := now.Status.Ticket; ticket.LastEvent.GetNumber() > s.step {
		s.step = ticket.LastEvent.Number
		notify(s.OnProgress, ticket)
	}
	check := now.Status.ReadyCheck
	if !check.GetMustAnswer() || check.Id == s.prompted {
		return nil
	}
	s.prompted = check.Id
	if s.player.OnReadyCheck == nil && !slices.ContainsFunc(s.player.findCalls(), func(call *findCall) bool { return call.prompts }) {
		return s.player.readyCheck(now).Accept(ctx)
	}
	notify(s.OnReadyCheck, s.player.readyCheck(now))
	return nil
}

func (s *searcher) cancel(ctx context.Context) (*Assignment, error) {
	p := s.player
	ended, err := retry(ctx, p.life, p.client, p.client.Matchmaking.CancelTicket, &lineupv1.CancelTicketRequest{Id: s.ticket.Id, PlayerId: p.id})
	switch {
	case err == nil:
		return nil, &SearchError{ended}
	case !refusedFor(err, AlreadyAssigned):
		return nil, err
	}
	s.cancelled = s.ticket.Id
	ctx, stop := context.WithTimeoutCause(ctx, p.client.options.Patience, errUnreachable)
	defer stop()
	return s.follow(ctx)
}
