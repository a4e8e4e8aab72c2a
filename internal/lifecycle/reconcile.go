package lifecycle

import (
	"slices"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Effects are the effects that a record is waiting for. Each is safe to repeat, and has a step that records it as done.
type Effects struct {
	Ticket *record.Ticket
	// MakeCopy asks for the ticket's copy in Open Match: see CopyMade.
	MakeCopy bool
	// DeleteCopies: see CopiesDeleted.
	DeleteCopies []string

	Match *record.Match
	// Attempt asks for a server: see StillTrying, Allocated and NotAllocated.
	Attempt *Attempt
	// AssignCopies alone is asked for only once, and so has no such step. A copy that misses its assignment comes back
	// to the pool in time, and is then deleted like any other that belongs to no ticket.
	AssignCopies []string
	// Releases: see Released.
	Releases []*record.Release
	// BackfillObject: see BackfillPublished.
	BackfillObject *BackfillEffect
}

// Reconcile applies the deadlines that a record of the DueIndex has reached, and returns the effects that it waits for.
func (w *World) Reconcile(key string) Effects {
	switch prefix, id := key[:len(ticketPrefix)], key[len(ticketPrefix):]; prefix {
	case ticketPrefix:
		return w.reconcileTicket(w.Ticket(id))
	case matchPrefix:
		return w.reconcileMatch(w.Match(id))
	case playerPrefix:
		w.forget(w.Player(id))
	case partyPrefix:
		w.reconcileParty(w.Party(id))
	case bookingPrefix:
		w.reconcileBooking(id)
	case resultPrefix:
		expire[record.Announcement](w, key)
	case banPrefix:
		expire[record.Ban](w, key)
	case erasurePrefix:
		expire[record.Erasure](w, key)
	}
	return Effects{}
}

// expiring is a pointer to a record that has no work ahead but its own deletion.
type expiring[R any] interface {
	message[R]
	GetExpiresAt() int64
	Reset()
}

func expire[R any, M expiring[R]](w *World, key string) {
	if value := load[R, M](w, key, write); w.reached(value.GetExpiresAt()) {
		value.Reset()
	}
}

func (w *World) reconcileTicket(t *record.Ticket) Effects {
	w.endOverdueSearch(t)
	w.liftHolds(t)
	if w.reached(t.ExpiresAt) {
		w.forgetTicket(t)
		// Spent copies that are left go with the director's next check for drift.
		t.Reset()
	}
	return Effects{Ticket: t, MakeCopy: needsCopy(t), DeleteCopies: t.SpentCopies}
}

func (w *World) reconcileMatch(m *record.Match) Effects {
	for _, offer := range slices.Clone(m.Offers) {
		w.closeOverdueCheck(m, offer)
	}
	w.freeOverdueSeats(m)
	w.passOverSilentHost(m)
	w.checkServerAlive(m)
	if w.reached(overrunAt(m)) {
		w.end(m, lineupv1.Reason_MAX_DURATION)
	}
	if w.reached(m.ExpiresAt) && len(m.Releases) == 0 {
		m.Reset()
	}
	return w.leaseEffects(m)
}

// leaseEffects takes on the effects that a match waits for. A director's own step does so too, which saves it a round.
func (w *World) leaseEffects(m *record.Match) Effects {
	effects := Effects{Match: m, Attempt: w.beginAttempt(m), BackfillObject: w.leaseBackfillObject(m)}
	if w.reached(m.AssignAt) {
		effects.AssignCopies, m.UnassignedCopies = m.UnassignedCopies, nil
	}
	for _, release := range m.Releases {
		if w.reached(release.DueAt) {
			release.DueAt = w.after(ReleaseTime)
			effects.Releases = append(effects.Releases, release)
		}
	}
	return effects
}

// dueAt returns when Reconcile next has something to do for a record, or zero.
func dueAt(value proto.Message) int64 {
	switch r := value.(type) {
	case *record.Ticket:
		return ticketDueAt(r)
	case *record.Match:
		return matchDueAt(r)
	case *record.Player:
		// A rating that has settled need not be forgotten at once, so one commit does for it and its result.
		due := earliest(r.ForgivenAt, max(r.RatingSettlesAt, r.ResultsUntil))
		for _, opponent := range r.Opponents {
			due = earliest(due, opponent.ForgetAt)
		}
		return due
	case interface{ GetExpiresAt() int64 }:
		return r.GetExpiresAt()
	}
	return 0
}

func ticketDueAt(t *record.Ticket) int64 {
	due := t.ExpiresAt
	if needsCopy(t) || len(t.SpentCopies) > 0 {
		due = earliest(due, t.CopyWorkSince)
	}
	if mayBeOverdue(t) {
		due = earliest(due, postponed(searchDeadline(t), t.LookAgainAt))
	}
	if t.State == lineupv1.Ticket_SEARCHING {
		for _, queue := range t.Queues {
			due = earliest(due, queue.HeldUntil)
		}
	}
	return due
}

func matchDueAt(m *record.Match) int64 {
	due := earliest(overrunAt(m), backfillObjectDueAt(m.BackfillObject), m.Hosting.GetDeadline(), postponed(silentAt(m), m.LookAgainAt))
	for _, seat := range m.Seats {
		due = earliest(due, postponed(seat.Deadline, seat.LookAgainAt))
	}
	for _, offer := range m.Offers {
		due = earliest(due, postponed(offer.Deadline, offer.LookAgainAt))
	}
	if m.State == lineupv1.Match_ALLOCATING {
		due = earliest(due, m.Allocation.GetNextAttemptAt())
	}
	if len(m.UnassignedCopies) > 0 {
		due = earliest(due, m.AssignAt)
	}
	for _, release := range m.Releases {
		due = earliest(due, release.DueAt)
	}
	if len(m.Releases) == 0 {
		due = earliest(due, m.ExpiresAt)
	}
	return due
}

func postponed(deadline, lookAgainAt int64) int64 {
	if deadline == 0 {
		return 0
	}
	return max(deadline, lookAgainAt)
}
