package cli

import (
	"cmp"
	"context"
	"net"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/services/frontend"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
)

type serveFlags struct {
	config    configFlags
	store     storeFlags
	runner    ledgerFlags
	openMatch openMatchFlags
	core      coreFlags
	director  directorFlags
	frontend  frontendFlags
	tls       tlsFlags
	tracing   tracingFlags

	coreListen, functionListen, evaluatorListen, beacon string
}

func (f *serveFlags) register(flags *pflag.FlagSet) {
	f.config.register(flags)
	f.store.register(flags)
	f.runner.register(flags)
	f.openMatch.register(flags, "")
	f.core.register(flags)
	f.director.register(flags, "")
	f.frontend.register(flags, &f.tls, "")
	f.tls.register(flags)
	f.tracing.register(flags)
	flags.StringVar(&f.beacon, "beacon", "", "also run a beacon at this `ADDR`, such as 127.0.0.1:7770, for a region's ping")
	flags.StringVar(&f.coreListen, "core-listen", "", "the `ADDR` of the local core, where a function of your own finds tickets (default "+defaultCore+" if it is free)")
	flags.StringVar(&f.functionListen, "mmf-listen", "", "the `ADDR` of the built-in match functions (default "+defaultFunction+" with Open Match, else any free port)")
	flags.StringVar(&f.evaluatorListen, "evaluator-listen", "", "the `ADDR` of the evaluator (default "+defaultEvaluator+" with Open Match, else any free port)")
}

func serveCommand(log *logrus.Logger) *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run all of Lineup in one process",
		Long: "Run all of Lineup in one process. It needs nothing installed: it keeps its data in a file, and has a\n" +
			"small Open Match core of its own. --redis and --open-match each swap in the real thing.",
		Example: "  lineup serve\n  lineup serve --config lineup.yaml --data /var/lib/lineup\n" +
			"  lineup serve --config lineup.yaml --redis redis://localhost:6379 --open-match localhost:50504",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runProcess(cmd.Context(), log, func(p *process) error {
				config, err := p.followConfig(&flags.config)
				if err == nil {
					_, err = p.startEverything(cmd.Context(), &flags, config)
				}
				return err
			})
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

func (p *process) startEverything(ctx context.Context, flags *serveFlags, config func() *playlist.Config) (frontendAddresses, error) {
	secure, err := p.openTLS(&flags.tls)
	if err := cmp.Or(err, p.startTracing(ctx, &flags.tracing, "serve")); err != nil {
		return frontendAddresses{}, err
	}
	s, err := p.openStore(ctx, &flags.store)
	if err != nil {
		return frontendAddresses{}, err
	}
	l := p.openLedger(s, &flags.runner)
	openMatch, err := p.startMatching(flags, secure, config)
	if err != nil {
		return frontendAddresses{}, err
	}
	if err := p.joinStore(ctx, s, l, openMatch); err != nil {
		return frontendAddresses{}, err
	}
	past, err := p.joinArchive(ctx, &flags.store, l)
	if err != nil {
		return frontendAddresses{}, err
	}
	p.offerExports(ctx, &flags.store, ratingstore.Deployment{Store: s, Archive: receiptsIn(past)})
	options := frontend.Options{Runner: l, OpenMatch: openMatch, Config: config, Archive: past}
	if flags.frontend.ratings.address == "" {
		options.Ratings, err = p.startOwnRatings(ratingsvc.Options{Store: s, Archive: receiptsIn(past), Retention: flags.runner.retention, Config: config})
	} else {
		options.Ratings, err = p.dialRatings(ctx, &flags.frontend.ratings, secure.client)
	}
	if err != nil {
		return frontendAddresses{}, err
	}
	if flags.beacon != "" {
		public, err := flags.tls.public()
		if err == nil {
			err = p.startBeacon("--beacon", flags.beacon, public)
		}
		if err != nil {
			return frontendAddresses{}, err
		}
	}
	p.startDirector(&flags.director, shared{config, l, openMatch, past})
	return p.startFrontend(ctx, &flags.frontend, &flags.tls, options)
}

// startMatching starts the evaluator, the functions and, unless Open Match is given, the local core.
func (p *process) startMatching(flags *serveFlags, secure internalTLS, config func() *playlist.Config) (*omclient.Client, error) {
	functionAddress, evaluatorAddress := anyLoopbackPort, anyLoopbackPort
	if flags.openMatch.given() {
		functionAddress, evaluatorAddress = defaultFunction, defaultEvaluator
	}
	evaluator, err := p.listen("evaluator", "--evaluator-listen", cmp.Or(flags.evaluatorListen, evaluatorAddress))
	if err != nil {
		return nil, err
	}
	p.startEvaluator(evaluator, secure)
	if !flags.openMatch.given() {
		core, err := p.listen("core", "--core-listen", cmp.Or(flags.coreListen, defaultCore))
		if err != nil && flags.coreListen == "" {
			core, err = p.listen("core", "--core-listen", anyLoopbackPort)
		}
		if err != nil {
			return nil, err
		}
		flags.openMatch.all = reachable(core)
		flags.director.backfillObjectRefresh = min(flags.director.backfillObjectRefresh, flags.core.pendingTimeout/4)
		p.startCore(core, secure, &flags.core, reachable(evaluator))
	}
	conns, err := flags.openMatch.dial(p, secure.client)
	if err != nil {
		return nil, err
	}
	functions, err := p.listen("mmf", "--mmf-listen", cmp.Or(flags.functionListen, functionAddress))
	if err != nil {
		return nil, err
	}
	flags.director.function = cmp.Or(flags.director.function, reachable(functions))
	p.startFunctions(functions, secure, conns.Query, config)
	return omclient.New(conns, flags.store.deployment), nil
}

// reachable returns an address at which this machine can reach a listener, which may be on every interface.
func reachable(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}
