package cli

import (
	"context"
	"net"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/services/frontend"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
)

// serviceCommands run one part each, as a cluster does.
func serviceCommands(log *logrus.Logger) []*cobra.Command {
	return []*cobra.Command{frontendCommand(log), directorCommand(log), mmfCommand(log), evaluatorCommand(log), ratingsvcCommand(log), coreCommand(log)}
}

// service is a command that runs one part.
type service struct {
	*cobra.Command
	tls     tlsFlags
	tracing tracingFlags
	// grpc and status are empty for a service that has no such listener of its own.
	grpc, status string
}

func newService(name, short, example string) *service {
	s := &service{Command: &cobra.Command{Use: name, Short: short, Example: "  lineup " + name + " " + example, Args: cobra.NoArgs}}
	s.tls.register(s.Flags())
	s.tracing.register(s.Flags())
	return s
}

func (s *service) listensOn(grpc string) {
	s.Flags().StringVar(&s.grpc, "grpc", grpc, "serve gRPC at this `ADDR`")
}

func (s *service) reportsOn(status string) {
	s.Flags().StringVar(&s.status, "http", status, "serve /healthz, /readyz and /metrics at this `ADDR`")
}

// started is what a service has once its common flags have been acted on.
type started struct {
	*process
	secure   internalTLS
	listener net.Listener
}

func (s *service) runs(log *logrus.Logger, start func(context.Context, started) error) *cobra.Command {
	s.RunE = func(cmd *cobra.Command, _ []string) error {
		return runProcess(cmd.Context(), log, func(p *process) (err error) {
			if err := p.startTracing(cmd.Context(), &s.tracing, s.Name()); err != nil {
				return err
			}
			own := started{process: p}
			if own.secure, err = p.openTLS(&s.tls); err != nil {
				return err
			}
			if s.grpc != "" {
				if own.listener, err = p.listen(s.Name(), "--grpc", s.grpc); err != nil {
					return err
				}
			}
			if err := start(cmd.Context(), own); err != nil {
				return err
			}
			return p.serveStatus("--http", s.status)
		})
	}
	return s.Command
}

// sharedFlags are what the frontend and the director must agree on.
type sharedFlags struct {
	config    configFlags
	store     storeFlags
	runner    ledgerFlags
	openMatch openMatchFlags
}

type shared struct {
	config    func() *playlist.Config
	runner    *runner.Runner
	openMatch *omclient.Client
	archive   *archive.Archive
}

func (f *sharedFlags) register(s *service) {
	f.config.register(s.Flags())
	f.store.registerRedisOnly(s.Flags())
	f.runner.register(s.Flags())
	f.openMatch.register(s.Flags(), defaultCore)
}

func (f *sharedFlags) open(ctx context.Context, p started) (shared, error) {
	config, err := p.followConfig(&f.config)
	if err != nil {
		return shared{}, err
	}
	s, err := p.openStore(ctx, &f.store)
	if err != nil {
		return shared{}, err
	}
	conns, err := f.openMatch.dial(p.process, p.secure.client)
	if err != nil {
		return shared{}, err
	}
	l, openMatch := p.openLedger(s, &f.runner), omclient.New(conns, f.store.deployment)
	if err := p.joinStore(ctx, s, l, openMatch); err != nil {
		return shared{}, err
	}
	past, err := p.joinArchive(ctx, &f.store, l)
	return shared{config, l, openMatch, past}, err
}

func frontendCommand(log *logrus.Logger) *cobra.Command {
	s := newService("frontend", "Run the API for players, game servers and your backend", "--config lineup.yaml --redis redis://localhost:6379")
	var common sharedFlags
	var flags frontendFlags
	common.register(s)
	flags.register(s.Flags(), &s.tls, defaultRatings)
	return s.runs(log, func(ctx context.Context, p started) error {
		with, err := common.open(ctx, p)
		if err != nil {
			return err
		}
		ratings, err := p.dialRatings(ctx, &flags.ratings, p.secure.client)
		if err == nil {
			options := frontend.Options{Runner: with.runner, OpenMatch: with.openMatch, Config: with.config, Archive: with.archive, Ratings: ratings}
			_, err = p.startFrontend(ctx, &flags, &s.tls, options)
		}
		return err
	})
}

