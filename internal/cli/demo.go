package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/client"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/cli/demo"
)

// demoCycle is short, so that the players get through enough games for their ratings to mean something.
const demoCycle = 40 * time.Millisecond

func demoCommand(log *logrus.Logger) *cobra.Command {
	var options demo.Options
	var watch bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch simulated players being matched and rated",
		Long: "Start all of Lineup in this process, and send simulated players through its public API.\n" +
			"It takes free loopback ports, reads no LINEUP_* variable, and leaves nothing behind.\n" +
			"With --watch it simulates three weeks of play, prints the console's address, and runs until it is stopped.",
		Example: "  lineup demo\n  lineup demo --seed 7 --duration 1m\n  lineup demo --watch",
		Args:    cobra.NoArgs,
		// This takes the place of the root's, which would read the variables.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			logging := logFlags{level: "error", format: cmd.Flag("log-format").Value.String()}
			if level := cmd.Flag("log-level"); level.Changed {
				logging.level = level.Value.String()
			}
			return logging.apply(log, cmd.ErrOrStderr())
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			// By default a closed terminal or pipe kills the process, with no chance to tidy up.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			signal.Ignore(syscall.SIGPIPE)

			if watch && !cmd.Flags().Changed("duration") {
				options.Duration = math.MaxInt64
			}
			options.Out, options.Colour, options.Command = cmd.OutOrStdout(), wantsColour(cmd.OutOrStdout()), ownCommand()
			if err := runDemo(ctx, log, options, watch); !errors.Is(err, syscall.EPIPE) {
				return err
			}
			return nil
		},
	}
	cmd.Flags().Uint64Var(&options.Seed, "seed", 1, "chooses the players and their hidden skills; timing still decides who meets whom")
	positiveDuration(cmd.Flags(), &options.Duration, "duration", 10*time.Second, "how long the players play")
	cmd.Flags().BoolVar(&watch, "watch", false, "print the console's address, and keep running unless --duration is given")
	return cmd
}

func runDemo(ctx context.Context, log *logrus.Logger, options demo.Options, watch bool) error {
	text := demo.Config
	if watch {
		text = demo.WatchConfig
	}
	config, err := playlist.Parse("the demo's config", []byte(text), withBuiltinFunctions())
	if err != nil {
		return err
	}
	data, err := os.MkdirTemp("", "lineup-demo-")
	if err != nil {
		return fmt.Errorf("make a temporary folder for the demo: %w", err)
	}
	defer os.RemoveAll(data)

	var flags serveFlags
	flags.register(pflag.NewFlagSet("defaults", pflag.ContinueOnError))
	flags.store.data = data
	var past demo.Past
	if !watch {
		flags.core.registration = demoCycle
	} else if past, err = playThePast(ctx, log, &flags, config, options); ctx.Err() != nil {
		return nil // Being stopped is how watching ends.
	} else if err != nil {
		return err
	}
	flags.frontend.http, flags.frontend.grpc, flags.coreListen = anyLoopbackPort, anyLoopbackPort, anyLoopbackPort
	p := newProcess(log)
	defer p.stop()
	addresses, err := p.startEverything(ctx, &flags, func() *playlist.Config { return config })
	if err != nil {
		return err
	}
	if !watch {
		// Where an open file can be removed, not even a kill leaves it behind now. The console needs the archive's
		// file to stay, since each new connection opens it by name.
		_ = os.RemoveAll(data)
	}

	if options.Client, err = client.New(addresses.grpc, client.Options{}); err != nil {
		return err
	}
	defer options.Client.Close()
	if watch {
		err = watchDemo(ctx, p, options, past, "http://"+addresses.http+"/console/")
	} else {
		err = demo.Run(ctx, options)
	}
	select {
	case cause := <-p.failed:
		return cause
	default:
		return err
	}
}

// playThePast has the store and the archive to itself, before Lineup starts on them.
func playThePast(ctx context.Context, log *logrus.Logger, flags *serveFlags, config *playlist.Config, options demo.Options) (_ demo.Past, err error) {
	p := newProcess(log)
	defer p.stop()
	d := demo.Deployment{Config: config, Retention: flags.runner.retention, Log: log}
	if d.Store, err = p.openStore(ctx, &flags.store); err != nil {
		return demo.Past{}, err
	}
	if d.Archive, err = p.openArchive(ctx, &flags.store); err != nil {
		return demo.Past{}, err
	}
	return demo.PlayThePast(ctx, options, d, time.Now())
}

// watchDemo also ends when a part of Lineup fails, which the simulated players would only wait out.
func watchDemo(ctx context.Context, p *process, options demo.Options, past demo.Past, console string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer time.AfterFunc(options.Duration, stop).Stop()
	done := make(chan error)
	go func() { done <- demo.Watch(ctx, options, past, console, p.log) }()
	select {
	case err := <-done:
		return err
	case cause := <-p.failed:
		stop()
		return errors.Join(cause, <-done)
	}
}

func wantsColour(out io.Writer) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// ownCommand is what the user types to run this program. `go run` builds it in a folder of the go command's.
func ownCommand() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ."
	}
	return "lineup"
}
