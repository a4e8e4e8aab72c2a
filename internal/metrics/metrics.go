// Package metrics declares what Lineup reports to Prometheus.
// Every label's values come from the config or from a fixed set, never from a caller.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is one process's measurements.
type Metrics struct {
	registry *prometheus.Registry

	// Proposals has the labels playlist and verdict: claimed, stale or illegal.
	Proposals *prometheus.CounterVec
	// MalformedTickets has the label playlist.
	MalformedTickets *prometheus.CounterVec
	// AllocationErrors has the labels playlist and kind: none_free, try_again or failed.
	AllocationErrors *prometheus.CounterVec
	// Repairs has the label kind: lost_copy, spare_copy or lost_backfill.
	Repairs *prometheus.CounterVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: "lineup", Name: name, Help: help}, labels)
	}
	return &Metrics{
		registry:         registry,
		Proposals:        counter("proposals_total", "Proposals that reached the director.", "playlist", "verdict"),
		MalformedTickets: counter("malformed_tickets_total", "Tickets that a pass skipped because it could not read them.", "playlist"),
		AllocationErrors: counter("allocation_errors_total", "Attempts to find a server that failed.", "playlist", "kind"),
		Repairs:          counter("repairs_total", "Differences between the store and Open Match that were mended.", "kind"),
	}
}

// Handler serves the metrics in Prometheus's format.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
