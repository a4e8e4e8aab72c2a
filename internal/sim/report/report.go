// Package report sets out the results of one simulation, or of several on the same arrivals.
package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/internal/windows"
)

// Run is one column of a report, and one line of `lineup simulate --json`.
type Run struct {
	// Name tells it from the others.
	Name     string `json:"name"`
	Config   string `json:"config"`
	Playlist string `json:"playlist"`
	Function string `json:"function"`
	// Settings are the playlist as it was run.
	Settings *playlist.Playlist `json:"-"`
	*sim.Result
}

// Page sets out runs of the same traffic.
func Page(t traffic.Traffic, interval time.Duration, runs []Run) *page.Page {
	runs = slices.Clone(runs)
	for i := range runs {
		runs[i].Name = page.Printable(runs[i].Name)
	}
	p := &page.Page{Title: "Simulation of " + runs[0].Playlist, Lead: Describe(t, interval), Verdict: verdict(runs, t.Duration), Notes: notes(runs)}
	if slices.ContainsFunc(runs, func(r Run) bool { return r.Playlist != runs[0].Playlist }) {
		p.Title = "Simulation of several playlists"
	}
	if len(runs) == 1 {
		p.Tiles = tiles(runs[0].Result)
	}
	p.Sections = slices.Concat(
		[]page.Section{{Heading: "Summary", Text: summaryText(t), Tables: summary(runs)}},
		changes(runs, t.Duration),
		differences(runs),
		ramps(runs),
		distributions(runs),
		overTime(runs, t.Duration),
	)
	for _, k := range kinds {
		p.Sections = append(p.Sections, groups(k.title, runs, k.of)...)
	}
	p.Sections = slices.Concat(p.Sections, convergence(runs), smurfs(runs))
	return p
}

// Describe says what the arrivals were.
func Describe(t traffic.Traffic, interval time.Duration) string {
	arrivals := strconv.FormatFloat(t.Rate, 'f', -1, 64) + " tickets a second for"
	if t.Rate == 1 {
		arrivals = "1 ticket a second for"
	} else if t.Recording != nil {
		arrivals = page.Count(t.Count()) + " recorded tickets over"
	}
	span := page.Span(t.Duration)
	if t.Squeezed {
		span = "a day squeezed into " + span
	}
	return fmt.Sprintf("%s %s, with a pass every %s. Seed %d.", arrivals, span, page.Span(interval), t.Seed)
}

func summaryText(t traffic.Traffic) string {
	truth := "The true spread, the true gap and the stronger side's win chance go by true skill, which no function sees."
	if !t.KnowsSkill() {
		truth = "A recording has no true skill, so the stronger side's win chance goes by ratings too."
	}
	return "Every ticket's wait counts, however it ended. A match's spread is its highest ticket rating less its lowest, " +
		"and its gap is between its sides' mean ratings. " + truth + " Each is a mean unless it says otherwise."
}

func tiles(r *sim.Result) []page.Tile {
	spread := "rating points"
	if r.TrueSkill != nil && r.Matches > 0 {
		spread = page.Figure(r.MeanTrueSpread) + " in true skill"
	}
	return []page.Tile{
		{Label: "Mean wait", Value: page.Seconds(r.MeanWait), Detail: "p50 " + page.Seconds(r.P50Wait)},
		{Label: "p95 wait", Value: page.Seconds(r.P95Wait), Detail: "p99 " + page.Seconds(r.P99Wait)},
		{Label: "Mean spread", Value: ifMatched(r.Matches, page.Figure(r.MeanSpread)), Detail: spread},
		{Label: "Matched", Value: page.Percent(float64(r.Matched+r.MatchedElsewhere) / float64(max(r.Tickets, 1))), Detail: "of " + page.Count(r.Tickets) + " tickets"},
	}
}

// ifMatched keeps a run that made no match from looking perfectly fair.
func ifMatched(matches int, figure string) string {
	if matches == 0 {
		return "–"
	}
	return figure
}

type column = page.Column[Run]

