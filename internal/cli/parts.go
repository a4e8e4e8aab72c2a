package cli

import (
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf/server"
)

// This file and those of the frontend, the director and the rating service start one part each.
// `lineup serve` and the single services are made of the same parts.

// internalTLS is how the parts and Open Match speak to one another. Nil is plain text.
type internalTLS struct {
	server, client *tls.Config
}

func (p *process) openTLS(flags *tlsFlags) (secure internalTLS, err error) {
	flags.log = p.log
	if secure.server, err = flags.internalServer(); err != nil {
		return internalTLS{}, err
	}
	secure.client, err = flags.internalClient()
	return secure, err
}

// followConfig returns the config as its file has it now.
func (p *process) followConfig(flags *configFlags) (func() *playlist.Config, error) {
	source, err := flags.open(p.log)
	if err != nil {
		return nil, err
	}
	p.spawn(source.Run)
	return source.Current, nil
}

// ledgerFlags are the settings that frontends and directors share.
type ledgerFlags struct {
	retention time.Duration
}

const defaultRetention = 10 * time.Minute

func (f *ledgerFlags) register(flags *pflag.FlagSet) {
	positiveDuration(flags, &f.retention, "retention", defaultRetention, "how long tickets, matches and parties can be read after they end")
}

func (p *process) openLedger(s store.Store, flags *ledgerFlags) *runner.Runner {
	l := runner.Open(s, s.Clock(), flags.retention, p.matchMetrics.Observe)
	p.onStop(l.Close)
	return l
}

// coreFlags are the local core's settings.
type coreFlags struct {
	registration, pendingTimeout time.Duration
}

func (f *coreFlags) register(flags *pflag.FlagSet) {
	positiveDuration(flags, &f.registration, "cycle", 250*time.Millisecond, "the local core's shortest cycle: Open Match's registrationInterval")
	positiveDuration(flags, &f.pendingTimeout, "pending-timeout", time.Minute, "how long the local core hides proposed tickets: Open Match's pendingReleaseTimeout")
}

func (p *process) startCore(listener net.Listener, secure internalTLS, flags *coreFlags, evaluatorAddress string) {
	core := localcore.New(localcore.Options{
		Evaluator: evaluatorAddress, RegistrationInterval: flags.registration, PendingReleaseTimeout: flags.pendingTimeout,
		ClientTLS: secure.client, Log: p.log,
	})
	p.serveGRPC(listener, secure.server, core.Register)
	p.onStop(core.Close)
}

func (p *process) startEvaluator(listener net.Listener, secure internalTLS) {
	p.serveGRPC(listener, secure.server, func(s grpc.ServiceRegistrar) { evaluator.Register(s, p.log) })
}

func (p *process) startFunctions(listener net.Listener, secure internalTLS, query grpc.ClientConnInterface, config func() *playlist.Config) {
	options := server.Options{Functions: builtinFunctions(), Query: query, Config: config, Log: p.log, Observe: func(report server.Report) {
		p.matchMetrics.PassTime.WithLabelValues(report.Playlist, "reading").Observe(report.Reading.Seconds())
		p.matchMetrics.PassTime.WithLabelValues(report.Playlist, "matching").Observe(report.Matching.Seconds())
		p.matchMetrics.MalformedTickets.WithLabelValues(report.Playlist).Add(float64(report.Malformed))
	}}
	p.serveGRPC(listener, secure.server, func(s grpc.ServiceRegistrar) { server.Register(s, options) }, grpc.MaxRecvMsgSize(wire.MaxChunk))
}

// positiveDuration adds a duration flag that refuses zero and less.
func positiveDuration(flags *pflag.FlagSet, target *time.Duration, name string, fallback time.Duration, usage string) {
	*target = fallback
	flags.Var((*positive)(target), name, usage)
}

type positive time.Duration

func (d *positive) String() string { return time.Duration(*d).String() }
func (*positive) Type() string     { return "duration" }

func (d *positive) Set(text string) error {
	value, ok := document.Duration(text)
	if !ok || value <= 0 {
		return fmt.Errorf("%q is not a duration above zero, such as 500ms, 10m or 90d", text)
	}
	*d = positive(value)
	return nil
}
