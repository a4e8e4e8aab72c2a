package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

func ratingsCommand(log logrus.FieldLogger) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ratings",
		Short: "Seed, test, move and manage ratings",
		Long: "Seed, test, move and manage ratings.\n\n" +
			"These commands work straight on the store. On Redis they can run beside the services.\n" +
			"A --data folder has one user at a time, so for all but export, stop 'lineup serve' first or use the API.",
		Example: "  lineup ratings backtest history.csv\n  lineup ratings replay --playlist ranked history.csv",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		ratingsBacktestCommand(), ratingsReplayCommand(log),
		ratingsExportCommand(log), ratingsImportCommand(log),
		ratingsSeasonCommand(log), ratingsSetCommand(log), ratingsEraseCommand(log))
	return cmd
}

// playlistRatingsFlags names one playlist's ratings.
type playlistRatingsFlags struct {
	store            storeFlags
	playlist, config string
}

func (f *playlistRatingsFlags) register(flags *pflag.FlagSet) {
	f.store.register(flags)
	flags.StringVar(&f.playlist, "playlist", "", "the playlist's `ID` (required)")
	flags.StringVar(&f.config, "config", "", "take the playlist's settings from this `FILE` (default: those last used on this store, or else the defaults)")
}

// check finds what is wrong with the flags before any work is done, and returns the config, if there is one.
func (f *playlistRatingsFlags) check(cmd *cobra.Command) (*playlist.Config, error) {
	if f.playlist == "" {
		return nil, errors.New("--playlist is required")
	}
	if err := result.CheckID(f.playlist); err != nil {
		return nil, fmt.Errorf("--playlist %w", err)
	}
	if f.config == "" {
		return nil, nil
	}
	config, _, err := choosePlaylist(cmd, f.config, f.playlist, "")
	return config, err
}

// use runs work on the playlist's ratings store.
func (f *playlistRatingsFlags) use(cmd *cobra.Command, log logrus.FieldLogger, work func(ratingstore.Deployment, *ratingstore.Store) error) error {
	config, err := f.check(cmd)
	if err != nil {
		return err
	}
	return useRatingStore(cmd, log, &f.store, func(all ratingstore.Deployment) error {
		all.Config = config
		b, _, err := all.Find(cmd.Context(), f.playlist)
		if err != nil {
			return err
		}
		return work(all, b)
	})
}

func useRatingStore(cmd *cobra.Command, log logrus.FieldLogger, flags *storeFlags, work func(ratingstore.Deployment) error) error {
	s, err := flags.open(cmd.Context(), log)
	if err != nil {
		return err
	}
	// These commands move no receipts, so a data folder that has no archive gets none.
	if _, err := os.Stat(filepath.Join(flags.data, archiveFile)); flags.archive == "" && errors.Is(err, os.ErrNotExist) {
		return errors.Join(work(ratingstore.Deployment{Store: s}), s.Close())
	}
	past, err := flags.openArchive()
	if past != nil {
		defer past.Close()
	}
	if err == nil {
		err = work(ratingstore.Deployment{Store: s, Archive: receiptsIn(past)})
	}
	return errors.Join(err, s.Close())
}

// requireRatingStore keeps a mistyped --data from passing for a store with nothing in it.
func requireRatingStore(flags *storeFlags) error {
	if _, err := os.Stat(filepath.Join(flags.data, storeFile)); flags.redis == "" && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no store in the folder %q; name one with --data or --redis", flags.data)
	}
	return nil
}

func configuredRating(cmd *cobra.Command, path, playlistID string) (*playlist.Rating, error) {
	_, p, err := choosePlaylist(cmd, path, playlistID, "")
	if err != nil {
		return nil, err
	}
	return &p.Rating, nil
}
