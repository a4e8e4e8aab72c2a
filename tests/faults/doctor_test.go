package faults

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// examine runs the command against real processes. Package doctor's own tests have each fault by itself.
func examine(t *testing.T) {
	d := rig.Start(t, rig.Options{Setup: rig.Services, Config: config, Redis: []redistest.Option{redistest.AppendOnly()}})
	expect := func(want string, args ...string) {
		t.Helper()
		if rig.OutsideEvaluator() {
			want = strings.TrimSpace(want + " evaluator")
		}
		output, status := rig.Run(t, rig.Command{
			Args: append([]string{"doctor", "--open-match", d.OpenMatch, "--mmf", d.Process("mmf").GRPC, "--ratings", d.Process("ratingsvc").GRPC}, args...),
			Env:  []string{"LINEUP_CONFIG=" + d.ConfigFile, "LINEUP_REDIS=" + d.Redis.URL, "LINEUP_DEPLOYMENT=" + d.Name},
		})
		var faults []string
		for _, line := range regexp.MustCompile(`(?m)^FAULT +(\w+)`).FindAllStringSubmatch(output, -1) {
			faults = append(faults, line[1])
		}
		if t.Logf("lineup doctor %s\n%s", args, output); strings.Join(faults, " ") != want || status != min(len(faults), 1) {
			t.Errorf("it exited with %d, and should have found faults with %q", status, want)
		}
	}
	expect("")

	secretless := filepath.Join(t.TempDir(), "lineup.yaml")
	text := `{playlists: [{id: duel, teams: {size: 1}}], allocator: {type: webhook, url: "https://allocator.invalid", secret_file: missing}}`
	if err := os.WriteFile(secretless, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := d.Redis.Client().ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err(); err != nil {
		t.Fatal(err)
	}
	d.Process("ratingsvc").Kill()
	expect("allocators redis ratings", "--config", secretless)
}
