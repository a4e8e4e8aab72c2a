package cli

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"
)

const scoredHistory = `match_id,played_at,side,won,player_id,score
1,2024-01-01,a,True,ada,30
1,2024-01-01,b,False,bo,10
2,2024-01-01,a,True,ada,25
2,2024-01-01,b,False,bo,5
`

// inFolderWithScoresConfig returns the flags that name a playlist with rating.scores.
func inFolderWithScoresConfig(t *testing.T) string {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("scores.yaml", []byte("playlists: [{id: scored, teams: {count: 2, size: 1}, rating: {scores: true}}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	return "--config scores.yaml --playlist scored"
}

func TestRatingsCommandsOnOtherLayoutsAndScores(t *testing.T) {
	scores := inFolderWithScoresConfig(t)
	junk := strings.Replace(scoredHistory, "30", "3-1", 1)
	for _, step := range []struct{ stdin, args, want, not string }{
		{"winner,loser\nada,bo\nbo,ada\nada,bo\n", "replay --playlist duel -", "Matches rated: 3. Players in them: 2. Already in the store: 0.", "score"},
		{"winner,loser\nbo,ada\nada,bo\nada,bo\nada,bo\n", "replay --playlist duel -", "Matches rated: 1. Players in them: 2. Already in the store: 3.", "score"},
		{scoredHistory, "replay --playlist duel -", "the playlist has no rating.scores", "error"},
		{junk, "replay --playlist duel -", "Already in the store: 2.", "error"},
		{junk, "replay " + scores + " -", `error: standard input: line 2: score is "3-1"`, "Matches"},
		{scoredHistory, "replay " + scores + " -", "Matches rated: 2.", "warning"},
		{junk, "backtest -", `warning: the scores are ignored: standard input: line 2: score is "3-1"`, "With scores"},
		{junk, "backtest " + scores + " -", `error: standard input: line 2: score is "3-1"`, "Matches"},
		{scoredHistory, "backtest -", "The file is too short to tell whether the score helps.", "warning"},
		{scoredHistory, "backtest --fit " + scores + " -", "period: 14d\n  scores: true\n", "warning"},
	} {
		out, errs := runRatingsCommand(t, step.stdin, step.args)
		if !strings.Contains(out+errs, step.want) || strings.Contains(out+errs, step.not) {
			t.Fatalf("%s gave:\n%s%s\nwant %q and no %q", step.args, out, errs, step.want, step.not)
		}
	}
}

func TestBacktestLeadsWithTheConfiguredSettings(t *testing.T) {
	type loss struct {
		LogLoss float64 `json:"log_loss"`
	}
	for _, flags := range []string{"", inFolderWithScoresConfig(t)} {
		var report struct {
			loss
			Scores struct {
				With, Without loss
				Change        float64 `json:"log_loss_change"`
				Verdict       string
			}
		}
		out, errs := runRatingsCommand(t, scoredHistory, "backtest --json "+flags+" -")
		if err := json.Unmarshal([]byte(out), &report); err != nil {
			t.Fatal(err, errs)
		}
		s, want := report.Scores, report.Scores.Without
		if flags != "" {
			want = s.With
		}
		if report.loss != want || s.Change == 0 || math.Abs(s.With.LogLoss-s.Without.LogLoss-s.Change) > 1e-12 || s.Verdict != "too_short" {
			t.Errorf("with %q, got %s", flags, out)
		}
	}
}
