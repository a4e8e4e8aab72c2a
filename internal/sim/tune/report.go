package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
	"github.com/lineup-mm/lineup/internal/sim/report"
)

// Page sets out the outcome of tuning a scenario. Config is the file that was made of it, if the target was met.
func (o *Outcome) Page(s sim.Scenario, config string) *page.Page {
	searched, confirmed := fmt.Sprintf("seed %d", s.Traffic.Seed), "the later half of the recording"
	if s.Traffic.Recording == nil {
		confirmed = fmt.Sprintf("fresh seeds %d to %d", o.Confirmations[0].Seed, o.Confirmations[len(o.Confirmations)-1].Seed)
	} else {
		searched = "the earlier half of the recording"
	}
	p := &page.Page{
		Title: "Tuning of " + s.Playlist.ID,
		Lead:  fmt.Sprintf("%s The function is %s.", report.Describe(s.Traffic, s.Interval), s.Playlist.Function),
		Notes: slices.Clone(o.Warnings),
		Tiles: o.tiles(),
		Sections: []page.Section{
			{Heading: "The frontier, on " + searched, Charts: []page.Chart{o.chart()}, Text: "The least spread that was found for each wait. The two large marks are from " + confirmed + "."},
			{Heading: "What each target_wait costs, on " + searched, Tables: []page.Table{o.costs()}, Text: "A playlist with skill.target_wait needs no tuning, and follows the traffic as it changes."},
			{Heading: "On " + confirmed, Tables: o.comparison(), Text: "The search saw none of these arrivals. The target must hold on every seed, and the figures are their means."},
		},
	}
	if o.Met {
		p.Success, p.Sections = o.Verdict(), append(p.Sections, page.Section{Heading: "The config", Code: config})
	} else {
		p.Notes = append(p.Notes, o.Verdict())
		if s.Playlist.RuleSet != nil || len(s.Playlist.Roles) > 0 {
			p.Notes = append(p.Notes, "The rule set and the roles were left as they are. Earlier expansions or autofill_after may shorten waits.")
		}
	}
	return p
}

// Verdict says whether the target was met, and what would meet it if not.
func (o *Outcome) Verdict() string {
	first := o.Asked.limits()[0]
	switch {
	case o.Met && o.Tuned.TargetWait > 0:
		return "The target is met by the playlist's own target_wait, and no fairer fixed ramps were confirmed."
	case o.Met && o.Tuned.Ramps == o.Current.Ramps:
		return "The target is met by the playlist's own ramps, and no fairer ones were confirmed."
	case o.Met && o.Current.Matched == 0:
		return "The target is met. The playlist's own ramps made no match."
	case o.Met:
		return fmt.Sprintf("The target is met. The %s goes from %s to %s, and the mean spread from %s to %s.", first.name,
			first.write(first.of(o.Current.Figures)), first.write(first.of(o.Tuned.Figures)), page.Figure(o.Current.MeanSpread), page.Figure(o.Tuned.MeanSpread))
	}
	verdict := "The target cannot be met at this traffic. With the loosest skill and quality ramps, " + strings.Join(o.misses(), "; ") + "."
	var remedies []string
	if o.MetAtRate > 0 {
		remedies = append(remedies, "at --rate "+exact(o.MetAtRate))
	}
	if o.MetWithLatencyOpen {
		remedies = append(remedies, "with a looser latency ramp")
	}
	if len(remedies) > 0 {
		verdict += " They would meet it " + strings.Join(remedies, ", or ") + "."
	}
	return verdict
}

// misses gives the mean over the seeds, as the rest of the page does. Where that alone would pass, it counts the seeds that do not.
func (o *Outcome) misses() (misses []string) {
	for _, l := range o.Target.limits() {
		over := 0
		for _, c := range o.Confirmations {
			if l.of(c.Figures) > l.most {
				over++
			}
		}
		switch mean, most := l.write(l.of(o.Tuned.Figures)), l.write(l.most); {
		case over == 0:
		case l.of(o.Tuned.Figures) > l.most && mean != most:
			misses = append(misses, fmt.Sprintf("%s is %s, against %s", l.name, mean, most))
		case len(o.Confirmations) == 1:
			misses = append(misses, fmt.Sprintf("%s is just over %s", l.name, most))
		default:
			misses = append(misses, fmt.Sprintf("%s is %s on average, but over %s on %d of %d seeds", l.name, mean, most, over, len(o.Confirmations)))
		}
	}
	if slices.ContainsFunc(o.Confirmations, func(c Confirmation) bool { return c.Matched == 0 }) {
		misses = append(misses, "a run made no match")
	}
	return misses
}

// ifMatched keeps ramps that made no match from looking perfectly fair.
func (f Figures) ifMatched(figure string) string {
	if f.Matched == 0 {
		return "–"
	}
	return figure
}

func (o *Outcome) tunedName() string {
	if o.Met {
		return "tuned"
	}
	return "loosest"
}

func (o *Outcome) tiles() []page.Tile {
	first := o.Asked.limits()[0]
	tile := func(label string, write func(Figures) string) page.Tile {
		return page.Tile{Label: label + ", " + o.tunedName(), Value: write(o.Tuned.Figures), Detail: "now " + write(o.Current.Figures)}
	}
	return []page.Tile{
		{Label: "Target", Value: first.write(first.most), Detail: first.name},
		tile("Wait", func(f Figures) string { return first.write(first.of(f)) }),
		tile("Spread", func(f Figures) string { return f.ifMatched(page.Figure(f.MeanSpread)) }),
		tile("Win chance", func(f Figures) string { return f.ifMatched(page.Percent(f.MeanWinChance)) }),
	}
}

