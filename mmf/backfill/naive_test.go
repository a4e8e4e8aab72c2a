package backfill_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/mmftest"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// outcome is what the rules fix about a join. Sides that are equally even may differ.
type outcome struct {
	tickets           []*mmf.Ticket // oldest first
	players, deserted int
	gap               float64
}

func outcomeOf(pass mmf.Pass, join mmf.Proposal) (o outcome) {
	var strengths []float64
	for _, side := range join.Joins.Sides {
		for _, joining := range join.Sides {
			if joining.Name == side.Name {
				o.tickets = append(o.tickets, joining.Tickets...)
				side.Tickets = slices.Concat(side.Tickets, joining.Tickets)
			}
		}
		if strength, ok := rules.MatchRating(pass.Playlist, &mmf.OpenMatch{Sides: []mmf.OpenSide{side}}); ok {
			strengths = append(strengths, strength)
		} else if !side.Optional {
			o.deserted++
		}
	}
	slices.SortFunc(o.tickets, rules.OldestFirst)
	o.players, o.gap = rules.Headcount(mmf.OpenSide{Tickets: o.tickets}), slices.Max(strengths)-slices.Min(strengths)
	return o
}

// naiveJoin tries every ticket on every side and on none, and asks rules.Check.
func naiveJoin(pass mmf.Pass, open *mmf.OpenMatch, suitable []*mmf.Ticket, floor float64) (best outcome) {
	join := mmf.Proposal{Joins: open, Region: open.Region}
	for _, side := range open.Sides {
		join.Sides = append(join.Sides, mmf.Side{Name: side.Name})
	}
	var try func(rest []*mmf.Ticket, players int)
	try = func(rest []*mmf.Ticket, players int) {
		if len(rest) == 0 {
			if players >= best.players && rules.Check(pass.Playlist, join, pass.Now) == nil && seating.Quality(pass.Playlist, rules.Together(open, join.Sides)) >= floor {
				o := outcomeOf(pass, join)
				if cmp.Or(best.players-o.players, slices.CompareFunc(o.tickets, best.tickets, rules.OldestFirst), o.deserted-best.deserted, cmp.Compare(o.gap, best.gap)) < 0 {
					best = o
				}
			}
			return
		}
		for i := range join.Sides {
			before := join.Sides[i].Tickets
			join.Sides[i].Tickets = append(slices.Clip(before), rest[0])
			if rules.Headcount(mmf.OpenSide{Tickets: join.Sides[i].Tickets}) <= open.Sides[i].Wanted {
				try(rest[1:], players+len(rest[0].Players))
			}
			join.Sides[i].Tickets = before
		}
		try(rest[1:], players)
	}
	try(suitable, 0)
	return best
}

func suits(pass mmf.Pass, window backfill.Window, open *mmf.OpenMatch, t *mmf.Ticket) bool {
	waited := pass.Now.Sub(t.QueuedAt)
	millis, reported := rules.Latency(t, open.Region)
	skill, rated := rules.MatchRating(pass.Playlist, open)
	return reported && !outmatches(pass, open, t) && millis <= pass.Playlist.Latency.At(waited) &&
		(window == nil || !rated || math.Abs(rules.Rating(pass.Playlist, t)-skill) <= window(waited))
}

// outmatches reports whether a party is larger than all in the match, and too much larger than all on some side.
func outmatches(pass mmf.Pass, open *mmf.OpenMatch, t *mmf.Ticket) (tooMuch bool) {
	ramp := pass.Playlist.Party.MaxMismatch
	for _, side := range open.Sides {
		lead := len(t.Players) - 1
		for _, held := range side.Tickets {
			lead = min(lead, len(t.Players)-len(held.Players))
		}
		if ramp == nil || lead <= 0 {
			return false
		}
		tooMuch = tooMuch || float64(lead) > ramp.At(pass.Now.Sub(open.OpenedAt))
	}
	return tooMuch
}

func longestOpenFirst(a, b *mmf.OpenMatch) int {
	return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), cmp.Compare(a.ID, b.ID))
}

func randomPass(seed, tickets, matches int) (mmf.Pass, backfill.Window, *rand.Rand) {
	rng := rand.New(rand.NewPCG(uint64(seed), 6))
	pass := poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), tickets)
	pass.Open = poolgen.RandomOpen(rng, pass, matches)
	if rng.IntN(3) == 0 {
		return pass, nil, rng
	}
	return pass, pass.Playlist.Skill.At, rng
}

