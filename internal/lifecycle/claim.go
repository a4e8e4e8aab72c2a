package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// How long the tickets of an illegal proposal stay out of its playlist, so that a broken function cannot spin.
const (
	firstIllegalHold   = 250 * time.Millisecond
	longestIllegalHold = 8 * time.Second
)

// Proposal is a match as it comes back from Open Match. Nothing in it is trusted.
type Proposal struct {
	Playlist  *playlist.Playlist
	Allocator *playlist.Allocator
	Copies    []Copy
	// Foreign counts the tickets in it that are not this deployment's.
	Foreign int
	Region  string
	// Sides is empty when the function left the region and the sides to the director.
	Sides []ProposedSide
	// Attached is set when the function tied the copies to an Open Match backfill, which releasing would not undo.
	Attached bool
}

// Copy is an Open Match ticket, and the Lineup ticket that it stands for.
type Copy struct {
	ID       string
	TicketID string
	Epoch    uint64
}

// ProposedSide is one team of a proposal.
type ProposedSide struct {
	Name      string
	TicketIDs []string
	Bots      int
}

// Verdict is what came of a claim.
type Verdict struct {
	// Match is nil when the claim failed.
	Match *record.Match
	// Illegal says which rule the proposal broke. It is nil for one that was only out of date.
	Illegal error
	// Release and Delete list the copies to hand back to the pool, and those to take out of it.
	Release, Delete []string
}

// Claim turns a proposal into a match if its tickets are distinct, current and searching, and it is legal.
func (w *World) Claim(proposal Proposal) Verdict {
	id := w.newID()
	m := w.Match(id)
	tickets, current, stale := w.sortCopies(proposal.Copies)
	if m.Id != "" {
		return Verdict{Match: m} // This step has been committed already, and the reply was lost.
	}
	if len(stale) > 0 {
		return w.handBack(tickets, current, stale, proposal.Attached)
	}
	seated, err := w.judge(proposal, tickets)
	if err != nil {
		w.holdIllegal(tickets, current, proposal.Playlist.ID, err)
		return Verdict{Illegal: err}
	}
	for i, t := range tickets {
		w.adoptCopy(t, current[i])
	}
	m.Id = id
	w.found(m, proposal, seated, tickets)
	return Verdict{Match: m}
}

// sortCopies returns the tickets that can be claimed, each with its copy, and the other copies.
func (w *World) sortCopies(copies []Copy) (tickets []*record.Ticket, current, stale []string) {
	seen := make(map[*record.Ticket]bool, len(copies))
	for _, c := range copies {
		t := w.Ticket(c.TicketID)
		w.endOverdueSearch(t)
		if t.State == lineupv1.Ticket_SEARCHING && t.Epoch == c.Epoch && !seen[t] {
			seen[t] = true
			tickets, current = append(tickets, t), append(current, c.ID)
		} else if !slices.Contains(current, c.ID) {
			stale = append(stale, c.ID)
		}
	}
	return tickets, current, stale
}

func (w *World) handBack(tickets []*record.Ticket, current, stale []string, attached bool) Verdict {
	verdict := Verdict{Delete: stale}
	for i, t := range tickets {
		w.adoptCopy(t, current[i])
		if attached {
			w.renewCopy(t)
		} else {
			verdict.Release = append(verdict.Release, current[i])
		}
	}
	return verdict
}

func (w *World) holdIllegal(tickets []*record.Ticket, copies []string, playlistID string, fault error) {
	for i, t := range tickets {
		if queue := QueueOf(t, playlistID); queue != nil {
			queue.RefusedBecause = fault.Error()
			w.hold(queue, firstIllegalHold, longestIllegalHold)
		}
		w.adoptCopy(t, copies[i])
		w.renewCopy(t)
	}
}

// adoptCopy makes the proposed copy the ticket's own. They differ when a copy was made twice.
func (w *World) adoptCopy(t *record.Ticket, copyID string) {
	if t.CopyId != copyID {
		w.spendCopy(t)
		t.CopyId = copyID
	}
}

// judge seats the tickets as they are in the store, not as the function described them, and checks the hard rules.
func (w *World) judge(proposal Proposal, tickets []*record.Ticket) (mmf.Proposal, error) {
	switch {
	case proposal.Foreign > 0:
		return mmf.Proposal{}, errors.New("it has tickets that are not this deployment's")
	case len(tickets) == 0:
		return mmf.Proposal{}, errors.New("it has no tickets")
	case len(tickets) < len(proposal.Copies):
		return mmf.Proposal{}, errors.New("it has the same ticket twice")
	}
	views := make([]*mmf.Ticket, len(tickets))
	for i, t := range tickets {
		queue := QueueOf(t, proposal.Playlist.ID)
		if queue == nil {
			return mmf.Proposal{}, fmt.Errorf("it has a ticket that is not queued in %q", proposal.Playlist.ID)
		}
		views[i] = View(t, queue)
	}
	seated, err := w.seat(proposal, views)
	if err != nil {
		return mmf.Proposal{}, err
	}
	return seated, rules.Check(proposal.Playlist, seated, w.inputs.Now)
}

func (w *World) seat(proposal Proposal, views []*mmf.Ticket) (mmf.Proposal, error) {
	if len(proposal.Sides) == 0 {
		return seating.Arrange(proposal.Playlist, views, w.inputs.Now)
	}
	unseated := make(map[string]*mmf.Ticket, len(views))
	for _, view := range views {
		unseated[view.ID] = view
	}
	seated := mmf.Proposal{
		Region: proposal.Region,
		Anchor: slices.MinFunc(views, func(a, b *mmf.Ticket) int { return a.QueuedAt.Compare(b.QueuedAt) }),
	}
	for _, proposed := range proposal.Sides {
		side := mmf.Side{Name: proposed.Name, Bots: proposed.Bots}
		for _, id := range proposed.TicketIDs {
			if unseated[id] == nil {
				return mmf.Proposal{}, errors.New("its sides name a ticket twice, or one that it does not have")
			}
			side.Tickets = append(side.Tickets, unseated[id])
			delete(unseated, id)
		}
		seated.Sides = append(seated.Sides, side)
	}
	if len(unseated) > 0 {
		return mmf.Proposal{}, errors.New("it has a ticket that is on no side")
	}
	return seated, nil
}
