package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// The result says who left. Lineup sees seats come free, but not whether the game was over by then, so it adds a leaver
// only where the result bears that out. It never takes a win away on its own word.

// wholeMatch is the participation from which a player is taken to have seen a match out.
const wholeMatch = 0.9

// findLeavers marks those who left though the result does not say so outright, and seats those whom it leaves out.
func (r *roster) findLeavers(facts *lineupv1.MatchFacts) {
	named := map[*record.Seat]bool{}
	for s, side := range r.sides {
		for _, player := range side {
			named[player.Seat] = true
			neverCame := player.present == 0 && !played(r.match, player.Seat) && r.answersForAbsence(player.Seat)
			if !player.leaver && (neverCame || r.deserted(player, s)) {
				player.leaver, facts.Leavers = true, append(facts.Leavers, player.PlayerId)
				if player.present == 1 {
					player.present = 0
				}
			}
		}
	}
	for _, seat := range r.match.Seats {
		switch {
		case named[seat], !wasSent(seat):
		case r.answersForAbsence(seat):
			facts.Absentees = append(facts.Absentees, r.seatAbsentee(seat))
		case founder(seat):
			// They lose nothing, and their side was short all the same.
			r.seatAbsentee(seat)
		}
	}
}

// answersForAbsence reports whether it is a player's own doing that they are missing from a result. It is not if
// somebody else freed their seat or a hosting player could have shut them out, and a joiner may have been sent too late.
func (r *roster) answersForAbsence(seat *record.Seat) bool {
	if seat.Displaced {
		return false
	}
	return seat.Came || r.match.Hosting == nil && (!seat.Backfilled || seat.Leaver)
}

// deserted reports whether a player who said that they were leaving left a team-mate to play on. The result must agree:
// either it has them missing a part of the match, or their side came last, so that no place is overruled.
func (r *roster) deserted(player *participant, side int) bool {
	if !player.Leaver || !slices.ContainsFunc(r.sides[side], func(mate *participant) bool { return !gone(mate.Seat) }) {
		return false
	}
	last := r.places[side] == slices.Max(r.places) && r.places[side] > slices.Min(r.places)
	return last || player.present < wholeMatch && !player.Backfilled
}

// seatAbsentee puts a player with those who were sent to their side, if the result has those together, or else alone.
func (r *roster) seatAbsentee(seat *record.Seat) *lineupv1.Absentee {
	var homes []int
	for s, side := range r.sides {
		if slices.ContainsFunc(side, func(other *participant) bool { return other.Side == seat.Side }) {
			homes = append(homes, s)
		}
	}
	absentee, own := &lineupv1.Absentee{PlayerId: seat.PlayerId}, &participant{Seat: seat, leaver: true}
	if len(homes) != 1 {
		r.sides = append(r.sides, []*participant{own})
		return absentee
	}
	absentee.TeammateId = r.sides[homes[0]][0].PlayerId
	r.sides[homes[0]] = append(r.sides[homes[0]], own)
	return absentee
}

// spared returns the share of a loss that does not count for each player whom a leaver left short-handed.
//
// A side's fighting strength goes with the square of its numbers, and so does the weight of its loss: two of three
// lose at 4/9. Those who queued with a leaver are spared nothing, or a party would give up one member to save the rest.
func (r *roster) spared() map[string]float64 {
	manned := make([]float64, len(r.sides))
	for s, side := range r.sides {
		var present, seats float64
		for _, player := range side {
			present += player.present
			if founder(player.Seat) {
				seats++
			}
		}
		manned[s] = min(present/max(seats, 1), 1)
	}
	spared := map[string]float64{}
	for s, side := range r.sides {
		leavers := map[string]bool{}
		for _, player := range side {
			if player.leaver {
				leavers[player.TicketId] = true
			}
		}
		if len(leavers) == 0 || manned[s] >= slices.Max(manned) {
			continue
		}
		strength := manned[s] / slices.Max(manned)
		for _, player := range side {
			if !leavers[player.TicketId] {
				spared[player.PlayerId] = 1 - strength*strength
			}
		}
	}
	return spared
}

// penaliseLeavers gives each one cooldown for the match. It ends a search that they have begun meanwhile, or queueing
// at once would escape it.
func (w *World) penaliseLeavers(m *record.Match, leavers []string) {
	for _, id := range leavers {
		seat := SeatOf(m, id)
		if seat == nil || seat.AtFault {
			continue
		}
		seat.AtFault = true
		player := w.Player(id)
		w.penalise(player, m.Rules)
		if player.TicketId == "" || player.CooldownUntil <= w.now {
			continue
		}
		if t := w.Ticket(player.TicketId); t.State == lineupv1.Ticket_SEARCHING {
			w.endTicket(t, lineupv1.Ticket_CANCELLED, &lineupv1.TicketEvent{Reason: lineupv1.Reason_LEFT_MATCH, AtFault: []string{id}})
		}
	}
}
