package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// offer seats the tickets of a legal proposal in a match, and asks their players to accept.
func (w *World) offer(m *record.Match, p *playlist.Playlist, seated mmf.Proposal) {
	roles, _ := rules.Roles(p, seated, w.inputs.Now) // The proposal is legal, so it has them.
	offer := &record.Offer{FoundAt: w.now, Joining: seated.Joins != nil}
	m.Offers = append(m.Offers, offer)
	for _, side := range seated.Sides {
		for _, view := range side.Tickets {
			offer.TicketIds = append(offer.TicketIds, view.ID)
			w.seatTicket(m, w.Ticket(view.ID), side.Name, roles, offer.Joining)
		}
	}
	if check := ReadyCheck(m, offer); check.Accepted == check.Asked {
		w.everybodyReady(m, offer)
	} else {
		if !offer.Joining {
			w.joinLineIfShort(m)
		}
		w.excuseAccepted(m, offer)
		w.ask(m, offer, lineupv1.Reason_PROPOSED)
	}
	for _, t := range w.ticketsOf(m, offer) {
		if queue := QueueOf(t, m.Playlist); queue != nil {
			queue.Accepted = false // A yes stands for one match.
		}
	}
	w.seatsChanged(m)
}

func (w *World) seatTicket(m *record.Match, t *record.Ticket, side string, roles map[string]string, joining bool) {
	t.State, t.MatchId = lineupv1.Ticket_ACCEPTING, m.Id
	answer := lineupv1.Seat_ASKED
	if m.Rules.AcceptTimeout == 0 || QueueOf(t, m.Playlist).Accepted {
		answer = lineupv1.Seat_ACCEPTED
	}
	for i, player := range t.Players {
		standing := QueueOf(t, m.Playlist).Standings[i]
		m.Seats = append(m.Seats, &record.Seat{
			PlayerId: player.Id, TicketId: t.Id, Side: side, State: answer, Backfilled: joining, JoinToken: w.newID(),
			Player: player, Standing: standing, QueuedAt: t.QueuedAt, Role: roles[player.Id], PartyId: t.PartyId,
			Rating: standing.Rating, Deviation: standing.Deviation, Tier: standing.Tier, Waited: max(0, w.now-t.QueuedAt),
		})
	}
	if t.Payload != "" {
		if m.Payloads == nil {
			m.Payloads = map[string]string{}
		}
		m.Payloads[t.Id] = t.Payload
	}
}

// ticketsOf returns the tickets that are still in an offer.
func (w *World) ticketsOf(m *record.Match, offer *record.Offer) []*record.Ticket {
	tickets := make([]*record.Ticket, 0, len(offer.TicketIds))
	for _, id := range offer.TicketIds {
		if t := w.Ticket(id); t.MatchId == m.Id && Live(t) {
			tickets = append(tickets, t)
		}
	}
	return tickets
}

// OfferOf returns the offer that a ticket is in, or nil.
func OfferOf(m *record.Match, ticketID string) *record.Offer {
	for _, offer := range m.GetOffers() {
		if slices.Contains(offer.TicketIds, ticketID) {
			return offer
		}
	}
	return nil
}

func leaveOffer(m *record.Match, offer *record.Offer, ticketIDs []string) {
	if offer.TicketIds = without(offer.TicketIds, ticketIDs...); len(offer.TicketIds) == 0 {
		m.Offers = slices.DeleteFunc(m.Offers, func(o *record.Offer) bool { return o == offer })
	}
}
