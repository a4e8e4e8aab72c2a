package lifecycle

import (
	"slices"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Chores are the effects that a record is waiting for. Each is safe to repeat, and has a step that records it as done.
type Chores struct {
	Ticket *record.Ticket
	// MakeCopy asks for the ticket's copy in Open Match: see CopyMade.
	MakeCopy bool
	// DeleteCopies: see CopiesDeleted.
	DeleteCopies []string

	Match *record.Match
	// Attempt asks for a server: see StillTrying, Allocated and NotAllocated.
	Attempt *Attempt
	// AssignCopies: see CopiesAssigned.
	AssignCopies []string
	// GiveBacks: see GaveBack.
	GiveBacks []*record.GiveBack
	// Advert: see Advertised.
	Advert *AdvertChore
}

// Tend applies the deadlines that a record of the DueIndex has reached, and returns the effects that it waits for.
func (w *World) Tend(key string) Chores {
	switch prefix, id := key[:len(ticketPrefix)], key[len(ticketPrefix):]; prefix {
	case ticketPrefix:
		return w.tendTicket(w.Ticket(id))
	case matchPrefix:
		return w.tendMatch(w.Match(id))
	case playerPrefix:
		w.forget(w.Player(id))
	case partyPrefix:
		w.tendParty(w.Party(id))
	case bookingPrefix:
		w.tendBooking(id)
	case resultPrefix:
		w.tendAnnouncement(key)
	}
	return Chores{}
}

func (w *World) tendTicket(t *record.Ticket) Chores {
	w.endOverdueSearch(t)
	w.liftHolds(t)
	if w.reached(t.ExpiresAt) {
		// Spent copies that are left go with the reconciler's next look.
		t.Reset()
	}
	return Chores{Ticket: t, MakeCopy: needsCopy(t), DeleteCopies: t.SpentCopies}
}

func (w *World) tendMatch(m *record.Match) Chores {
	for _, offer := range slices.Clone(m.Offers) {
		w.closeOverdueCheck(m, offer)
	}
	w.freeOverdueSeats(m)
	w.passOverSilentHost(m)
	w.checkServerAlive(m)
	if w.reached(overrunAt(m)) {
		w.end(m, lineupv1.Reason_MAX_DURATION)
	}
	if w.reached(m.ExpiresAt) && len(m.GiveBacks) == 0 {
		m.Reset()
	}
	return w.leaseChores(m)
}

// leaseChores takes on the effects that a match waits for. A director's own step does so too, which saves it a round.
func (w *World) leaseChores(m *record.Match) Chores {
	chores := Chores{Match: m, Attempt: w.beginAttempt(m), Advert: w.leaseAdvert(m)}
	if len(m.UnassignedCopies) > 0 && w.reached(m.AssignAt) {
		chores.AssignCopies, m.AssignAt = m.UnassignedCopies, w.after(LeaseTime)
	}
	for _, giveBack := range m.GiveBacks {
		if w.reached(giveBack.DueAt) {
			giveBack.DueAt = w.after(GiveBackTime)
			chores.GiveBacks = append(chores.GiveBacks, giveBack)
		}
	}
	return chores
}

// dueAt returns when Tend next has something to do for a record, or zero.
func dueAt(value proto.Message) int64 {
	switch r := value.(type) {
	case *record.Ticket:
		return ticketDueAt(r)
	case *record.Match:
		return matchDueAt(r)
	case *record.Player:
		due := earliest(r.ForgivenAt, r.RatingSettlesAt)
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
	if t.State == lineupv1.Ticket_SEARCHING {
		due = earliest(due, postponed(searchDeadline(t), t.LookAgainAt))
		for _, queue := range t.Queues {
			due = earliest(due, queue.HeldUntil)
		}
	}
	return due
}

func matchDueAt(m *record.Match) int64 {
	due := earliest(overrunAt(m), advertDueAt(m.Advert), m.Hosting.GetDeadline(), postponed(silentAt(m), m.LookAgainAt))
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
	for _, giveBack := range m.GiveBacks {
		due = earliest(due, giveBack.DueAt)
	}
	if len(m.GiveBacks) == 0 {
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
