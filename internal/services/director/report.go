package director

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
)

// report sets the gauges of the whole deployment. Only the leader has them, so that a sum over directors is right.
func (d *director) report(ctx context.Context, queues *queueWatch) {
	leading, playlists := d.leading.Load(), map[string]bool{}
	if leading {
		d.Metrics.Leading.WithLabelValues().Set(1)
		overdue, err := d.Runner.Overdue(ctx)
		if !d.errlog.Failed("count overdue work", err) {
			d.Metrics.OverdueRecords.WithLabelValues().Set(float64(overdue))
		}
		d.errlog.Failed("count the matches in line", d.reportLines(ctx))
		for _, p := range queues.follow(d.Config()) {
			playlists[p.ID] = true
			d.errlog.Failed("count waiting players", d.reportQueue(ctx, queues, p.ID))
		}
	} else {
		d.Metrics.Leading.WithLabelValues().Set(0)
		d.Metrics.OverdueRecords.Reset()
		d.setDemand(nil)
	}
	for id := range d.reported {
		if !playlists[id] {
			d.Metrics.PlayersWaiting.DeleteLabelValues(id)
			d.Metrics.OldestWait.DeleteLabelValues(id)
		}
	}
	d.reported = playlists
}

func (d *director) reportQueue(ctx context.Context, queues *queueWatch, playlistID string) error {
	var waited time.Duration
	_, waiting, err := queues.stirred(ctx, playlistID)
	if waiting > 0 {
		waited, err = d.Runner.LongestWait(ctx, playlistID)
	}
	if err != nil {
		return err
	}
	d.Metrics.PlayersWaiting.WithLabelValues(playlistID).Set(float64(waiting))
	d.Metrics.OldestWait.WithLabelValues(playlistID).Set(waited.Seconds())
	return nil
}

// site is where servers are wanted.
type site struct{ playlist, region string }

type demand struct{ inLine, keptOut int }

// reportLines counts each match once, in its own region.
func (d *director) reportLines(ctx context.Context) error {
	lines, err := d.Runner.Lines(ctx)
	if err != nil {
		return err
	}
	demands := map[site]demand{}
	add := func(at site, inLine, keptOut int) {
		demands[at] = demand{demands[at].inLine + inLine, demands[at].keptOut + keptOut}
	}
	for _, line := range lines {
		for _, place := range line.Places {
			if place.Choice == 0 {
				add(site{place.Playlist, line.Region}, 1, 0)
			}
		}
	}
	for _, p := range d.Config().Playlists {
		if backlog := d.backlogs.of(p.ID); backlog != nil {
			for line, matches := range backlog.keptOut {
				add(site{p.ID, line.Region}, 0, matches)
			}
		}
	}
	d.setDemand(demands)
	return nil
}

// setDemand drops the series of a site that has none, since players may name any region.
func (d *director) setDemand(demands map[site]demand) {
	for at := range d.demands {
		if _, still := demands[at]; !still {
			d.Metrics.MatchesInLine.DeleteLabelValues(at.playlist, at.region)
			d.Metrics.ServersWanted.DeleteLabelValues(at.playlist, at.region)
		}
	}
	for at, demand := range demands {
		d.Metrics.MatchesInLine.WithLabelValues(at.playlist, at.region).Set(float64(demand.inLine))
		d.Metrics.ServersWanted.WithLabelValues(at.playlist, at.region).Set(float64(demand.inLine + demand.keptOut))
	}
	d.demands = demands
}

// recordTrends returns the work that samples every queue once in each of the trend's intervals.
func (d *director) recordTrends() func(context.Context, *queueWatch) {
	var recorded time.Time
	var sampler trend.Sampler
	return func(ctx context.Context, queues *queueWatch) {
		interval := d.Runner.Now().Truncate(trend.Interval)
		if !d.leading.Load() || interval.Equal(recorded) {
			return
		}
		recorded = interval
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		stirred := map[string]bool{}
		for _, p := range queues.follow(d.Config()) {
			// A queue that cannot be counted is stirred, so the sampler meets the error too.
			stirred[p.ID], _, _ = queues.stirred(ctx, p.ID)
		}
		d.errlog.Failed("sample the queues", sampler.Record(ctx, d.Runner, stirred))
	}
}
