package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

func startAfreshCommand(log logrus.FieldLogger) *cobra.Command {
	target := storeFlags{purpose: redisstore.Restoring}
	var lostArchive bool
	cmd := &cobra.Command{
		Use:   "start-afresh",
		Short: "Go on without the data that Redis, or the archive, has lost",
		Long: "Go on without the data that Redis has lost. The services stop when they notice a loss, and this lets them\n" +
			"carry on with whatever Redis holds now. It deletes nothing.\n\n" +
			"If you have a backup of Redis or an export of the ratings, restore that instead: a player who is rated anew\n" +
			"can no longer be imported. Lineup has forgotten which static servers are busy, so let their matches end first.\n\n" +
			"With --lost-archive it gives up the receipts of old results instead, if they have moved and the archive\n" +
			"that --archive names lacks them. Ratings stay. Those matches leave the players' histories, and a repeat of one is rated again.",
		Example: "  lineup start-afresh --redis redis://localhost:6379\n  lineup start-afresh --lost-archive --data lineup-data",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if target.redisOnly = !lostArchive; lostArchive {
				return acceptLostArchive(cmd, log, &target)
			}
			return useRatingStore(cmd, log, &target, func(all ratingstore.Deployment) error {
				wasLost, err := acceptStore(cmd.Context(), all.Store)
				switch {
				case err != nil:
				case wasLost:
					fmt.Fprintln(cmd.OutOrStdout(), resumed)
				default:
					fmt.Fprintf(cmd.OutOrStdout(), "No service had noted a loss in deployment %q. They will use what Redis holds now.\n", target.deployment)
				}
				return err
			})
		},
	}
	target.register(cmd.Flags())
	cmd.Flags().BoolVar(&lostArchive, "lost-archive", false, "go on without the receipts in an archive that has been lost or emptied")
	return cmd
}

func acceptLostArchive(cmd *cobra.Command, log logrus.FieldLogger, target *storeFlags) error {
	if err := requireRatingStore(target); err != nil {
		return err
	}
	// Leaving the flag out by mistake must not give up an archive that is sound.
	if target.redis != "" && target.archive == "" {
		return errors.New("--lost-archive needs --archive: the URL of the archive to go on with, or none")
	}
	return useRatingStore(cmd, log, target, func(all ratingstore.Deployment) error {
		switch playlists, err := all.AcceptLostArchive(cmd.Context()); {
		case err != nil:
			return err
		case len(playlists) == 0:
			fmt.Fprintln(cmd.OutOrStdout(), "No receipts are in any other archive, so nothing was given up.")
		default:
			fmt.Fprintf(cmd.OutOrStdout(), "Ratings now go on without the moved receipts of: %s.\n", strings.Join(playlists, ", "))
		}
		return nil
	})
}

const resumed = "Redis had lost its data. The services now go on with what it holds."

// acceptStore ends the stop that follows a loss. A file has none.
func acceptStore(ctx context.Context, s store.Store) (wasLost bool, err error) {
	if shared, isRedis := s.(*redisstore.Store); isRedis {
		return shared.Accept(ctx)
	}
	return false, nil
}
