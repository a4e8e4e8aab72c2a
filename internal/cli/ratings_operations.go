package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/store"
)

func ratingsSeasonCommand(log logrus.FieldLogger) *cobra.Command {
	var target playlistRatingsFlags
	var start int32
	var keep, minDeviation float64
	cmd := &cobra.Command{
		Use:   "season --playlist ID [--start N]",
		Short: "List a playlist's seasons, or start the next",
		Long: "List a playlist's seasons, or start the next with --start.\n\n" +
			"A new season moves every rating towards 1500, raises small deviations and has everybody place again.\n" +
			"The old leaderboard is kept. Naming the season's number makes the command safe to run twice.",
		Example: "  lineup ratings season --playlist ranked\n  lineup ratings season --playlist ranked --start 2 --keep 0.75",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			starting := cmd.Flags().Changed("start")
			if !starting && (cmd.Flags().Changed("keep") || cmd.Flags().Changed("min-deviation")) {
				return errors.New("--keep and --min-deviation need --start, with the number of the season to start")
			}
			if err := requireRatingStore(&target.store); err != nil {
				return err
			}
			return target.use(cmd, log, func(b *ratingstore.Store) error {
				ctx := cmd.Context()
				seasons, err := b.Seasons(ctx)
				if err != nil {
					return err
				}
				if seasons.GetPlaylist() == "" && target.config == "" {
					return fmt.Errorf("the store has no ratings for playlist %q; if that is the right id, give its --config", target.playlist)
				}
				if starting {
					if _, err := b.StartSeason(ctx, b.Clock().Now(), start, keep, minDeviation); err != nil {
						return err
					}
					if err := b.Upkeep(ctx, b.Clock()); err != nil {
						log.WithError(err).Warn("the season has started; the rating service will make the old leaderboard final")
					}
					seasons, err = b.Seasons(ctx)
				}
				if err == nil {
					printSeasons(cmd.OutOrStdout(), target.playlist, seasons)
				}
				return err
			})
		},
	}
	target.register(cmd.Flags())
	cmd.Flags().Int32Var(&start, "start", 0, "start season `N`, which must be the next")
	cmd.Flags().Float64Var(&keep, "keep", ratingstore.DefaultKeep, "the `SHARE` of their distance from 1500 that ratings keep, from 0 to 1")
	cmd.Flags().Float64Var(&minDeviation, "min-deviation", ratingstore.DefaultMinDeviation, "raise smaller deviations to this many `POINTS`")
	return cmd
}

func printSeasons(out io.Writer, playlistID string, seasons *record.Seasons) {
	for i, reset := range seasons.GetResets() {
		fmt.Fprintf(out, "Season %d started at %s, with keep %v and min-deviation %v.\n",
			i+2, time.UnixMilli(reset.GetAt()).UTC().Format(time.RFC3339), reset.GetKeep(), reset.GetMinDeviation())
	}
	fmt.Fprintf(out, "Playlist %q is in season %d. To start the next, give --start %d.\n", playlistID, seasons.Current(), seasons.Current()+1)
}

func ratingsSetCommand(log logrus.FieldLogger) *cobra.Command {
	var target playlistRatingsFlags
	cmd := &cobra.Command{
		Use:     "set --playlist ID PLAYER",
		Short:   "Set one player's rating",
		Long:    "Set one player's rating. A value that is left out stays as it is.",
		Example: "  lineup ratings set --playlist ranked --rating 1800 --deviation 120 ada",
		Args:    oneArgument("PLAYER id"),
	}
	flags := cmd.Flags()
	target.register(flags)
	rating := flags.Float64("rating", 0, "the rating, in `POINTS`")
	deviation := flags.Float64("deviation", 0, "the deviation, in `POINTS` up to 350")
	volatility := flags.Float64("volatility", 0, "the volatility, a `NUMBER` up to 0.1")
	games := flags.Int32("games", 0, "the `NUMBER` of games in this season, which decides whether the player is past placement")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := result.CheckID(args[0]); err != nil {
			return fmt.Errorf("the player's id %w", err)
		}
		override := ratingstore.Override{
			Rating:     ifRatingFlag(cmd, "rating", rating),
			Deviation:  ifRatingFlag(cmd, "deviation", deviation),
			Volatility: ifRatingFlag(cmd, "volatility", volatility),
			Games:      ifRatingFlag(cmd, "games", games),
		}
		return target.use(cmd, log, func(b *ratingstore.Store) error {
			s, err := b.Set(cmd.Context(), b.Clock().Now(), args[0], override)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "%q now has rating %.1f, deviation %.1f, volatility %.4f, shown %.1f, games %d.\n",
					args[0], s.Rating, s.Deviation, s.Volatility, s.Shown(), s.Games)
			}
			return err
		})
	}
	return cmd
}

// ifRatingFlag returns a flag's value, or nil if the flag was left out.
func ifRatingFlag[T float64 | int32](cmd *cobra.Command, name string, value *T) *T {
	if cmd.Flags().Changed(name) {
		return value
	}
	return nil
}

func ratingsEraseCommand(log logrus.FieldLogger) *cobra.Command {
	var target storeFlags
	cmd := &cobra.Command{
		Use:   "erase PLAYER",
		Short: "Erase a player from every playlist and season",
		Long: "Erase a player's ratings, history and leaderboard places, in every playlist and season. It cannot be undone.\n" +
			"Their results still cannot be rated twice, and nobody else's rating changes.",
		Example: "  lineup ratings erase --redis redis://localhost:6379 ada",
		Args:    oneArgument("PLAYER id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := result.CheckID(args[0]); err != nil {
				return fmt.Errorf("the player's id %w", err)
			}
			if err := requireRatingStore(&target); err != nil {
				return err
			}
			return useRatingStore(cmd, log, &target, func(s store.Store) error {
				switch playlists, err := ratingstore.Erase(cmd.Context(), s, args[0]); {
				case err != nil:
					return err
				case len(playlists) == 0:
					fmt.Fprintf(cmd.OutOrStdout(), "No playlist has a rating for %q.\n", args[0])
				default:
					fmt.Fprintf(cmd.OutOrStdout(), "Erased %q from: %s.\n", args[0], strings.Join(playlists, ", "))
				}
				return nil
			})
		},
	}
	target.register(cmd.Flags())
	return cmd
}
