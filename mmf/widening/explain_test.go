package widening_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func explain(t *testing.T, pass mmf.Pass, id string) widening.Explanation {
	t.Helper()
	e, err := widening.Explain(t.Context(), pass, id)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestExplainCountsWhatEachRuleRemoved(t *testing.T) {
	got := explain(t, fixture.Pass(t, "teams: {size: 3}, match_on: [build]",
		"A 10s eu:30 na:200; B eu:30 x3; C eu:30 x4; D eu:30 build=8; E na:30; F eu:30 1900; G eu:30 avoid=A 1390; H eu:30 1600"), "A")
	want := widening.Explanation{
		Waited: 10 * time.Second, Rating: 1500, Window: 150, Ceiling: 100, Regions: []string{"eu"}, Floor: 0.56,
		Removed: []widening.Removal{
			{Rule: widening.Taken, Tickets: 1}, {Rule: widening.PartySizes, Tickets: 1}, {Rule: widening.MatchOn, Tickets: 1}, {Rule: widening.Latency, Tickets: 1}, {Rule: widening.Skill, Tickets: 1}, {Rule: widening.Avoid, Tickets: 1},
		},
		Candidates: 1, Blocker: widening.Avoid, Outlook: widening.MatchesLater, MatchIn: 40 * time.Second, // when H's window takes in F
	}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b float64) bool { return a-b < slack && b-a < slack })); diff != "" {
		t.Error(diff)
	}
}

func TestExplainNamesTheBlockerAndWhenItEnds(t *testing.T) {
	const later, never = widening.MatchesLater, widening.NeverMatches
	for _, c := range []struct {
		playlist, tickets string
		blocker           widening.Rule
		outlook           widening.Outlook
		in                time.Duration
	}{
		{duel, "A; B", "", widening.MatchesNow, 0},
		{duel, "A", widening.TooFewPlayers, never, 0},
		{duel, "A; B 1s; C 1s", widening.TooFewPlayers, never, 0},
		{"teams: {count: 2, size: 2, min_size: 1}, short_handed: {mode: bots, after: 45s}", "A 5s; B", widening.TooFewPlayers, later, 40 * time.Second},
		{fives, "A x2" + fixture.Many(9, "d", "x2"), widening.PartySizes, never, 0},
		{duel, "A x2; B", widening.PartySizes, never, 0},
		{duel + ", match_on: [build]", "A build=1; B build=2", widening.MatchOn, never, 0},
		{duel, "A eu:120; B eu:20", widening.Latency, later, 20 * time.Second},
		{duel, "A eu:20; B eu:120 5s", widening.Latency, later, 15 * time.Second},
		{duel, "A eu:181; B eu:20", widening.Latency, never, 0},
		{duel, "A eu:20; B na:20", widening.Latency, never, 0},
		{duel, "A 4s; B 1650", widening.Skill, later, 6 * time.Second},
		{duel, "A; B 1650 8s", widening.Skill, later, 2 * time.Second}, // as B's pick
		{duel + ", skill: {policy: mutual}", "A; B 1650 8s", widening.Skill, later, 10 * time.Second},
		{duel + ", skill: {limit: 140}", "A; B 1650", widening.Skill, never, 0},
		{duel, "A; B 1650; C 1760", widening.Skill, never, 0}, // B and C find each other first
		{duel + ", timeout: 8s", "A; B 1650", widening.Skill, widening.TimesOut, 0},
		{twos + ", party: {max_mismatch: {start: 0, per_second: 0.125, limit: 1}}", "A x2; B; C", widening.PartyMismatch, later, 8 * time.Second},
		{duel + ", no_rematch: 1m", "A met=B; B", widening.NoRematch, later, 50 * time.Second},
		{"teams: {size: 2}", "A; B avoid=A", widening.Avoid, never, 0},
		{duel + ", quality: {start: 0.9, limit: 0.9}", "A; B 1590", widening.Quality, never, 0},
	} {
		e := explain(t, fixture.Pass(t, c.playlist, c.tickets), "A")
		if e.Blocker != c.blocker || e.Outlook != c.outlook || e.MatchIn != c.in {
			t.Errorf("%s with %s: got %q, %s, %v; want %q, %s, %v", c.playlist, c.tickets, e.Blocker, e.Outlook, e.MatchIn, c.blocker, c.outlook, c.in)
		}
	}
}

func TestExplainAgreesWithThePass(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 3))
	for n := range 300 {
		pass := poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), 1+rng.IntN(10))
		e, others := explain(t, pass, "t0"), 0
		for _, removal := range e.Removed {
			others += removal.Tickets
		}
		matched := slices.ContainsFunc(run(t, pass), func(p mmf.Proposal) bool { return slices.Contains(ticketsOf(p.Sides), pass.Tickets[0]) })
		// In a pool this small the search misses nothing, so some rule is always to blame.
		if matched != (e.Outlook == widening.MatchesNow) || matched != (e.Blocker == "") || e.Blocker == widening.SearchEffort ||
			others+e.Candidates != len(pass.Tickets)-1 {
			t.Fatalf("pool %d: matched is %v, and the explanation is %+v", n, matched, e)
		}
	}
}

func TestExplainFails(t *testing.T) {
	pass := fixture.Pass(t, duel, "A; B")
	if _, err := widening.Explain(t.Context(), pass, "C"); !errors.Is(err, widening.ErrNoSuchTicket) {
		t.Errorf("for an unknown ticket: %v", err)
	}
	if _, err := widening.Explain(countdown{t.Context(), new(0)}, pass, "A"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past its deadline: %v", err)
	}
}
