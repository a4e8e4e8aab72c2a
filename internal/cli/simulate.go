package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
	"github.com/lineup-mm/lineup/internal/sim/report"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
)

type simulation struct {
	simulationFlags
	configs, playlists, functions []string
}

// contender is one of the runs that are compared.
type contender struct {
	report.Run
	config *playlist.Config
}

func simulateCommand(log logrus.FieldLogger) *cobra.Command {
	s := &simulation{}
	s.log = log
	cmd := &cobra.Command{
		Use:   "simulate --config FILE --playlist ID --rate PER_SECOND --duration D",
		Short: "Run a playlist on a virtual clock, and report its waits and fairness",
		Long: "Run a playlist's real function, evaluator and rating code on a virtual clock, and report its waits and fairness.\n\n" +
			"Repeat --config, --playlist or --function to compare every combination on the same arrivals.\n" +
			"--json then prints a line for each. The command fails if a run refuses every ticket.",
		Example: "  lineup simulate --config lineup.yaml --playlist duel --rate 2 --duration 1h\n" +
			"  lineup simulate --config lineup.yaml --playlist duel --rate 2 --function widening,fifo --report report.html\n" +
			"  lineup simulate --config lineup.yaml --config next.yaml --playlist duel --tickets friday.jsonl",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.configs, "config", nil, "the config `FILE`")
	flags.StringSliceVar(&s.playlists, "playlist", nil, "the playlist's `ID`; optional if the config has only one")
	flags.StringSliceVar(&s.functions, "function", nil, "the `NAME` of a function in place of the playlist's own: "+matchFunctionChoices())
	s.register(flags, "1h, or 24h with a daily curve")
	return cmd
}

func (s *simulation) run(cmd *cobra.Command) error {
	contenders, err := s.contenders(cmd)
	if err != nil {
		return err
	}
	if err := s.check(cmd, s.configs...); err != nil {
		return err
	}
	t, err := s.traffic(cmd, contenders[0].config, hourOrDay)
	if err != nil {
		return err
	}
	var simulated atomic.Int64
	stop := showProgress(cmd.ErrOrStderr(), "Simulating", func() float64 {
		return float64(simulated.Load()) / float64(t.Duration) / float64(len(contenders))
	})
	runs, err := s.simulate(cmd.Context(), contenders, t, func(passed time.Duration) { simulated.Add(int64(passed)) })
	stop()
	if err != nil {
		return err
	}
	whole := report.Page(t, s.interval, runs)
	faults := []error{s.print(cmd.OutOrStdout(), whole, runs), s.writeReport(whole)}
	for _, run := range runs {
		if err := report.AllRefused(run.Result); err != nil && len(runs) > 1 {
			faults = append(faults, fmt.Errorf("%s: %w", page.Printable(run.Name), err))
		} else {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func (s *simulation) print(out io.Writer, whole *page.Page, runs []report.Run) error {
	if !s.json {
		return whole.WriteText(out)
	}
	for _, note := range whole.Notes {
		s.log.Warn(note)
	}
	for _, run := range runs {
		if err := json.NewEncoder(out).Encode(run); err != nil {
			return err
		}
	}
	return nil
}

func hourOrDay(t traffic.Traffic) traffic.Traffic {
	if t.Duration = time.Hour; len(t.Population.Daily) > 0 {
		t.Duration = 24 * time.Hour
	}
	return t
}

func (s *simulation) contenders(cmd *cobra.Command) (all []contender, err error) {
	orDefault := func(given []string) []string {
		if len(given) == 0 {
			return []string{""}
		}
		return given
	}
	for _, path := range orDefault(s.configs) {
		for _, id := range orDefault(s.playlists) {
			for _, function := range orDefault(s.functions) {
				config, p, err := choosePlaylist(cmd, path, id, function)
				if err != nil {
					return nil, err
				}
				run := report.Run{Config: path, Playlist: p.ID, Function: p.Function, Settings: p}
				all = append(all, contender{run, config})
			}
		}
	}
	if len(all) > page.Colours {
		return nil, fmt.Errorf("those configs, playlists and functions make %d runs; at most %d can be compared", len(all), page.Colours)
	}
	for i := range all {
		all[i].Name = s.name(all[i].Run)
		if slices.ContainsFunc(all[:i], func(earlier contender) bool { return earlier.Name == all[i].Name }) {
			return nil, fmt.Errorf("%s is given twice", page.Printable(all[i].Name))
		}
	}
	return all, nil
}

// name is made of what differs between the runs.
func (s *simulation) name(run report.Run) string {
	var parts []string
	if len(s.configs) > 1 {
		short := filepath.Base(run.Config)
		if slices.ContainsFunc(s.configs, func(other string) bool { return other != run.Config && filepath.Base(other) == short }) {
			short = run.Config
		}
		parts = append(parts, short)
	}
	if len(s.playlists) > 1 {
		parts = append(parts, run.Playlist)
	}
	if len(s.functions) > 1 || len(parts) == 0 {
		parts = append(parts, run.Function)
	}
	return strings.Join(parts, " ")
}

func (s *simulation) simulate(ctx context.Context, contenders []contender, t traffic.Traffic, progress func(time.Duration)) ([]report.Run, error) {
	runs := make([]report.Run, len(contenders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var queryAddress sync.Mutex
	for i, c := range contenders {
		group.Go(func() error {
			if _, _, outside := c.Settings.FunctionAddress(); outside {
				queryAddress.Lock()
				defer queryAddress.Unlock()
			}
			scenario, stop, err := s.scenario(ctx, c.config, c.Settings, t)
			if err != nil {
				return err
			}
			defer stop()
			scenario.Progress = progress
			c.Result, err = sim.Run(ctx, scenario)
			runs[i] = c.Run
			return err
		})
	}
	return runs, group.Wait()
}
