package lifecycle

import (
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// BackfillEffect brings a match's backfill object in Open Match up to date.
type BackfillEffect struct {
	MatchID, Playlist string
	// ID is the object that there is now, if any.
	ID       string
	Revision uint64
	// Open is what to show. Nil deletes the object.
	Open *mmf.OpenMatch
}

// OpenMatch returns a match as a pass sees it, or nil if it takes nobody. Joiners hold their seats while they are asked.
func OpenMatch(m *record.Match) *mmf.OpenMatch {
	if !backfilling(m) {
		return nil
	}
	room := vacancies(m, held)
	if !rules.CanGrow(room.outline()) {
		return nil
	}
	return room.view()
}

// view is the match with the players who count as present.
func (r *room) view() *mmf.OpenMatch {
	m, open := r.match, r.outline()
	open.ID, open.Region, open.OpenedAt = m.Id, m.Region, time.UnixMicro(m.Backfill.StartedAt)
	open.Attributes = viewAttributes(m.MatchOn)
	for _, seat := range m.Seats {
		if Vacated(seat) {
			open.Departed = append(open.Departed, seat.PlayerId)
		}
	}
	for i, side := range viewSeats(m, r.seats) {
		open.Sides[i].Tickets = side.Tickets
		for _, t := range side.Tickets {
			t.QueuedAt = time.Time{}
			for j := range t.Players {
				t.Players[j].Latency = nil
			}
		}
	}
	return open
}

// viewSeats returns every side of a match, with the tickets of some of its seats. A player accepts only their seat's role.
func viewSeats(m *record.Match, seats []*record.Seat) []mmf.Side {
	sides, tickets := make([]mmf.Side, len(m.Sides)), map[string]*mmf.Ticket{}
	for i, side := range m.Sides {
		sides[i].Name = side.Name
	}
	for _, seat := range seats {
		t := tickets[seat.TicketId+seat.Side] // In a private match, a ticket may be on several sides.
		if t == nil {
			t = &mmf.Ticket{ID: seat.TicketId, QueuedAt: time.UnixMicro(seat.QueuedAt)}
			tickets[t.ID+seat.Side] = t
			side := &sides[sideIndex(m, seat.Side)]
			side.Tickets = append(side.Tickets, t)
		}
		player := viewStanding(seat.Player, seat.Standing)
		if seat.Role != "" {
			player.Roles = []string{seat.Role}
		}
		t.Players = append(t.Players, player)
	}
	return sides
}

// reviseBackfillObject notes that what a pass should see of a match has changed.
func (w *World) reviseBackfillObject(m *record.Match) {
	if m.BackfillObject == nil {
		m.BackfillObject = &record.BackfillObject{}
	}
	a := m.BackfillObject
	a.Revision++
	a.Wanted = backfilling(m) && rules.CanGrow(vacancies(m, held).outline())
	if !a.Leased {
		a.DueAt = w.now
	}
}

func backfillObjectDueAt(a *record.BackfillObject) int64 {
	if a.GetLeased() || a.GetWanted() && a.Shown != a.Revision || !a.GetWanted() && a.GetId() != "" {
		return a.DueAt
	}
	return 0
}

// leaseBackfillObject gives the work to one director at a time, because Open Match keeps whichever update comes last.
func (w *World) leaseBackfillObject(m *record.Match) *BackfillEffect {
	a := m.BackfillObject
	if !w.reached(backfillObjectDueAt(a)) {
		return nil
	}
	a.Leased, a.DueAt = true, w.after(LeaseTime)
	return &BackfillEffect{MatchID: m.Id, Playlist: m.Playlist, ID: a.Id, Revision: a.Revision, Open: OpenMatch(m)}
}

// BackfillPublished records an effect as done, with the id of the object that there is now. An effect that fails is not
// recorded, and is due again when its lease runs out. An object that no match keeps alive expires by itself.
func (w *World) BackfillPublished(effect BackfillEffect, id string) {
	if a := w.Match(effect.MatchID).BackfillObject; a != nil && a.Id == effect.ID {
		a.Id, a.Shown, a.Leased, a.DueAt = id, effect.Revision, false, w.now
	}
}

// BackfillLost asks for a new backfill object in the place of one that has expired. It reports whether it was the match's.
func (w *World) BackfillLost(matchID, id string) bool {
	m := w.Match(matchID)
	if m.BackfillObject.GetId() != id {
		return false
	}
	w.reviseBackfillObject(m)
	return true
}
