package director

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/mmf"
)

// firstBatch is how many of a cycle's proposals are claimed before the lines are looked at again. Each batch is twice
// the last, so a burst finds out that servers are short before it has made thousands of matches.
const firstBatch = 64

// backlog is what one playlist's last cycle left for want of servers.
type backlog struct {
	at time.Time
	// keptOut counts the proposals that were not claimed, by the line that they would have joined.
	keptOut map[lifecycle.LineID]int
	// views has the tickets of the proposals, by copy. A copy never changes, so each is read from the store only once.
	views map[string]*mmf.Ticket
}

// backlogs has a *backlog for each playlist that has one. Each is replaced whole, and never changed.
type backlogs struct{ byPlaylist sync.Map }

// of returns nil if the playlist has had none lately.
func (b *backlogs) of(playlistID string) *backlog {
	last, _ := b.byPlaylist.Load(playlistID)
	if last, ok := last.(*backlog); ok && time.Since(last.at) < shortageLingers {
		return last
	}
	b.byPlaylist.CompareAndDelete(playlistID, last)
	return nil
}

// throughGate hands claim the proposals that will soon have a server, oldest first. It returns the copies of the others.
func (d *director) throughGate(ctx context.Context, p *playlist.Playlist, allocator *playlist.Allocator, proposals []omclient.Proposal, claim func([]omclient.Proposal)) (keptOut []string) {
	if !lifecycle.Finite(allocator.Type) {
		claim(proposals)
		return nil
	}
	slices.SortStableFunc(proposals, func(a, b omclient.Proposal) int { return a.QueuedAt.Compare(b.QueuedAt) })
	for batch := firstBatch; len(proposals) > 0; batch *= 2 {
		lines, err := d.Runner.Lines(ctx)
		d.errlog.Failed("read the lines for servers", err)
		if gate := lifecycle.NewGate(p, allocator, lines, d.Runner.Now()); gate != nil {
			proposals, keptOut = d.admit(ctx, p, gate, proposals)
			batch = len(proposals)
		}
		batch = min(batch, len(proposals))
		claim(proposals[:batch])
		proposals = proposals[batch:]
	}
	return keptOut
}

// admit lets through whatever it cannot judge, since the claim knows what to do with a join or a proposal that is amiss.
func (d *director) admit(ctx context.Context, p *playlist.Playlist, gate *lifecycle.Gate, proposals []omclient.Proposal) (admitted []omclient.Proposal, keptOut []string) {
	next := &backlog{at: time.Now(), keptOut: map[lifecycle.LineID]int{}, views: d.viewsOf(ctx, p, proposals)}
	for _, proposal := range proposals {
		var tickets []*mmf.Ticket
		for _, ref := range proposal.Tickets {
			tickets = append(tickets, next.views[ref.CopyID])
		}
		ok, line := true, lifecycle.LineID{}
		if proposal.Joins == nil && !proposal.Attached && proposal.Foreign == 0 && len(tickets) > 0 && !slices.Contains(tickets, nil) {
			ok, line = gate.Admit(tickets, proposal.Region)
		}
		if ok {
			admitted = append(admitted, proposal)
			continue
		}
		next.keptOut[line]++
		for _, ref := range proposal.Tickets {
			if !proposal.Direct { // A direct pass makes nothing pending.
				keptOut = append(keptOut, ref.CopyID)
			}
		}
	}
	for line := range next.keptOut {
		d.prober.noteKeptOut(line, p.Accept.Timeout)
	}
	if len(next.keptOut) > 0 && len(d.Config().Playlists) > 1 {
		d.schedule.stepAside(p.ID, time.Now())
	}
	d.backlogs.byPlaylist.Store(p.ID, next)
	d.Metrics.Proposals.WithLabelValues(p.ID, "no_server").Add(float64(len(proposals) - len(admitted)))
	return admitted, keptOut
}

// viewsOf leaves out the copies that are not their ticket's present one.
func (d *director) viewsOf(ctx context.Context, p *playlist.Playlist, proposals []omclient.Proposal) map[string]*mmf.Ticket {
	var known map[string]*mmf.Ticket
	if last := d.backlogs.of(p.ID); last != nil {
		known = last.views
	}
	views, unread := make(map[string]*mmf.Ticket, len(known)), []string(nil)
	for _, proposal := range proposals {
		for _, ref := range proposal.Tickets {
			if view := known[ref.CopyID]; view != nil {
				views[ref.CopyID] = view
			} else {
				unread = append(unread, ref.TicketID)
			}
		}
	}
	tickets, err := d.Runner.Tickets(ctx, unread)
	d.errlog.Failed("read the tickets that wait for servers", err)
	for _, t := range tickets {
		if queue := lifecycle.QueueOf(t, p.ID); queue != nil {
			views[t.CopyId] = lifecycle.View(t, queue)
		}
	}
	return views
}
