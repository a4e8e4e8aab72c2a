// Package director turns proposals into running matches.
//
// Any number of directors may run. One at a time leads: it fetches proposals (cycle.go, or direct.go for a slow
// function), claims them (claim.go), serves the lines for servers (lines.go), learns the traffic (traffic.go), keeps
// Open Match in step with the store (drift.go) and pushes the feed (push.go).
// All of them share the work that the records are waiting for (effects.go): deadlines, copies, allocations
// and assignments. None keeps anything in memory that another would miss.
package director

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
	"github.com/lineup-mm/lineup/internal/store"
)

// callTimeout bounds one call to Open Match or the store.
const callTimeout = 5 * time.Second

// Options are what a director works with. All but the archive are required.
type Options struct {
	Runner    *runner.Runner
	OpenMatch *omclient.Client
	Config    func() *playlist.Config
	// Function is the host:port at which Open Match reaches the built-in functions.
	Function string
	// Budget is how long a function may take over one pass.
	Budget       time.Duration
	NewAllocator func(*playlist.Allocator) (allocator.Allocator, error)
	// BackfillObjectRefresh is how often backfill objects are acknowledged. Open Match drops one after 0.8 of its pending timeout.
	BackfillObjectRefresh time.Duration
	// FeedRetention is how long events stay in the feed.
	FeedRetention time.Duration
	// Archive is nil in a deployment that has none. It keeps matches for ArchiveRetention, or with zero for ever.
	Archive          *archive.Archive
	ArchiveRetention time.Duration
	Metrics          *matchmetrics.Metrics
	Log              logrus.FieldLogger
}

type director struct {
	Options
	name    string
	errlog  *errlog.Log
	leading atomic.Bool
	// storeFull is set while the store has no room for a lease.
	storeFull atomic.Bool
	// reported has the playlists whose gauges are set.
	reported     map[string]bool
	demands      map[site]demand
	windowSeries map[windowSeries]bool
	// fetching is the config that the leader last checked the copies against, and so the one that passes may use.
	fetching atomic.Pointer[playlist.Config]
	// swept is a config under which no removed playlist is left to empty.
	swept     *playlist.Config
	schedule  schedule
	forecasts forecasts

	allocators allocators
	prober     *prober
	backlogs   backlogs
	// poolCalls has a place for each call to Open Match's frontend that may be in flight.
	poolCalls chan struct{}
	assigner  *coalesce.Batcher[omclient.Assignment, struct{}]
	// errands are the effects in flight that nothing waits for.
	errands sync.WaitGroup
	running context.Context
}

func newDirector(ctx context.Context, options Options) *director {
	options.Runner.Follow(options.Config)
	failures := errlog.NewLog(options.Log)
	return &director{
		Options: options, running: ctx, name: rand.Text(), errlog: failures, prober: newProber(),
		allocators: allocators{config: options.Config, build: options.NewAllocator, errlog: failures},
		poolCalls:  make(chan struct{}, maxPoolCalls),
		assigner:   newAssigner(options.OpenMatch),
	}
}

// Run directs until ctx ends. It finishes the cycle that it is in, since those tickets are pending either way.
func Run(ctx context.Context, options Options) {
	d := newDirector(ctx, options)
	var loops sync.WaitGroup
	loops.Go(func() { every(ctx, lifecycle.LeaseTime/6, d.campaign) })
	loops.Go(func() { d.lead(ctx) })
	loops.Go(func() { d.passDirectly(ctx) })
	loops.Go(func() { every(ctx, 250*time.Millisecond, d.sweepRemovedPlaylists) })
	loops.Go(func() { d.everyWithQueues(ctx, min(d.FeedRetention, 10*time.Second), d.trimLogs()) })
	loops.Go(func() { every(ctx, 250*time.Millisecond, d.spreadControls) })
	loops.Go(func() { d.everyWithQueues(ctx, 250*time.Millisecond, d.emptyClosedPlaylists) })
	loops.Go(func() { d.everyWithQueues(ctx, time.Second, d.report) })
	loops.Go(func() { d.everyWithQueues(ctx, time.Second, d.recordTrends()) })
	loops.Go(func() { every(ctx, time.Second, d.allocators.followConfig) })
	loops.Go(func() { d.keepBackfillObjects(ctx) })
	loops.Go(func() { d.takeOnEffects(ctx) })
	loops.Go(func() { d.serveLines(ctx) })
	loops.Go(func() { every(ctx, archiveInterval, d.drainBacklog) })
	loops.Go(func() { every(ctx, time.Second, d.reportBacklog) })
	loops.Go(func() { every(ctx, min(max(d.ArchiveRetention/10, time.Second), pruneInterval), d.pruneArchive) })
	loops.Go(func() { d.pushFeed(ctx) })
	loops.Wait()
	d.errands.Wait()
	defer d.allocators.close()

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	d.errlog.Failed("give up the lead", d.Runner.Apply(parting, func(w *lifecycle.World) { w.StepDown(d.name) }))
}

// campaign takes or keeps the lead.
func (d *director) campaign(ctx context.Context) {
	var leads bool
	err := d.Runner.Apply(ctx, func(w *lifecycle.World) { leads = w.Lead(d.name) })
	d.storeFull.Store(errors.Is(err, store.ErrMemoryFull) || errors.Is(err, store.ErrDiskFull))
	leads = !d.errlog.Failed("ask for the lead", err) && leads
	if led := d.leading.Swap(leads); led != leads && ctx.Err() == nil {
		d.Log.WithField("leading", leads).Info("this director's part in fetching matches changed")
	}
}
