package evaluator

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

func overlap(a, b Proposal) bool {
	for _, x := range a.Tickets {
		for _, y := range b.Tickets {
			if x.ID == y.ID || slices.ContainsFunc(x.Players, func(id string) bool { return slices.Contains(y.Players, id) }) {
				return true
			}
		}
	}
	return a.BackfillID != "" && a.BackfillID == b.BackfillID
}

func overlapping(p Proposal, among []Proposal) []Proposal {
	return slices.DeleteFunc(slices.Clone(among), func(other Proposal) bool { return !overlap(p, other) })
}

func fill(accepted, ranked []Proposal) []Proposal {
	for _, p := range ranked {
		if len(overlapping(p, accepted)) == 0 {
			accepted = append(accepted, p)
		}
	}
	return accepted
}

// onlyIn returns the queue times of the tickets that are in some and not in others.
func onlyIn(some, others []Proposal) (times []int64) {
	for _, p := range some {
		for _, ticket := range p.Tickets {
			if len(overlapping(Proposal{Tickets: []Ticket{{ID: ticket.ID}}}, others)) == 0 {
				times = append(times, ticket.QueuedAt.Unix())
			}
		}
	}
	return times
}

func naiveRanking(proposals []Proposal) []Proposal {
	rank := func(p Proposal) float64 {
		if p.HasScore {
			return p.Score
		}
		return -float64(slices.Min(onlyIn([]Proposal{p}, nil)))
	}
	return slices.SortedFunc(slices.Values(proposals), func(a, b Proposal) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Quality, a.Quality), cmp.Compare(a.ID, b.ID))
	})
}

// naive is Choose as its comment tells it, with no index.
func naive(ranked []Proposal) (accepted []Proposal, trades int) {
	greedy := fill(nil, ranked)
	accepted = slices.Clone(greedy)
	for _, one := range greedy {
		isOne := func(p Proposal) bool { return p.ID == one.ID }
		onlyOne := func(blockers []Proposal) bool { return len(blockers) == 1 && isOne(blockers[0]) }
		several := fill(nil, slices.DeleteFunc(slices.Clone(ranked), func(p Proposal) bool {
			return isOne(p) || p.HasScore || !onlyOne(overlapping(p, greedy)) || !onlyOne(overlapping(p, accepted))
		}))
		gained, lost := onlyIn(several, []Proposal{one}), onlyIn([]Proposal{one}, several)
		if !one.HasScore && len(several) > 1 && len(gained) > len(lost) && slices.Min(append(lost, math.MaxInt64)) >= slices.Max(gained) {
			accepted = append(slices.DeleteFunc(accepted, isOne), several...)
			trades++
		}
	}
	return fill(accepted, ranked), trades
}

func randomProposals(rng *rand.Rand, count, poolSize int) []Proposal {
	pool := make([]Ticket, poolSize)
	for i := range pool {
		pool[i] = Ticket{
			ID: "t" + strconv.Itoa(i), Players: []string{"p" + strconv.Itoa(rng.IntN(10*poolSize))},
			QueuedAt: time.Unix(1+rng.Int64N(int64(poolSize)), 0),
		}
	}
	proposals := make([]Proposal, count)
	for i := range proposals {
		p := Proposal{ID: strconv.FormatUint(rng.Uint64(), 36), Quality: float64(rng.IntN(3)) / 2}
		for size := 2 + rng.IntN(2); len(p.Tickets) < size; {
			if ticket := pool[rng.IntN(poolSize)]; !slices.ContainsFunc(p.Tickets, func(t Ticket) bool { return t.ID == ticket.ID }) {
				p.Tickets = append(p.Tickets, ticket)
			}
		}
		switch rng.IntN(12) {
		case 0:
			p.Score, p.HasScore = -float64(rng.IntN(poolSize)), true
		case 1:
			p.HasBackfill, p.BackfillID = true, strconv.Itoa(rng.IntN(2))
		}
		proposals[i] = p
	}
	return proposals
}

func TestChooseAgreesWithANaiveVersionInAnyOrder(t *testing.T) {
	allTrades := 0
	for seed := range uint64(3000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		proposals := randomProposals(rng, rng.IntN(20), 4+rng.IntN(30))
		ranked := naiveRanking(proposals)
		accepted, trades := naive(ranked)
		allTrades += trades
		var plain, backfills []string
		for _, p := range naiveRanking(accepted) {
			if p.HasBackfill {
				backfills = append(backfills, p.ID)
			} else {
				plain = append(plain, p.ID)
			}
			if len(overlapping(p, accepted)) != 1 {
				t.Fatalf("seed %d: the naive version accepts proposal %s and another that overlaps it", seed, p.ID)
			}
		}
		rng.Shuffle(len(proposals), func(i, j int) { proposals[i], proposals[j] = proposals[j], proposals[i] })
		if got, want := chosen(proposals), slices.Concat(plain, backfills); !slices.Equal(got, want) {
			t.Fatalf("seed %d: accepted %v, want %v, of %+v", seed, got, want, ranked)
		}
		// Against taking proposals strictly in order, the longest waiter whose fate differs is better off.
		greedy := fill(nil, ranked)
		if lost := onlyIn(greedy, accepted); len(lost) > 0 && slices.Min(lost) < slices.Min(onlyIn(accepted, greedy)) {
			t.Fatalf("seed %d: a trade cost a longer-waiting ticket its match, in %+v", seed, ranked)
		}
	}
	if allTrades < 100 {
		t.Errorf("only %d trades were made, too few to test them", allTrades)
	}
}

// BenchmarkChoose reports the cost against sorting the same proposals by id, as the median of the iterations.
// Each ticket is in about 1.7 proposals. A near-linear Choose keeps the ratio as the size grows.
func BenchmarkChoose(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			proposals := randomProposals(rand.New(rand.NewPCG(1, 0)), count, count*3/2)
			var times, ratios []float64
			for b.Loop() {
				unsorted := slices.Clone(proposals)
				began := time.Now()
				Choose(proposals)
				between := time.Now()
				slices.SortFunc(unsorted, func(a, b Proposal) int { return cmp.Compare(a.ID, b.ID) })
				choose, sort := between.Sub(began).Seconds(), time.Since(between).Seconds()
				times, ratios = append(times, choose), append(ratios, choose/sort)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times)*1000, "choose-ms")
			b.ReportMetric(median(ratios), "choose/sort")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
