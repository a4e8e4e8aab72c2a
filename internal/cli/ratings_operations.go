package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

func ratingsSetCommand(log logrus.FieldLogger) *cobra.Command {
	var target playlistRatingsFlags
	var reason reasonFlag
	cmd := &cobra.Command{
		Use:     "set --playlist ID PLAYER",
		Short:   "Set one player's rating",
		Long:    "Set one player's rating. A value that is left out stays as it is.",
		Example: "  lineup ratings set --playlist ranked --rating 1800 --deviation 120 ada",
		Args:    oneArgument("PLAYER id"),
	}
	flags := cmd.Flags()
	target.register(flags)
	reason.register(flags)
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
		act := lifecycle.SettingRating(&lineupv1.SetRatingRequest{
			Playlist: target.playlist, PlayerId: args[0],
			Rating: override.Rating, Deviation: override.Deviation, Volatility: override.Volatility, Games: override.Games,
		})
		return target.use(cmd, log, func(all ratingstore.Deployment, b *ratingstore.Store) error {
			s, err := b.Set(cmd.Context(), b.Clock().Now(), args[0], override)
			var ban *lineupv1.Ban
			if err == nil {
				err = reason.record(cmd.Context(), all.Store, act, func(w *lifecycle.World) {
					ban = w.BanOf(args[0])
					w.RatingsChanged(args[0])
				})
			}
			if err == nil {
				err = noteBan(cmd.Context(), all, args[0], ban)
			}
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
	var reason reasonFlag
	cmd := &cobra.Command{
		Use:   "erase PLAYER",
		Short: "Erase a player everywhere",
		Long: "Erase a player's ratings, history and leaderboard places, in every playlist and season, and take them out of\n" +
			"their party, the feed and the archive. It cannot be undone.\n" +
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
			return useRatingStore(cmd, log, &target, func(all ratingstore.Deployment) error {
				playlists, err := erase(cmd.Context(), all, args[0], reason)
				switch {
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
	reason.register(cmd.Flags())
	return cmd
}

// erase begins with the life cycle, so that a result which is rated after the ratings are gone knows of it.
func erase(ctx context.Context, all ratingstore.Deployment, playerID string, reason reasonFlag) (playlists []string, err error) {
	if err := reason.record(ctx, all.Store, &lineupv1.Act{Action: lineupv1.Act_ERASE_PLAYER}, func(w *lifecycle.World) { w.Erase(playerID) }); err != nil {
		return nil, err
	}
	playlists, err = all.Erase(ctx, playerID)
	// No director may be running to do it.
	if past, ok := all.Archive.(*archive.Archive); ok && err == nil {
		err = past.Drain(ctx, all.Store.Partition(lifecycle.Partition))
	}
	return playlists, err
}
