package client

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Player is one player's side of Lineup. It holds one stream, and any number of goroutines may use it at once.
//
// Set its callbacks before Connect or FindMatch. They run one at a time on the stream's goroutine, first for the
// present state and then once for each change. They may make any call but FindMatch, and must not change what they are given.
type Player struct {
	// OnStatus hears of the first status and every change, before the others do.
	OnStatus      func(*lineupv1.PlayerStatus)
	OnInvitations func([]*lineupv1.Invitation)
	// OnParty gets nil when the player has none any more.
	OnParty func(*lineupv1.Party)
	// OnProgress hears of each step of the player's live ticket, or their party's.
	OnProgress func(*lineupv1.Ticket)
	// OnReadyCheck is called once for each check that this player must answer. OnReadyCheckClosed follows when it needs no answer any more.
	// With no callback here or in the search, the player accepts during FindMatch, in a party that another leads, and in a private match.
	OnReadyCheck       func(*ReadyCheck)
	OnReadyCheckClosed func()
	// OnHostRequest asks the player to start a server, and to call ReportHost.
	OnHostRequest func(matchID string)
	// OnAssignment says where to go, and says so again if another player takes over as host.
	OnAssignment func(*Assignment)
	// OnSearchEnded gets a ticket that ended with no match.
	OnSearchEnded func(*lineupv1.Ticket)
	OnResult      func(*lineupv1.PlayerResult)
	OnCorrection  func(*lineupv1.PlayerCorrection)
	// OnLink hears when the stream breaks, and when it is back.
	OnLink func(up bool)

	client *Client
	id     string
	life   context.Context
	end    context.CancelCauseFunc
	start  sync.Once
	// prompted is set while a ready check waits for this player. Only the stream's goroutine uses it.
	prompted bool

	mu     sync.Mutex
	latest snapshot
	// broken is why the stream is down.
	broken  error
	details *lineupv1.Player
	latency map[string]float64
	// finding has the calls of FindMatch, which see to the ready check themselves.
	finding []*findCall
}

// snapshot is the stream's latest event, which is nil before the first.
type snapshot struct {
	*lineupv1.PlayerEvent
	received time.Time
	// outdated is closed when there is a newer one.
	outdated chan struct{}
}

// Assignment is where a player goes. Its Side is their own.
type Assignment struct {
	*lineupv1.Assignment
	// JoinToken is what the player shows the game server. Role is empty in a playlist with no roles.
	JoinToken, Role string
}

// ReadyCheck asks a player whether they will play a match.
type ReadyCheck struct {
	MatchID string
	// Deadline is by this machine's clock, however wrong that is.
	Deadline time.Time
	player   *Player
}

// Player returns the player with an id, which must be that of the client's token unless it has the backend key.
func (c *Client) Player(id string) *Player {
	p := &Player{client: c, id: id, latest: snapshot{outdated: make(chan struct{})}}
	p.life, p.end = context.WithCancelCause(c.life)
	return p
}

// Connect opens the player's stream if it is not open, and waits for their status.
// The stream outlasts ctx: it resumes by itself until Close, or until a refusal that retrying cannot mend.
func (p *Player) Connect(ctx context.Context) error {
	p.start.Do(func() { go p.run() })
	now := p.snapshot()
	if now.PlayerEvent != nil {
		return p.Err()
	}
	select {
	case <-now.outdated:
		return nil
	case <-p.life.Done():
		return p.Err()
	case <-ctx.Done():
		return p.withLinkFault(ctx.Err())
	case <-time.After(p.client.options.Patience):
		return p.withLinkFault(errUnreachable)
	}
}

func (p *Player) withLinkFault(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.broken == nil {
		return err
	}
	return fmt.Errorf("%w, after: %w", err, p.broken)
}

// Close ends the player's stream and calls. It cancels no ticket.
func (p *Player) Close() { p.end(errClosed) }

// Done is closed once the player's stream has ended for good.
func (p *Player) Done() <-chan struct{} { return p.life.Done() }

// Err says why Done is closed, and is nil until then.
func (p *Player) Err() error { return context.Cause(p.life) }

// Status returns the latest status, or nil before the first. Do not change it.
func (p *Player) Status() *lineupv1.PlayerStatus { return p.snapshot().GetStatus() }

// SetDetails sets the attributes, roles and so on that go with later tickets and party calls.
// Its id is ignored. Unless it has latencies, those from MeasureRegions are sent.
func (p *Player) SetDetails(details *lineupv1.Player) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.details = proto.CloneOf(details)
}

// ReportHost answers a host request with the address, or other text, by which the others reach this player.
func (p *Player) ReportHost(ctx context.Context, matchID, connection string) error {
	request := &lineupv1.ReportHostRequest{Id: matchID, PlayerId: p.id, Connection: connection}
	_, err := retry(ctx, p.life, p.client, p.client.Servers.ReportHost, request)
	return err
}

// LeaveMatch gives up the player's seat. If the match is over, nothing happens.
func (p *Player) LeaveMatch(ctx context.Context, matchID string) error {
	request := &lineupv1.LeaveMatchRequest{Id: matchID, PlayerId: p.id, Final: true}
	_, err := retry(ctx, p.life, p.client, p.client.Servers.LeaveMatch, request)
	return ignoring(err, WrongMatchState)
}

// tooLate has the refusals of an answer to a check that is over. The last is for a joiner who has been requeued, and has no token of their own.
var tooLate = []string{WrongMatchState, UnknownMatch, "INVALID_FIELD"}

