// Package metrics holds a process's metrics, and serves them to Prometheus.
// Every label's values come from the config or from a fixed set, never from a caller.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is one process's measurements of its runtime and its calls. Other packages add their own.
type Metrics struct {
	registry *prometheus.Registry
	declared map[string][]string

	Calls        *prometheus.CounterVec
	OpenStreams  *prometheus.GaugeVec
	StoreTrouble *prometheus.GaugeVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), declared: map[string][]string{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	m.Calls = m.Counter("calls_total", "Calls that the frontend has answered, by their gRPC code.", "call", "code")
	m.OpenStreams = m.Gauge("open_streams", "Event streams that the frontend holds open.")
	m.StoreTrouble = m.Gauge("store_trouble", "1 while the store is in this kind of trouble.", "kind")
	return m
}

const prefix = "lineup_"

// Counter adds a counter, and puts lineup_ before its name.
func (m *Metrics) Counter(name, help string, labels ...string) *prometheus.CounterVec {
	m.declared[prefix+name] = labels
	return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
}

// Gauge adds a gauge, and puts lineup_ before its name.
func (m *Metrics) Gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	m.declared[prefix+name] = labels
	return promauto.With(m.registry).NewGaugeVec(prometheus.GaugeOpts{Name: prefix + name, Help: help}, labels)
}

// Histogram adds a histogram, and puts lineup_ before its name.
func (m *Metrics) Histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	m.declared[prefix+name+"_bucket"] = append([]string{"le"}, labels...)
	m.declared[prefix+name+"_sum"], m.declared[prefix+name+"_count"] = labels, labels
	return promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}, labels)
}

// Declared returns the labels of each series by its name. A scrape shows only the series that have a value.
func (m *Metrics) Declared() map[string][]string { return m.declared }

// Handler serves the metrics in Prometheus's format.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
