package director

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
)

// claimAll reports whether the function took tickets of other playlists, which like a hang harms those playlists.
func (d *director) claimAll(ctx context.Context, p *playlist.Playlist, allocator *playlist.Allocator, proposals []omclient.Proposal) (strayed bool) {
	var mu sync.Mutex
	var release, stale []string
	// The drift check finds the tickets that a failure here or below leaves pending.
	keptOut := d.throughGate(ctx, p, allocator, proposals, func(batch []omclient.Proposal) {
		d.errlog.Failed("claim a proposal", coalesce.Each(batch, func(proposal omclient.Proposal) error {
			verdict, err := d.claim(ctx, claimOf(p, allocator, proposal))
			mu.Lock()
			defer mu.Unlock()
			release, stale = append(release, verdict.Release...), append(stale, verdict.Delete...)
			if proposal.Direct && verdict.Match != nil {
				// Only the core can make a copy pending, and these must not be proposed again.
				for _, ticket := range proposal.Tickets {
					stale = append(stale, ticket.CopyID)
				}
			}
			strayed = strayed || errors.Is(verdict.Illegal, lifecycle.ErrOutsidePool)
			return err
		}))
	})
	release = append(release, keptOut...)
	d.deleteCopies(ctx, stale)
	if len(release) > 0 {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		d.errlog.Failed("release tickets", d.OpenMatch.Release(ctx, release))
	}
	return strayed
}

func (d *director) claim(ctx context.Context, proposal lifecycle.Proposal) (lifecycle.Verdict, error) {
	var verdict lifecycle.Verdict
	if err := d.Runner.Apply(ctx, func(w *lifecycle.World) { verdict = w.Claim(proposal) }); err != nil {
		return lifecycle.Verdict{}, err
	}
	id, outcome := proposal.Playlist.ID, "stale"
	switch {
	case verdict.Match != nil:
		outcome = "claimed"
		d.Log.WithFields(logrus.Fields{"playlist": id, "match": verdict.Match.Id}).Debug("match found")
	case verdict.Illegal != nil:
		outcome = "illegal"
		d.errlog.Failed(fmt.Sprintf("use a proposal for playlist %q", id), verdict.Illegal)
	}
	d.Metrics.Proposals.WithLabelValues(id, outcome).Inc()
	d.do(ctx, verdict.Next)
	if verdict.SpareBackfillObject != "" {
		d.withdraw(ctx, verdict.SpareBackfillObject)
	}
	return verdict, nil
}

func claimOf(p *playlist.Playlist, allocator *playlist.Allocator, fetched omclient.Proposal) lifecycle.Proposal {
	proposal := lifecycle.Proposal{Playlist: p, Allocator: allocator, Foreign: fetched.Foreign, Region: fetched.Region, Attached: fetched.Attached}
	proposal.Joins = (*lifecycle.Opening)(fetched.Joins)
	for _, ref := range fetched.Tickets {
		proposal.Copies = append(proposal.Copies, lifecycle.Copy{ID: ref.CopyID, TicketID: ref.TicketID, Epoch: ref.Epoch})
	}
	for _, side := range fetched.Sides {
		proposal.Sides = append(proposal.Sides, lifecycle.ProposedSide(side))
	}
	return proposal
}
