// Package matchmetrics declares what Lineup reports to Prometheus about tickets and matches.
package matchmetrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
)

// Metrics is one process's measurements of matchmaking. New names each one's labels.
type Metrics struct {
	// The leading director's view of the whole deployment.
	Leading, OverdueRecords      *prometheus.GaugeVec
	PlayersWaiting, OldestWait   *prometheus.GaugeVec
	MatchesInLine, ServersWanted *prometheus.GaugeVec
	TargetWait, TargetOutOfReach *prometheus.GaugeVec
	SkillWindow                  *prometheus.GaugeVec

	// Every director's view of it.
	ArchiveBacklog, ArchiveLag *prometheus.GaugeVec

	Proposals, FetchErrors, AllocationErrors, Repairs *prometheus.CounterVec
	DirectPasses                                      *prometheus.CounterVec

	PushLag, PushBacklog *prometheus.GaugeVec
	PushedEvents         *prometheus.CounterVec

	PassTime         *prometheus.HistogramVec
	MalformedTickets *prometheus.CounterVec

	// These are counted by whichever process commits the step.
	wait, quality                                               *prometheus.HistogramVec
	declines, ticketsEnded, abandoned, backfilled, backfillEnds *prometheus.CounterVec
}

// New adds the metrics to those of a process, all at zero.
func New(process *metrics.Metrics) *Metrics {
	m := &Metrics{}
	m.Leading = process.Gauge("leading", "1 on the director that fetches matches.")
	m.OverdueRecords = process.Gauge("overdue_records", "Records whose work has waited over a second for a director.")
	m.PlayersWaiting = process.Gauge("players_waiting", "Players who are searching.", "playlist")
	m.OldestWait = process.Gauge("oldest_wait_seconds", "How long the longest waiter has been searching.", "playlist")
	m.TargetWait = process.Gauge("target_wait_seconds", "The playlist's skill.target_wait.", "playlist")
	m.TargetOutOfReach = process.Gauge("target_out_of_reach", "1 while the target wait cannot be met, with the main cause.", "playlist", "cause")
	m.SkillWindow = process.Gauge("skill_window", "The window of a region's commonest ticket, at the start of its wait and at the target.", "playlist", "region", "at")

	m.ArchiveBacklog = process.Gauge("archive_backlog", "Matches, tickets, results and acts that are waiting in the store for the archive.")
	m.ArchiveLag = process.Gauge("archive_lag_seconds", "How long the oldest of them has waited.")

	m.MatchesInLine = process.Gauge("matches_in_line", "Matches that are waiting for a server.", "playlist", "region")
	m.ServersWanted = process.Gauge("servers_wanted", "Matches that would start if servers were free: those in line, and those not yet made.", "playlist", "region")
	m.Proposals = process.Counter("proposals_total", "Proposals that reached the director: claimed, stale, illegal or no_server.", "playlist", "verdict")
	m.FetchErrors = process.Counter("fetch_errors_total", "Fetches from Open Match that failed.", "playlist")
	m.DirectPasses = process.Counter("direct_passes_total", "Passes for which the director called the function itself, outside Open Match's cycle.", "playlist")
	m.AllocationErrors = process.Counter("allocation_errors_total", "Failed attempts to find a server: none_free, try_again or failed.", "playlist", "kind")
	m.Repairs = process.Counter("repairs_total", "Differences between the store and Open Match that were mended.", "kind")

	m.PushLag = process.Gauge("push_lag_seconds", "The age of the oldest event that has not been pushed.")
	m.PushBacklog = process.Gauge("push_backlog", "Events of the feed that have not been pushed.")
	m.PushedEvents = process.Counter("push_events_total", "Events that the push is done with: delivered, or dropped from the feed first.", "outcome")

	m.PassTime = process.Histogram("pass_seconds", "The time of one pass: reading the pool, and matching.",
		prometheus.ExponentialBuckets(0.001, 2, 14), "playlist", "phase")
	m.MalformedTickets = process.Counter("malformed_tickets_total", "Tickets that a pass skipped because it could not read them.", "playlist")

	m.wait = process.Histogram("wait_seconds", "How long assigned tickets waited for their match.",
		[]float64{0.5, 1, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1200}, "playlist")
	m.quality = process.Histogram("match_quality", "The quality of the matches that started, from 0 to 1.",
		[]float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1}, "playlist")
	m.declines = process.Counter("declines_total", "Players who declined, cancelled or missed a match that was found.", "playlist", "reason")
	m.ticketsEnded = process.Counter("tickets_ended_total", "Tickets that reached a final state.", "state")
	m.abandoned = process.Counter("matches_abandoned_total", "Matches that fell through before they ran.", "playlist", "reason")
	m.backfilled = process.Counter("backfilled_players_total", "Players sent to a match by backfill.", "playlist")
	m.backfillEnds = process.Counter("backfills_ended_total", "Backfills that reached a final state.", "playlist", "state")
	return m
}

// Observe counts something that a committed step did.
func (m *Metrics) Observe(measure lifecycle.Measure) {
	switch playlist, detail := measure.Playlist, measure.Detail; measure.Kind {
	case lifecycle.Waited:
		m.wait.WithLabelValues(playlist).Observe(measure.Value)
	case lifecycle.Started:
		m.quality.WithLabelValues(playlist).Observe(measure.Value)
	case lifecycle.Declined:
		m.declines.WithLabelValues(playlist, detail).Inc()
	case lifecycle.TicketEnded:
		m.ticketsEnded.WithLabelValues(detail).Inc()
	case lifecycle.Abandoned:
		m.abandoned.WithLabelValues(playlist, detail).Inc()
	case lifecycle.Backfilled:
		m.backfilled.WithLabelValues(playlist).Add(measure.Value)
	case lifecycle.BackfillEnded:
		m.backfillEnds.WithLabelValues(playlist, detail).Inc()
	}
}
