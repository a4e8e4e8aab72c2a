package report

import (
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
)

var (
	waitAxis   = page.Axis{Title: "Wait", Unit: "s"}
	spreadAxis = page.Axis{Title: "Spread", Unit: "points"}
)

// chart has a series for each run, or is left out if none has a point.
func chart(title string, x, y page.Axis, runs []Run, points func(Run) []page.Point) []page.Chart {
	c := page.Chart{Title: title, X: x, Y: y}
	for i, r := range runs {
		c.Series = append(c.Series, page.Series{Name: r.Name, Colour: i, Style: page.Line, Points: points(r)})
	}
	if !slices.ContainsFunc(c.Series, func(s page.Series) bool { return len(s.Points) > 0 }) {
		return nil
	}
	return []page.Chart{c}
}

func distributions(runs []Run) []page.Section {
	cumulative := func(title, of string, x page.Axis, times float64, percentiles func(Run) []float64) []page.Chart {
		// A step at the greatest value would be lost in the chart's edge.
		const room = 1.02
		for _, r := range runs {
			if values := percentiles(r); len(values) > 0 && x.Unit != "%" {
				x.Max = max(x.Max, room*values[99])
			}
		}
		return chart(title, x, page.Axis{Title: of, Unit: "%", Max: 100}, runs, func(r Run) []page.Point { return shareBelow(percentiles(r), times, x.Min) })
	}
	charts := slices.Concat(
		cumulative("Wait", "Tickets", waitAxis, 1, func(r Run) []float64 { return r.WaitPercentiles }),
		cumulative("Rating spread", "Matches", spreadAxis, 1, func(r Run) []float64 { return r.SpreadPercentiles }),
		cumulative("True skill spread", "Matches", spreadAxis, 1, func(r Run) []float64 {
			if r.TrueSkill == nil {
				return nil
			}
			return r.TrueSpreadPercentiles
		}),
		cumulative("The stronger side's win chance", "Matches", page.Axis{Title: "Win chance", Unit: "%", Min: 50}, 100, func(r Run) []float64 { return r.WinChancePercentiles }),
		cumulative("Latency", "Players", page.Axis{Title: "Latency", Unit: "ms"}, 1, func(r Run) []float64 { return r.LatencyPercentiles }),
	)
	if len(charts) == 0 {
		return nil
	}
	return []page.Section{{Heading: "Distributions", Text: "The share at or below each value, up to the 99th percentile. Further left is better.", Charts: charts}}
}

// shareBelow is the line through percentiles up to the 99th. It keeps both ends of a run of equal values, which is a step.
func shareBelow(percentiles []float64, times, from float64) []page.Point {
	if len(percentiles) == 0 {
		return nil
	}
	points := []page.Point{{X: from}}
	for percent, value := range percentiles[:100] {
		if percent == 0 || percent == 99 || percentiles[percent-1] < value || percentiles[percent+1] > value {
			points = append(points, page.Point{X: value * times, Y: float64(percent)})
		}
	}
	return points
}

func overTime(runs []Run, duration time.Duration) []page.Section {
	if len(runs[0].Timeline) < 2 {
		return nil
	}
	x, unit := page.Axis{Title: "Time from the start", Unit: "min"}, time.Minute
	if duration > 3*time.Hour {
		x.Unit, unit = "h", time.Hour
	}
	if duration%(4*unit) == 0 {
		x.Step = float64(duration / (4 * unit))
	}
	line := func(title string, y page.Axis, runs []Run, value func(p sim.Period, seconds float64) (float64, bool)) []page.Chart {
		return chart(title, x, y, runs, func(r Run) (points []page.Point) {
			length := duration.Seconds() / float64(len(r.Timeline))
			for _, period := range r.Timeline {
				if y, measured := value(period, length); measured {
					points = append(points, page.Point{X: (period.Start + length/2) / unit.Seconds(), Y: y})
				}
			}
			return points
		})
	}
	arrivals := line("Arrivals", page.Axis{Title: "Tickets a second"}, runs[:1], func(p sim.Period, seconds float64) (float64, bool) { return float64(p.Tickets) / seconds, true })
	arrivals[0].Series[0].Colour = page.Grey // they are every run's
	return []page.Section{{Heading: "Over time", Charts: slices.Concat(
		arrivals,
		line("Queue", page.Axis{Title: "Tickets waiting"}, runs, func(p sim.Period, _ float64) (float64, bool) { return p.MeanQueue, true }),
		line("p95 wait", waitAxis, runs, func(p sim.Period, _ float64) (float64, bool) { return p.P95Wait, p.Tickets > 0 }),
		line("Mean spread", spreadAxis, runs, func(p sim.Period, _ float64) (float64, bool) { return p.MeanSpread, p.Matches > 0 }),
	)}}
}

