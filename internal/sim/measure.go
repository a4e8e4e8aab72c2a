package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

func (r *run) result() *Result {
	l := r.log
	matches := float64(max(l.spreads.count, 1))
	byName := func(name string) (string, int) { return name, 0 }
	result := &Result{
		Tally: l.all.tally(), Refused: l.refused, WaitPercentiles: l.all.waits.percentiles(),
		Matches: l.spreads.count, ShortHanded: l.shortHanded, MeanGap: l.gaps / matches, MeanQuality: l.qualities / matches,
		FailedReadyChecks: l.failedChecks, IllegalProposals: l.illegal, FirstIllegal: l.firstIllegal,
		ByRating:    l.byBand.result(l.bandName),
		ByPartySize: l.bySize.result(func(size int) (string, int) { return strconv.Itoa(size), size }),
		ByRegion:    l.byHome.result(byName),
		Convergence: r.careers.learning.convergence(),
		Smurfs:      r.careers.placement.result(r.careers.shift),
		Timeline:    l.timeline.result(),
		Slices:      l.runSlices(),
	}
	if roles := l.byRole.result(byName); slices.ContainsFunc(roles, func(g Group) bool { return g.Name != anyRole && g.Name != partyRole }) {
		result.ByRole = roles
	}
	if len(r.gauge.outOfReach) > 0 {
		result.OutOfReach = map[string]float64{}
	}
	for cause, lasted := range r.gauge.outOfReach {
		result.OutOfReach[string(cause)] = float64(lasted) / float64(r.Traffic.Duration)
	}
	result.MeanSpread, result.P95Spread, result.SpreadPercentiles = l.spreads.summary()
	result.MeanWinChance, result.P95WinChance, result.WinChancePercentiles = l.winChances.summary()
	result.MeanLatency, result.P95Latency, result.LatencyPercentiles = l.latencies.summary()
	if r.Traffic.KnowsSkill() {
		result.TrueSkill = &TrueSkill{MeanTrueGap: l.trueGaps / matches}
		result.MeanTrueSpread, result.P95TrueSpread, result.TrueSpreadPercentiles = l.trueSpreads.summary()
	}
	return result
}

// groups tallies tickets by one of their traits.
type groups[K comparable] map[K]*tallying

func (g groups[K]) of(key K) *tallying {
	if g[key] == nil {
		g[key] = &tallying{}
	}
	return g[key]
}

func (g groups[K]) result(name func(K) (name string, order int)) []Group {
	all := []Group{}
	for key, t := range g {
		group := Group{Tally: t.tally(), MeanSpread: t.spreads / float64(max(t.Matched, 1)), Slices: t.slices}
		group.Name, group.Order = name(key)
		all = append(all, group)
	}
	slices.SortFunc(all, CompareGroups)
	return all
}

// CompareGroups is the order in which groups of one kind are shown.
func CompareGroups(a, b Group) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name))
}

// newBands returns the edges between seven rating bands. They depend on the traffic alone, so compared runs share them.
func newBands(mean, deviation float64) []float64 {
	width := 2.0
	for _, round := range []float64{10, 20, 50, 100, 200, 500, 1000, 2000, 5000} {
		if round <= deviation {
			width = round
		}
	}
	edges := make([]float64, 6)
	for i := range edges {
		edges[i] = (math.Round(2*mean/width) + float64(2*i-5)) * width / 2
	}
	return edges
}

func (l *log) bandName(band int) (name string, order int) {
	switch band {
	case 0:
		return fmt.Sprintf("under %.0f", l.bands[0]), band
	case len(l.bands):
		return fmt.Sprintf("%.0f and up", l.bands[band-1]), band
	default:
		return fmt.Sprintf("%.0f to %.0f", l.bands[band-1], l.bands[band]), band
	}
}

type tallying struct {
	Tally
	waits   distribution
	spreads float64
	slices  TicketSlices
}

func (t *tallying) add(as fate, slice int, wait, spread float64) {
	t.Tickets++
	t.waits.add(wait)
	lost := 0.0
	switch as {
	case matched:
		t.Matched++
		t.spreads += spread
		t.slices.Spread.add(slice, spread)
	case matchedElsewhere:
		t.MatchedElsewhere++
	case gaveUp:
		t.GaveUp++
		lost = 1
	case timedOut:
		t.TimedOut++
		lost = 1
	case declined:
		t.Declined++
	case stillWaiting:
		t.StillWaiting++
		t.LongestStillWaiting = max(t.LongestStillWaiting, wait)
	}
	t.slices.Wait.add(slice, wait)
	t.slices.Lost.add(slice, lost)
}

func (t *tallying) tally() Tally {
	waits := t.waits.percentiles()
	t.MeanWait, t.P50Wait, t.P95Wait, t.P99Wait, t.MaxWait = t.waits.mean(), waits.at(50), waits.at(95), waits.at(99), waits.at(100)
	return t.Tally
}
