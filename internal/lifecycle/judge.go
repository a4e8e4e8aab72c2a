package lifecycle

import (
	"errors"
	"slices"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// ErrOutsidePool is what is illegal about a proposal whose function took a ticket from another playlist.
var ErrOutsidePool = errors.New("it has a ticket that is not in the playlist's pool")

// judge seats the tickets as they are in the store, not as the function described them, and checks the hard rules.
func (w *World) judge(proposal Proposal, tickets []*record.Ticket, joins *mmf.OpenMatch) (mmf.Proposal, error) {
	switch {
	case proposal.Foreign > 0:
		return mmf.Proposal{}, errors.New("it has tickets that are not this deployment's")
	case len(tickets) == 0:
		return mmf.Proposal{}, errors.New("it has no tickets")
	case len(tickets) < len(proposal.Copies):
		return mmf.Proposal{}, errors.New("it has the same ticket twice")
	}
	views := make([]*mmf.Ticket, len(tickets))
	for i, t := range tickets {
		queue := QueueOf(t, proposal.Playlist.ID)
		if queue == nil || queue.PausedBecause != "" {
			return mmf.Proposal{}, ErrOutsidePool
		}
		views[i] = View(t, queue)
	}
	seated, err := w.seat(proposal, views, joins)
	if err != nil {
		return mmf.Proposal{}, err
	}
	return seated, rules.Check(proposal.Playlist, seated, w.inputs.Now)
}

func (w *World) seat(proposal Proposal, views []*mmf.Ticket, joins *mmf.OpenMatch) (mmf.Proposal, error) {
	switch {
	case len(proposal.Sides) > 0:
	case joins != nil:
		return seating.Join(proposal.Playlist, joins, views, w.inputs.Now)
	default:
		return seating.Arrange(proposal.Playlist, views, w.inputs.Now)
	}
	unseated := make(map[string]*mmf.Ticket, len(views))
	for _, view := range views {
		unseated[view.ID] = view
	}
	seated := mmf.Proposal{
		Region: proposal.Region,
		Joins:  joins,
		Anchor: slices.MinFunc(views, rules.OldestFirst),
	}
	for _, proposed := range proposal.Sides {
		side := mmf.Side{Name: proposed.Name, Bots: proposed.Bots}
		for _, id := range proposed.TicketIDs {
			if unseated[id] == nil {
				return mmf.Proposal{}, errors.New("its sides name a ticket twice, or one that it does not have")
			}
			side.Tickets = append(side.Tickets, unseated[id])
			delete(unseated, id)
		}
		seated.Sides = append(seated.Sides, side)
	}
	if len(unseated) > 0 {
		return mmf.Proposal{}, errors.New("it has a ticket that is on no side")
	}
	return seated, nil
}