// kind is a way to group tickets. Who names the players of one group.
type kind struct {
	title string
	of    func(Run) []sim.Group
	who   func(group string) string
}

var kinds = []kind{
	{"Rating", func(r Run) []sim.Group { return r.ByRating }, func(band string) string { return "players rated " + band }},
	{"Party size", func(r Run) []sim.Group { return r.ByPartySize }, func(size string) string {
		if size == "1" {
			return "solo players"
		}
		return "parties of " + size
	}},
	{"Region", func(r Run) []sim.Group { return r.ByRegion }, func(region string) string { return "players in " + region }},
	{"Role", func(r Run) []sim.Group { return r.ByRole }, func(role string) string { return "players with the role " + role }},
}

// groups leaves out a kind that has only one group, which would repeat the summary.
func groups(kind string, runs []Run, of func(Run) []sim.Group) []page.Section {
	var all []sim.Group
	for _, r := range runs {
		all = append(all, of(r)...)
	}
	slices.SortFunc(all, sim.CompareGroups)
	var names []string
	for _, g := range all {
		names = append(names, g.Name)
	}
	if names = slices.Compact(names); len(names) < 2 {
		return nil
	}
	bars := func(title string, y page.Axis, value func(sim.Group) (float64, bool)) []page.Chart {
		charts := chart(title, page.Axis{}, y, runs, func(r Run) (points []page.Point) {
			for _, g := range of(r) {
				if y, measured := value(g); measured {
					points = append(points, page.Point{X: float64(slices.Index(names, g.Name)), Y: y})
				}
			}
			return points
		})
		for i := range charts {
			charts[i].Categories = names
		}
		return charts
	}
	table := newTable(runs, kind, "Tickets", "Mean wait", "p50 wait", "p95 wait", "p99 wait", "Spread", "Lost", "Waiting")
	for _, name := range names {
		for _, r := range runs {
			if i := slices.IndexFunc(of(r), func(g sim.Group) bool { return g.Name == name }); i >= 0 {
				g := of(r)[i]
				table.add(name, r, page.Count(g.Tickets), page.Seconds(g.MeanWait), page.Seconds(g.P50Wait), page.Seconds(g.P95Wait), page.Seconds(g.P99Wait),
					ifMatched(g.Matched, page.Figure(g.MeanSpread)), page.Percent(g.Lost()), page.Count(g.StillWaiting))
			}
		}
	}
	return []page.Section{{
		Heading: "Waits by " + strings.ToLower(kind), Tables: []page.Table{table.Table}, Text: "Lost tickets gave up or timed out. Waiting ones were still in the queue at the end.",
		Charts: slices.Concat(
			bars("p95 wait", waitAxis, func(g sim.Group) (float64, bool) { return g.P95Wait, true }),
			bars("Mean spread", spreadAxis, func(g sim.Group) (float64, bool) { return g.MeanSpread, g.Matched > 0 }),
		),
	}}
}

// table has a row for each run under each label. It names the runs only if there are several.
type table struct {
	page.Table
	latest string
}

func newTable(runs []Run, label string, figures ...string) *table {
	labels := []string{label, "Run"}[:min(len(runs), 2)]
	return &table{Table: page.Table{Labels: len(labels), Header: append(labels, figures...)}}
}

func (t *table) add(label string, r Run, figures ...string) {
	labels := []string{label, r.Name}[:min(t.Labels, 2)]
	if label == t.latest {
		labels[0] = ""
	}
	t.latest = label
	t.Add(append(labels, figures...)...)
}
