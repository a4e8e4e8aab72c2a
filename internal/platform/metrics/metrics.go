// Package metrics declares what Lineup reports to Prometheus.
// Every label's values come from the config or from a fixed set, never from a caller.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// Metrics is one process's measurements. New names each one's labels.
type Metrics struct {
	registry *prometheus.Registry
	declared map[string][]string

	// The leading director's view of the whole deployment.
	Leading, OverdueRecords    *prometheus.GaugeVec
	PlayersWaiting, OldestWait *prometheus.GaugeVec

	Proposals, FetchErrors, AllocationErrors, Repairs *prometheus.CounterVec

	PassTime         *prometheus.HistogramVec
	MalformedTickets *prometheus.CounterVec

	Calls       *prometheus.CounterVec
	OpenStreams *prometheus.GaugeVec

	// These are counted by whichever process commits the step.
	wait, quality                                               *prometheus.HistogramVec
	declines, ticketsEnded, abandoned, backfilled, backfillEnds *prometheus.CounterVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), declared: map[string][]string{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	m.Leading = m.gauge("leading", "1 on the director that fetches matches.")
	m.OverdueRecords = m.gauge("overdue_records", "Records whose work has waited over a second for a director.")
	m.PlayersWaiting = m.gauge("players_waiting", "Players who are searching.", "playlist")
	m.OldestWait = m.gauge("oldest_wait_seconds", "How long the longest waiter has been searching.", "playlist")

	m.Proposals = m.counter("proposals_total", "Proposals that reached the director: claimed, stale or illegal.", "playlist", "verdict")
	m.FetchErrors = m.counter("fetch_errors_total", "Fetches from Open Match that failed.", "playlist")
	m.AllocationErrors = m.counter("allocation_errors_total", "Failed attempts to find a server: none_free, try_again or failed.", "playlist", "kind")
	m.Repairs = m.counter("repairs_total", "Differences between the store and Open Match that were mended.", "kind")

	m.PassTime = m.histogram("pass_seconds", "The time of one pass: reading the pool, and matching.",
		prometheus.ExponentialBuckets(0.001, 2, 14), "playlist", "phase")
	m.MalformedTickets = m.counter("malformed_tickets_total", "Tickets that a pass skipped because it could not read them.", "playlist")

	m.Calls = m.counter("calls_total", "Calls that the frontend has answered, by their gRPC code.", "call", "code")
	m.OpenStreams = m.gauge("open_streams", "Event streams that the frontend holds open.")

	m.wait = m.histogram("wait_seconds", "How long assigned tickets waited for their match.",
		[]float64{0.5, 1, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1200}, "playlist")
	m.quality = m.histogram("match_quality", "The quality of the matches that started, from 0 to 1.",
		[]float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1}, "playlist")
	m.declines = m.counter("declines_total", "Players who declined, cancelled or missed a match that was found.", "playlist", "reason")
	m.ticketsEnded = m.counter("tickets_ended_total", "Tickets that reached a final state.", "state")
	m.abandoned = m.counter("matches_abandoned_total", "Matches that fell through before they ran.", "playlist", "reason")
	m.backfilled = m.counter("backfilled_players_total", "Players sent to a match by backfill.", "playlist")
	m.backfillEnds = m.counter("backfills_ended_total", "Backfills that reached a final state.", "playlist", "state")
	return m
}

const prefix = "lineup_"

func (m *Metrics) counter(name, help string, labels ...string) *prometheus.CounterVec {
	m.declared[prefix+name] = labels
	return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
}

func (m *Metrics) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	m.declared[prefix+name] = labels
	return promauto.With(m.registry).NewGaugeVec(prometheus.GaugeOpts{Name: prefix + name, Help: help}, labels)
}

func (m *Metrics) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	m.declared[prefix+name+"_bucket"] = append([]string{"le"}, labels...)
	m.declared[prefix+name+"_sum"], m.declared[prefix+name+"_count"] = labels, labels
	return promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}, labels)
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

// Handler serves the metrics in Prometheus's format.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
