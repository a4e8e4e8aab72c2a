package ruleeval

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

// LatencyOf is a player's latency to the region. The empty region is at 0 ms for one who reported none at all.
func LatencyOf(player *mmf.Player, region string) (millis float64, reported bool) {
	for _, ping := range player.Latency {
		if ping.Region == region {
			return ping.Millis, true
		}
	}
	return 0, region == "" && len(player.Latency) == 0
}

// appendLatencies appends a latency for each of the ticket's players, as a rule aggregates them.
// A region that somebody did not report is refused before any rule is asked.
func appendLatencies(latencies []float64, ticket *mmf.Ticket, region string, aggregation ruleset.Aggregation) []float64 {
	first, party := len(latencies), newTally()
	for i := range ticket.Players {
		millis, _ := LatencyOf(&ticket.Players[i], region)
		latencies = append(latencies, millis)
		party.add(millis)
	}
	for i := first; aggregation != ruleset.Each && i < len(latencies); i++ {
		latencies[i] = party.by(aggregation)
	}
	return latencies
}

// judgeLatency leaves out those who hold a seat already.
func (t *Table) judgeLatency(v *verdict, r *ruleset.Rule, soFar bool) {
	latencies := t.pooled[:0]
	for _, p := range t.all {
		if !t.rows[p.ticket].held {
			latencies = appendLatencies(latencies, t.tickets[p.ticket], t.region, r.Aggregation)
		}
	}
	t.pooled, t.Work = latencies, t.Work+1+len(latencies)/4
	all := newTally()
	for _, millis := range latencies {
		all.add(millis)
	}
	if v.hold(all.most, bounds{math.Inf(-1), r.MaxLatency.Ceiling(t.Waited())}); v.miss > 0 || r.FromMean && soFar {
		return
	}
	from := all.least
	if r.FromMean {
		from = all.by(ruleset.Mean)
	}
	v.hold(max(all.most-from, from-all.least), bounds{math.Inf(-1), r.Max.Ceiling(t.Waited())})
	v.apart = true
}

// Reaches reports whether the rule set's latency rules allow the region in any match that the ticket could be in now.
func (t *Table) Reaches(ticket *mmf.Ticket, region string, waited time.Duration) bool {
	set := t.Set
	if set.Algorithm.ByOldest {
		waited = ruleset.Forever // an older ticket may bring it in
	}
	return !beyond(set, ticket, region, func(limit ruleset.Schedule) float64 { return limit.Highest(waited) })
}

// LatencyExpands reports whether Reaches lets in tickets that a match with a newer one would not.
func (t *Table) LatencyExpands() bool {
	return slices.ContainsFunc(t.Set.Rules, func(r ruleset.Rule) bool { return changes(r.MaxLatency) })
}

// TooFar reports whether a latency rule keeps the ticket out of the region, in a match of the given wait.
func (t *Table) TooFar(ticket int32, region string, waited time.Duration) bool {
	return beyond(t.Set, t.tickets[ticket], region, func(limit ruleset.Schedule) float64 { return limit.Ceiling(waited) })
}

func beyond(set *ruleset.Set, ticket *mmf.Ticket, region string, ceiling func(ruleset.Schedule) float64) bool {
	return set.Fatal(func(r *ruleset.Rule) bool {
		var space [8]float64
		return r.MaxLatency != nil && slices.Max(appendLatencies(space[:0], ticket, region, r.Aggregation)) > ceiling(r.MaxLatency)+rounding
	}) != nil
}
