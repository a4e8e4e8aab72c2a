package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/poolfile"
	"github.com/lineup-mm/lineup/internal/remotefn"
	"github.com/lineup-mm/lineup/mmf"
)

// offlineNow is the time of an offline pass. It is fixed so that the same pool always gives the same matches.
var offlineNow = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type matchCommand struct {
	log                                              logrus.FieldLogger
	config, playlist, function, explain, queryListen string
	stats, json                                      bool
}

func matchCommands(log logrus.FieldLogger) []*cobra.Command {
	m := &matchCommand{log: log}
	cmd := &cobra.Command{
		Use:   "match --config FILE --playlist ID POOL",
		Short: "Run one pass of a match function over a file of tickets",
		Long: "Run one pass of a match function over a file of tickets, and print one JSON line for each match.\n\n" +
			"POOL has one ticket a line, and - is standard input:\n" +
			`  {"id":"t1","waited":12.5,"players":[{"id":"ada","rating":1512,"deviation":80,"latency":{"eu":31}}]}`,
		Example: "  lineup match --config lineup.yaml --playlist duel pool.jsonl\n" +
			"  lineup match --config lineup.yaml --playlist duel --explain t1 pool.jsonl",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one pool file, or - for standard input; see 'lineup match --help'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return m.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&m.config, "config", "", "the config `FILE`")
	flags.StringVar(&m.playlist, "playlist", "", "the playlist's `ID`; optional if the config has only one")
	flags.StringVar(&m.function, "function", "", "in place of the playlist's own function: "+matchFunctionChoices())
	flags.StringVar(&m.queryListen, "query-listen", "127.0.0.1:50503", "the `ADDRESS` at which an outside function finds the tickets")
	flags.BoolVar(&m.stats, "stats", false, "end standard error with a JSON line of counts and the pass's time")
	flags.StringVar(&m.explain, "explain", "", "say why the `TICKET` is waiting, in place of the matches")
	flags.BoolVar(&m.json, "json", false, "print the explanation as JSON")
	return []*cobra.Command{cmd}
}

func matchFunctionChoices() string {
	return strings.Join(slices.Sorted(maps.Keys(builtinFunctions())), ", ") + ", or the host:port of an Open Match function"
}

func (m *matchCommand) run(cmd *cobra.Command, pool string) error {
	config, p, err := m.choosePlaylist()
	if err != nil {
		return err
	}
	now := offlineNow
	if _, _, outside := p.FunctionAddress(); outside {
		now = time.Now() // an outside function has its own clock
	} else if builtinFunctions()[p.Function] == nil {
		return fmt.Errorf("the function is %q; it must be %s", p.Function, matchFunctionChoices())
	}
	if m.explain != "" && p.Function != "widening" {
		return fmt.Errorf("--explain describes the widening function, and this pass would use %q; add --function widening", p.Function)
	}
	tickets, err := readPoolFile(pool, cmd.InOrStdin(), poolfile.Options{Playlist: p, Regions: config.Regions, Now: now})
	if err != nil {
		return err
	}
	pass := mmf.Pass{Playlist: p, Tickets: tickets, Now: now}
	if m.explain != "" {
		return m.printExplanation(cmd.Context(), cmd.OutOrStdout(), pass)
	}
	stats, err := m.printMatches(cmd.Context(), cmd.OutOrStdout(), pass)
	if err != nil || !m.stats {
		return err
	}
	return json.NewEncoder(cmd.ErrOrStderr()).Encode(stats)
}

// choosePlaylist returns a copy of the playlist, with the function that the flags ask for.
func (m *matchCommand) choosePlaylist() (*playlist.Config, *playlist.Playlist, error) {
	if m.config == "" {
		return nil, nil, errors.New("--config is required; see 'lineup match --help'")
	}
	config, err := playlist.Load(m.config, withBuiltinFunctions())
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	for _, p := range config.Playlists {
		ids = append(ids, p.ID)
	}
	if m.playlist == "" && len(ids) > 1 {
		return nil, nil, fmt.Errorf("--playlist is required; %s has %s", m.config, strings.Join(ids, ", "))
	}
	found := config.Playlist(cmp.Or(m.playlist, ids[0]))
	if found == nil {
		return nil, nil, fmt.Errorf("%s has no playlist %q; it has %s", m.config, m.playlist, strings.Join(ids, ", "))
	}
	p := *found
	p.Function = cmp.Or(m.function, p.Function)
	return config, &p, nil
}

func readPoolFile(path string, stdin io.Reader, options poolfile.Options) ([]*mmf.Ticket, error) {
	if path == "-" {
		return poolfile.Read("standard input", stdin, options)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return poolfile.Read(path, file, options)
}

type passStats struct {
	Tickets        int     `json:"tickets"`
	Matches        int     `json:"matches"`
	TicketsMatched int     `json:"tickets_matched"`
	PassMillis     float64 `json:"pass_ms"`
}

func (m *matchCommand) printMatches(ctx context.Context, out io.Writer, pass mmf.Pass) (passStats, error) {
	function := builtinFunctions()[pass.Playlist.Function]
	if function == nil {
		// It passes on only the proposals that rules.Check accepts, and logs the others.
		outside, stop, err := remotefn.Start(ctx, m.log, pass.Playlist.Function, m.queryListen)
		if err != nil {
			return passStats{}, err
		}
		defer stop()
		function = outside
	}
	start := time.Now()
	proposals, err := function.Match(ctx, pass)
	stats := passStats{Tickets: len(pass.Tickets), Matches: len(proposals), PassMillis: float64(time.Since(start).Microseconds()) / 1000}
	if err != nil {
		return stats, err
	}
	for _, proposal := range proposals {
		for _, side := range proposal.Sides {
			stats.TicketsMatched += len(side.Tickets)
		}
	}
	if err := poolfile.WriteMatches(out, pass, proposals); err != nil {
		return stats, err
	}
	if ctx.Err() != nil {
		return stats, fmt.Errorf("the pass was cut short: %w", context.Cause(ctx))
	}
	return stats, nil
}
