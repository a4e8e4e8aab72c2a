package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/sim/report"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// inSimulationFolder moves to a folder with some configs, populations and a recording.
func inSimulationFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.yaml":        "playlists: [{id: duel, teams: {count: 2, size: 1}}]",
		"b.yaml":        "playlists: [{id: duel, teams: {count: 2, size: 1}, skill: {start: 10, per_second: 1}}]",
		"players.yaml":  "parties: {1: 9, 2: 1}\nregions: [{id: <b>eu</b>}, {id: us}]",
		"smurfs.yaml":   "returning: {players: 50, game: 10s, smurfs: {players: 4, skill: 9000}}",
		"shared.yaml":   "queues: [{playlists: [duel, trio]}]",
		"d.yaml":        "playlists: [{id: duel, teams: {count: 2, size: 1}, skill: {target_wait: 20s}}, {id: trio, teams: {size: 3}}, {id: spare, teams: {size: 2}}]",
		"pairs.yaml":    "parties: {2: 1}",
		"c.yaml":        "playlists: [{id: pairs, teams: {count: 2, size: 2}}, {id: ruled, ruleset: {playerAttributes: [{name: mode, type: string}], teams: [{name: all, minPlayers: 2, maxPlayers: 2}]}}]",
		"tickets.jsonl": matchTestPool,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func simulatedRuns(t *testing.T, args string) (runs []report.Run) {
	t.Helper()
	out, _, err := runLine(t, "simulate --json "+args)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out) {
		runs = append(runs, report.Run{})
		if err := json.Unmarshal([]byte(line), &runs[len(runs)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return runs
}

func TestSimulateReplaysAPoolFile(t *testing.T) {
	inSimulationFolder(t)
	out, _, err := runLine(t, "simulate --config a.yaml --tickets tickets.jsonl --json")
	// t1 comes at 0 and meets t3 at 11.5. At 13, t2 and t4 have waited 2.5 and 0.5.
	for _, want := range []string{`"still_waiting":2,"mean_wait":3.625,`, `"p99_wait":11.5,`, `"mean_spread":0,`} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("got %s and %v, want %s", out, err, want)
		}
	}
}

func TestTrueSkillIsReportedOnlyWhereItIsKnown(t *testing.T) {
	inSimulationFolder(t)
	for traffic, known := range map[string]bool{"--rate 1 --duration 1m": true, "--tickets tickets.jsonl": false} {
		for format, figure := range map[string]string{"": "True spread  True gap", "--json": `"mean_true_gap":`} {
			out, _, err := runLine(t, "simulate --config a.yaml --config b.yaml --report r.html "+traffic+" "+format)
			html, _ := os.ReadFile("r.html")
			if err != nil || strings.Contains(out, figure) != known || strings.Contains(string(html), "True skill spread") != known {
				t.Errorf("%s %s: got %s and %v", traffic, format, out, err)
			}
		}
	}
}

func TestSmurfsWhoNeverPlaceAreGivenNoTime(t *testing.T) {
	inSimulationFolder(t)
	const args = "simulate --config a.yaml --population smurfs.yaml --rate 1 --duration 5m"
	out, _, err := runLine(t, args)
	for _, want := range []string{"Within two", "widening  0 of 4      –          –     –         –", "Smurfs not placed by the end: 4."} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("got %s and %v, want %s", out, err, want)
		}
	}
	if out, _, err := runLine(t, args+" --json"); err != nil || !strings.Contains(out, `"placed":0,"unseen":0,"unplaced_games":`) {
		t.Errorf("got %s and %v", out, err)
	}
}

func TestSimulateComparesOnTheSameArrivals(t *testing.T) {
	inSimulationFolder(t)
	const traffic = " --rate 2 --duration 5m"
	runs := simulatedRuns(t, "--config a.yaml --config b.yaml --function widening,fifo"+traffic)
	if len(runs) != 4 || runs[2].Name != "b.yaml widening" || runs[2].MeanSpread >= runs[0].MeanSpread {
		t.Fatalf("got %+v", runs)
	}
	if diff := cmp.Diff(simulatedRuns(t, "--config b.yaml"+traffic)[0].Result, runs[2].Result) + cmp.Diff(runs[1].Result, runs[3].Result); diff != "" {
		t.Error(diff)
	}
}

