package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/cli/doctor"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

type doctorFlags struct {
	shared   sharedFlags
	director directorFlags
	ratings  ratingsFlags
	data     string
	timeout  time.Duration
}

func doctorCommand(log *logrus.Logger) *cobra.Command {
	s := newService("doctor", "Check a running deployment, and say how to mend each fault",
		"--config lineup.yaml --redis redis://localhost:6379 --open-match localhost:50504 \\\n"+
			"    --mmf lineup-mmf:50502 --ratings localhost:50510")
	s.Long = "Check a running deployment, and say how to mend each fault. It prints one line for each check, and exits with\n" +
		"status 1 if any found a fault.\n\n" +
		"It takes the director's flags and LINEUP_* variables, so run it where a director runs. It touches no real ticket:\n" +
		"it tries the functions and the evaluator with tickets of its own, and deletes them.\n\n" +
		"For a 'lineup serve' that keeps a file, give its --data. That checks the config, the room on its disk and its archive."
	var flags doctorFlags
	flags.shared.register(s)
	flags.director.register(s.Flags(), defaultFunction)
	s.reportsOn("")
	flags.ratings.register(s.Flags(), defaultRatings)
	s.Flags().StringVar(&flags.data, "data", "", "check a 'lineup serve' that keeps its data in the folder `DIR`, unless --redis is given")
	positiveDuration(s.Flags(), &flags.timeout, "timeout", 15*time.Second, "how long each check may take")
	// These are taken so that a director's command line works as it is.
	for _, unused := range []string{"http", "retention", "feed-retention", "archive-retention", "backfill-refresh", "otlp", "trace-ratio"} {
		s.Flags().Lookup(unused).Hidden = true
	}
	s.RunE = func(cmd *cobra.Command, _ []string) error {
		p := newProcess(log)
		defer p.stop()
		options, err := p.doctorOptions(cmd.Context(), &flags, &s.tls)
		if err != nil {
			return err
		}
		return runDoctor(cmd.Context(), options, cmd.OutOrStdout())
	}
	return s.Command
}

func (p *process) doctorOptions(ctx context.Context, flags *doctorFlags, tls *tlsFlags) (doctor.Options, error) {
	secure, err := p.openTLS(tls)
	if err != nil {
		return doctor.Options{}, err
	}
	conns, err := flags.shared.openMatch.dial(p, secure.client)
	if err != nil {
		return doctor.Options{}, err
	}
	ratings, err := p.dialRatings(ctx, &flags.ratings, secure.client)
	if err != nil {
		return doctor.Options{}, err
	}
	var checkRoom func() error
	archiveURL := flags.shared.store.archiveURL()
	if flags.data != "" && flags.shared.store.redis == "" {
		checkRoom = func() error { return boltstore.CheckRoom(filepath.Join(flags.data, storeFile)) }
		// A folder has none if its 'lineup serve' does without, or has another.
		own := filepath.Join(flags.data, archiveFile)
		if _, err := os.Stat(own); err == nil && flags.shared.store.archive == "" {
			archiveURL = archive.SQLiteURL(own)
		}
	}
	return doctor.Options{
		CheckRoom: checkRoom,
		Config: func() (*playlist.Config, error) {
			source, err := flags.shared.config.open(p.log)
			if err != nil {
				return nil, err
			}
			return source.Current(), nil
		},
		AllocatorFaults: func(config *playlist.Config) []error { return setupFaults(config, p.log) },
		OpenStore: func(ctx context.Context) (doctor.Store, error) {
			store := flags.shared.store
			if store.redis == "" {
				return nil, errors.New("neither --redis nor LINEUP_REDIS is given")
			}
			return redisstore.Open(ctx, redisstore.Options{URL: store.redis, Deployment: store.deployment, WaitReplicas: store.redisWait, Purpose: redisstore.Looking, Log: p.log})
		},
		OpenMatch: conns, Function: flags.director.function, Budget: flags.director.budget,
		Ratings: ratings, Timeout: flags.timeout, Archive: archiveURL, Deployment: flags.shared.store.deployment,
	}, nil
}

func runDoctor(ctx context.Context, options doctor.Options, out io.Writer) error {
	checks, faults := 0, 0
	doctor.Run(ctx, options, func(finding doctor.Finding) {
		fmt.Fprintln(out, finding)
		if checks++; finding.Verdict == doctor.Fault {
			faults++
		}
	})
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted before the last check")
	case faults > 0:
		return fmt.Errorf("%d of %d checks found a fault", faults, checks)
	}
	return nil
}
