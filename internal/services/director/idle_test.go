package director

import (
	"fmt"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func TestAnIdleCycleReadsNothingForEachTicket(t *testing.T) {
	const tickets = 300
	log := coretest.Quiet()
	core := coretest.Start(t, localcore.Options{
		Evaluator:            coretest.Serve(t, func(s grpc.ServiceRegistrar) { evaluator.Register(s, log) }),
		RegistrationInterval: time.Millisecond, Log: log,
	})
	// The teams are too large for the pool to fill.
	config := &playlist.Config{Playlists: []*playlist.Playlist{playlist.New("p", playlist.TeamGroup{Count: 2, Size: tickets})}}
	reads := &storetest.Meter{Store: storetest.Bolt(t)}
	d := newDirector(t.Context(), Options{
		Runner:    runner.Open(reads, clockwork.NewRealClock(), time.Minute),
		OpenMatch: omclient.New(omclient.Conns{Frontend: core, Backend: core, Query: core}, "test"),
		Function: coretest.Serve(t, func(s grpc.ServiceRegistrar) {
			server.Register(s, server.Options{Functions: map[string]mmf.Function{"": widening.New()}, Query: core, Log: log})
		}),
		Config: func() *playlist.Config { return config }, Budget: time.Minute, Metrics: matchmetrics.New(metrics.New()), Log: log,
	})
	t.Cleanup(d.Runner.Close)
	d.leading.Store(true)
	queueAndCopy(t, d, tickets)

	var drift driftCheck
	queues := d.watchQueues()
	t.Cleanup(queues.close)
	cycle := func() int64 {
		before := reads.Read.Load()
		d.cycle(t.Context(), config, config.Playlists, quarantine{})
		drift.nextLook = time.Time{}
		if err := d.repairDrift(t.Context(), &drift); err != nil {
			t.Fatal(err)
		}
		d.sweepRemovedPlaylists(t.Context())
		d.spreadControls(t.Context())
		d.report(t.Context(), queues)
		return reads.Read.Load() - before
	}
	if first, idle := cycle(), cycle(); first < tickets || idle > 10 {
		t.Errorf("the first cycle read %d entries and an idle one %d; want every ticket's, and then a handful", first, idle)
	}

	// The saving must not hide a copy that goes missing.
	copies, err := d.OpenMatch.CopyIDs(t.Context())
	if err != nil || len(copies) != tickets || len(d.deleteCopies(t.Context(), copies[:1])) != 1 {
		t.Fatalf("%d copies, %v", len(copies), err)
	}
	if cycle(); len(drift.lost) != 1 {
		t.Errorf("the lost copies are %v, want one", drift.lost)
	}
}

func queueAndCopy(t *testing.T, d *director, tickets int) {
	t.Helper()
	searches := make([]lifecycle.Search, tickets)
	for n := range searches {
		searches[n] = lifecycle.Search{
			TicketID: fmt.Sprint(n), Players: []*lineupv1.Player{{Id: fmt.Sprint(n)}}, Unwatched: true,
			Entries: []lifecycle.Entry{{Playlist: d.Config().Playlists[0], Ratings: []lifecycle.Rating{{Value: 1500, Deviation: 350}}}},
		}
	}
	err := coalesce.Each(searches, func(search lifecycle.Search) error {
		err := d.Runner.Do(t.Context(), func(w *lifecycle.World) error {
			_, err := w.Queue(search)
			return err
		})
		d.reconcile(t.Context(), lifecycle.TicketKey(search.TicketID))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
