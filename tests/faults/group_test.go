package faults

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// group is a solo or a duo that queues, plays and queues again.
type group struct {
	*traffic
	chance  *rand.Rand
	players []string
	partyID string
}

// plan is what a group will do with one ticket. The zero value accepts everything and waits for ever.
type plan struct {
	// actor is the player who declines, keeps silent or cancels.
	actor  string
	refuse func(*search, seat)
	// patience is how long after queueing they cancel.
	patience      time.Duration
	think, length time.Duration
}

func (tr *traffic) newGroup(chance *rand.Rand, player string) *group {
	g := &group{traffic: tr, chance: chance, players: []string{player}}
	tr.groups = append(tr.groups, g)
	return g
}

func (g *group) formParty() {
	leader, friend := g.players[0], g.players[1]
	g.partyID = rig.Call(g.t, g.Parties.CreateParty, &lineupv1.CreatePartyRequest{Player: rig.Players(leader)[0]}).Id
	rig.Call(g.t, g.Parties.InviteToParty, &lineupv1.InviteToPartyRequest{Id: g.partyID, PlayerId: leader, InviteeId: friend})
	rig.Call(g.t, g.Parties.JoinParty, &lineupv1.JoinPartyRequest{Id: g.partyID, Player: rig.Players(friend)[0]})
}

func (g *group) disband() {
	if g.partyID == "" {
		return
	}
	for _, player := range g.players {
		if _, err := insist(g.ctx, g.Parties.LeaveParty, &lineupv1.LeavePartyRequest{Id: g.partyID, PlayerId: player}); err != nil {
			g.surprise("leaving a party", err)
		}
	}
}

func (g *group) upTo(most time.Duration) time.Duration {
	return time.Duration(g.chance.Int64N(int64(most)))
}

func (g *group) play() {
	for pause(g.closing, g.upTo(400*time.Millisecond)) {
		playlists := []string{"twos"}
		if len(g.players) == 1 {
			playlists = [][]string{{"duel"}, {"twos"}, {"duel", "twos"}}[g.chance.IntN(3)]
		}
		p := plan{actor: g.players[g.chance.IntN(len(g.players))], think: g.upTo(200 * time.Millisecond), length: g.upTo(400 * time.Millisecond)}
		attempts := 1
		switch roll := g.chance.IntN(100); {
		case roll < 5:
			p.refuse = g.decline
		case roll < 7:
			p.refuse = func(*search, seat) {}
		case roll < 15:
			p.patience = 1 + g.upTo(400*time.Millisecond)
		case roll < 25:
			attempts = 2 // As from two devices at once, which reach different frontends.
		}
		// Both are answered before either is followed. A retry that came after the other's match began would walk out of it.
		made := make([]*search, attempts)
		var devices sync.WaitGroup
		for i := range made {
			devices.Go(func() { made[i] = g.queue(playlists) })
		}
		devices.Wait()
		for _, s := range made {
			if s != nil {
				devices.Go(func() { g.follow(s, p) })
			}
		}
		devices.Wait()
	}
}

// queue returns nil if it is refused.
func (g *group) queue(playlists []string) *search {
	request := &lineupv1.CreateTicketRequest{Playlists: playlists, PartyId: g.partyID}
	if g.partyID == "" {
		request.Players = rig.Players(g.players...)
	}
	made, err := g.Queue(g.ctx, request)
	switch reason := client.Reason(err); {
	case err == nil:
		s := &search{reads: []*lineupv1.Ticket{made}, answers: map[seat]answer{}}
		g.note(func() { g.searches = append(g.searches, s) })
		return s
	case reason == "COOLDOWN":
		g.note(func() { g.cooldowns = append(g.cooldowns, client.Metadata(err)["player_id"]) })
	case reason != "ALREADY_QUEUED":
		g.surprise("queueing", err)
	}
	return nil
}

// follow sees a ticket to its end, and its match to its result. It reports whether there was a match.
func (g *group) follow(s *search, p plan) (played bool) {
	over, end := context.WithCancel(g.ctx)
	var canceller sync.WaitGroup
	defer canceller.Wait()
	defer end()
	canceller.Go(func() {
		var impatient <-chan time.Time
		if p.patience > 0 {
			impatient = time.After(p.patience)
		}
		select {
		case <-over.Done():
			return
		case <-impatient:
		case <-g.closing.Done():
		}
		g.cancel(s, p.actor)
	})

	for event, err := range g.WatchTicket(g.ctx, s.id(), 0) {
		if err != nil {
			return g.lostTrack(s, p, err)
		}
		s.events = append(s.events, event)
		switch {
		case event.Reason == lineupv1.Reason_PROPOSED:
			pause(g.ctx, p.think)
			g.answer(s, p, event.MatchId)
		case event.Step == lineupv1.TicketEvent_REQUEUED, final(event.State):
			if read, err := g.Matchmaking.GetTicket(g.ctx, &lineupv1.GetTicketRequest{Id: s.id()}); err == nil {
				g.note(func() { s.reads = append(s.reads, read) })
			}
		}
		if event.State == lineupv1.Ticket_ASSIGNED {
			end()
			g.host(event.MatchId, p.length)
			return true
		}
	}
	return false
}

// lostTrack does what a restarted client does. The test's short retention can pass while a stream is reconnecting.
func (g *group) lostTrack(s *search, p plan, cause error) (played bool) {
	if status.Code(cause) != codes.NotFound {
		g.surprise("following a ticket", cause)
		g.cancel(s, p.actor)
	}
	where, _ := insist(g.ctx, g.Matchmaking.GetPlayerStatus, &lineupv1.GetPlayerStatusRequest{PlayerId: g.players[0]})
	if where.GetAssignment() != nil {
		g.host(where.Assignment.MatchId, p.length)
	}
	return where.GetAssignment() != nil
}

func (g *group) answer(s *search, p plan, matchID string) {
	for _, player := range g.players {
		asked := seat{matchID, player}
		if player == p.actor && p.refuse != nil {
			p.refuse(s, asked)
			continue
		}
		s.answers[asked] = accepted
		_, err := insist(g.ctx, g.Matchmaking.AcceptMatch, &lineupv1.AcceptMatchRequest{Id: matchID, PlayerId: player})
		if err == nil {
			s.answers[asked] = heard
		}
		g.allowLate("accepting", err)
	}
}

func (g *group) decline(s *search, asked seat) {
	s.answers[asked] = declined
	_, err := insist(g.ctx, g.Matchmaking.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: asked.match, PlayerId: asked.player})
	g.allowLate("declining", err)
}

func (g *group) cancel(s *search, player string) {
	var id string
	g.note(func() { id, s.cancelledBy = s.id(), player })
	_, err := insist(g.ctx, g.Matchmaking.CancelTicket, &lineupv1.CancelTicketRequest{Id: id, PlayerId: player})
	g.allowLate("cancelling", err)
}

// allowLate lets pass the refusals of a call that somebody else's has overtaken.
func (g *group) allowLate(doing string, err error) {
	if err != nil && status.Code(err) != codes.NotFound && !slices.Contains([]string{"WRONG_MATCH_STATE", "ALREADY_ASSIGNED"}, client.Reason(err)) {
		g.surprise(doing, err)
	}
}
