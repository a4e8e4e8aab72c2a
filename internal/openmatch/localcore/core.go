// Package localcore serves Open Match's Frontend, Backend and Query services from one process's memory.
//
// It behaves as Open Match 1.8 does, awkward parts included, so that what works on it works on a cluster.
// tests/conformance holds the two to the same cases.
package localcore

import (
	"cmp"
	"context"
	"crypto/tls"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
)

// Options are the core's settings. A zero duration or size means that of Open Match's Helm chart.
type Options struct {
	// Evaluator is the evaluator's host:port.
	Evaluator string
	// RegistrationInterval is how long a cycle stays open to further FetchMatches calls.
	RegistrationInterval time.Duration
	// ProposalCollectionInterval is how long functions may run on after that.
	ProposalCollectionInterval time.Duration
	// PendingReleaseTimeout is how long a match's tickets stay hidden. A backfill lives for 0.8 of it.
	PendingReleaseTimeout time.Duration
	// QueryPageSize is held to between 10 and 10,000.
	QueryPageSize int
	Clock         clockwork.Clock
	// ClientTLS, unless nil, is used to call functions and the evaluator.
	ClientTLS *tls.Config
	Log       logrus.FieldLogger
}

func (o Options) withDefaults() Options {
	o.RegistrationInterval = cmp.Or(o.RegistrationInterval, 250*time.Millisecond)
	o.ProposalCollectionInterval = cmp.Or(o.ProposalCollectionInterval, 20*time.Second)
	o.PendingReleaseTimeout = cmp.Or(o.PendingReleaseTimeout, time.Minute)
	o.QueryPageSize = min(max(cmp.Or(o.QueryPageSize, 10_000), 10), 10_000)
	if o.Clock == nil {
		o.Clock = clockwork.NewRealClock()
	}
	if o.Log == nil {
		o.Log = logrus.StandardLogger()
	}
	return o
}

// Core is a local Open Match core.
type Core struct {
	options Options
	pool    *pool
	plugins *plugins
	cycles  *cycles
	// alive ends with Close.
	alive context.Context
	stop  context.CancelFunc
}

// New returns a core with an empty pool. It dials nothing until the first cycle.
func New(options Options) *Core {
	options = options.withDefaults()
	c := &Core{options: options, pool: newPool(options), plugins: newPlugins(options.ClientTLS)}
	c.alive, c.stop = context.WithCancel(context.Background())
	c.cycles = newCycles(options, c.pool, c.plugins)
	go c.cycles.run(c.alive)
	return c
}

// Register adds the three services to a server.
func (c *Core) Register(server grpc.ServiceRegistrar) {
	openmatch.RegisterFrontendServiceServer(server, frontend{Core: c})
	openmatch.RegisterBackendServiceServer(server, backend{Core: c})
	openmatch.RegisterQueryServiceServer(server, query{Core: c})
}

// Close fails the fetches and watches in flight, and hangs up on functions and the evaluator.
func (c *Core) Close() {
	c.stop()
	<-c.cycles.stopped
	c.plugins.close()
}
