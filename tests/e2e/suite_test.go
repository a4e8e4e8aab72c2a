package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// scenario is one case of the shared suite. Its id is also that of its own playlist.
type scenario struct {
	id string
	// keys are its playlist's, and second those of a further playlist, if it needs one.
	keys, second string
	run          func(*scene)
}

const (
	duel = "teams: {count: 2, size: 1}"
	twos = "teams: {count: 2, size: 2}"
)

// config returns a config file with the playlists, and with the one that PassCycle uses.
func config(playlists ...string) string {
	return rig.Metronome + strings.Join(playlists, "")
}

// playlist returns one entry of a config file. Unless the keys say otherwise, no ready check runs out on a slow machine.
func playlist(id, keys string) string {
	return fmt.Sprintf("  - {<<: {accept: {timeout: 10m}}, id: %s, %s}\n", id, keys)
}

// timedScenarios sit out some seconds of real time, and have calls to make before those are up.
var timedScenarios = []scenario{
	{id: "silence", keys: twos + ", " + shortCheck, second: "teams: {size: 3}", run: silentPlayerTakesTheirPartyOut},
	{id: "abandon-after", keys: "teams: {size: 4}, abandon_after: 5s", run: onlyTheUnwatchedTicketIsAbandoned},
	{id: "no-free-server", keys: duel + ", " + oneServer("busy", "300ms"), run: noFreeServerPunishesNobody},
}

func TestSuite(t *testing.T) {
	crowd := slices.Concat(pathScenarios, readyCheckScenarios, searchScenarios, serverScenarios, resultScenarios, partyScenarios, privateScenarios, playerScenarios)
	// The group ends before the package's other tests go on. Those that wait for room would otherwise use up -parallel.
	t.Run("on", func(t *testing.T) { rig.Each(t, sideBySide(crowd)) })
}

// In the suite's crowd their calls would queue behind the others', and every playlist would be passed over while they wait.
func TestDeadlines(t *testing.T) { rig.EachLight(t, sideBySide(timedScenarios)) }

// sideBySide runs the scenarios at once, on one deployment.
func sideBySide(scenarios []scenario) func(rig.T) {
	var playlists []string
	for _, c := range scenarios {
		playlists = append(playlists, playlist(c.id, c.keys))
		if c.second != "" {
			playlists = append(playlists, playlist(secondOf(c.id), c.second))
		}
	}
	return func(t rig.T) {
		d := t.Start(rig.Options{Config: config(playlists...)})
		for _, c := range scenarios {
			t.Run(c.id, func(t *testing.T) {
				t.Parallel()
				c.run(newScene(t, d, c.id))
			})
		}
	}
}

func secondOf(playlist string) string { return playlist + ".second" }