// Accept says that the player is ready. If the match has fallen through meanwhile, that is no error: the search goes on.
func (r *ReadyCheck) Accept(ctx context.Context) error {
	p := r.player
	_, err := retry(ctx, p.life, p.client, p.client.Matchmaking.AcceptMatch, &lineupv1.AcceptMatchRequest{Id: r.MatchID, PlayerId: p.id})
	return ignoring(err, tooLate...)
}

// Decline ends the search, with a cooldown. If it is too late, nothing happens.
func (r *ReadyCheck) Decline(ctx context.Context) error {
	p := r.player
	_, err := retry(ctx, p.life, p.client, p.client.Matchmaking.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: r.MatchID, PlayerId: p.id})
	return ignoring(err, tooLate...)
}

func (p *Player) snapshot() snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest
}

// self is what the player brings to a ticket or a party.
func (p *Player) self() *lineupv1.Player {
	p.mu.Lock()
	defer p.mu.Unlock()
	self := cmp.Or(proto.CloneOf(p.details), &lineupv1.Player{})
	if self.Id = p.id; len(self.Latency) == 0 {
		self.Latency = p.latency
	}
	return self
}

// readStatus is for a decision that the stream may be too far behind for, as just after a call.
func (p *Player) readStatus(ctx context.Context) (*lineupv1.PlayerStatus, error) {
	return retry(ctx, p.life, p.client, p.client.Matchmaking.GetPlayerStatus, &lineupv1.GetPlayerStatusRequest{PlayerId: p.id})
}

func (p *Player) run() {
	tell := linkChanges(p.OnLink)
	onLink := func(broken error) {
		p.mu.Lock()
		p.broken = broken
		p.mu.Unlock()
		tell(broken)
	}
	follow(p.life, p.client, p.client.playerSource(p.id, ""), onLink, func(event *lineupv1.PlayerEvent, err error) bool {
		if err != nil {
			p.end(err)
			return false
		}
		now := snapshot{event, time.Now(), make(chan struct{})}
		p.mu.Lock()
		first := p.latest.PlayerEvent == nil
		close(p.latest.outdated)
		p.latest = now
		p.mu.Unlock()
		if first || len(now.Changes) > 0 {
			p.announce(now)
		}
		return true
	})
}

func (p *Player) announce(now snapshot) {
	status := now.Status
	notify(p.OnStatus, status)
	for _, change := range now.Changes {
		switch {
		case p.life.Err() != nil:
			return
		case change == lineupv1.PlayerEvent_INVITATIONS:
			notify(p.OnInvitations, status.InvitedBy)
		case change == lineupv1.PlayerEvent_PARTY:
			notify(p.OnParty, status.Party)
		case change == lineupv1.PlayerEvent_TICKET && status.Ticket != nil:
			notify(p.OnProgress, status.Ticket)
		case change == lineupv1.PlayerEvent_READY_CHECK:
			p.prompt(now)
		case change == lineupv1.PlayerEvent_HOST_REQUEST && status.HostRequest != nil:
			notify(p.OnHostRequest, status.HostRequest.MatchId)
		case change == lineupv1.PlayerEvent_ASSIGNMENT && usable(status.Assignment):
			notify(p.OnAssignment, p.own(status.Assignment))
		case change == lineupv1.PlayerEvent_ENDED_TICKET && status.EndedTicket.GetState() != lineupv1.Ticket_ASSIGNED:
			notify(p.OnSearchEnded, status.EndedTicket)
		case change == lineupv1.PlayerEvent_RESULT:
			notify(p.OnResult, status.Result)
		case change == lineupv1.PlayerEvent_CORRECTION:
			notify(p.OnCorrection, status.Correction)
		}
	}
}

func (p *Player) prompt(now snapshot) {
	if p.prompted && p.OnReadyCheckClosed != nil {
		p.OnReadyCheckClosed()
	}
	status := now.Status
	// Nobody calls FindMatch for a party's member or a private match, and they would be blamed for their silence.
	led := status.Party != nil && status.Party.LeaderId != p.id || status.Ticket.GetPrivate()
	switch p.prompted = status.ReadyCheck.GetMustAnswer(); {
	case !p.prompted:
	case p.OnReadyCheck != nil:
		p.OnReadyCheck(p.readyCheck(now))
	case led && len(p.findCalls()) == 0:
		go p.readyCheck(now).Accept(p.life) //nolint:errcheck // If it fails, the stream says how the search ended.
	}
}

func (p *Player) readyCheck(now snapshot) *ReadyCheck {
	check := now.Status.ReadyCheck
	return &ReadyCheck{check.MatchId, now.received.Add(check.Deadline.AsTime().Sub(now.At.AsTime())), p}
}

// usable is false between two hosts. Under the allocator `none` there is never a connection to wait for.
func usable(a *lineupv1.Assignment) bool { return a != nil && (a.Connection != "" || a.HostId == "") }

func (p *Player) own(shared *lineupv1.Assignment) *Assignment {
	a := proto.CloneOf(shared)
	a.Side = cmp.Or(a.Sides[p.id], a.Side)
	return &Assignment{a, a.JoinTokens[p.id], a.Roles[p.id]}
}

func notify[T any](callback func(T), news T) {
	if callback != nil {
		callback(news)
	}
}

// linkChanges tells a callback only when a link goes down or comes back.
func linkChanges(callback func(up bool)) func(broken error) {
	up := true
	return func(broken error) {
		if up != (broken == nil) {
			up = !up
			notify(callback, up)
		}
	}
}