func summary(runs []Run) []page.Table {
	name := func(r Run) string { return r.Name }
	wait := func(title string, of func(Run) float64) column {
		return column{Title: title, Cell: func(r Run) string { return page.Seconds(of(r)) }}
	}
	quality := func(title string, write func(float64) string, of func(Run) float64) column {
		return column{Title: title, Cell: func(r Run) string { return ifMatched(r.Matches, write(of(r))) }}
	}
	latency := func(title string, of func(Run) float64) column {
		return column{Title: title, Cell: func(r Run) string { return ifMatched(len(r.LatencyPercentiles), page.Millis(of(r))) }}
	}
	matches := []column{
		quality("Spread", page.Figure, func(r Run) float64 { return r.MeanSpread }),
		quality("p95 spread", page.Figure, func(r Run) float64 { return r.P95Spread }),
		quality("Gap", page.Figure, func(r Run) float64 { return r.MeanGap }),
	}
	if runs[0].TrueSkill != nil {
		matches = append(matches,
			quality("True spread", page.Figure, func(r Run) float64 { return r.MeanTrueSpread }),
			quality("True gap", page.Figure, func(r Run) float64 { return r.MeanTrueGap }))
	}
	play := []column{
		quality("Win chance", page.Percent, func(r Run) float64 { return r.MeanWinChance }),
		quality("p95 win chance", page.Percent, func(r Run) float64 { return r.P95WinChance }),
		latency("Latency", func(r Run) float64 { return r.MeanLatency }),
		latency("p95 latency", func(r Run) float64 { return r.P95Latency }),
	}
	var counts []column
	count := func(title string, always bool, of func(Run) int) {
		if always || slices.ContainsFunc(runs, func(r Run) bool { return of(r) > 0 }) {
			counts = append(counts, column{Title: title, Cell: func(r Run) string { return page.Count(of(r)) }})
		}
	}
	count("Tickets", true, func(r Run) int { return r.Tickets })
	count("Matched", true, func(r Run) int { return r.Matched })
	count("Matched elsewhere", false, func(r Run) int { return r.MatchedElsewhere })
	count("Gave up", true, func(r Run) int { return r.GaveUp })
	count("Timed out", false, func(r Run) int { return r.TimedOut })
	count("Declined", false, func(r Run) int { return r.Declined })
	count("Still waiting", true, func(r Run) int { return r.StillWaiting })
	count("Matches", true, func(r Run) int { return r.Matches })
	count("Short-handed", false, func(r Run) int { return r.ShortHanded })
	return []page.Table{
		page.NewTable("Waits", runs, name,
			wait("Mean wait", func(r Run) float64 { return r.MeanWait }),
			wait("p50 wait", func(r Run) float64 { return r.P50Wait }),
			wait("p95 wait", func(r Run) float64 { return r.P95Wait }),
			wait("p99 wait", func(r Run) float64 { return r.P99Wait }),
			wait("Longest", func(r Run) float64 { return r.MaxWait })),
		page.NewTable("Matches", runs, name, matches...),
		page.NewTable("In play", runs, name, play...),
		page.NewTable("Counts", runs, name, counts...),
	}
}

func notes(runs []Run) (all []string) {
	said := map[string][]string{}
	for _, r := range runs {
		warnings := Warnings(r.Result)
		if r.Settings.Backfill == playlist.AutoBackfill && r.ShortHanded > 0 {
			warnings = append(warnings, "Backfill is not simulated. In play, latecomers would fill the short-handed matches, so there would be fewer and fuller ones.")
		}
		for _, warning := range warnings {
			if said[warning] = append(said[warning], r.Name); len(said[warning]) == 1 {
				all = append(all, warning)
			}
		}
	}
	for i, warning := range all {
		if names := said[warning]; len(names) < len(runs) {
			all[i] = strings.Join(names, ", ") + ": " + warning
		}
	}
	return all
}

// AllRefused returns an error that says why, if tickets came and none was let in. Such a run's figures are all zero, which would pass for perfect.
func AllRefused(r *sim.Result) error {
	var causes []string
	if r.Refused.PartyTooLarge > 0 {
		causes = append(causes, "a party is larger than party.max_size")
	}
	if r.Refused.NoRegion > 0 {
		causes = append(causes, r.Refused.FirstNoRegion)
	}
	if r.Refused.AgainstRules > 0 {
		causes = append(causes, r.Refused.FirstReason)
	}
	if r.Tickets > 0 || len(causes) == 0 {
		return nil
	}
	return fmt.Errorf("every ticket was refused, so nothing was measured: %s; describe players that fit in --population or --tickets", strings.Join(causes, ", or "))
}

// Warnings says what would make a result's figures mislead.
func Warnings(r *sim.Result) (warnings []string) {
	warn := func(count int, format string, args ...any) {
		if count > 0 {
			warnings = append(warnings, fmt.Sprintf(format, append([]any{page.Count(count)}, args...)...))
		}
	}
	switch {
	case r.Tickets == 0:
		warnings = append(warnings, "No ticket entered the queue.")
	case r.Matches == 0:
		warn(r.Tickets, "No match was made. Tickets that tried: %s.")
	case r.StillWaiting*20 > r.Tickets:
		warn(r.StillWaiting, "Tickets still waiting at the end: %s, the oldest for %s. Their waits count only so far, so the true waits are longer.", page.Seconds(r.LongestStillWaiting))
	}
	warn(r.Refused.PartyTooLarge, "Tickets refused as larger than party.max_size: %s. They are in no other figure.")
	warn(r.Refused.AlreadyQueued, "Tickets refused because a player was still queued: %s. They are in no other figure.")
	warn(r.Refused.NoRegion, "Tickets refused because they can reach no region: %s. They are in no other figure. For the first, %s.", r.Refused.FirstNoRegion)
	warn(r.Refused.AgainstRules, "Tickets refused for their attributes or roles: %s. They are in no other figure. In the first, %s.", r.Refused.FirstReason)
	warn(r.IllegalProposals, "Proposals refused for breaking a hard rule: %s. In the first, %s.", r.FirstIllegal)
	for _, cause := range slices.Sorted(maps.Keys(r.OutOfReach)) {
		// A run begins with no history, which for a moment may look like too few players.
		if share := r.OutOfReach[cause]; share >= 0.02 {
			warnings = append(warnings, fmt.Sprintf("The target wait was out of reach for %s of the time. %s", page.Percent(share), windows.Cause(cause).InWords()))
		}
	}
	if s := r.Smurfs; s != nil {
		warn(s.Players-s.Placed-s.Unseen, "Smurfs not placed by the end: %s. On average they had played %s games, and were still %s points short.",
			page.Figure(s.UnplacedGames), page.Figure(s.UnplacedShortfall))
		warn(s.Unseen, "Smurfs who never queued: %s. They count as not placed.")
	}
	return warnings
}
