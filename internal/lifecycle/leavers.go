package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// The result says who left. Lineup sees seats come free, but not whether the game was over by then, so it adds a leaver
// only where the result has them missing the match. What became of other seats, and in what order, plays no part.

// A side did without a player who played under earlyShare of the match, if a team-mate played clearlyLonger more of it.
const earlyShare, clearlyLonger = 0.5, 0.25

// missing reports whether the result has a side playing without one of its players.
func (r *roster) missing(player *participant, side []*participant) bool {
	// Among more sides, a short game is what being eliminated looks like.
	twoSides := len(r.sides) == 2 && len(r.match.Sides) <= 2
	playedOn := func(mate *participant) bool { return mate.present >= player.present+clearlyLonger }
	return player.marked || player.present == 0 || twoSides && player.present < earlyShare && slices.ContainsFunc(side, playedOn)
}

// toBlame reports whether it is a player's own doing that they are missing. A joiner may have been sent too late, and
// a hosting player may have shut somebody out. One who played a little may have come late, unless they are known to have left.
func (r *roster) toBlame(player *participant) bool {
	return founder(player.Seat) && (r.match.Hosting == nil || player.Came) && (player.present == 0 || player.Leaver)
}

// findLeavers adds those whom the result does not mark.
func (r *roster) findLeavers(facts *lineupv1.MatchFacts) {
	// A match that nobody played is the server's failure.
	if !slices.ContainsFunc(r.sides, func(side []*participant) bool { return presence(side) > 0 }) {
		return
	}
	for _, side := range r.sides {
		for _, player := range side {
			switch {
			case player.marked, !r.missing(player, side), !r.toBlame(player):
			case !player.leftOut:
				facts.Leavers = append(facts.Leavers, player.PlayerId)
			case player == side[0]:
				facts.Absentees = append(facts.Absentees, &lineupv1.Absentee{PlayerId: player.PlayerId})
			default:
				facts.Absentees = append(facts.Absentees, &lineupv1.Absentee{PlayerId: player.PlayerId, TeammateId: side[0].PlayerId})
			}
		}
	}
}

func presence(side []*participant) (total float64) {
	for _, player := range side {
		total += player.present
	}
	return total
}

// fullSize is how many a side has when nobody is missing. A joiner who took over a seat adds none.
func (r *roster) fullSize(side []*participant) int {
	var founders, peak int
	for _, player := range side {
		if founder(player.Seat) {
			founders++
		} else {
			peak = int(r.match.Sides[sideIndex(r.match, player.Side)].Peak)
		}
	}
	return max(founders, min(peak, len(side)), 1)
}

// fullSizes has the size of each team that was short, by its first player.
func (r *roster) fullSizes() map[string]int32 {
	sizes := map[string]int32{}
	for _, side := range r.sides {
		if size := r.fullSize(side); size > 1 && presence(side) < float64(size) {
			sizes[side[0].PlayerId] = int32(size)
		}
	}
	return sizes
}

// spared returns the share of a loss that does not count for each player whom a team-mate left short-handed.
//
// A side's fighting strength goes with the square of its numbers, and so does the weight of its loss: two of three
// lose at 4/9. Those who queued with the missing player are spared nothing, or a party would give up one to save the rest.
func (r *roster) spared() map[string]float64 {
	manned, fullest := make([]float64, len(r.sides)), 0.0
	for s, side := range r.sides {
		manned[s] = min(presence(side)/float64(r.fullSize(side)), 1)
		fullest = max(fullest, manned[s])
	}
	spared := map[string]float64{}
	for s, side := range r.sides {
		missing := map[string]bool{}
		for _, player := range side {
			if r.missing(player, side) {
				missing[player.TicketId] = true
			}
		}
		if len(missing) == 0 || manned[s] >= fullest {
			continue
		}
		strength := manned[s] / fullest
		for _, player := range side {
			if !missing[player.TicketId] {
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
		w.penalise(m, id, lineupv1.Reason_LEFT_MATCH)
		player := w.Player(id)
		if player.TicketId == "" || player.CooldownUntil <= w.now {
			continue
		}
		if t := w.Ticket(player.TicketId); t.State == lineupv1.Ticket_SEARCHING {
			w.endTicket(t, lineupv1.Ticket_CANCELLED, &lineupv1.TicketEvent{Reason: lineupv1.Reason_LEFT_MATCH, AtFault: []string{id}})
		}
	}
}
