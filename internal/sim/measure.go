package sim

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	maxPeriods = 48
	// periodTickets is how many tickets a period should have for its p95 to mean something.
	periodTickets = 100
)

func (r *run) result() *Result {
	l := r.log
	// Every group then meets its waits in order, and needs no sort of its own.
	slices.SortFunc(l.tickets, func(a, b ticketRecord) int { return cmp.Compare(a.wait, b.wait) })
	var all tallying
	for i := range l.tickets {
		all.add(&l.tickets[i])
	}
	result := &Result{
		Tally: all.tally(), Refused: l.refused, WaitPercentiles: all.waits.percentiles(),
		Matches: len(l.matches), FailedReadyChecks: l.failedChecks, IllegalProposals: l.illegal, FirstIllegal: l.firstIllegal,
		ByRating:    l.byRating(newBands(r.Traffic.Skill())),
		ByPartySize: l.groups(func(t *ticketRecord) int32 { return t.size }, func(size int32) (string, int) { return strconv.Itoa(int(size)), int(size) }),
		ByRegion:    l.groups(func(t *ticketRecord) int32 { return t.home }, l.homes.name),
		Convergence: r.careers.learning.convergence(),
		Smurfs:      r.careers.placement.result(r.careers.shift),
		Timeline:    l.timeline(r.Traffic.Duration),
	}
	if roles := slices.Collect(maps.Keys(l.roles)); slices.ContainsFunc(roles, func(role string) bool { return role != anyRole && role != partyRole }) {
		result.ByRole = l.groups(func(t *ticketRecord) int32 { return t.role }, l.roles.name)
	}
	l.measureMatches(result)
	if r.Traffic.KnowsSkill() {
		result.TrueSkill = l.trueSkill()
	}
	return result
}

func (l *log) measureMatches(result *Result) {
	var spreads, chances, qualities sample
	for _, m := range l.matches {
		spreads, chances, qualities = append(spreads, m.rated.spread), append(chances, m.winChance), append(qualities, m.quality)
		result.MeanGap += m.rated.gap / float64(len(l.matches))
		if m.short {
			result.ShortHanded++
		}
	}
	result.MeanSpread, result.P95Spread, result.SpreadPercentiles = spreads.summary()
	result.MeanWinChance, result.P95WinChance, result.WinChancePercentiles = chances.summary()
	result.MeanLatency, result.P95Latency, result.LatencyPercentiles = sample(l.latencies).summary()
	result.MeanQuality = qualities.mean()
}

func (l *log) trueSkill() *TrueSkill {
	var spreads, gaps sample
	for _, m := range l.matches {
		spreads, gaps = append(spreads, m.actual.spread), append(gaps, m.actual.gap)
	}
	t := &TrueSkill{MeanTrueGap: gaps.mean()}
	t.MeanTrueSpread, t.P95TrueSpread, t.TrueSpreadPercentiles = spreads.summary()
	return t
}

func (n names) name(number int32) (name string, order int) {
	for name, own := range n {
		if own == number {
			return name, 0
		}
	}
	return "", 0
}

func (l *log) groups(key func(*ticketRecord) int32, name func(int32) (name string, order int)) []Group {
	var byKey []tallying
	for i := range l.tickets {
		k := key(&l.tickets[i])
		for len(byKey) <= int(k) {
			byKey = append(byKey, tallying{})
		}
		byKey[k].add(&l.tickets[i])
	}
	groups := []Group{}
	for k, t := range byKey {
		if t.Tickets > 0 {
			group := Group{Tally: t.tally(), MeanSpread: t.spreads / float64(max(t.Matched, 1))}
			group.Name, group.Order = name(int32(k))
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, CompareGroups)
	return groups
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

func (l *log) byRating(edges []float64) []Group {
	band := func(t *ticketRecord) int32 {
		index, onEdge := slices.BinarySearch(edges, float64(t.rating))
		if onEdge {
			index++
		}
		return int32(index)
	}
	return l.groups(band, func(band int32) (string, int) {
		switch i := int(band); i {
		case 0:
			return fmt.Sprintf("under %.0f", edges[0]), i
		case len(edges):
			return fmt.Sprintf("%.0f and up", edges[i-1]), i
		default:
			return fmt.Sprintf("%.0f to %.0f", edges[i-1], edges[i]), i
		}
	})
}

func (l *log) timeline(duration time.Duration) []Period {
	count := min(max((len(l.tickets)+l.refused.Total())/periodTickets, 1), maxPeriods)
	length := max(duration/time.Duration(count), 1)
	index := func(at time.Duration) int { return min(int(max(at, 0)/length), count-1) }
	periods, waits := make([]Period, count), make([]sample, count)
	for _, t := range l.tickets {
		queuedAt := t.endedAt - t.wait
		waits[index(queuedAt)] = append(waits[index(queuedAt)], t.wait.Seconds())
		for i := index(queuedAt); i <= index(t.endedAt); i++ {
			start := time.Duration(i) * length
			periods[i].MeanQueue += float64(min(t.endedAt, start+length)-max(queuedAt, start)) / float64(length)
		}
	}
	for _, m := range l.matches {
		periods[index(m.at)].Matches++
		periods[index(m.at)].MeanSpread += m.rated.spread
	}
	for i := range periods {
		p := &periods[i]
		p.Start, p.Tickets, p.MeanWait, p.P95Wait = (time.Duration(i) * length).Seconds(), len(waits[i]), waits[i].mean(), waits[i].percentile(95)
		p.MeanSpread /= float64(max(p.Matches, 1))
	}
	return periods
}

// tallying must be given its tickets in order of wait.
type tallying struct {
	Tally
	waits   sample
	spreads float64
}

func (t *tallying) add(ticket *ticketRecord) {
	t.Tickets++
	t.waits = append(t.waits, ticket.wait.Seconds())
	switch ticket.fate {
	case matched:
		t.Matched++
		t.spreads += float64(ticket.spread)
	case gaveUp:
		t.GaveUp++
	case timedOut:
		t.TimedOut++
	case declined:
		t.Declined++
	case stillWaiting:
		t.StillWaiting++
		t.LongestStillWaiting = ticket.wait.Seconds()
	}
}

func (t *tallying) tally() Tally {
	t.MeanWait, t.MaxWait = t.waits.mean(), t.waits.percentile(100)
	t.P50Wait, t.P95Wait, t.P99Wait = t.waits.percentile(50), t.waits.percentile(95), t.waits.percentile(99)
	return t.Tally
}
