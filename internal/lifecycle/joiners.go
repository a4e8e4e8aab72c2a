package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// room is how full each side of a match is, and how many more players its backfill wants there.
type room struct {
	match *record.Match
	// seats are those that count as present.
	seats           []*record.Seat
	present, wanted []int
}

func seated(seat *record.Seat) bool { return !Vacated(seat) && !Joining(seat) }
func held(seat *record.Seat) bool   { return !Vacated(seat) }

// vacancies takes the seats that count as present: seated, or held to count the joiners in too.
func vacancies(m *record.Match, counts func(*record.Seat) bool) *room {
	r := &room{match: m, present: headcounts(m, m.Seats, counts), wanted: make([]int, len(m.Sides))}
	r.seats = slices.DeleteFunc(slices.Clone(m.Seats), func(seat *record.Seat) bool { return !counts(seat) })
	coming := headcounts(m, m.Seats, func(seat *record.Seat) bool { return Joining(seat) && counts(seat) })
	for i, side := range m.Sides {
		r.wanted[i] = int(side.Size) - r.present[i]
		if m.Backfill.Strategy == lineupv1.Backfill_CUSTOM {
			r.wanted[i] = min(r.wanted[i], int(m.Backfill.Remaining[side.Name])-coming[i])
		}
	}
	return r
}

// outline is the match with its players as blanks, which is all that its balance depends on.
func (r *room) outline() *mmf.OpenMatch {
	blanks := make([]mmf.Player, slices.Max(r.present))
	open := &mmf.OpenMatch{MaxImbalance: int(r.match.Rules.MaxImbalance), Sides: make([]mmf.OpenSide, len(r.match.Sides))}
	for i, side := range r.match.Sides {
		open.Sides[i] = mmf.OpenSide{Name: side.Name, Size: int(side.Size), MinSize: int(side.MinSize), Optional: side.Optional, Wanted: r.wanted[i]}
		if r.present[i] > 0 {
			open.Sides[i].Tickets = []*mmf.Ticket{{Players: blanks[:r.present[i]]}}
		}
	}
	return open
}

// take counts some of an offer's tickets in, if the match's balance and its rule set allow it.
func (w *World) take(r *room, offer *record.Offer, ticketIDs []string) bool {
	seats := seatsOf(r.match, ticketIDs...)
	joining := headcounts(r.match, seats, Joining)
	if rules.CheckBalance(r.outline(), joining) != nil || !w.keepsRuleSet(r, offer, seats) {
		return false
	}
	r.seats = append(r.seats, seats...)
	for i, heads := range joining {
		r.present[i], r.wanted[i] = r.present[i]+heads, r.wanted[i]-heads
	}
	return true
}

func joiningOffers(m *record.Match) []*record.Offer {
	return slices.DeleteFunc(slices.Clone(m.Offers), func(offer *record.Offer) bool { return !offer.Joining })
}

// seatsChanged follows any change to who holds a match's seats.
func (w *World) seatsChanged(m *record.Match) {
	if backfilling(m) {
		w.settle(m)
		w.reviseBackfillObject(m)
	}
}

// settle sends the joiners who can go, returns those who no longer fit, and brings the backfill's state up to date.
// Somebody's leaving can break only the balance or a rule set: everybody else keeps their role.
func (w *World) settle(m *record.Match) {
	if !backfilling(m) {
		return
	}
	for w.dropUnfitOffers(m, lineupv1.Reason_SEAT_GONE); w.admitReadyJoiners(m); {
		w.dropUnfitOffers(m, lineupv1.Reason_SEAT_GONE)
	}
	w.restateBackfill(m)
}

// dropUnfitOffers judges each offer as if those before it had been sent, since that is how it was proposed.
func (w *World) dropUnfitOffers(m *record.Match, reason lineupv1.Reason) {
	room := vacancies(m, seated)
	for _, offer := range joiningOffers(m) {
		if !w.take(room, offer, offer.TicketIds) {
			w.dropJoiners(m, offer, reason)
			w.reviseBackfillObject(m)
		} else if check := ReadyCheck(m, offer); offer.Deadline != 0 && check.Accepted == check.Asked {
			w.everybodyReady(m, offer)
		}
	}
}

// admitReadyJoiners sends the first group of joiners who have accepted and who keep the rules without the rest.
func (w *World) admitReadyJoiners(m *record.Match) bool {
	if m.State != lineupv1.Match_RUNNING || m.Hosting.GetDeadline() != 0 {
		return false
	}
	for _, offer := range joiningOffers(m) {
		ready := slices.Clone(offer.TicketIds)
		for _, seat := range seatsOf(m, ready...) {
			if seat.State == lineupv1.Seat_ASKED {
				ready = without(ready, seat.TicketId)
			}
		}
		if w.take(vacancies(m, seated), offer, ready) {
			w.admitJoiners(m, offer, ready)
			return true
		}
	}
	return false
}

func (w *World) admitJoiners(m *record.Match, offer *record.Offer, ticketIDs []string) {
	seats := w.admit(m, offer, ticketIDs)
	w.measure(Measure{Kind: Backfilled, Playlist: m.Playlist, Value: float64(len(seats))})
	for _, seat := range seats {
		if m.Backfill.Strategy == lineupv1.Backfill_CUSTOM {
			m.Backfill.Remaining[seat.Side]--
		}
	}
	for i, heads := range headcounts(m, m.Seats, Occupied) {
		side := m.Sides[i]
		bots := min(side.Bots, side.Size-uint32(heads))
		side.ReplacedBots = side.ReplacedBots || bots < side.Bots
		side.Bots, side.Peak = bots, max(side.Peak, uint32(heads))
	}
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_PLAYERS_ADDED, Reason: lineupv1.Reason_BACKFILLED, Players: showSeats(seats)})
}

func (w *World) dropAllJoiners(m *record.Match, reason lineupv1.Reason) {
	for _, offer := range joiningOffers(m) {
		w.dropJoiners(m, offer, reason)
	}
}
