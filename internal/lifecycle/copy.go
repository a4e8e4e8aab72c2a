package lifecycle

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// renewCopy voids a ticket's copy in Open Match, and any that is being made, and asks for a new one.
// Open Match cannot edit a ticket, so this is how every change reaches the pool.
func (w *World) renewCopy(t *record.Ticket) {
	w.spendCopy(t)
	t.Epoch++
	t.CopyWorkSince = w.now
}

func (w *World) spendCopy(t *record.Ticket) {
	if t.CopyId != "" {
		w.spend(t, t.CopyId)
		t.CopyId = ""
	}
}

func (w *World) spend(t *record.Ticket, copyID string) {
	if !slices.Contains(t.SpentCopies, copyID) {
		t.SpentCopies = append(t.SpentCopies, copyID)
		t.CopyWorkSince = w.now
	}
}

func needsCopy(t *record.Ticket) bool {
	inPool := func(queue *record.Queue) bool { return InPool(t, queue) }
	return t.State == lineupv1.Ticket_SEARCHING && t.CopyId == "" && slices.ContainsFunc(t.Queues, inPool)
}

// InPool reports whether a ticket's copy is to be in one of its playlists.
func InPool(t *record.Ticket, queue *record.Queue) bool {
	return queue.HeldUntil == 0 && queue.PausedBecause == "" && !stranded(t)
}

// CopyMade records a ticket's new copy. One that came too late, or second, is deleted again.
func (w *World) CopyMade(ticketID string, epoch uint64, copyID string) {
	t := w.Ticket(ticketID)
	switch {
	case t.Id == "", t.CopyId == copyID:
		// Without a ticket to note it on, the drift check deletes the copy.
	case t.Epoch == epoch && t.State == lineupv1.Ticket_SEARCHING && t.CopyId == "":
		t.CopyId = copyID
	default:
		w.spend(t, copyID)
	}
}

// CopiesDeleted records that some spent copies are gone from Open Match.
func (w *World) CopiesDeleted(ticketID string, copyIDs []string) {
	t := w.Ticket(ticketID)
	t.SpentCopies = without(t.SpentCopies, copyIDs...)
}

// CopyLost replaces a copy that Open Match has lost or hidden. It reports whether that copy was still the ticket's.
func (w *World) CopyLost(ticketID, copyID string) bool {
	t := w.Ticket(ticketID)
	if t.State != lineupv1.Ticket_SEARCHING || t.CopyId != copyID {
		return false
	}
	w.renewCopy(t)
	return true
}

// hold keeps a ticket out of one playlist for a while, longer each time. Its other playlists go on.
func (w *World) hold(queue *record.Queue, first, longest time.Duration) {
	queue.HeldUntil = w.after(doubling(first, longest, queue.Holds))
	queue.Holds++
}

func (w *World) liftHolds(t *record.Ticket) {
	for _, queue := range t.Queues {
		if t.State == lineupv1.Ticket_SEARCHING && w.reached(queue.HeldUntil) {
			queue.HeldUntil = 0
			w.renewCopy(t)
		}
	}
}

func without(list []string, unwanted ...string) []string {
	return slices.DeleteFunc(list, func(item string) bool { return slices.Contains(unwanted, item) })
}