func TestSimulateEndsAComparisonWithAVerdict(t *testing.T) {
	inSimulationFolder(t)
	out, _, err := runLine(t, "simulate --config a.yaml --config b.yaml --rate 2 --duration 30m --report r.html")
	html, _ := os.ReadFile("r.html")
	for _, want := range []string{"Against a.yaml, b.yaml has closer matches", "but longer waits", "skill.start", "Skill window"} {
		if err != nil || !strings.Contains(out, want) || !strings.Contains(string(html), want) {
			t.Errorf("got %s and %v, want %s there and in the page", out, err, want)
		}
	}
}

func TestSimulateRunsOutsideFunctionsBesideABuiltInOne(t *testing.T) {
	inSimulationFolder(t)
	query, functions := coretest.FreeAddress(t), "widening"
	for range 2 {
		functions += "," + coretest.Serve(t, func(s grpc.ServiceRegistrar) {
			server.Register(s, server.Options{Functions: map[string]mmf.Function{"": widening.New()}, Query: coretest.Dial(t, query)})
		})
	}
	runs := simulatedRuns(t, "--config a.yaml --rate 2 --duration 1m --query-listen "+query+" --function "+functions)
	if diff := cmp.Diff(runs[0].Result, runs[1].Result) + cmp.Diff(runs[0].Result, runs[2].Result); diff != "" || runs[0].Matches == 0 {
		t.Error(runs[0].Matches, diff)
	}
}

