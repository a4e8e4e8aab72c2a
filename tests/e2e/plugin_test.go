package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// buildPlugin builds the manual's example function in a module of its own, with no network.
func buildPlugin(t *testing.T) (program string) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a program")
	}
	needPrograms(t, "go")
	lineup, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, dir, "main.go", codeBlocks(t, readFile(t, repository+"/docs/functions.md"), "go")[0])
	// Given Lineup's own requirements, Go needs only the modules that built this test. A workspace would load the whole graph.
	const module = "github.com/lineup-mm/lineup"
	requirements := strings.Replace(readFile(t, repository+"/go.mod"), "module "+module, "module example.com/ladder", 1)
	writeFile(t, dir, "go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, lineup))
	writeFile(t, dir, "go.sum", readFile(t, repository+"/go.sum"))

	// With the flags of this test's own build, its packages are in the build cache already.
	build := exec.CommandContext(t.Context(), "go", "build", fmt.Sprint("-race=", rig.Race()), "-mod=readonly", "-ldflags=-s -w", "-o", "ladder", ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the plugin: %v\n%s", err, output)
	}
	return filepath.Join(dir, "ladder")
}

func TestPluginIsSwappedInWhileTicketsWait(t *testing.T) {
	program := buildPlugin(t)
	rig.EachLight(t, func(t rig.T) {
		const narrow = duel + ", skill: {limit: 100}"
		d := t.Start(rig.Options{Config: config(playlist("ladder", narrow))})
		s := newScene(t, d, "ladder")
		for name, rating := range map[string]float64{"first": 3000, "second": 2000, "third": 1000, "fourth": 0} {
			s.setRating(name, rating)
		}
		tickets := s.Solos("first", "third", "second", "fourth")
		rig.Await(t, "the tickets to be in the pool", func() bool {
			return !slices.ContainsFunc(tickets, func(ticket *rig.Ticket) bool {
				removed := s.explain(ticket).Removed
				return len(removed) != 1 || removed[0].Tickets != 3
			})
		})
		s.PassCycle()
		s.Untouched(tickets...)

		address := rig.Address(t)
		plugin := rig.Spawn(t, "ladder", rig.Command{
			Program: program, Args: []string{"--listen", address, "--om-query", d.OpenMatch}, Ready: "serving the match function",
		})
		d.SetConfig(config(playlist("ladder", fmt.Sprintf("%s, function: %q", narrow, address))))
		// The plugin pairs from the top rating down. Neither built-in function would make these matches.
		rig.Play(tickets[0], tickets[2])
		rig.Play(tickets[1], tickets[3])
		s.Unharmed(tickets...)
		plugin.Stop()
	})
}
