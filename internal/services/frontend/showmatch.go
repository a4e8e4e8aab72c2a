package frontend

import (
	"cmp"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// audience is somebody to whom a match is shown.
type audience struct {
	caller auth.Caller
	match  *record.Match
	serves bool
	// own is a player's seat.
	own *record.Seat
	// outside is set for a player who has not been sent to the server. Whoever could tell who else is in the match,
	// or how even it is, could dodge it. That holds after it falls through too, since the same players may meet again.
	outside bool
	seats   map[string]*record.Seat
}

func audienceOf(caller auth.Caller, m *record.Match) audience {
	a := audience{caller: caller, match: m, serves: serves(caller, m), seats: make(map[string]*record.Seat, len(m.GetSeats()))}
	for _, seat := range m.GetSeats() {
		a.seats[seat.PlayerId] = seat
	}
	if caller.Role == auth.Player {
		a.own = a.seats[caller.PlayerID]
		a.outside = a.own == nil || !lifecycle.WasSent(a.own)
	}
	return a
}

// connection is kept from a joiner who has not been sent, and from a player who has given their seat up.
func (a audience) connection(connection string) string {
	if a.caller.Role == auth.Player && (a.own == nil || !lifecycle.Occupied(a.own)) {
		return ""
	}
	return connection
}

// knows reports whether a player of the match may be named.
func (a audience) knows(playerID string) bool {
	return !a.outside || a.own != nil && (a.match.Private != nil || a.seats[playerID].GetTicketId() == a.own.TicketId)
}

func (a audience) host(playerID string) string {
	if !a.knows(playerID) {
		return ""
	}
	return playerID
}

func showMatch(caller auth.Caller, m *record.Match) *lineupv1.Match {
	a := audienceOf(caller, m)
	shown := &lineupv1.Match{
		Id: m.Id, State: m.State, Playlist: m.Playlist, Region: m.Region, Map: m.Map,
		Connection: a.connection(m.Allocation.GetServer().GetConnection()), HostId: a.host(m.Hosting.GetPlayerId()), MatchOn: lifecycle.MatchOn(m),
		CreatedAt: lifecycle.Timestamp(m.CreatedAt), StartedAt: lifecycle.Timestamp(m.StartedAt), EndedAt: lifecycle.Timestamp(m.EndedAt),
		Backfill: showBackfill(lifecycle.ShowBackfill(m)), LastEvent: a.showEvent(lifecycle.Newest(m.Events)),
		Private: m.Private != nil, Friendly: lifecycle.Friendly(m),
	}
	if !a.outside {
		shown.Quality = m.Quality
	}
	if a.serves && caller.Role != auth.Player {
		shown.Credential = lifecycle.MatchCredential(m)
	}
	offer := lifecycle.OfferOf(m, a.own.GetTicketId())
	if offer == nil && m.State == lineupv1.Match_ACCEPTING {
		offer = m.Offers[0]
	}
	if offer.GetDeadline() != 0 {
		shown.ReadyCheck = lifecycle.ReadyCheck(m, offer)
	}
	for _, side := range m.Sides {
		if team := a.showSide(side); !side.Optional || team.PlayerCount > 0 || team.Bots > 0 {
			shown.Sides = append(shown.Sides, team)
		}
	}
	return shown
}

// showSide leaves out the joiners who have not been sent, except to their own party.
func (a audience) showSide(side *record.Side) *lineupv1.Side {
	team := &lineupv1.Side{Name: side.Name, Bots: side.Bots}
	for _, seat := range a.match.Seats {
		if seat.Side == side.Name && !lifecycle.Vacated(seat) && (!lifecycle.Joining(seat) || seat.TicketId == a.own.GetTicketId()) {
			if team.PlayerCount++; a.knows(seat.PlayerId) {
				team.Players = append(team.Players, a.showSeat(lifecycle.ShowSeat(seat)))
			}
		}
	}
	return team
}

func (a audience) showEvent(event *lineupv1.MatchEvent) *lineupv1.MatchEvent {
	event.Message = cmp.Or(event.Message, lifecycle.InWords(event.Reason))
	event.Connection, event.HostId = a.connection(event.Connection), a.host(event.HostId)
	event.Players = slices.DeleteFunc(event.Players, func(seat *lineupv1.Seat) bool { return !a.knows(seat.Id) })
	showBackfill(event.Backfill)
	if a.caller.Role == auth.Player && event.Step == lineupv1.MatchEvent_ABANDONED {
		event.Players = nil // Naming who declined invites abuse.
	}
	for _, seat := range event.Players {
		a.showSeat(seat)
	}
	return event
}

func (a audience) showSeat(seat *lineupv1.Seat) *lineupv1.Seat {
	own := a.caller.Role == auth.Player && seat.Id == a.caller.PlayerID
	if a.serves || own {
		seat.JoinToken = a.seats[seat.Id].GetJoinToken()
	}
	if a.serves {
		seat.Payload = a.match.GetPayloads()[seat.TicketId]
	}
	if a.caller.Role == auth.Player {
		seat.Backfilled = seat.Backfilled && a.serves
		if !own {
			seat.TicketId, seat.NextTicketId = "", ""
		}
	}
	return seat
}

func showBackfill(backfill *lineupv1.Backfill) *lineupv1.Backfill {
	if backfill != nil {
		backfill.Message = cmp.Or(backfill.Message, lifecycle.InWords(backfill.Reason))
	}
	return backfill
}
