package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// maxTeammates keeps a large world's assignments from growing with the square of its size. The match lists them all.
const maxTeammates = 100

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
		return nil, nil, apierror.Field("player_id", "%q is not in match %q", playerID, matchID)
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

// Occupied reports whether a seat's player has been sent to the server and has not given it up.
func Occupied(seat *record.Seat) bool {
	return seat.State == lineupv1.Seat_ASSIGNED || seat.State == lineupv1.Seat_JOINED || seat.State == lineupv1.Seat_DROPPED
}

// Vacated reports whether a seat's player was sent to the server and has given it up.
func Vacated(seat *record.Seat) bool {
	return seat.State == lineupv1.Seat_LEFT || seat.State == lineupv1.Seat_NO_SHOW
}

// gone reports whether a seat's player is known not to be at the server, for now or for good.
func gone(seat *record.Seat) bool { return Vacated(seat) || seat.State == lineupv1.Seat_DROPPED }

// Joining reports whether a seat is held for a joiner who has not been sent yet. The server is not told of those.
func Joining(seat *record.Seat) bool { return seat.Backfilled && !Occupied(seat) && !Vacated(seat) }

// WasSent reports whether a seat's player has been sent to the server, whatever they have done since.
func WasSent(seat *record.Seat) bool { return Occupied(seat) || Vacated(seat) }

// played reports whether a seat's player took part, as far as Lineup can tell.
func played(m *record.Match, seat *record.Seat) bool {
	return WasSent(seat) && seat.State != lineupv1.Seat_NO_SHOW && (seat.Came || !m.ReportsJoins)
}

func sideIndex(m *record.Match, name string) int {
	return slices.IndexFunc(m.Sides, func(side *record.Side) bool { return side.Name == name })
}

// headcounts returns how many of some seats are on each side.
func headcounts(m *record.Match, seats []*record.Seat, counts func(*record.Seat) bool) []int {
	heads := make([]int, len(m.Sides))
	for _, seat := range seats {
		if counts(seat) {
			heads[sideIndex(m, seat.Side)]++
		}
	}
	return heads
}

// ShowSeat returns what an event says of a seat. Its token and payload are added for those who may see them.
func ShowSeat(seat *record.Seat) *lineupv1.Seat {
	return &lineupv1.Seat{
		Id: seat.PlayerId, State: seat.State, Side: seat.Side, Role: seat.Role, TicketId: seat.TicketId,
		Backfilled: seat.Backfilled, NextTicketId: seat.NextTicketId,
	}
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
		Connection: m.Allocation.GetServer().GetConnection(), HostId: m.Hosting.GetPlayerId(),
		JoinTokens: map[string]string{}, Roles: map[string]string{}, Private: m.Private != nil, Sides: splitSides(m, seat),
	}
	for _, other := range m.Seats {
		switch {
		case other.TicketId == seat.TicketId && !Vacated(other):
			assignment.JoinTokens[other.PlayerId] = other.JoinToken
			if other.Role != "" {
				assignment.Roles[other.PlayerId] = other.Role
			}
		case other.Side == seat.Side && Occupied(other) && len(assignment.Teammates) < maxTeammates:
			assignment.Teammates = append(assignment.Teammates, other.PlayerId)
		}
	}
	TakeOwnSide(assignment, seat.PlayerId)
	return assignment
}

func wrongState(m *record.Match, action string) error {
	return WrongMatchState.Errorf("cannot %s: match %q is %s", action, m.Id, m.State).With("state", m.State.String())
}
