package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestRatingsAreExportedBesideARunningServe(t *testing.T) {
	rig.Parallel(t)
	data, file := t.TempDir(), filepath.Join(t.TempDir(), "ratings.jsonl")
	d := rig.Start(t, rig.Options{Config: "playlists: [{id: duel, teams: {count: 2, size: 1}}]", Flags: map[string]string{"data": data}})
	rig.Call(t, d.Client(t).RateResult, rig.Result("duel", "m1", []string{"ada"}, []string{"bo"}))
	export := func(wantStatus int, want string, args ...string) string {
		t.Helper()
		output, status := rig.Run(t, rig.Command{Args: append([]string{"ratings", "export", "--data", data, file}, args...)})
		written, _ := os.ReadFile(file)
		if status != wantStatus || !strings.Contains(output, want) {
			t.Fatalf("the export exited with %d, want %d and %q:\n%s", status, wantStatus, want, output)
		}
		return string(written)
	}
	const counts = "Exported playlists: 1, players: 2, results: 1."
	live := export(0, counts)
	if export(1, `no ratings for playlist "dual"`, "--playlist", "dual") != live {
		t.Error("a failed export replaced the good one")
	}
	// A kill leaves the socket behind.
	d.Process("serve").Kill()
	if export(0, counts) != live {
		t.Error("the stopped store exports other bytes")
	}
	d.Process("serve").Restart()
	export(0, counts)
}