func TestFillAgreesWithTryingEverything(t *testing.T) {
	joined := 0
	for seed := range 1500 {
		pass, window, _ := randomPass(seed, 1+seed%9, 1+seed%4)
		joins, rest := backfill.Fill(t.Context(), pass, window)
		if err := mmftest.Verify(pass, joins); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		left := slices.Clone(pass.Tickets)
		for _, open := range slices.SortedFunc(slices.Values(pass.Open), longestOpenFirst) {
			floor := 0.0
			if window != nil {
				floor = min(pass.Playlist.Quality.At(pass.Now.Sub(open.OpenedAt)), seating.Quality(pass.Playlist, rules.Together(open, nil))-1e-9)
			}
			want := naiveJoin(pass, open, slices.DeleteFunc(slices.Clone(left), func(t *mmf.Ticket) bool { return !suits(pass, window, open, t) }), floor)
			if want.players == 0 {
				continue
			}
			if len(joins) == 0 || joins[0].Joins != open {
				t.Fatalf("seed %d: %s could take %d players, and the next joins are %q", seed, open.ID, want.players, fixture.Matches(joins...))
			}
			bare, err := seating.Join(pass.Playlist, open, want.tickets, pass.Now)
			if err != nil {
				t.Fatalf("seed %d: seating.Join: %v", seed, err)
			}
			bestOfAll := naiveJoin(pass, open, want.tickets, 0) // seating.Join has no floor
			for i, join := range []mmf.Proposal{joins[0], bare} {
				want := []outcome{want, bestOfAll}[i]
				if got := outcomeOf(pass, join); !slices.Equal(got.tickets, want.tickets) || got.deserted != want.deserted || got.gap > want.gap+1e-3 {
					t.Fatalf("seed %d: %s got %q, which is %+v; want %+v", seed, open.ID, fixture.Matches(join), got, want)
				}
			}
			left = slices.DeleteFunc(left, func(t *mmf.Ticket) bool { return slices.Contains(want.tickets, t) })
			joins, joined = joins[1:], joined+1
		}
		if len(joins) > 0 || !slices.Equal(rest, left) {
			t.Fatalf("seed %d: %d joins too many, and %d tickets left where %d should be", seed, len(joins), len(rest), len(left))
		}
	}
	if joined < 500 {
		t.Errorf("only %d matches took anybody, so the pools test too little", joined)
	}
}

func TestLargePassesAreLegalAndIgnoreTheOrderOfTheirInput(t *testing.T) {
	for seed := range 150 {
		pass, window, rng := randomPass(seed, 4*seed, 1+seed/2)
		joins, _ := backfill.Fill(t.Context(), pass, window)
		if err := mmftest.Verify(pass, joins); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		rng.Shuffle(len(pass.Tickets), func(a, b int) { pass.Tickets[a], pass.Tickets[b] = pass.Tickets[b], pass.Tickets[a] })
		rng.Shuffle(len(pass.Open), func(a, b int) { pass.Open[a], pass.Open[b] = pass.Open[b], pass.Open[a] })
		if again, _ := backfill.Fill(t.Context(), pass, window); fixture.Matches(again...) != fixture.Matches(joins...) {
			t.Fatalf("seed %d: shuffling changed the joins", seed)
		}
	}
}

// Single seats need no search, so this holds the index to a plain scan at a size where its trees are tall.
func TestEachSeatGoesToTheOldestTicketThatSuitsIt(t *testing.T) {
	shape := poolgen.Shape{Name: "seats", Teams: poolgen.Named("duel").Teams, Regions: 3}
	pass, sides := shape.Pass(1500, 1), 0
	pass.Open = shape.Open(1800, 1, func(*rand.Rand) int { sides++; return sides % 2 })
	window := pass.Playlist.Skill.At
	pass.Playlist.Quality = playlist.Ramp{}
	joins, _ := backfill.Fill(t.Context(), pass, window)
	left := slices.SortedFunc(slices.Values(pass.Tickets), rules.OldestFirst)
	for _, open := range slices.SortedFunc(slices.Values(pass.Open), longestOpenFirst) {
		if at := slices.IndexFunc(left, func(t *mmf.Ticket) bool { return suits(pass, window, open, t) }); at >= 0 {
			if len(joins) == 0 || joins[0].Joins != open || joins[0].Anchor != left[at] {
				t.Fatalf("%s did not get %s", open.ID, left[at].ID)
			}
			joins, left = joins[1:], slices.Delete(left, at, at+1)
		}
	}
	if len(joins) > 0 {
		t.Errorf("%d joins too many", len(joins))
	}
}
