package rulesets

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/batch"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/mmftest"
	"github.com/lineup-mm/lineup/mmf/widening"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var functions = map[string]mmf.Function{"widening": widening.New(), "fifo": fifo.New(), "batch": batch.New()}

// ruleSetFunctions leaves out batch, which hands a rule set to widening. TestBatchIsWideningUnderARuleSet holds it to that.
var ruleSetFunctions = []string{"widening", "fifo"}

// subject is one rule set, read both by the naive evaluator and by Lineup.
type subject struct {
	*spec
	text     []byte
	playlist *playlist.Playlist
}

func readSubject(t *testing.T, name string, text []byte) subject {
	t.Helper()
	p, err := playlist.ParseRuleSet("test", name, text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	s, err := readSpec(text)
	if err != nil {
		t.Fatal(err)
	}
	return subject{s, text, p}
}

func forEachFile(t *testing.T, test func(*testing.T, subject)) {
	for _, folder := range []string{"testdata", os.Getenv("LINEUP_TEST_RULESETS")} {
		if folder == "" {
			continue
		}
		paths, err := filepath.Glob(filepath.Join(folder, "*.json"))
		if len(paths) == 0 {
			t.Fatalf("no rule sets in %s (%v)", folder, err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				test(t, readSubject(t, path, text))
			})
		}
	}
}

// seeds scales a number of cases by LINEUP_TEST_DEPTH, for a longer hunt than the suite has time for. -short runs a fifth.
func seeds(usual int) int {
	if testing.Short() {
		usual = (usual + 4) / 5
	}
	depth := 1
	_, _ = fmt.Sscan(os.Getenv("LINEUP_TEST_DEPTH"), &depth)
	return usual * depth
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 8)) }

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// run makes a pass, and holds it to the promises of every function.
func run(t *testing.T, function string, pass mmf.Pass) []mmf.Proposal {
	t.Helper()
	proposals, err := functions[function].Match(t.Context(), pass)
	if err == nil {
		err = mmftest.Verify(pass, proposals)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", function, err, pass.Playlist.Encode(), showTickets(pass.Tickets))
	}
	return proposals
}

func showTickets(tickets []*mmf.Ticket) string {
	var out strings.Builder
	for _, t := range tickets[:min(len(tickets), 24)] {
		fmt.Fprintf(&out, "\n  %s, waited %v:", t.ID, noon.Sub(t.QueuedAt))
		for _, player := range t.Players {
			values := map[string]string{}
			for name, a := range player.Attributes {
				values[name] = fmt.Sprint([]string{"", fmt.Sprint(a.Number), a.String, fmt.Sprint(a.Strings), fmt.Sprint(a.Numbers)}[a.Kind])
			}
			text, _ := json.Marshal(values)
			fmt.Fprintf(&out, " %s%s%v%v", player.ID, text, player.Latency, player.Roles)
		}
	}
	return out.String()
}

func show(proposal mmf.Proposal) string {
	text := fmt.Sprintf("\nin region %q", proposal.Region)
	if open := proposal.Joins; open != nil {
		text += fmt.Sprintf(", open for %v", noon.Sub(open.OpenedAt))
		for _, side := range open.Sides {
			text += "\n" + side.Name + " has" + showTickets(side.Tickets)
		}
	}
	for _, side := range proposal.Sides {
		text += "\n" + side.Name + " gets" + showTickets(side.Tickets)
	}
	return text
}
