package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/ratings/book"
	"github.com/lineup-mm/lineup/internal/ratings/matchfile"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

const historyFileHelp = "FILE is CSV with a row for each participant, or - for standard input. Its columns are match_id,\n" +
	"played_at, side, place (1 is best; or W, L, D) and player_id, and optionally participation and leaver."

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
		history, err := matchfile.Read(file, f.options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, warning := range history.Warnings {
			cmd.PrintErrf("warning: %s: %s\n", name, warning)
		}
		return history, nil
	})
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
			return target.use(cmd, log, func(b *book.Book) error { return replayHistory(cmd, b, file.Results) })
		},
	}
	target.register(cmd.Flags())
	history.register(cmd.Flags())
	return cmd
}

func replayHistory(cmd *cobra.Command, b *book.Book, results []result.Result) error {
	if err := b.OwnRatings(); err != nil {
		return err
	}
	ctx := cmd.Context()
	unrated, err := b.Unrated(ctx, results)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	if len(unrated) > 0 {
		bar := newCountingBar(cmd, "Rating matches", int64(len(unrated)))
		if err = b.Replay(ctx, time.Now(), unrated, func(matches int) { _ = bar.Add(matches) }); err != nil {
			_ = bar.Exit()
		}
	}
	if err == nil {
		err = b.Rebuild(ctx, clockwork.NewRealClock())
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
