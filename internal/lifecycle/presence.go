package lifecycle

import (
	"crypto/subtle"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// sentSeat returns the seat of a player who was sent to a running match, or the refusal of an action.
func (w *World) sentSeat(matchID, playerID, action string) (*record.Match, *record.Seat, error) {
	if _, err := w.running(matchID, action); err != nil {
		return nil, nil, err
	}
	m, seat, err := w.findSeat(matchID, playerID)
	if err == nil && !WasSent(seat) {
		return nil, nil, SeatGone.Errorf("player %q has not been sent to match %q", playerID, matchID)
	}
	return m, seat, err
}

// Join records that a player has reached the server, or come back to it. The token must be their seat's.
func (w *World) Join(matchID, playerID, token string) (*record.Match, error) {
	m, seat, err := w.sentSeat(matchID, playerID, "join")
	switch {
	case err != nil:
		return nil, err
	case token == "":
		return nil, WrongToken.Errorf("join_token: is missing; send the token that player %q showed", playerID).With("field", "join_token")
	case subtle.ConstantTimeCompare([]byte(token), []byte(seat.JoinToken)) != 1:
		return nil, WrongToken.Errorf("join_token: that is not the token of player %q", playerID).With("field", "join_token")
	case Vacated(seat):
		return nil, SeatGone.Errorf("player %q no longer has a seat in match %q", playerID, matchID)
	}
	m.ReportsJoins = true
	w.Heard(m)
	w.arrive(m, seat)
	return m, nil
}

func (w *World) arrive(m *record.Match, seat *record.Seat) {
	if seat.State != lineupv1.Seat_JOINED {
		seat.State, seat.Came, seat.Leaver = lineupv1.Seat_JOINED, true, false
		w.noteCame(m, seat)
		w.holdSeat(seat, 0)
		w.tellSeat(m, seat, lineupv1.MatchEvent_PLAYER_JOINED, lineupv1.Reason_PLAYER_CONNECTED)
	}
}

// Leave records the server's word that a player has gone. Unless that is final, the playlist may hold their seat.
// Whether they are rated as a leaver is for the server's result to say.
func (w *World) Leave(matchID, playerID string, final bool) (*record.Match, error) {
	m, seat, err := w.sentSeat(matchID, playerID, "leave")
	if err != nil {
		return nil, err
	}
	// It is noted even if queueing has freed the seat. A hosting player's word is not, since they may have put them out.
	seat.Leaver = seat.Leaver || m.Hosting == nil
	w.noteGone(m, seat)
	switch {
	case Vacated(seat):
	case final || m.Rules.Reconnect == 0:
		w.vacate(m, seat, lineupv1.Seat_LEFT, lineupv1.Reason_PLAYER_LEFT)
	case seat.State != lineupv1.Seat_DROPPED:
		w.drop(m, seat, lineupv1.Reason_PLAYER_LEFT)
		w.replaceLostHost(m, lineupv1.Reason_HOST_LEFT)
	}
	return m, nil
}

func (w *World) drop(m *record.Match, seat *record.Seat, reason lineupv1.Reason) {
	seat.State = lineupv1.Seat_DROPPED
	w.noteGone(m, seat)
	w.holdSeat(seat, m.Rules.Reconnect)
	w.tellSeat(m, seat, lineupv1.MatchEvent_PLAYER_DROPPED, reason)
}

// Quit is a player's own word that they are leaving.
func (w *World) Quit(matchID, playerID string) (*record.Match, error) {
	m, seat, err := w.sentSeat(matchID, playerID, "leave")
	if err != nil {
		return nil, err
	}
	seat.Leaver = true
	w.noteGone(m, seat)
	if Occupied(seat) {
		w.vacate(m, seat, lineupv1.Seat_LEFT, lineupv1.Reason_PLAYER_LEFT)
	}
	return m, nil
}

// moveOn frees the seat of a player who is queued again, or erased. That neither makes nor excuses a leaver.
func (w *World) moveOn(m *record.Match, playerID string, reason lineupv1.Reason) {
	if seat := SeatOf(m, playerID); seat != nil {
		w.vacate(m, seat, lineupv1.Seat_LEFT, reason)
	}
}

func (w *World) vacate(m *record.Match, seat *record.Seat, state lineupv1.Seat_State, reason lineupv1.Reason) {
	seat.State = state
	w.standUp(m, seat)
	noteDeparture(m, seat)
	// Losing the host may end the match, which drops the ratings that this needs.
	w.updateQuality(m)
	w.tellSeat(m, seat, lineupv1.MatchEvent_PLAYERS_LEFT, reason)
	w.endDesertedFriendly(m)
	w.replaceLostHost(m, lineupv1.Reason_HOST_LEFT)
	w.seatsChanged(m)
}

// standUp notes that a player's game is over.
func (w *World) standUp(m *record.Match, seat *record.Seat) {
	seat.Player, seat.Standing = nil, nil
	w.holdSeat(seat, 0)
	player := w.Player(seat.PlayerId)
	player.MatchId = ""
	if played(m, seat) && !m.Aborted {
		w.rememberOpponents(m, seat)
	}
	if player.PartyId != "" {
		w.keepParty(w.Party(player.PartyId))
	}
}

// holdSeat gives a seat's player so long to turn up. Zero sets no deadline.
func (w *World) holdSeat(seat *record.Seat, duration int64) {
	seat.HeldSince, seat.Deadline, seat.LookAgainAt = 0, 0, 0
	if duration != 0 {
		seat.HeldSince, seat.Deadline = w.now, w.now+duration
	}
}

// freeOverdueSeats waits to be sure that the server could have reported the player, since a no-show is penalised.
func (w *World) freeOverdueSeats(m *record.Match) {
	// Freeing one seat moves it in the list, and can remove others.
	for _, seat := range slices.Clone(m.Seats) {
		if !w.reached(seat.Deadline) {
			continue
		}
		switch deadline := w.excused(seat.HeldSince, seat.Deadline); {
		case w.heartbeat().LastBeat < deadline:
			seat.LookAgainAt = max(deadline, w.after(HeartbeatInterval/2))
		case seat.State == lineupv1.Seat_DROPPED:
			w.vacate(m, seat, lineupv1.Seat_LEFT, lineupv1.Reason_NOT_RECONNECTED)
		default:
			// A hosting player may have shut them out, or gone before they came.
			if m.Hosting == nil && seat.ServerWasUp {
				w.measure(Measure{Kind: Declined, Playlist: m.Playlist, Detail: lineupv1.Reason_NO_SHOW.String()})
				w.penalise(m, seat.PlayerId, lineupv1.Reason_NO_SHOW)
				seat.AtFault = true
			}
			noteNoShow(m, seat)
			w.vacate(m, seat, lineupv1.Seat_NO_SHOW, lineupv1.Reason_NO_SHOW)
		}
	}
}

func (w *World) tellSeat(m *record.Match, seat *record.Seat, step lineupv1.MatchEvent_Step, reason lineupv1.Reason) {
	w.tellMatch(m, &lineupv1.MatchEvent{Step: step, Reason: reason, Players: []*lineupv1.Seat{ShowSeat(seat)}})
}
