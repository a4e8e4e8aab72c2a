package cli

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

const ratingsHistory = `match_id,played_at,side,place,player_id
1,2024-01-01,a,W,ada
1,2024-01-01,b,L,bo
2,2024-01-01,a,W,ada
2,2024-01-01,b,L,bo
3,2024-01-02,a,L,ada
3,2024-01-02,b,L,bo
`

// runRatingsCommand returns standard output, and standard error with the command's error after it.
func runRatingsCommand(t *testing.T, stdin, args string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := runLineup(t, stdin, strings.Fields("ratings "+args)...)
	if err != nil {
		stderr += "error: " + err.Error()
	}
	return stdout, stderr
}

func TestRatingsCommandsFromReplayToErasure(t *testing.T) {
	t.Chdir(t.TempDir())
	const config = "playlists: [{id: duel, teams: {count: 2, size: 1}, rating: {tau: 0.9}}, {id: fun, teams: {count: 2, size: 1}, rating: {from: duel}}]"
	if err := os.WriteFile("lineup.yaml", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	more := ratingsHistory + "4,2024-01-03,a,W,cy\n4,2024-01-03,b,L,di\n"
	for _, step := range []struct{ stdin, args, want string }{
		{more + "5,soon,a,W,ed\n", "replay --playlist duel -", `error: standard input: line 10: played_at is "soon"`},
		{"", "export", `error: there is no store in the folder "lineup-data"`},
		{ratingsHistory, "replay -", "error: --playlist is required"},
		{ratingsHistory, "replay --playlist dual --config lineup.yaml -", `lineup.yaml has no playlist "dual"; it has duel, fun`},
		{ratingsHistory, "replay --playlist fun --config lineup.yaml -", "no ratings of its own"},
		{ratingsHistory, "replay --playlist duel --config lineup.yaml -", "Rating matches 100%"},
		{ratingsHistory, "replay --playlist duel -", `match "3" is left out: both sides lost`},
		{strings.Replace(more, "L,bo", "L,ed", 1), "replay --playlist duel -", `error: nothing was written: match "1" already has a different result`},
		{more, "replay --playlist duel -", "Matches rated: 1. Players in them: 2. Already in the store: 2."},
		{"", "export", `"tau":0.9`},
		{"", "set --playlist duel --rating 1900 ada", "rating 1900.0"},
		{"", "set --playlist duel --deviation 400 ada", "error: deviation: is 400"},
		{"", "season --playlist dual --start 2", `error: the store has no ratings for playlist "dual"`},
		{"", "season --playlist duel --keep 0.25", "need --start"},
		{"", "season --playlist duel --start 2 --keep 0.25", "is in season 2"},
		{"", "season --playlist duel --start 2 --keep 0.25", "is in season 2"},
		{"", "season --playlist duel --start 3 --at 2999-04-01", "error: --at is \"2999-04-01\"; it must be a time with its offset"},
		{"", "season --playlist duel --start 3 --at 2001-04-01T09:00:00Z", "which has passed"},
		{"", "season --playlist duel --start 3 --at 2999-04-01T09:00:00+02:00", "Season 3 starts at 2999-04-01T07:00:00Z"},
		{"", "season --playlist duel --cancel 3", "is in season 2. To start the next"},
		{"", "season --playlist duel --start 3 --at 2999-04-01T09:00:00Z", "give --cancel 3"},
		{"", "erase bo", `Erased "bo" from: duel.`},
		{"", "export all.jsonl", "Exported playlists: 1, players: 3, results: 3."},
		{"", "export --playlist dual all.jsonl", `error: the store has no ratings for playlist "dual"`},
		{"", "export lineup-data/lineup.db", "error: the export would overwrite the store"},
		{"", "import --data copy all.jsonl", "Imported playlists: 1, players: 3, results: 3."},
		{"", "set --data copy --playlist duel --games 0 ada", "rating 1600.0"},
		{"", "import --data copy all.jsonl", `error: nothing was imported: player "ada" is already in playlist "duel"`},
		{"{}", "import --data copy -", "error: nothing was imported: line 1"},
		{"", "sett", "error: unknown command"},
	} {
		out, errs := runRatingsCommand(t, step.stdin, step.args)
		if !strings.Contains(out+errs, step.want) {
			t.Fatalf("%s gave:\n%s%s\nwant: %s", step.args, out, errs, step.want)
		}
	}
}

func TestAFailedExportKeepsTheLastGoodOneBehindALink(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("monday.jsonl", []byte("good"), 0o600), os.Symlink("monday.jsonl", "latest.jsonl")); err != nil {
		t.Skip("needs links: ", err)
	}
	for _, step := range []struct {
		fault error
		want  string
	}{{errors.New("a result arrived"), "good"}, {nil, "new"}} {
		err := writeExportFile("latest.jsonl", func(out io.Writer) error {
			_, err := io.WriteString(out, "new")
			return errors.Join(err, step.fault)
		})
		if kept, _ := os.ReadFile("monday.jsonl"); string(kept) != step.want || !errors.Is(err, step.fault) {
			t.Errorf("the file has %q after %v, want %q", kept, err, step.want)
		}
	}
}

func TestRatingsBacktestOutput(t *testing.T) {
	out, errs := runRatingsCommand(t, ratingsHistory, "backtest --json -")
	var report struct {
		LogLoss  float64 `json:"log_loss"`
		Matches  int
		Warnings []string
	}
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(err, errs)
	}
	// After one win over bo, ada's chance against him is 0.7572.
	if math.Abs(report.LogLoss+math.Log(0.7572)) > 0.001 || report.Matches != 2 || len(report.Warnings) != 1 {
		t.Errorf("got %s", out)
	}

	out, _ = runRatingsCommand(t, ratingsHistory, "backtest --fit -")
	_, block, _ := strings.Cut(out, "\nrating:")
	pasted := "playlists:\n- id: duel\n  teams: {count: 2, size: 1}\n  rating:" + strings.ReplaceAll(block, "\n", "\n  ")
	if _, err := playlist.Parse("pasted", []byte(pasted)); err != nil || !strings.Contains(block, "period: 14d") {
		t.Errorf("the fitted settings do not paste into a config: %v\n%s", err, out)
	}
}
