package director

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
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
		d.reportWindows(d.Config().Playlists)
		for _, p := range queues.follow(d.Config()) {
			playlists[p.ID] = true
			d.errlog.Failed("count waiting players", d.reportQueue(ctx, queues, p.ID))
		}
	} else {
		d.Metrics.Leading.WithLabelValues().Set(0)
		d.Metrics.OverdueRecords.Reset()
		d.setDemand(nil)
		d.reportWindows(nil)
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

// reportWindows sets the gauges of each region's busiest kind of ticket. It drops every other series.
func (d *director) reportWindows(playlists []*playlist.Playlist) {
	set := map[windowSeries]bool{}
	gauge := func(vec *prometheus.GaugeVec, value float64, labels ...string) {
		series := windowSeries{vec: vec, count: len(labels)}
		if copy(series.labels[:], labels); !set[series] {
			set[series] = true
			vec.WithLabelValues(labels...).Set(value)
		}
	}
	for _, p := range playlists {
		own := d.forecasts.of(p.ID)
		if own.Forecast == nil || p.Skill.TargetWait == 0 {
			continue
		}
		gauge(d.Metrics.TargetWait, p.Skill.TargetWait.Seconds(), p.ID)
		if cause := own.Verdict(); cause != "" {
			gauge(d.Metrics.TargetOutOfReach, 1, p.ID, string(cause))
		}
		for _, s := range own.Statuses() {
			gauge(d.Metrics.SkillWindow, s.First, p.ID, s.Region, "start")
			gauge(d.Metrics.SkillWindow, s.AtTarget, p.ID, s.Region, "target")
		}
	}
	for series := range d.windowSeries {
		if !set[series] {
			series.vec.DeleteLabelValues(series.labels[:series.count]...)
		}
	}
	d.windowSeries = set
}

type windowSeries struct {
	vec    *prometheus.GaugeVec
	labels [3]string
	count  int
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
		sampler.Passes = map[string]record.Sample_Passes{}
		for _, p := range queues.follow(d.Config()) {
			// A queue that cannot be counted is stirred, so the sampler meets the error too.
			stirred[p.ID], _, _ = queues.stirred(ctx, p.ID)
			if _, failing := d.forecasts.failing.Load(p.ID); failing {
				sampler.Passes[p.ID] = record.Sample_FAILING
			} else if d.schedule.isSlow(p.ID) {
				sampler.Passes[p.ID] = record.Sample_SLOW
			}
		}
		d.errlog.Failed("sample the queues", sampler.Record(ctx, d.Runner, stirred))
	}
}
