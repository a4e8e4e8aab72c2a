package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// offer is a match that a party has been asked to accept.
type offer struct {
	matchID string
	party   group
}

// keepPlaying does what a game client does, over and over: queue, accept, play.
func (d *demo) keepPlaying(ctx context.Context, g group) error {
	request, err := d.ticketRequest(ctx, g)
	if err != nil {
		return err
	}
	for {
		if err := d.playOnce(ctx, g, request); err != nil {
			return fmt.Errorf("%s plays: %w", g[0].Id, err)
		}
	}
}

// ticketRequest is how a group queues. Friends first form a party.
func (d *demo) ticketRequest(ctx context.Context, g group) (*lineupv1.CreateTicketRequest, error) {
	if len(g) == 1 {
		return &lineupv1.CreateTicketRequest{Playlists: []string{playlistID}, Players: g}, nil
	}
	party, err := d.formParty(ctx, g)
	if err != nil {
		return nil, fmt.Errorf("%s forms a party: %w", g[0].Id, err)
	}
	return &lineupv1.CreateTicketRequest{Playlists: []string{playlistID}, PartyId: party.Id}, nil
}

func (d *demo) formParty(ctx context.Context, g group) (*lineupv1.Party, error) {
	party, err := d.Client.Parties.CreateParty(ctx, &lineupv1.CreatePartyRequest{Player: g[0]})
	if err != nil {
		return nil, err
	}
	for _, friend := range g[1:] {
		invitation := &lineupv1.InviteToPartyRequest{Id: party.Id, PlayerId: g[0].Id, InviteeId: friend.Id}
		if _, err := d.Client.Parties.InviteToParty(ctx, invitation); err != nil {
			return nil, err
		}
		if _, err := d.Client.Parties.JoinParty(ctx, &lineupv1.JoinPartyRequest{Id: party.Id, Player: friend}); err != nil {
			return nil, err
		}
	}
	return party, nil
}

func (d *demo) playOnce(ctx context.Context, g group, request *lineupv1.CreateTicketRequest) error {
	ticket, err := d.Client.Queue(ctx, request)
	if client.Reason(err) == "COOLDOWN" {
		until, err := time.Parse(time.RFC3339, client.Metadata(err)["until"])
		sleep(ctx, time.Until(until))
		return err
	}
	if err != nil {
		return err
	}
	for event, err := range d.Client.WatchTicket(ctx, ticket.Id, 0) {
		switch {
		case err != nil:
		case event.Step == lineupv1.TicketEvent_MATCH_FOUND && event.Reason == lineupv1.Reason_PROPOSED:
			err = d.answer(ctx, g, event.MatchId)
		case event.Step == lineupv1.TicketEvent_ASSIGNED:
			err = d.awaitEnd(ctx, event.MatchId)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// answer accepts a match, unless the narrator takes it over.
func (d *demo) answer(ctx context.Context, g group, matchID string) error {
	if len(g) > 1 {
		select {
		case d.found <- offer{matchID, g}:
			return nil
		default:
		}
	}
	if d.declineChance > 0 && d.cast.dice.share() < d.declineChance {
		_, err := d.Client.Matchmaking.DeclineMatch(ctx, &lineupv1.DeclineMatchRequest{Id: matchID, PlayerId: g[0].Id})
		return err
	}
	for _, player := range g {
		_, err := d.Client.Matchmaking.AcceptMatch(ctx, &lineupv1.AcceptMatchRequest{Id: matchID, PlayerId: player.Id})
		// If somebody has declined already, the ticket's next event says so.
		if err != nil && client.Reason(err) != "WRONG_MATCH_STATE" {
			return err
		}
	}
	return nil
}

func (d *demo) awaitEnd(ctx context.Context, matchID string) error {
	for _, err := range d.Client.WatchMatch(ctx, matchID, 0) {
		if err != nil {
			return err
		}
	}
	return nil
}
