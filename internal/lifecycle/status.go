package lifecycle

import (
	"cmp"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A player's status is not stored. It is read from their record and those that it points to, and a step that changes
// any of it wakes PlayerKey. So a player who has no stream pays for no second copy of their events.

// PlayerKey returns the key of a player. It is also the topic that is woken when their Status changes.
func PlayerKey(id string) string { return playerPrefix + id }

// Status is the records that say where a player is. Those that do not apply are nil.
type Status struct {
	Player *record.Player
	// Ticket is their live one, or else the last to have ended.
	Ticket *record.Ticket
	// Match is the running one in which they hold a seat.
	Match *record.Match
	Party *record.Party
	Ban   *lineupv1.Ban
}

// Status reads where a player is. With the NextKeys of their last status, it mostly takes one round trip.
func (w *World) Status(playerID string, likelyKeys []string) Status {
	for _, key := range likelyKeys {
		w.prefetch(key)
	}
	status := Status{Player: load[record.Player](w, PlayerKey(playerID), read), Ban: w.BanOf(playerID)}
	if id := cmp.Or(status.Player.TicketId, status.Player.EndedTicketId); id != "" {
		if t := w.ReadTicket(id); t.Id != "" {
			status.Ticket = t
		}
	}
	// Of an ended ticket's players, only those at fault are shown.
	if t := status.Ticket; len(Newest(t.GetEvents()).GetAtFault()) > 0 {
		status.Ticket = w.ShownTicket(t)
	}
	if id := status.Player.MatchId; id != "" {
		status.Match = load[record.Match](w, MatchKey(id), read)
	}
	if id := status.Player.PartyId; id != "" {
		status.Party = w.Party(id)
	}
	return status
}

// NextKeys returns the records that the player's next status is likely to need.
func (s Status) NextKeys() (keys []string) {
	if s.Ticket != nil {
		keys = append(keys, TicketKey(s.Ticket.Id))
	}
	if s.Match != nil {
		keys = append(keys, MatchKey(s.Match.Id))
	} else if s.Ticket.GetState() == lineupv1.Ticket_ALLOCATING {
		keys = append(keys, MatchKey(s.Ticket.MatchId))
	}
	if s.Party != nil {
		keys = append(keys, PartyKey(s.Party.Id))
	}
	return keys
}

// wakePlayer is for a change to a player's status that wakePlayersOf cannot see.
func (w *World) wakePlayer(id string) { w.woken = append(w.woken, PlayerKey(id)) }

// wakePlayersOf wakes those whose status a changed record is part of.
func (w *World) wakePlayersOf(s *slot) {
	var players []*lineupv1.Player
	switch value := s.value.(type) {
	case *record.Player:
		w.woken = append(w.woken, s.key)
	case *record.Party:
		players = value.Members
	case *record.Ticket:
		// In a large match, most answers make no event.
		if s.hasNews() || len(value.AcceptedBy) > 0 {
			players = value.Players
		}
	case *record.Match:
		// Waking everybody for each join and leave would cost the square of the match's size.
		if value.Hosting == nil || !slices.ContainsFunc(value.Events, s.isNewHost) {
			return
		}
		for _, seat := range value.Seats {
			if Occupied(seat) {
				w.wakePlayer(seat.PlayerId)
			}
		}
	}
	for _, player := range players {
		w.wakePlayer(player.Id)
	}
}

func (s *slot) isNewHost(event *lineupv1.MatchEvent) bool {
	return event.Number > s.told && (event.Step == lineupv1.MatchEvent_HOST_CHOSEN || event.Step == lineupv1.MatchEvent_HOST_READY)
}

// playerTopics has each once, or a stream might read twice for one commit.
func (w *World) playerTopics() []string {
	slices.Sort(w.woken)
	w.woken = slices.Compact(w.woken)
	return w.woken
}

// forgetTicket goes with the deletion of a ticket, so that remembering it costs its players no commit of their own.
func (w *World) forgetTicket(t *record.Ticket) {
	for _, player := range w.players(PlayerIDs(t.Players)) {
		if player.EndedTicketId == t.Id {
			player.EndedTicketId = ""
		}
	}
}
