package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/refusal"
)

// SeatOf returns the seat that a player holds or held in a match, or nil.
func SeatOf(m *record.Match, playerID string) *record.Seat {
	for _, seat := range m.Seats {
		if seat.PlayerId == playerID {
			return seat
		}
	}
	return nil
}

// findSeat returns a match and a player's seat in it, or the refusal for lacking either.
func (w *World) findSeat(matchID, playerID string) (*record.Match, *record.Seat, error) {
	m := w.Match(matchID)
	if m.Id == "" {
		return nil, nil, NoMatch(matchID)
	}
	seat := SeatOf(m, playerID)
	if seat == nil {
		return nil, nil, refusal.Field("player_id", "%q is not in match %q", playerID, matchID)
	}
	return m, seat, nil
}

// seatsOf returns the seats of some tickets.
func seatsOf(m *record.Match, ticketIDs ...string) []*record.Seat {
	wanted := make(map[string]bool, len(ticketIDs))
	for _, id := range ticketIDs {
		wanted[id] = true
	}
	var seats []*record.Seat
	for _, seat := range m.Seats {
		if wanted[seat.TicketId] {
			seats = append(seats, seat)
		}
	}
	return seats
}

// Occupied reports whether a seat's player has been sent to the server and has not left.
func Occupied(seat *record.Seat) bool { return seat.State == lineupv1.Seat_ASSIGNED }

func occupants(m *record.Match, side string) int {
	count := 0
	for _, seat := range m.Seats {
		if seat.Side == side && Occupied(seat) {
			count++
		}
	}
	return count
}

func sideOf(m *record.Match, seat *record.Seat) *record.Side {
	return m.Sides[slices.IndexFunc(m.Sides, func(side *record.Side) bool { return side.Name == seat.Side })]
}

// ShowSeat returns a seat as the API shows it.
func ShowSeat(seat *record.Seat) *lineupv1.Seat {
	return &lineupv1.Seat{Id: seat.PlayerId, State: seat.State, Side: seat.Side, TicketId: seat.TicketId}
}

func showSeats(seats []*record.Seat) []*lineupv1.Seat {
	shown := make([]*lineupv1.Seat, len(seats))
	for i, seat := range seats {
		shown[i] = ShowSeat(seat)
	}
	return shown
}

// AssignmentOf says where the player in a seat, and their party, are to go.
func AssignmentOf(m *record.Match, seat *record.Seat) *lineupv1.Assignment {
	assignment := &lineupv1.Assignment{
		MatchId: m.Id, Playlist: m.Playlist, Region: m.Region, Map: m.Map, Side: seat.Side,
		Connection: m.Allocation.GetServer().GetConnection(),
	}
	for _, other := range m.Seats {
		if other.Side == seat.Side && other.TicketId != seat.TicketId && Occupied(other) {
			assignment.Teammates = append(assignment.Teammates, other.PlayerId)
		}
	}
	return assignment
}

func wrongState(m *record.Match, action string) error {
	return WrongMatchState.Errorf("cannot %s: match %q is %s", action, m.Id, m.State).With("state", m.State.String())
}
