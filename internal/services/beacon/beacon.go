// Package beacon is the echo against which clients measure their latency to a region.
package beacon

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/lineup-mm/lineup/internal/platform/metrics"
)

// LargestPing is the most bytes that are echoed. They fit one packet on nearly any path.
const LargestPing = 1400

// Beacon answers pings over UDP and HTTP.
type Beacon struct {
	pings *prometheus.CounterVec
}

// New returns a beacon that counts its pings in the metrics.
func New(m *metrics.Metrics) *Beacon {
	return &Beacon{pings: m.Counter("beacon_pings_total", "Pings that a beacon got, by what came of them.", "transport", "outcome")}
}

// What may come of a ping.
const (
	answered = "answered"
	tooLarge = "too_large"
	// fromService is one from a port on which a service, and no client, would be.
	fromService = "from_service"
	looping     = "looping"
	failed      = "failed"
)
