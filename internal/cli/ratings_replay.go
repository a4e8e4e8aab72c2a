package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/ratings/matchfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

const historyFileHelp = "FILE is CSV, or - for standard input. With a row for each participant, its columns are match_id,\n" +
	"played_at, side, player_id, and place (1 is best) or outcome (W, L, D; true, false; 1, 0); and optionally\n" +
	"participation, leaver, score and mode. With a row for each match, they are winner and loser, or player1,\n" +
	"player2, score1 and score2; and optionally match_id and played_at."

// historyFlags says how to read a history file.
type historyFlags struct {
	options matchfile.Options
}

func (f *historyFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.options.Columns, "column", nil, "read a field from a column with another name, as `FIELD=HEADER`; may be repeated")
	flags.StringVar(&f.options.DateOrder, "date-order", "", "the `ORDER` in dates like 01/02/2024: dmy (day first), mdy (month first) or ymd")
}

func (f *historyFlags) read(cmd *cobra.Command, path string) (*matchfile.File, error) {
	return readInput(cmd, path, func(name string, file io.Reader) (*matchfile.File, error) {
		f.options.Now = time.Now()
		history, err := matchfile.Read(file, f.options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if history.ScoresErr != nil {
			history.ScoresErr = fmt.Errorf("%s: %w", name, history.ScoresErr)
		}
		for _, warning := range history.Warnings {
			cmd.PrintErrf("warning: %s: %s\n", name, warning)
		}
		return history, nil
	})
}

// checkScores refuses a file whose scores are wanted and cannot be read. If they are not wanted, it only warns.
func checkScores(cmd *cobra.Command, file *matchfile.File, wanted bool) error {
	if wanted || file.ScoresErr == nil {
		return file.ScoresErr
	}
	warning := fmt.Sprintf("the scores are ignored: %v", file.ScoresErr)
	cmd.PrintErrln("warning:", warning)
	file.Warnings = append(file.Warnings, warning)
	return nil
}

func ratingsReplayCommand(log logrus.FieldLogger) *cobra.Command {
	var target playlistRatingsFlags
	var history historyFlags
	cmd := &cobra.Command{
		Use:   "replay --playlist ID FILE",
		Short: "Seed ratings from a history of matches",
		Long: "Seed a playlist's ratings from a history of matches, oldest first.\n\n" +
			"The whole file is checked before anything is written. Each match is rated exactly once, so it is safe\n" +
			"to run again after an interruption, or with more matches added.\n\n" + historyFileHelp,
		Example: "  lineup ratings replay --playlist ranked --data lineup-data history.csv\n" +
			"  lineup ratings replay --playlist ranked --redis redis://localhost:6379 --config lineup.yaml \\\n" +
			"    --column player_id=player --column 'played_at=end time' history.csv",
		Args: oneArgument("history FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := target.check(cmd); err != nil {
				return err
			}
			file, err := history.read(cmd, args[0])
			if err != nil {
				return err
			}
			return target.use(cmd, log, func(_ ratingstore.Deployment, b *ratingstore.Store) error {
				return replayHistory(cmd, b, file)
			})
		},
	}
	target.register(cmd.Flags())
	history.register(cmd.Flags())
	return cmd
}

func replayHistory(cmd *cobra.Command, b *ratingstore.Store, file *matchfile.File) error {
	usesScores := b.Settings().Scores
	if err := b.OwnRatings(); err != nil {
		return err
	}
	if err := checkScores(cmd, file, usesScores); err != nil {
		return err
	}
	if file.HasScores && !usesScores {
		cmd.PrintErrln("warning: the file has scores, and they are ignored because the playlist has no rating.scores; 'lineup ratings backtest' says whether they help")
	}
	ctx, results := cmd.Context(), file.Results
	unrated, err := b.Unrated(ctx, results)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	if len(unrated) > 0 {
		bar := newCountingBar(cmd, "Rating matches", int64(len(unrated)))
		if err = b.Replay(ctx, b.Clock().Now(), unrated, func(matches int) { _ = bar.Add(matches) }); err != nil {
			_ = bar.Exit()
		}
	}
	if err == nil {
		err = b.Rebuild(ctx, b.Clock())
	}
	if err != nil {
		return fmt.Errorf("the replay stopped part of the way; run it again to finish: %w", err)
	}

	players, oneSided := map[string]bool{}, 0
	for _, r := range unrated {
		if len(r.Sides) < 2 {
			oneSided++
			continue
		}
		for _, id := range r.PlayerIDs() {
			players[id] = true
		}
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Matches rated: %d. Players in them: %d. Already in the store: %d.\n", len(unrated)-oneSided, len(players), len(results)-len(unrated))
	if oneSided > 0 {
		fmt.Fprintf(out, "Not rated, because they have one side: %d.\n", oneSided)
	}
	return nil
}
