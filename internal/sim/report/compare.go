package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
)

// measure is a figure that runs are compared by. Less is better.
type measure struct {
	name string
	// better and worse are what a run has more of. Measures that share them are one topic.
	better, worse string
	write         func(float64) string
	// writeChange, unless nil, takes the place of write for a difference.
	writeChange func(float64) string
	of          func(Run) float64
	slices      func(Run) sim.Slices
	// ofTickets, unless nil, gives the measure for a group of tickets.
	ofTickets func(sim.TicketSlices) sim.Slices
	// least is the smallest difference that the report's figures can show.
	least float64
}

var measures = []measure{
	{
		name: "mean wait", better: "shorter waits", worse: "longer waits", write: page.Seconds, least: 0.1,
		of: func(r Run) float64 { return r.MeanWait }, slices: func(r Run) sim.Slices { return r.Slices.Tickets.Wait },
		ofTickets: func(t sim.TicketSlices) sim.Slices { return t.Wait },
	},
	{
		name: "p95 wait", better: "shorter waits", worse: "longer waits", write: page.Seconds, least: 0.1,
		of: func(r Run) float64 { return r.P95Wait }, slices: func(r Run) sim.Slices { return r.Slices.P95Wait },
	},
	{
		name: "mean spread", better: "closer matches", worse: "wider matches", write: page.Figure, least: 1,
		of: func(r Run) float64 { return r.MeanSpread }, slices: func(r Run) sim.Slices { return r.Slices.Spread },
		ofTickets: func(t sim.TicketSlices) sim.Slices { return t.Spread },
	},
	{
		name: "win chance", better: "more even sides", worse: "less even sides", write: page.Percent, writeChange: percentagePoints, least: 0.001,
		of: func(r Run) float64 { return r.MeanWinChance }, slices: func(r Run) sim.Slices { return r.Slices.WinChance },
	},
	{
		name: "mean latency", better: "nearer servers", worse: "farther servers", write: page.Millis, least: 1,
		of: func(r Run) float64 { return r.MeanLatency }, slices: func(r Run) sim.Slices { return r.Slices.Latency },
	},
	{
		name: "share lost", better: "fewer lost tickets", worse: "more lost tickets", write: page.Percent, writeChange: percentagePoints, least: 0.001,
		of: func(r Run) float64 { return r.Lost() }, slices: func(r Run) sim.Slices { return r.Slices.Tickets.Lost },
		ofTickets: func(t sim.TicketSlices) sim.Slices { return t.Lost },
	},
}

func percentagePoints(share float64) string { return page.Figure(100*share) + " pp" }

func (m measure) size(change float64) string {
	if m.writeChange != nil {
		return m.writeChange(math.Abs(change))
	}
	return m.write(math.Abs(change))
}

func (m measure) signed(change float64) string {
	switch figure := m.size(change); {
	case change == 0:
		return figure
	case change < 0:
		return "−" + figure
	default:
		return "+" + figure
	}
}

// comparison is one run against another on the same arrivals.
type comparison struct {
	run, base Run
	joined    int
}

func compare(run, base Run, duration time.Duration) comparison {
	return comparison{run, base, stretchesToJoin(duration, min(run.P95Wait, base.P95Wait))}
}

// finding is what a comparison shows of a measure.
type finding string

const (
	better     finding = "better"
	worse      finding = "worse"
	alike      finding = "no clear change"
	tooFew     finding = "too little to tell"
	unmeasured finding = "not measured"
)

type difference struct {
	change, noise float64
	finding       finding
}

func (c comparison) of(m measure) difference {
	sliced := meanOf(m.slices(c.run)).less(meanOf(m.slices(c.base)))
	d := difference{change: m.of(c.run) - m.of(c.base), noise: sliced.noise(c.joined), finding: alike}
	// A percentile is not the mean of its stretches', so both must show the difference.
	switch margin := max(d.noise, m.least); {
	case sliced.count == 0:
		d.finding = unmeasured
	case math.IsInf(margin, 1):
		d.finding = tooFew
	case min(d.change, sliced.value) > margin:
		d.finding = worse
	case max(d.change, sliced.value) < -margin:
		d.finding = better
	}
	return d
}

// payers returns the groups of one kind that are clearly worse off, and clearly more so than tickets as a whole, the worst first.
func (c comparison) payers(m measure, k kind) (groups []payer) {
	change := func(run, base sim.TicketSlices) estimate {
		return meanOf(m.ofTickets(run)).less(meanOf(m.ofTickets(base)))
	}
	isClear := func(e estimate) bool { return e.value > max(e.noise(c.joined), m.least) }
	overall, before := change(c.run.Slices.Tickets, c.base.Slices.Tickets), k.of(c.base)
	for _, g := range k.of(c.run) {
		if i := slices.IndexFunc(before, func(b sim.Group) bool { return b.Name == g.Name }); i >= 0 {
			if own := change(g.Slices, before[i].Slices); isClear(own) && isClear(own.less(overall)) {
				groups = append(groups, payer{k.who(page.Printable(g.Name)), meanOf(m.ofTickets(g.Slices)).value, meanOf(m.ofTickets(before[i].Slices)).value})
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b payer) int { return cmp.Compare(b.now-b.before, a.now-a.before) })
	return groups
}

type payer struct {
	who         string
	now, before float64
}

func changes(runs []Run, duration time.Duration) []page.Section {
	if len(runs) < 2 {
		return nil
	}
	table := &table{Table: page.Table{Labels: 3, Header: []string{"Figure", "Run", "Finding", "Change", "Noise"}}}
	for _, m := range measures {
		for _, r := range runs[1:] {
			d, noise := compare(r, runs[0], duration).of(m), "–"
			if !math.IsInf(d.noise, 1) {
				noise = "± " + m.size(d.noise)
			}
			if d.finding != unmeasured {
				table.add(m.name, r, string(d.finding), m.signed(d.change), noise)
			}
		}
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return []page.Section{{
		Heading: "Changes from " + runs[0].Name, Tables: []page.Table{table.Table},
		Text: "A change counts only if it is larger than its noise, which a longer --duration makes smaller. Changes are worked out before rounding, and pp is percentage points.",
	}}
}
