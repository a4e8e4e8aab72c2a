package cli

import (
	"context"
	"fmt"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

func startAfreshCommand(log logrus.FieldLogger) *cobra.Command {
	target := storeFlags{purpose: redisstore.Restoring}
	cmd := &cobra.Command{
		Use:   "start-afresh",
		Short: "Go on without the data that Redis has lost",
		Long: "Go on without the data that Redis has lost. The services stop when they notice a loss, and this lets them\n" +
			"carry on with whatever Redis holds now. It deletes nothing.\n\n" +
			"If you have a backup of Redis or an export of the ratings, restore that instead: a player who is rated anew\n" +
			"can no longer be imported. Lineup has forgotten which static servers are busy, so let their matches end first.",
		Example: "  lineup start-afresh --redis redis://localhost:6379",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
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
	target.registerRedisOnly(cmd.Flags())
	return cmd
}

const resumed = "Redis had lost its data. The services now go on with what it holds."

// acceptStore ends the stop that follows a loss. A file has none.
func acceptStore(ctx context.Context, s store.Store) (wasLost bool, err error) {
	if shared, isRedis := s.(*redisstore.Store); isRedis {
		return shared.Accept(ctx)
	}
	return false, nil
}
