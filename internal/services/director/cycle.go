package director

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
)

// shortestCycle paces a director whose calls fail at once. Otherwise the core's registration interval does.
const shortestCycle = 20 * time.Millisecond

func (d *director) lead(ctx context.Context) {
	hung := quarantine{}
	var drift driftCheck
	every(ctx, shortestCycle, func(ctx context.Context) {
		if !d.leading.Load() {
			drift = driftCheck{}
			return
		}
		d.cycle(context.WithoutCancel(ctx), hung)
		d.errlog.Failed("compare Open Match with the store", d.repairDrift(ctx, &drift))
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
	failed := d.errlog.Failed(fmt.Sprintf("fetch matches for playlist %q", p.ID), err)
	if failed {
		d.Metrics.FetchErrors.WithLabelValues(p.ID).Inc()
	}
	// The core is told of the deadline, and may be the first to act on it.
	return proposals, failed && time.Until(deadline) < shortestCutOff/10
}
