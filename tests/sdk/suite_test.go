package sdk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// scenario is one case that every client must pass. Its id is also that of its own playlist.
type scenario struct {
	id string
	// keys replace those of the usual playlist: a duel on a static server, whose ready check and latency limit allow for a slow machine.
	keys string
	run  func(*scene)
}

func (c scenario) playlist() string {
	const usual = "teams: {count: 2, size: 1}, accept: {timeout: 10m}, latency: {start: 9000}, allocator: {type: static, servers: [{address: %q, capacity: 9}]}"
	return fmt.Sprintf("  - {<<: {"+usual+"}, id: %s, %s}\n", addressOf(c.id), c.id, cmp.Or(c.keys, "backfill: manual"))
}

// addressOf names a playlist's game server. Nothing connects to it.
func addressOf(playlist string) string { return playlist + ".example.com:7777" }

func TestScenarios(t *testing.T) {
	scenarios := slices.Concat(searchScenarios, linkScenarios, partyScenarios, serverScenarios)
	var playlists strings.Builder
	for _, c := range scenarios {
		playlists.WriteString(c.playlist())
	}
	// Languages take turns, and the scenarios of one run side by side.
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			command := l.driver(t)
			site := startSite(t, playlists.String())
			// Each has a process or two, and some runtimes take much CPU to start.
			room := make(chan struct{}, 8)
			for _, c := range scenarios {
				t.Run(c.id, func(t *testing.T) {
					t.Parallel()
					room <- struct{}{}
					t.Cleanup(func() { <-room })
					c.run(&scene{&rig.Scene{TB: t, Client: site.Client(t).As(site.backendKey), Playlist: c.id}, site, command})
				})
			}
		})
	}
}
