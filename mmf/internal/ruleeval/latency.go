package ruleeval

import (
	"math"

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
