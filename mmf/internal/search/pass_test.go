package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/mmftest"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	medicASide = `rules: [{name: Medic, type: collection, operation: contains, measurements: "teams[*].players.attributes[class]", referenceValue: medic, minCount: 1}]`
	allNight   = `rules: [{name: Night, type: collection, operation: contains, measurements: "flatten(teams[*].players.attributes[time])", referenceValue: night, minCount: 8}]`
)

// functions are the two orders in which a search is given its candidates.
var functions = map[string]mmf.Function{"widening": widening.New(), "fifo": fifo.New()}

func run(t *testing.T, function mmf.Function, pass mmf.Pass) []mmf.Proposal {
	t.Helper()
	proposals, err := function.Match(t.Context(), pass)
	if err == nil {
		err = mmftest.Verify(pass, proposals)
	}
	if err != nil {
		t.Fatal(err)
	}
	return proposals
}

func TestOnePassFindsScarcePlayersBehindACrowd(t *testing.T) {
	for _, c := range []struct {
		name, keys, tickets string
		want                int
	}{
		{"8 by night after 24 by day", ruleSet(squads(2, 4), allNight), fixture.Many(24, "d", "9s") + fixture.Many(8, "n", "time=night"), 1},
		{"7 by night", ruleSet(squads(2, 4), allNight), fixture.Many(24, "d", "9s") + fixture.Many(7, "n", "time=night"), 0},
		{"2 medics after 100 gunners", ruleSet(squads(2, 5), medicASide), fixture.Many(100, "g", "9s") + fixture.Many(2, "m", "class=medic"), 1},
		{"2 medics in one party", ruleSet(squads(2, 5), medicASide), fixture.Many(100, "g", "9s") + "M x2 class=medic", 0},
		{"a medic for each of 25 squads", ruleSet(squads(25, 4), medicASide), fixture.Many(1000, "g", "9s") + fixture.Many(50, "m", "class=medic"), 2},
		{"a medic short for 25 squads", ruleSet(squads(25, 4), medicASide), fixture.Many(1000, "g", "9s") + fixture.Many(24, "m", "class=medic"), 0},
	} {
		for name, function := range functions {
			if got := len(run(t, function, fixture.Pass(t, c.keys, c.tickets))); got != c.want {
				t.Errorf("%s, under %s: got %d matches, want %d", c.name, name, got, c.want)
			}
		}
	}
}

func TestScatteredMedicsAreNotWasted(t *testing.T) {
	pass := fixture.Pass(t, ruleSet(squads(2, 5), medicASide), fixture.Many(20_000, "g", "")+fixture.Many(200, "m", "class=medic"))
	rng := rand.New(rand.NewPCG(1, 1))
	for _, ticket := range pass.Tickets {
		ticket.QueuedAt = pass.Now.Add(-time.Duration(rng.Int64N(int64(time.Minute))))
		ticket.Players[0].Rating += 300 * rng.NormFloat64()
	}
	for name, function := range functions {
		if got := len(run(t, function, pass)); got < 95 {
			t.Errorf("%s: 200 medics make %d matches, want nearly 100", name, got)
		}
	}
}

// headcounts writes each proposal as its sides' names and players.
func headcounts(proposals []mmf.Proposal) string {
	var words []string
	for _, proposal := range proposals {
		for _, side := range proposal.Sides {
			words = append(words, fmt.Sprintf("%s %d", side.Name, len(side.Tickets)))
		}
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

func TestATeamWhoseMinimumIsZeroMayBeEmpty(t *testing.T) {
	const crew = "{name: crew, minPlayers: 2, maxPlayers: 2}, "
	optional := ruleSet(crew+"{name: ghost, minPlayers: 0, maxPlayers: 2}", "")
	expands := ruleSet(crew+"{name: ghost, minPlayers: 2, maxPlayers: 2}",
		`expansions: [{target: "teams[ghost].minPlayers", steps: [{waitTimeSeconds: 30, value: 0}]}]`)
	both := ruleSet("{name: crew, minPlayers: 0, maxPlayers: 2}, {name: ghost, minPlayers: 0, maxPlayers: 2}", "")
	for _, c := range []struct{ keys, tickets, open, want string }{
		{optional, "A", "", ""},
		{optional, "A; B", "", "crew 2"},
		{optional, "A; B; C", "", "crew 2, ghost 1"},
		{optional, "A; B; C; D", "", "crew 2, ghost 2"},
		{optional, "A", "m: X; Y", "ghost 1"},
		{expands, "A 30s; B 29s", "", ""},
		{expands, "A 30s; B 30s", "", "crew 2"},
		{expands, "A 30s; B 30s; C 30s", "", "crew 2, ghost 1"},
		{expands, "A 30s; B 30s; C", "", "crew 2"},
		{both, "A", "", "crew 1"},
		{both, "A; B", "", "crew 1, ghost 1"},
	} {
		pass := fixture.Pass(t, c.keys, c.tickets)
		if c.open != "" {
			pass.Open = append(pass.Open, fixture.Open(t, pass, c.open))
		}
		// A function in another process gets its playlist in a profile.
		decoded, err := playlist.Decode(pass.Playlist.Encode())
		if err != nil {
			t.Fatal(err)
		}
		for _, pass.Playlist = range []*playlist.Playlist{pass.Playlist, decoded} {
			for name, function := range functions {
				if got := headcounts(run(t, function, pass)); got != c.want {
					t.Errorf("%s, under %s: got %q, want %q\n%s", c.tickets, name, got, c.want, pass.Playlist.Encode())
				}
			}
		}
	}
}

// Whoever suits the anchor under one branch leads a search into that branch, where there is no match.
func TestAMatchIsFoundUnderOneBranchOfAnOr(t *testing.T) {
	const every = "flatten(teams[*].players.attributes[%s])"
	keys := ruleSet(squads(2, 10), fmt.Sprintf(`rules: [{name: Class, type: comparison, operation: "=", measurements: "`+every+`"},
		{name: Level, type: batchDistance, batchAttribute: level, maxDistance: 17}, {name: Either, type: compound, statement: "or(Level, Class)"}]`, "class"))
	var tickets []string
	for n := range 400 {
		tickets = append(tickets, fmt.Sprintf("t%d %ds class=c%d level=#%d", n, 400-n, n%20, n))
	}
	if got := len(run(t, widening.New(), fixture.Pass(t, "timeout: 0s, "+keys, strings.Join(tickets, "; ")))); got != 20 {
		t.Errorf("20 classes of 20 make %d matches, want 20", got)
	}
}
