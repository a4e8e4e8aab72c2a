package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/mmf"
)

func simulateCommand(_ logrus.FieldLogger) *cobra.Command {
	var (
		m        matchCommand
		t        traffic.Traffic
		interval time.Duration
	)
	cmd := &cobra.Command{
		Use:     "simulate --config FILE --playlist ID --rate PER_SECOND --duration D",
		Short:   "Run a playlist on a virtual clock, and report its waits and fairness",
		Example: "  lineup simulate --config lineup.yaml --playlist duel --rate 2 --duration 1h --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, p, err := m.choosePlaylist()
			if err != nil {
				return err
			}
			if !(t.Rate > 0) || t.Duration <= 0 || interval <= 0 {
				return errors.New("--rate, --duration and --interval must be above zero")
			}
			function := builtinFunctions()[p.Function]
			if function == nil {
				return fmt.Errorf("%q is not a built-in function", p.Function)
			}
			t.Population = traffic.Default(config.Regions)
			result, err := sim.Run(cmd.Context(), sim.Scenario{Playlist: p, Function: function, Evaluate: evaluate, Traffic: t, Interval: interval})
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&m.config, "config", "", "the config `FILE`")
	flags.StringVar(&m.playlist, "playlist", "", "the playlist's `ID`; optional if the config has only one")
	flags.StringVar(&m.function, "function", "", "in place of the playlist's own function")
	flags.Float64Var(&t.Rate, "rate", 0, "tickets a second")
	flags.DurationVar(&t.Duration, "duration", time.Hour, "how long to simulate")
	flags.DurationVar(&interval, "interval", 500*time.Millisecond, "the time between passes")
	flags.Uint64Var(&t.Seed, "seed", 1, "the same seed gives the same result")
	flags.BoolVar(&m.json, "json", false, "print JSON")
	return cmd
}

// evaluate puts one pass's proposals to the evaluator. Its ties go to the earlier proposal.
func evaluate(proposals []mmf.Proposal) []int {
	candidates := make([]evaluator.Proposal, len(proposals))
	for i, proposal := range proposals {
		candidates[i].Quality = proposal.Quality
		for _, side := range proposal.Sides {
			for _, t := range side.Tickets {
				// No two tickets of a pass share a player, so the players would add no overlap.
				candidates[i].Tickets = append(candidates[i].Tickets, evaluator.Ticket{ID: t.ID, QueuedAt: t.QueuedAt})
			}
		}
	}
	return evaluator.Choose(candidates)
}
