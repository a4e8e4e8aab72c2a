package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestPlayedMatchesFeedTheBacktestAndTheSimulator(t *testing.T) {
	rig.Parallel(t)
	t.Run("the data folder", func(t *testing.T) { exportWhileServing(t, "data", t.TempDir()) })
	t.Run("postgres", func(t *testing.T) { exportWhileServing(t, "archive", archivetest.StartPostgres(t).URL) })
}

func exportWhileServing(t *testing.T, flag, value string) {
	const keys = twos + ", accept: {timeout: 0s}, skill: {start: 5000}, quality: {start: 0}, roles: {tank: 1, healer: 1}, rating: {scores: true, placement_games: 3, tiers: [{name: Wood}, {name: Gold, from: 3000}]}"
	d := rig.Start(t, rig.Options{Config: "playlists: [{id: twos, " + keys + "}, {id: cup, " + twos + ", rating: {shares: twos}}]", Flags: map[string]string{flag: value}})
	c, folder, source := d.Client(t), t.TempDir(), "--"+flag+"="+value
	history, recording := filepath.Join(folder, "history.csv"), filepath.Join(folder, "tickets.jsonl")
	run := func(wantStatus int, args ...string) string {
		t.Helper()
		output, status := rig.Run(t, rig.Command{Args: args})
		if status != wantStatus {
			t.Fatalf("%q exited with %d:\n%s", args, status, output)
		}
		return output
	}
	read := func(path string) string {
		text, _ := os.ReadFile(path) // A missing file fails what is expected of it.
		return string(text)
	}
	expect := func(text string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%q is not in:\n%s", part, text)
			}
		}
	}
	queue := func(ids ...string) *rig.Ticket {
		players := rig.Players(ids...)
		for _, p := range players {
			p.Latency, p.Roles = map[string]float64{"eu": 31}, []string{"tank", "healer"}
			p.Attributes = map[string]*structpb.Value{"build": structpb.NewNumberValue(7)}
		}
		return c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"twos"}, Players: players})
	}

	const matches = 4
	red, blue := []string{"=ada()", " bo, \"Zoë\""}, []string{"cy", "di"}
	var first *lineupv1.Ticket
	var beforeLast time.Time
	want := map[string]*lineupv1.Rating{}
	for i := range matches {
		party := queue(red...)
		if i == 0 {
			first = party.Get()
		}
		result := rig.Result("twos", rig.Sent(party, queue(blue[0]), queue(blue[1])).Id, red, blue)
		result.Mode, result.Sides[0].Players[0].Score, result.Sides[0].Players[1].Score = "arena", new(12.5), new(-3.0)
		// A history cannot say what a leaver's team-mates were spared, so ratings are compared as they were before this.
		if i == matches-1 {
			result.Sides[1].Players[0].Participation, result.Sides[1].Players[0].Leaver = new(0.25), true
			for _, player := range append(red, blue...) {
				want[player] = c.Rating("twos", player)
			}
			beforeLast = party.Get().QueuedAt.AsTime()
		}
		rig.Call(t, c.RateResult, result)
	}
	queue("hasty").Cancel()
	const tickets = 3*matches + 1
	rig.Await(t, "the last ticket to be in the archive", func() bool {
		output, _ := rig.Run(t, rig.Command{Args: []string{"archive", "recording", source, "--playlist=twos", recording}})
		return strings.Contains(output, fmt.Sprintf("Exported tickets: %d.", tickets))
	})

	expect(read(recording), fmt.Sprintf(`{"id":%q,"at":%q,"players":[{"id":" bo, \"Zoë\"","rating":1500,"deviation":350,`+
		`"latency":{"eu":31},"attributes":{"build":7},"roles":["tank","healer"]},{"id":"=ada()"`, first.Id, first.QueuedAt.AsTime().Format(time.RFC3339Nano)), `"games":3,"streak":3,"tier":1`)
	// A simulated pass is slower than these, so a player may come back while they still wait.
	var simulated struct {
		Matches, Tickets int
		Refused          struct {
			Again int `json:"already_queued"`
		}
	}
	output := run(0, "simulate", "--config", d.ConfigFile, "--playlist=twos", "--tickets", recording, "--duration=1m", "--json", "--log-level=error")
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&simulated); err != nil || simulated.Matches == 0 || simulated.Tickets+simulated.Refused.Again != tickets {
		t.Errorf("the simulation should take %d tickets and make a match (%v): %s", tickets, err, output)
	}

	run(0, "archive", "history", source, "--playlist=twos", "--since=1d", history)
	expect(read(history), ",1,1,%3Dada%28%29,1,false,12.5,arena,true\n", ",2,2,cy,0.25,true,,arena,\n")
	expect(strings.Join(strings.Fields(run(0, "ratings", "backtest", "--json", history)), ""), `"matches":4,`, `"players":4,`)

	// Replayed elsewhere, the history gives everybody the rating that they had here.
	seeded := t.TempDir()
	run(0, "archive", "history", source, "--playlist=twos", "--until", beforeLast.Format(time.RFC3339Nano), history)
	run(0, "ratings", "replay", "--playlist=twos", "--config", d.ConfigFile, "--data", seeded, history)

	rig.Call(t, c.RateResult, rig.Result("cup", "final", []string{"ed", "flo"}, []string{"gus", "hal"}))
	rig.Await(t, "a history of both playlists", func() bool {
		both := run(0, "archive", "history", source, "--playlist=twos", "--playlist=cup")
		return strings.Contains(both, "\ncup/final,") && strings.Contains(both, fmt.Sprintf("results: %d.", matches+1))
	})
	expect(run(1, "archive", "recording", source, "--playlist=twos,cup"), "of one --playlist")

	rig.Call(t, c.ErasePlayer, &lineupv1.ErasePlayerRequest{PlayerId: "=ada()"})
	rig.Await(t, "the erasure to reach the history", func() bool {
		return strings.Count(run(0, "archive", "history", source, "--playlist=twos"), ",erased:") == matches
	})
	if output := run(0, "archive", "recording", source, "--playlist=twos"); strings.Contains(output, "ada(") || strings.Count(output, "Zoë") != matches {
		t.Errorf("the recording should have the party without its erased player:\n%s", output)
	}

	before, mistyped := read(history), filepath.Join(folder, "archvie.db")
	expect(run(1, "archive", "history", source, "--playlist=twos", "--until=2020-01-01", history), `no rated results of playlist "twos"`)
	rig.Equal(t, "the file after a failed export", read(history), before)
	expect(run(1, "archive", "history", "--archive=sqlite:"+mistyped, "--playlist=twos"), "there is no archive at")
	if _, err := os.Stat(mistyped); err == nil {
		t.Error("a mistyped path made an archive")
	}
	if flag == "data" {
		expect(run(1, "archive", "history", source, "--playlist=twos", filepath.Join(value, "archive.db")), "would overwrite")
		expect(run(0, "doctor", source, "--config", d.ConfigFile, "--deployment", d.Name), "archive     it answers")
	}

	serve := d.Process("serve")
	serve.Stop()
	run(0, "archive", "history", source, "--playlist=twos")
	serve.SetFlag("data", seeded)
	serve.SetFlag("archive", "none")
	serve.Restart()
	for player, live := range want {
		got := d.Client(t).Rating("twos", player)
		rig.Equal(t, player+"'s games and rating after a replay", fmt.Sprintf("%d %.2f", got.Games, got.Rating), fmt.Sprintf("%d %.2f", matches-1, live.Rating))
	}
}