func directorCommand(log *logrus.Logger) *cobra.Command {
	s := newService("director", "Run the service that fetches matches, runs ready checks and finds servers",
		"--config lineup.yaml --redis redis://localhost:6379 --open-match localhost:50503")
	s.reportsOn("127.0.0.1:51511")
	var common sharedFlags
	var flags directorFlags
	common.register(s)
	flags.register(s.Flags(), defaultFunction)
	return s.runs(log, func(ctx context.Context, p started) error {
		with, err := common.open(ctx, p)
		if err == nil {
			p.startDirector(&flags, with)
		}
		return err
	})
}

func mmfCommand(log *logrus.Logger) *cobra.Command {
	s := newService("mmf", "Run the built-in match functions for Open Match 1.8 or 2", "--om-query localhost:50503")
	s.Example += "\n  lineup mmf --config lineup.yaml    # for Open Match 2, which needs no Query service"
	s.listensOn(defaultFunction)
	s.reportsOn("127.0.0.1:51502")
	var config configFlags
	var openMatch openMatchFlags
	s.Flags().StringVar(&config.path, "config", "", "the config `FILE`, for profiles that do not carry their playlist")
	openMatch.register(s.Flags(), defaultCore)
	return s.runs(log, func(_ context.Context, p started) error {
		conns, err := openMatch.dial(p.process, p.secure.client)
		if err != nil {
			return err
		}
		var current func() *playlist.Config
		if config.path != "" {
			if current, err = p.followConfig(&config); err != nil {
				return err
			}
		}
		p.startFunctions(p.listener, p.secure, conns.Query, current)
		return nil
	})
}

func evaluatorCommand(log *logrus.Logger) *cobra.Command {
	s := newService("evaluator", "Run the evaluator for Open Match", "--grpc :50508")
	s.listensOn(defaultEvaluator)
	s.reportsOn("127.0.0.1:51508")
	return s.runs(log, func(_ context.Context, p started) error {
		p.startEvaluator(p.listener, p.secure)
		return nil
	})
}

func ratingsvcCommand(log *logrus.Logger) *cobra.Command {
	s := newService("ratingsvc", "Run the rating service", "--config lineup.yaml --redis redis://localhost:6379")
	s.listensOn(defaultRatings)
	s.reportsOn("127.0.0.1:51510")
	var config configFlags
	var store storeFlags
	config.register(s.Flags())
	store.registerRedisOnly(s.Flags())
	var callers ratingsFlags
	callers.registerKeys(s.Flags())
	var retention time.Duration
	positiveDuration(s.Flags(), &retention, "retention", defaultRetention, "how long a result's receipt stays in Redis before it moves to the --archive")
	return s.runs(log, func(ctx context.Context, p started) error {
		guard, err := p.guardRatings(ctx, &callers, p.listener, s.tls.requireClient)
		if err != nil {
			return err
		}
		current, err := p.followConfig(&config)
		if err != nil {
			return err
		}
		opened, err := p.openStore(ctx, &store)
		if err != nil {
			return err
		}
		past, err := p.openArchive(ctx, &store)
		if err == nil {
			p.startRatings(p.listener, p.secure.server, ratingsvc.Options{Store: opened, Archive: receiptsIn(past), Retention: retention, Config: current}, guard)
		}
		return err
	})
}

func coreCommand(log *logrus.Logger) *cobra.Command {
	s := newService("core", "Run the local Open Match core alone, for tests and for developing a function", "--evaluator localhost:50508")
	s.listensOn(defaultCore)
	s.reportsOn("127.0.0.1:51503")
	var flags coreFlags
	flags.register(s.Flags())
	evaluator := s.Flags().String("evaluator", defaultEvaluator, "the `ADDR` of the evaluator")
	return s.runs(log, func(_ context.Context, p started) error {
		p.startCore(p.listener, p.secure, &flags, *evaluator)
		return nil
	})
}
