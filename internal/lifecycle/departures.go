package lifecycle

import (
	"slices"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// keptDepartures bounds the record of a match that players pass through for days. No result could name more of them.
const keptDepartures = result.MaxPlayers

// tooManyPlayers is why such a match is not rated.
const tooManyPlayers = "TOO_MANY_PLAYERS"

// noteDeparture moves a seat that has been given up to the end, and forgets the one longest gone if there are too many.
func noteDeparture(m *record.Match, seat *record.Seat) {
	m.Seats = append(slices.DeleteFunc(m.Seats, func(other *record.Seat) bool { return other == seat }), seat)
	if countSeats(m, Vacated) <= keptDepartures {
		return
	}
	// A ticket is forgotten whole, or what is left of a party would pass for all of it.
	present := map[string]bool{seat.TicketId: true}
	for _, other := range m.Seats {
		present[other.TicketId] = present[other.TicketId] || held(other)
	}
	oldest := slices.IndexFunc(m.Seats, func(other *record.Seat) bool { return !present[other.TicketId] })
	if oldest < 0 {
		return
	}
	ticketID := m.Seats[oldest].TicketId
	m.Seats = slices.DeleteFunc(m.Seats, func(other *record.Seat) bool { return other.TicketId == ticketID })
	delete(m.Payloads, ticketID)
	m.UnratedBecause = tooManyPlayers
}

// outgrewResults reports whether a match has had more players than Lineup remembers, or than a result may name.
func outgrewResults(m *record.Match) bool {
	return m.UnratedBecause == tooManyPlayers || countSeats(m, func(seat *record.Seat) bool { return played(m, seat) }) > result.MaxPlayers
}

func countSeats(m *record.Match, counts func(*record.Seat) bool) (count int) {
	for _, seat := range m.Seats {
		if counts(seat) {
			count++
		}
	}
	return count
}