func (o *Outcome) chart() page.Chart {
	first := o.Asked.limits()[0]
	points := func(trials ...Trial) (points []page.Point) {
		for _, t := range trials {
			if t.Matched > 0 {
				points = append(points, page.Point{X: first.of(t.Figures), Y: t.MeanSpread})
			}
		}
		return points
	}
	longest := 0.0
	for _, p := range points(o.Trials...) {
		longest = max(longest, p.X)
	}
	// Wide enough for the marks, but no wider than the trials need.
	longest = max(min(longest, 2*max(first.most, first.of(o.Tuned.Figures))), 1.05*max(first.most, first.of(o.Current.Figures), first.of(o.Tuned.Figures)))
	found := page.Series{Name: o.tunedName(), Colour: 2, Style: page.Mark, Symbol: 'T', Points: points(o.Tuned)}
	if !o.Met {
		found.Colour, found.Symbol = 4, 'L'
	}
	return page.Chart{
		Title: "Wait against fairness", Drawn: true,
		X: page.Axis{Title: first.name, Unit: "s", Max: longest}, Y: page.Axis{Title: "Mean spread", Unit: "points"},
		Series: []page.Series{
			{Name: "tried", Colour: page.Grey, Style: page.Dots, Points: points(o.Trials...)},
			{Name: "target", Colour: 3, Style: page.Rule, Symbol: '¦', Points: []page.Point{{X: first.most}}},
			{Name: "frontier", Colour: 0, Style: page.Line, Symbol: '·', Points: points(o.Frontier...)},
			{Name: "current", Colour: 1, Style: page.Mark, Symbol: 'C', Points: points(o.Current)},
			{Name: "target_wait", Colour: 5, Style: page.Dots, Symbol: 'w', Points: points(o.Targets...)},
			found,
		},
	}
}

func (o *Outcome) costs() page.Table {
	column := func(title string, write func(float64) string, of func(Trial) float64) page.Column[Trial] {
		return page.Column[Trial]{Title: title, Cell: func(t Trial) string { return write(of(t)) }}
	}
	return page.NewTable("target_wait", o.Targets, func(t Trial) string { return exact(t.TargetWait) + "s" },
		column("Mean wait", page.Seconds, func(t Trial) float64 { return t.MeanWait }),
		column("p95 wait", page.Seconds, func(t Trial) float64 { return t.P95Wait }),
		column("p99 wait", page.Seconds, func(t Trial) float64 { return t.P99Wait }),
		column("Lost", page.Percent, func(t Trial) float64 { return t.Lost }),
		page.Column[Trial]{Title: "Spread", Cell: func(t Trial) string { return t.ifMatched(page.Figure(t.MeanSpread)) }},
		page.Column[Trial]{Title: "Win chance", Cell: func(t Trial) string { return t.ifMatched(page.Percent(t.MeanWinChance)) }})
}

type row struct {
	name string
	Trial
}

func (o *Outcome) comparison() []page.Table {
	const allowed = "at most"
	rows, name := []row{{"current", o.Current}, {o.tunedName(), o.Tuned}}, func(r row) string { return r.name }
	limits := row{allowed, Trial{Figures: Figures{MeanWait: o.Target.Mean, P95Wait: o.Target.P95, P99Wait: o.Target.P99, Lost: o.Target.Lost}}}
	column := func(title string, write func(float64) string, of func(row) float64) page.Column[row] {
		return page.Column[row]{Title: title, Cell: func(r row) string {
			if r.name == allowed && of(r) == 0 {
				return ""
			}
			return write(of(r))
		}}
	}
	skill := func(title string, of func(row) float64) page.Column[row] {
		return page.Column[row]{Title: title, Cell: func(r row) string {
			if r.TargetWait > 0 {
				return "measured"
			}
			return exact(of(r))
		}}
	}
	matches := []page.Column[row]{
		column("Spread", page.Figure, func(r row) float64 { return r.MeanSpread }),
		column("Gap", page.Figure, func(r row) float64 { return r.MeanGap }),
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.MeanTrueSpread > 0 }) {
		matches = append(matches,
			column("True spread", page.Figure, func(r row) float64 { return r.MeanTrueSpread }),
			column("True gap", page.Figure, func(r row) float64 { return r.MeanTrueGap }))
	}
	matches = append(matches,
		column("Win chance", page.Percent, func(r row) float64 { return r.MeanWinChance }),
		column("Latency", page.Millis, func(r row) float64 { return r.MeanLatency }))
	for i, c := range matches {
		matches[i].Cell = func(r row) string { return r.ifMatched(c.Cell(r)) }
	}
	return []page.Table{
		page.NewTable("Ramps", rows, name,
			skill("Skill start", func(r row) float64 { return r.Skill.Start }),
			skill("Skill per second", func(r row) float64 { return r.Skill.PerSecond }),
			column("Quality start", exact, func(r row) float64 { return r.Quality.Start }),
			column("Quality per second", exact, func(r row) float64 { return r.Quality.PerSecond })),
		page.NewTable("Waits", append(rows, limits), name,
			column("Mean wait", page.Seconds, func(r row) float64 { return r.MeanWait }),
			column("p95 wait", page.Seconds, func(r row) float64 { return r.P95Wait }),
			column("p99 wait", page.Seconds, func(r row) float64 { return r.P99Wait }),
			column("Longest", page.Seconds, func(r row) float64 { return r.MaxWait }),
			column("Lost", page.Percent, func(r row) float64 { return r.Lost })),
		page.NewTable("Matches", rows, name, matches...),
	}
}