func TestATakenQueryAddressIsReportedWithItsRemedy(t *testing.T) {
	inSimulationFolder(t)
	taken := coretest.Serve(t, func(grpc.ServiceRegistrar) {})
	for _, command := range []string{"simulate --rate 1", "match tickets.jsonl"} {
		_, _, err := runLine(t, command+" --config a.yaml --function "+taken+" --query-listen "+taken)
		if err == nil || !strings.Contains(err.Error(), "give --query-listen and the function another address") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestSimulateWritesTablesAndAPage(t *testing.T) {
	inSimulationFolder(t)
	out, _, err := runLine(t, "simulate --config a.yaml --population players.yaml --rate 2 --duration 5m --report r.html")
	if err != nil || !strings.Contains(out, "\n  <b>eu</b>  ") || !strings.Contains(out, "Tickets refused as larger than party.max_size") {
		t.Errorf("got %s and %v", out, err)
	}
	if html, err := os.ReadFile("r.html"); err != nil || !strings.Contains(string(html), "<dt>&lt;b&gt;eu&lt;/b&gt;</dt>") || !strings.Contains(string(html), "<polyline") {
		t.Errorf("got %s and %v", html, err)
	}
	if out, _, err := runLine(t, "simulate --config a.yaml --rate 0.0001 --duration 1s --report r.html"); err != nil || !strings.Contains(out, "No ticket entered the queue.") {
		t.Errorf("got %s and %v", out, err)
	}
}

func TestSimulateFailsWhenARunRefusesEveryTicket(t *testing.T) {
	inSimulationFolder(t)
	const refused = "every ticket was refused, so nothing was measured: "
	for args, want := range map[string]string{
		"--config a.yaml":                        refused + "a party is larger than party.max_size",
		"--config a.yaml --json":                 refused + "a party is larger than party.max_size",
		"--config c.yaml --playlist pairs,ruled": "ruled: " + refused + `player "p1": the attribute "mode" is missing`,
	} {
		out, _, err := runLine(t, "simulate --rate 1 --duration 1m --population pairs.yaml "+args)
		if out == "" || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %q and %v, want the figures and then %q", args, out, err, want)
		}
	}
}

func TestSimulateSaysHowManyCanReachNoRegion(t *testing.T) {
	const far = `{"id":"t1","players":[{"id":"a","latency":{"eu":400}}]}` + "\n"
	const why = "there is no region to which every player's latency is within the limit of 180 ms"
	args := strings.Fields("simulate --config ../../install/examples/default.yaml --playlist duel --tickets -")
	out, _, err := runLineup(t, far+`{"id":"t2","players":[{"id":"b"}]}`, args...)
	words := strings.Join(strings.Fields(out), " ")
	if err != nil || !strings.Contains(words, "Tickets refused because they can reach no region: 1.") || !strings.Contains(words, why) {
		t.Errorf("got %s and %v", out, err)
	}
	if _, _, err := runLineup(t, far, args...); err == nil || !strings.Contains(err.Error(), "nothing was measured: "+why) {
		t.Errorf("with nobody else, got %v", err)
	}
}

func TestSimulateSaysWhenBackfillWouldMatter(t *testing.T) {
	for example, want := range map[string]bool{"royale": true, "ranked": false} {
		out, _, err := runLine(t, "simulate --rate 1 --duration 2m --config ../../install/examples/"+example+".yaml")
		if err != nil || strings.Contains(out, "Backfill is not simulated") != want {
			t.Errorf("%s: got %s and %v", example, out, err)
		}
	}
}

func TestTunePrintsAConfigThatSimulateTakes(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	inSimulationFolder(t)
	const traffic = " --rate 1 --duration 10m --interval 4s"
	config, said, err := runLine(t, "tune --config a.yaml --target-p95 40s --report r.html"+traffic)
	if err != nil || !strings.Contains(said, "T tuned") || !strings.Contains(said, "True spread") || !strings.Contains(said, "The target is met.") {
		t.Fatalf("got %s and %v", said, err)
	}
	if err := os.WriteFile("tuned.yaml", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if runs := simulatedRuns(t, "--config a.yaml --config tuned.yaml --seed 50"+traffic); runs[1].MeanSpread > 0.7*runs[0].MeanSpread {
		t.Errorf("the spread went from %v to %v", runs[0].MeanSpread, runs[1].MeanSpread)
	}
	config, said, err = runLine(t, "tune --config a.yaml --target-p95 1s"+traffic)
	if err == nil || config != "" || !strings.Contains(said, "The target cannot be met at this traffic.") {
		t.Errorf("got %q, %s and %v", config, said, err)
	}
}

func TestSimulateAndTuneRefuse(t *testing.T) {
	inSimulationFolder(t)
	for args, want := range map[string]string{
		"simulate --rate 1":                                                     "--config is required; see 'lineup simulate --help'",
		"simulate --config a.yaml":                                              "--rate or --tickets is required",
		"simulate --config a.yaml --rate NaN":                                   "--rate is NaN",
		"simulate --config a.yaml --rate Inf":                                   "the most for one run",
		"simulate --config a.yaml --rate 1 --tickets tickets.jsonl":             "not both",
		"simulate --config a.yaml --rate 1 --duration 0s":                       "--duration is 0s",
		"simulate --config a.yaml --rate 1 --interval 1ns":                      "--interval is 1ns",
		"simulate --config a.yaml --rate 1 --function best":                     `the function is "best"`,
		"simulate --config a.yaml --rate 1 --function fifo,fifo":                "fifo is given twice",
		"simulate --config a.yaml --rate 1 --population b.yaml":                 "b.yaml:1: playlists: unknown key",
		"simulate --config a.yaml --rate 1 --report nowhere/r.html":             "--report: ",
		"simulate --config a.yaml --rate 1 --report ./a.yaml":                   "would overwrite a.yaml",
		"simulate --config a.yaml --rate 1 --report .":                          "--report is the folder .",
		"tune --config a.yaml --rate 1 --target-p95 9s --population pairs.yaml": "every ticket was refused",
		"tune --config a.yaml --rate 1":                                         "--target-p95, --target-mean or --target-p99 is required",
		"tune --config a.yaml --rate 1 --target-mean -1s":                       "--target-mean is -1s",
		"tune --config a.yaml --rate 1 --target-p95 45s --target-lost 5":        "--target-lost is 5",
		"tune --config a.yaml --tickets tickets.jsonl --target-p95 1000ms":      "half of the recording has only 2 tickets",
	} {
		if out, _, err := runLine(t, args); out != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q and %v, want an error with %q", args, out, err, want)
		}
	}
}

func TestSimulateRunsThePlaylistsOfAPopulationsQueuesTogether(t *testing.T) {
	inSimulationFolder(t)
	const shared = "--config d.yaml --population shared.yaml --rate 2 --duration 5m --playlist "
	runs := simulatedRuns(t, shared+"duel,trio")
	if duel, trio := runs[0], runs[1]; duel.Matched == 0 || trio.Matched == 0 || duel.MatchedElsewhere != trio.Matched || trio.MatchedElsewhere != duel.Matched {
		t.Errorf("the duel's tickets ended as %+v, and the trio's as %+v", duel.Tally, trio.Tally)
	}
	if _, _, err := runLine(t, "simulate "+shared+"spare"); err == nil || !strings.Contains(err.Error(), `none of its queues has playlist "spare"`) {
		t.Errorf("a playlist that no ticket enters gives %v", err)
	}
}
