package director

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/omclient"
)

const (
	// shortestCycle paces a director whose calls fail at once. Otherwise the core's registration interval does.
	shortestCycle = 20 * time.Millisecond
)

func (d *director) lead(ctx context.Context) {
	hung := quarantine{}
	var drift reconciler
	every(ctx, shortestCycle, func(ctx context.Context) {
		if !d.leading.Load() {
			drift = reconciler{}
			return
		}
		d.cycle(context.WithoutCancel(ctx), hung)
		d.trouble.Failed("compare Open Match with the store", d.reconcile(ctx, &drift))
	})
}

// cycle fetches every playlist at once, so that they share one cycle of the core and the evaluator sees them all.
func (d *director) cycle(ctx context.Context, hung quarantine) {
	config := d.Config()
	functions := make([]string, len(config.Playlists))
	for i, p := range config.Playlists {
		functions[i] = d.functionOf(p)
	}
	admitted := hung.admit(functions, time.Now())
	limits := newAllowance(d.Budget, d.Function, admitted, hung)

	var mu sync.Mutex
	overran := map[string]bool{}
	var fetches sync.WaitGroup
	for i, p := range config.Playlists {
		if function := functions[i]; admitted[function] {
			fetches.Go(func() {
				proposals, late := d.fetch(ctx, p, function, limits)
				strayed := d.claimAll(ctx, p, config.AllocatorOf(p.ID), proposals)
				mu.Lock()
				defer mu.Unlock()
				overran[function] = overran[function] || late || strayed
			})
		}
	}
	fetches.Wait()
	delete(overran, d.Function)
	hung.update(overran, time.Now())
}

func (d *director) functionOf(p *playlist.Playlist) string {
	if host, port, outside := p.FunctionAddress(); outside {
		return net.JoinHostPort(host, strconv.Itoa(port))
	}
	return d.Function
}

// fetch returns whatever arrives, even with an error, because those tickets are pending all the same.
func (d *director) fetch(ctx context.Context, p *playlist.Playlist, function string, limits allowance) (proposals []omclient.Proposal, overran bool) {
	deadline := time.Now().Add(limits.patience[function])
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	proposals, err := d.OpenMatch.Fetch(ctx, p, function, limits.search)
	failed := d.trouble.Failed(fmt.Sprintf("fetch matches for playlist %q", p.ID), err)
	if failed {
		d.Metrics.FetchErrors.WithLabelValues(p.ID).Inc()
	}
	// The core is told of the deadline, and may be the first to act on it.
	return proposals, failed && time.Until(deadline) < shortestCutOff/10
}

// claimAll reports whether the function took tickets of other playlists, which like a hang harms those playlists.
func (d *director) claimAll(ctx context.Context, p *playlist.Playlist, allocator *playlist.Allocator, proposals []omclient.Proposal) (strayed bool) {
	var mu sync.Mutex
	var release, stale []string
	// The reconciler finds the tickets that a failure here or below leaves pending.
	d.trouble.Failed("claim a proposal", each(proposals, func(proposal omclient.Proposal) error {
		verdict, err := d.claim(ctx, claimOf(p, allocator, proposal))
		mu.Lock()
		defer mu.Unlock()
		release, stale = append(release, verdict.Release...), append(stale, verdict.Delete...)
		strayed = strayed || errors.Is(verdict.Illegal, lifecycle.ErrOutsidePool)
		return err
	}))
	d.deleteCopies(ctx, stale)
	if len(release) > 0 {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		d.trouble.Failed("release tickets", d.OpenMatch.Release(ctx, release))
	}
	return strayed
}

func (d *director) claim(ctx context.Context, proposal lifecycle.Proposal) (lifecycle.Verdict, error) {
	var verdict lifecycle.Verdict
	if err := d.Ledger.Apply(ctx, func(w *lifecycle.World) { verdict = w.Claim(proposal) }); err != nil {
		return lifecycle.Verdict{}, err
	}
	id, outcome := proposal.Playlist.ID, "stale"
	switch {
	case verdict.Match != nil:
		outcome = "claimed"
		d.Log.WithFields(logrus.Fields{"playlist": id, "match": verdict.Match.Id}).Debug("match found")
	case verdict.Illegal != nil:
		outcome = "illegal"
		d.trouble.Failed(fmt.Sprintf("use a proposal for playlist %q", id), verdict.Illegal)
	}
	d.Metrics.Proposals.WithLabelValues(id, outcome).Inc()
	d.do(ctx, verdict.Next)
	if verdict.SpareAdvert != "" {
		d.withdraw(ctx, verdict.SpareAdvert)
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
