package archive

import (
	"cmp"
	"encoding/json"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// addPast turns an entry of the backlog into rows. It may change the entry.
func (b batch) addPast(past *record.Past) {
	switch at := instant(past.At); kind := past.Kind.(type) {
	case *record.Past_Match:
		b.addMatch(kind.Match)
	case *record.Past_Ticket:
		b.addTicket(kind.Ticket, at)
	case *record.Past_Result:
		b.addResult(kind.Result, at)
	case *record.Past_Correction:
		b.addCorrection(kind.Correction)
	case *record.Past_Cooldown_:
		c := kind.Cooldown
		b.add(cooldowns, c.PlayerId, at, instant(c.Until), c.Reason.String(), text(c.MatchId))
	case *record.Past_Act:
		act := kind.Act
		b.add(acts, at, act.Id, act.By, act.Action.String(), text(act.Reason), text(act.Playlist), text(act.Region),
			text(act.PlayerId), text(act.MatchId), cmp.Or(toJSON(act.Details), "{}"))
	}
}

func toJSON(values map[string]string) text {
	if len(values) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(values) // Strings always encode.
	return text(encoded)
}

// where is NULL unless a value is known.
func where(known bool, value float64) any {
	if !known {
		return nil
	}
	return value
}

func (b batch) addMatch(m *record.Match) {
	dropSecrets(m)
	var bots uint32
	for _, side := range m.Sides {
		bots += side.Bots
	}
	b.add(matches, m.Id, m.Playlist, m.State.String(), lifecycle.Newest(m.Events).GetReason().String(), text(m.Region), text(m.Map),
		toJSON(lifecycle.MatchOn(m)), where(m.InitialQuality > 0, m.InitialQuality), int64(bots), m.Private != nil,
		instant(m.CreatedAt), instant(m.StartedAt), instant(m.EndedAt), encode(m))

	chances := lifecycle.WinChances(m)
	for _, seat := range m.Seats {
		b.addSeat(m, seat, chances)
	}
	for _, event := range m.Events {
		switch event.Step {
		case lineupv1.MatchEvent_PLAYERS_ADDED, lineupv1.MatchEvent_PLAYER_JOINED, lineupv1.MatchEvent_PLAYER_DROPPED, lineupv1.MatchEvent_PLAYERS_LEFT:
			for _, seat := range event.Players {
				b.add(presence, m.Id, m.Playlist, int64(event.Number), seat.Id, instant(event.At.AsTime().UnixMicro()), event.Step.String(), event.Reason.String())
			}
		}
	}
}

func (b batch) addSeat(m *record.Match, seat *record.Seat, chances map[string]float64) {
	var state text
	if seat.State != lineupv1.Seat_STATE_UNSPECIFIED {
		state = text(seat.State.String())
	}
	chance, predicted := chances[seat.Side]
	rated := seat.Deviation > 0
	b.add(matchPlayers, m.Id, m.Playlist, seat.PlayerId, instant(m.EndedAt), text(seat.Side),
		text(seat.Role), text(seat.TicketId), text(seat.PartyId), state, seat.Backfilled, seat.AtFault,
		where(seat.QueuedAt != 0, float64(seat.Waited)/1e6), where(rated, seat.Rating), where(rated, seat.Deviation), text(seat.Tier), where(predicted, chance))
}

// dropSecrets leaves nothing that opens a door, nor what a backend or a player sent that the match's story does not need.
func dropSecrets(m *record.Match) {
	m.Secret, m.Payloads, m.Releases, m.UnassignedCopies, m.BackfillObject = "", nil, nil, nil, nil
	for _, seat := range m.Seats {
		seat.JoinToken, seat.Player, seat.Standing = "", nil, nil
	}
	if m.Hosting != nil { // The address is a player's own.
		m.Allocation = nil
		for _, event := range m.Events {
			event.Connection = ""
		}
	}
}

func (b batch) addResult(filed *lineupv1.MatchResult, at instant) {
	outcome := filed.Outcome
	id, playlist, revision := outcome.MatchId, outcome.Playlist, int64(outcome.Revision)
	b.addReported(Key{id, playlist}, at, filed)
	var unrated text
	if !outcome.Rated {
		unrated = text(cmp.Or(outcome.Reason, "UNRATED"))
	}
	b.add(results, id, playlist, revision, at, outcome.Season, text(filed.Mode), unrated, encode(filed))
	for i, side := range result.Rated(filed).Sides {
		for _, p := range side.Players {
			b.add(resultPlayers, id, playlist, revision, p.ID, int32(i+1), int32(side.Place), p.Participation, p.Leaver, where(p.Score != nil, *cmp.Or(p.Score, new(0.0))))
		}
	}
	b.addChanges(row{id, playlist, revision, "RESULT"}, at, outcome.Season, outcome.Players)
}

func (b batch) addCorrection(c *lineupv1.Correction) {
	at, key := instant(c.At.AsTime().UnixMicro()), row{c.MatchId, c.Playlist, int64(c.Revision), c.Kind.String()}
	at = max(at, 1)
	b.addReported(Key{c.MatchId, c.Playlist}, at, c)
	b.add(corrections, slices.Concat(key, row{at, text(c.Reason), encode(c)})...)
	b.addChanges(key, at, c.Season, c.Players)
}

func (b batch) addChanges(key row, at instant, season int32, changes []*lineupv1.RatingChange) {
	for _, change := range changes {
		before, after := change.Before, change.After
		b.add(ratingChanges, slices.Concat(key, row{
			change.PlayerId, at, season, before.GetRating(), after.GetRating(), before.GetDeviation(), after.GetDeviation(),
			before.GetShown(), after.GetShown(), text(before.GetTier().GetName()), text(after.GetTier().GetName()),
		})...)
	}
}

// addTicket gives each player rows that name nobody else, so that erasing one is deleting theirs.
func (b batch) addTicket(t *record.Ticket, at instant) {
	last := lifecycle.Newest(t.Events)
	atFault := last.AtFault
	last.AtFault = nil
	regions := make([]text, len(t.Queues))
	for choice, queue := range t.Queues {
		regions[choice] = text(lifecycle.Likeness(t, queue.Playlist).Region)
	}
	for i, player := range t.Players {
		player.Avoid = nil
		own := &record.Ticket{Id: t.Id, State: t.State, QueuedAt: t.QueuedAt, Private: t.Private, Players: t.Players[i : i+1], Events: t.Events}
		for _, queue := range t.Queues {
			queue.Standings[i].Opponents = nil
			own.Queues = append(own.Queues, &record.Queue{Playlist: queue.Playlist, Standings: queue.Standings[i : i+1]})
		}
		kept := encode(own)
		for choice, queue := range own.Queues {
			b.add(tickets, t.Id, player.Id, int32(choice+1), queue.Playlist, text(t.PartyId), int32(len(t.Players)), regions[choice],
				queue.Standings[0].Rating, text(queue.Standings[0].Tier), instant(t.QueuedAt), at, t.State.String(), last.Reason.String(),
				text(last.MatchId), slices.Contains(atFault, player.Id), kept)
		}
	}
}
