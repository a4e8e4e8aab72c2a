package widening_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/mmftest"
	"github.com/lineup-mm/lineup/mmf/widening"
)

var seeds = flag.Uint64("seeds", 1500, "how many random pools to hold against the naive version")

func run(tb testing.TB, pass mmf.Pass) []mmf.Proposal {
	tb.Helper()
	proposals, err := widening.New().Match(tb.Context(), pass)
	if err != nil {
		tb.Fatal(err)
	}
	if err := mmftest.Verify(pass, proposals); err != nil {
		tb.Fatalf("%v\n%s", err, pass.Playlist.Encode())
	}
	return proposals
}

func matchedShare(pass mmf.Pass, proposals []mmf.Proposal) float64 {
	matched := 0
	for _, proposal := range proposals {
		matched += len(ticketsOf(proposal.Sides))
	}
	return float64(matched) / float64(len(pass.Tickets))
}

func TestKeepsThePromises(t *testing.T) {
	t.Parallel()
	if err := mmftest.Check(t.Context(), widening.New()); err != nil {
		t.Fatal(err)
	}
}

func TestAgreesWithTheNaiveVersion(t *testing.T) {
	t.Parallel()
	matches := 0
	for seed := range *seeds {
		rng := rand.New(rand.NewPCG(seed, 1))
		tickets := 1 + rng.IntN(10)
		if seed%150 == 0 {
			tickets = 15 // an anchor and the most candidates among which nothing may be missed
		}
		pass := poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), tickets)
		proposals := run(t, pass)
		if err := (naive{pass}).judge(proposals); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, pass.Playlist.Encode())
		}
		matches += len(proposals)
	}
	if uint64(matches) < *seeds/3 {
		t.Errorf("only %d matches in %d pools, which is too few to prove much", matches, *seeds)
	}
}

func TestInputOrderDoesNotMatter(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(2, 2))
	var passes []mmf.Pass
	for range 60 {
		passes = append(passes, poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), rng.IntN(400)))
	}
	for _, shape := range slices.Concat(poolgen.Standard(), poolgen.Hostile()) {
		passes = append(passes, shape.Pass(600, 1))
	}
	for n, pass := range passes {
		want := run(t, pass)
		rng.Shuffle(len(pass.Tickets), func(i, j int) { pass.Tickets[i], pass.Tickets[j] = pass.Tickets[j], pass.Tickets[i] })
		if !reflect.DeepEqual(run(t, pass), want) {
			t.Errorf("pool %d (%s) has other matches once shuffled", n, pass.Playlist.ID)
		}
	}
}

func TestLargePoolsAreMatchedWithinTheRamps(t *testing.T) {
	t.Parallel()
	for name, least := range map[string]float64{
		"duel": 0.99, "fives": 0.99, "world": 0.95, "mutual": 0.95, "launch-day": 0.95, "royale": 0.9,
		"outcasts": 0.99, "like-parties": 0.95, "armies": 0.85, "free-for-all": 0.9, "short-royale": 0.95,
	} {
		pass := poolgen.Named(name).Pass(10_000, 1)
		proposals, n := run(t, pass), naive{pass}
		if share := matchedShare(pass, proposals); share < least {
			t.Errorf("%s: matched %.3f of the tickets, want at least %g", name, share, least)
		}
		for _, proposal := range proposals {
			_, quality := n.measure(proposal.Sides)
			if !n.maySit(proposal.Anchor, ticketsOf(proposal.Sides), proposal.Region) || quality < n.floor(proposal.Anchor)-slack {
				t.Fatalf("%s: the match of %s is outside a ramp", name, proposal.Anchor.ID)
			}
		}
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	if *c.left--; *c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestAPassThatMeetsItsDeadlineReturnsWhatItHas(t *testing.T) {
	pass := poolgen.Named("fives").Pass(1000, 1)
	whole := run(t, pass)
	got, err := widening.New().Match(countdown{t.Context(), new(20)}, pass)
	if err != nil || len(got) == 0 || len(got) >= len(whole) || !reflect.DeepEqual(got, whole[:len(got)]) {
		t.Errorf("got %d proposals and error %v, want some of the first of %d", len(got), err, len(whole))
	}
}
