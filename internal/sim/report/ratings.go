package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
)

func convergence(runs []Run) []page.Section {
	line := func(title string, y page.Axis, value func(sim.Convergence) float64) []page.Chart {
		return chart(title, page.Axis{Title: "Games played"}, y, runs, func(r Run) (points []page.Point) {
			for _, c := range r.Convergence {
				points = append(points, page.Point{X: float64(c.Games), Y: value(c)})
			}
			return points
		})
	}
	table := newTable(runs, "Games", "Players", "Error", "Deviation", "Within two", "Correlation")
	for _, games := range []int{0, 1, 5, 10, 20, 50, 100, 200} {
		for _, r := range runs {
			if games < len(r.Convergence) {
				c := r.Convergence[games]
				table.add(strconv.Itoa(games), r, page.Count(c.Players), page.Figure(c.Error), page.Figure(c.Deviation),
					page.Percent(c.WithinTwoDeviations), strconv.FormatFloat(c.Correlation, 'f', 2, 64))
			}
		}
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return []page.Section{{
		Heading: "How fast ratings find the true skill", Tables: []page.Table{table.Table},
		Text: "Among players who began as newcomers. The error is the standard deviation of rating less true skill, and the deviation is what Glicko-2 takes it to be. " +
			"If that is honest, about 95% of players are within two deviations of their true skill.",
		Charts: slices.Concat(
			line("Error", page.Axis{Title: "Error", Unit: "points"}, func(c sim.Convergence) float64 { return c.Error }),
			line("Rating against true skill", page.Axis{Title: "Correlation", Max: 1}, func(c sim.Convergence) float64 { return c.Correlation }),
		),
	}}
}

func smurfs(runs []Run) []page.Section {
	rated := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Smurfs == nil })
	if len(rated) == 0 {
		return nil
	}
	cell := func(title string, write func(*sim.Placement) string) column {
		return column{Title: title, Cell: func(r Run) string { return write(r.Smurfs) }}
	}
	games := func(games float64) string { return ifReached(games, page.Count(int(games))) }
	span := func(seconds float64) string {
		d := time.Duration(seconds * float64(time.Second))
		if d > time.Hour {
			d = d.Round(time.Minute)
		}
		return ifReached(seconds, page.Span(d.Round(time.Second)))
	}
	first := rated[0].Smurfs
	return []page.Section{{
		Heading: "How fast smurfs place",
		Text: fmt.Sprintf("Newcomers with a true skill of %s. One is placed by the first game that leaves their rating at most %s points short. ", page.Figure(first.Skill), page.Figure(first.Within)) +
			"Games and times are the median and the p90 of them all, placed or not. The win rate is theirs until they placed, and the matches are those that had one who had not.",
		Charts: chart("Placed", page.Axis{Title: "Games played"}, page.Axis{Title: "Smurfs", Unit: "%", Max: 100}, runs, placedByGames),
		Tables: []page.Table{page.NewTable("Smurfs", rated, func(r Run) string { return r.Name },
			cell("Placed", func(p *sim.Placement) string { return page.Count(p.Placed) + " of " + page.Count(p.Players) }),
			cell("Games", func(p *sim.Placement) string { return games(p.P50Games) }),
			cell("p90 games", func(p *sim.Placement) string { return games(p.P90Games) }),
			cell("Time", func(p *sim.Placement) string { return span(p.P50Time) }),
			cell("p90 time", func(p *sim.Placement) string { return span(p.P90Time) }),
			cell("Win rate", func(p *sim.Placement) string { return ifReached(p.MatchShare, page.Percent(p.WinRate)) }),
			cell("In matches", func(p *sim.Placement) string { return page.Percent(p.MatchShare) }),
		)},
	}}
}

// ifReached keeps a figure that the run was too short for from looking like the best there is.
func ifReached(value float64, figure string) string {
	if value == 0 {
		return "–"
	}
	return figure
}

func placedByGames(r Run) (points []page.Point) {
	if r.Smurfs == nil {
		return nil
	}
	all := r.Smurfs.Games
	points = []page.Point{{}}
	for i, games := range all {
		if i == len(all)-1 || all[i+1] > games {
			before := points[len(points)-1].Y
			points = append(points, page.Point{X: games, Y: before}, page.Point{X: games, Y: 100 * float64(i+1) / float64(r.Smurfs.Players)})
		}
	}
	return points
}
