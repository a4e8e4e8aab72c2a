package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/backtest"
	"github.com/lineup-mm/lineup/internal/sim/timetext"
)

// backtestReport has Glicko-2's score at its top level.
type backtestReport struct {
	backtest.Score
	Matches       int `json:"matches"`
	ScoredMatches int `json:"scored_matches"`
	Players       int `json:"players"`
	Settings      struct {
		Tau    float64 `json:"tau"`
		Period string  `json:"period"`
		Scores bool    `json:"scores"`
	} `json:"settings"`
	// Unfitted is the score of the settings that --fit started from.
	Unfitted *backtest.Score `json:"unfitted,omitempty"`
	// Scores is there if the file has players' scores.
	Scores         *backtest.Comparison `json:"scores,omitempty"`
	Elo            backtest.EloScore    `json:"elo"`
	EloInHindsight backtest.EloScore    `json:"elo_in_hindsight"`
	Warnings       []string             `json:"warnings"`
}

func ratingsBacktestCommand() *cobra.Command {
	var history historyFlags
	var config, playlistID string
	var asJSON, fit bool
	cmd := &cobra.Command{
		Use:   "backtest FILE",
		Short: "Measure how well the ratings predict a history of matches",
		Long: "Measure how well the ratings predict a history of matches, beside Elo. It needs no server or store.\n\n" +
			"Each match is predicted before it is rated, and the later half is scored. Every pair of sides is one\n" +
			"prediction, and a draw counts as half a win. If players have scores, it says whether they help.\n\n" + historyFileHelp,
		Example: "  lineup ratings backtest history.csv\n  lineup ratings backtest --fit --json history.csv",
		Args:    oneArgument("history FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := backtestSettings(cmd, config, playlistID)
			if err != nil {
				return err
			}
			file, err := history.read(cmd, args[0])
			if err != nil {
				return err
			}
			if err := checkScores(cmd, file, settings.Scores); err != nil {
				return err
			}
			h, err := backtest.NewHistory(file.Results)
			if err != nil {
				return err
			}
			report, err := runBacktest(cmd, h, *settings, fit, file.HasScores)
			if err != nil {
				return err
			}
			if !asJSON {
				return report.print(cmd.OutOrStdout())
			}
			report.Warnings = append([]string{}, file.Warnings...)
			return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
		},
	}
	history.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&fit, "fit", false, "search for the best settings on the earlier half, score them on the later, and print them as YAML")
	cmd.Flags().StringVar(&config, "config", "", "take the settings from this `FILE` (default: the default settings)")
	cmd.Flags().StringVar(&playlistID, "playlist", "", "the `ID` of the playlist in --config")
	return cmd
}

func backtestSettings(cmd *cobra.Command, config, playlistID string) (*playlist.Rating, error) {
	if config != "" {
		return configuredRating(cmd, config, playlistID)
	}
	if playlistID != "" {
		return nil, errors.New("--playlist needs the --config that holds it")
	}
	return &playlist.New("").Rating, nil
}

func runBacktest(cmd *cobra.Command, h *backtest.History, settings playlist.Rating, fit, hasScores bool) (report *backtestReport, err error) {
	report = &backtestReport{Players: h.Players()}
	if fit {
		report.Unfitted = new(h.Glicko2(settings))
		bar := newCountingBar(cmd, "Fitting", int64(backtest.FitSteps))
		if settings, err = h.Fit(cmd.Context(), settings, func() { _ = bar.Add(1) }); err != nil {
			return nil, err
		}
	}
	if hasScores {
		report.Scores = new(h.CompareScores(settings))
	}
	switch {
	case !hasScores:
		report.Score = h.Glicko2(settings)
	case settings.Scores:
		report.Score = report.Scores.With.Score
	default:
		report.Score = report.Scores.Without.Score
	}
	report.Settings.Scores = settings.Scores
	report.Matches, report.ScoredMatches = h.Matches()
	report.Settings.Tau, report.Settings.Period = settings.Tau, timetext.Days(settings.Period)
	report.Elo, report.EloInHindsight = h.Elo()
	return report, nil
}

func (r *backtestReport) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "Matches: %d. Players: %d. Scored: the later %d. Predictions in them: %d.\n\n", r.Matches, r.Players, r.ScoredMatches, r.Predictions)
	fmt.Fprintln(table, "System\tLog loss\tBrier\tAccuracy")
	row := func(s backtest.Score, format string, args ...any) {
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\t%.1f%%\n", fmt.Sprintf(format, args...), s.LogLoss, s.Brier, 100*s.Accuracy)
	}
	withScores := ""
	if r.Settings.Scores && r.Scores != nil {
		withScores = ", with scores"
	}
	row(r.Score, "Glicko-2, tau %v, period %s%s", r.Settings.Tau, r.Settings.Period, withScores)
	if r.Unfitted != nil {
		row(*r.Unfitted, "Glicko-2 before fitting")
	}
	row(r.Elo.Score, "Elo, K %v, fitted on the earlier half", r.Elo.K)
	row(r.EloInHindsight.Score, "Elo, K %v, the best in hindsight", r.EloInHindsight.K)
	fmt.Fprintln(table, "Lower is better for log loss and Brier. A coin toss has a log loss of 0.6931.")
	if r.Scores != nil {
		printComparison(table, r.Scores)
	}

	fmt.Fprintln(table, "\nCalibration of Glicko-2\nFavourite's chance\tPredictions\tPredicted\tWon")
	for _, band := range r.Calibration {
		fmt.Fprintf(table, "%.0f%% to %.0f%%\t%d\t%.1f%%\t%.1f%%\n", 100*band.From, 100*band.To, band.Predictions, 100*band.Predicted, 100*band.Observed)
	}
	if r.Unfitted != nil {
		fmt.Fprintf(table, "\n# Fitted on the earlier half. Put this in the playlist:\nrating:\n  tau: %v\n  period: %s\n", r.Settings.Tau, r.Settings.Period)
		if r.Settings.Scores {
			fmt.Fprintln(table, "  scores: true")
		}
	}
	return table.Flush()
}

var verdictTexts = map[backtest.Verdict]string{
	backtest.Helps:    "The score helps. Use it with rating.scores: true.",
	backtest.Hurts:    "The score hurts. Leave rating.scores off.",
	backtest.TooShort: "The file is too short to tell whether the score helps.",
	backtest.NoEffect: "The score changes no prediction. It must differ within a match, and two sides must have one.",
}

func printComparison(table io.Writer, c *backtest.Comparison) {
	fmt.Fprintln(table, "\nPlayers' scores\tLog loss, 95% margin\tBrier\tAccuracy")
	row := func(name string, e backtest.Estimate) {
		fmt.Fprintf(table, "%s\t%.4f ± %.4f\t%.4f\t%.1f%%\n", name, e.LogLoss, e.Margin, e.Brier, 100*e.Accuracy)
	}
	row("Without scores", c.Without)
	row("With scores", c.With)
	fmt.Fprintf(table, "Change, match by match\t%+.4f ± %.4f\n%s\n", c.Change, c.Margin, verdictTexts[c.Verdict])
}
