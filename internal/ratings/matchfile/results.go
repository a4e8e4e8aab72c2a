package matchfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// maxMatchLength is how far apart the rows of one match may be dated. Further apart, an id has been used twice.
const maxMatchLength = 24 * time.Hour

// finish turns the matches into results, in order of play.
func (c *collector) finish(options Options) (*File, error) {
	if len(c.matches) == 0 {
		return nil, errors.New("the file has a header and no matches that were played")
	}
	if err := c.date(options); err != nil {
		return nil, err
	}
	file := &File{Results: make([]result.Result, 0, len(c.matches)), Warnings: c.doubtsAboutRows()}
	if !c.head.has(matchID) {
		file.Warnings = append(file.Warnings, c.deriveIDs()...)
	}
	var uneven []*match
	for _, m := range c.matches {
		if contradiction := m.contradiction(); contradiction != "" {
			file.Warnings = append(file.Warnings, fmt.Sprintf("line %d: match %q is left out: %s", m.line, m.id, contradiction))
			continue
		}
		if slices.ContainsFunc(m.sides, func(t team) bool { return len(t.players) != len(m.sides[0].players) }) {
			uneven = append(uneven, m)
		}
		file.Results = append(file.Results, m.result())
	}
	if len(file.Results) == 0 {
		return nil, errors.New("no match is usable: " + file.Warnings[0])
	}
	if len(uneven) > 0 {
		file.Warnings = append(file.Warnings, fmt.Sprintf("line %d: match %q has sides of different sizes, and is rated as it stands (matches like it: %d)", uneven[0].line, uneven[0].id, len(uneven)))
	}
	file.Warnings = append(file.Warnings, c.doubtsAboutIDs()...)
	c.order(file.Results)
	if err := c.checkScores(file); err != nil {
		return nil, err
	}
	return file, nil
}

// date gives each match the time of its last row.
func (c *collector) date(options Options) error {
	times, err := c.dates.resolve(options.DateOrder)
	if err != nil {
		return err
	}
	byTime := func(a, b int) int { return times[a].Compare(times[b]) }
	for _, m := range c.matches {
		if len(m.dates) == 0 {
			m.at = options.Now
			continue
		}
		m.at = times[slices.MaxFunc(m.dates, byTime)]
		if first := times[slices.MinFunc(m.dates, byTime)]; m.at.Sub(first) > maxMatchLength {
			c.faults.add(m.line, "match %q has rows from %s and from %s; each match needs an id of its own", m.id, first.Format(time.DateOnly), m.at.Format(time.DateOnly))
		}
	}
	return c.faults.err()
}

// order takes results from the order of their rows to the order of play.
func (c *collector) order(results []result.Result) {
	byTime := func(a, b result.Result) int { return a.PlayedAt.Compare(b.PlayedAt) }
	if c.head.has(matchID) && c.head.has(playedAt) {
		slices.SortFunc(results, func(a, b result.Result) int {
			// Shorter ids first puts match 9 before match 10.
			return cmp.Or(byTime(a, b), cmp.Compare(len(a.MatchID), len(b.MatchID)), strings.Compare(a.MatchID, b.MatchID))
		})
		return
	}
	// Only the rows tell the order of one day's games, and a file that starts with the newest runs backwards.
	if byTime(results[0], results[len(results)-1]) > 0 {
		slices.Reverse(results)
	}
	slices.SortStableFunc(results, byTime)
}

func (m *match) count(f finish) (sides int) {
	for _, t := range m.sides {
		if t.finish == f {
			sides++
		}
	}
	return sides
}

// contradiction says why a match's wins, losses and draws cannot all be true, if they cannot.
func (m *match) contradiction() string {
	all := "all its sides"
	if len(m.sides) == 2 {
		all = "both sides"
	}
	switch {
	case len(m.sides) < 2:
	case m.count(lost) == len(m.sides):
		return all + " lost"
	case m.count(won) == len(m.sides):
		return all + " won"
	case m.count(drew) == 1:
		return "only one side drew"
	}
	return ""
}

func (m *match) result() result.Result {
	r := result.Result{MatchID: m.id, PlayedAt: m.at, Mode: m.mode, Sides: make([]result.Side, len(m.sides))}
	for i, t := range m.sides {
		r.Sides[i] = result.Side{Place: int(t.finish), Players: t.players}
		if t.finish < 0 {
			r.Sides[i].Place = 1
			for better := won; better > t.finish; better-- {
				r.Sides[i].Place += min(m.count(better), 1)
			}
		}
	}
	r.Sort()
	return r
}
