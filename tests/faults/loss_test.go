package faults

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestAnEmptiedRedisStopsEverythingUntilItIsMended(t *testing.T) {
	redistest.RequireReal(t)
	rig.Parallel(t)
	d := rig.Start(t, rig.Options{Setup: rig.Services, Config: config})
	client, export := d.Client(t), filepath.Join(t.TempDir(), "ratings.jsonl")
	users := []*rig.Process{d.Process("frontend"), d.Process("director"), d.Process("ratingsvc")}
	run := func(wantStatus int, says string, args ...string) {
		t.Helper()
		output, got := rig.Run(t, rig.Command{Args: args, Env: []string{"LINEUP_REDIS=" + d.Redis.URL, "LINEUP_DEPLOYMENT=" + d.Name}})
		if got != wantStatus || !strings.Contains(output, says) {
			t.Fatalf("%q exited with %d, want %d and %q:\n%s", args, got, wantStatus, says, output)
		}
	}
	await := func(ready int, lost float64) {
		t.Helper()
		for _, p := range users {
			rig.Await(t, p.Name+" to be "+http.StatusText(ready), func() bool {
				return p.Probe("/readyz") == ready && p.Metric("lineup_store_trouble", `kind="lost"`) == lost
			})
		}
	}
	empty := func() {
		if err := d.Redis.Client().FlushAll(t.Context()).Err(); err != nil {
			t.Fatal(err)
		}
	}
	rig.Call(t, client.RateResult, rig.Result("duel", "first", []string{"ada"}, []string{"bo"}))
	run(0, "Exported", "ratings", "export", export)

	empty()
	second := rig.Result("duel", "second", []string{"ada"}, []string{"bo"})
	if _, err := client.RateResult(t.Context(), second); status.Code(err) != codes.Unavailable {
		t.Fatalf("a result for an empty Redis: %v", err)
	}
	await(http.StatusServiceUnavailable, 1)
	if _, reply := client.HTTP(http.MethodGet, "/readyz", ""); !strings.Contains(reply, "lineup start-afresh") {
		t.Errorf("/readyz says %q", reply)
	}
	run(1, "has lost", "ratings", "export", export)
	run(0, "now go on", "ratings", "import", export)
	await(http.StatusOK, 0)
	rig.Call(t, client.RateResult, second)
	rig.Equal(t, "ada's games", client.Rating("duel", "ada").Games, 2)

	// This time no process sees it happen, and only the copy of a ticket in Open Match tells of it.
	client.Queue("duel", "cy")
	rig.Await(t, "the ticket's copy", func() bool {
		return d.Redis.Client().ZCard(t.Context(), "lineup:{"+d.Name+":matchmaking}i:copies").Val() == 1
	})
	for _, p := range users {
		p.Kill()
	}
	empty()
	users[2].Restart()
	users[1].Restart()
	users[0].Restart()
	await(http.StatusServiceUnavailable, 1)
	run(0, "now go on", "start-afresh")
	await(http.StatusOK, 0)
	client = d.Client(t)
	rig.Sent(client.Queue("canary", "cy"), client.Queue("canary", "di"))
}
