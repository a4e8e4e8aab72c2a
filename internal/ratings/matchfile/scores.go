package matchfile

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

var grouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[.,]\d{3}$`)

// scoreColumns reads scores. A score like 1,234 could have a decimal comma or be over a thousand, so it is read only
// if another, such as 0,95, shows the comma to be decimal.
type scoreColumns struct {
	// pointMayGroup is for files with semicolons, which come from places where 1.234 is over a thousand.
	pointMayGroup              bool
	decimalComma, decimalPoint bool
}

func (c *scoreColumns) survey(r row) {
	for _, f := range []field{score, score1, score2, winnerScore, loserScore} {
		if cell := r[f]; strings.ContainsAny(cell, ".,") && !grouped.MatchString(cell) {
			if _, ok := parseSigned(cell); ok {
				c.decimalComma = c.decimalComma || strings.Contains(cell, ",")
				c.decimalPoint = c.decimalPoint || strings.Contains(cell, ".")
			}
		}
	}
}

func (c *scoreColumns) parse(f field, r row) (float64, error) {
	cell := r[f]
	number, ok := parseSigned(cell)
	if !ok || math.Abs(number) > glicko2.MaxScore {
		return 0, fmt.Errorf("%s is %.40q; it must be a number from -%g to %[3]g, with no thousands separator", fieldNames[f], cell, glicko2.MaxScore)
	}
	doubtful := strings.Contains(cell, ",") && !c.decimalComma || strings.Contains(cell, ".") && c.pointMayGroup && !c.decimalPoint
	if doubtful && grouped.MatchString(cell) {
		return 0, fmt.Errorf("%s is %q, which could be %g or %.0f, and no other score settles it; write it with no thousands separator, or with a fourth decimal", fieldNames[f], cell, number, number*1000)
	}
	return number, nil
}

// parseSigned also takes the minus sign of typesetters and of some locales.
func parseSigned(cell string) (float64, bool) {
	return parseNumber(strings.Replace(cell, "−", "-", 1))
}

func (c *collector) playerScore(line int, r row) *float64 {
	if r[score] == "" {
		return nil
	}
	number, err := c.numbers.parse(score, r)
	if err != nil {
		c.scoreFaults.add(line, "%v", err)
	}
	return &number
}

// setMode takes a row's mode. One row may give it for the whole match.
func (m *match) setMode(cell string) error {
	if cell == "" || cell == m.mode {
		return nil
	}
	if m.mode != "" {
		return fmt.Errorf("mode is %.40q, and an earlier row of match %q has %.40q", cell, m.id, m.mode)
	}
	if err := result.CheckID(cell); err != nil {
		return fmt.Errorf("mode %w", err)
	}
	m.mode = strings.Clone(cell)
	return nil
}

// checkScores takes the scores and modes out of a file if any is at fault. A column can bear either name and mean
// something else, so that is an error only if --column asked for it.
func (c *collector) checkScores(file *File) error {
	for _, f := range []field{score, mode} {
		if c.head.twice(f) {
			c.scoreFaults.add(c.head.line, "two columns are named %q", c.head.name(f))
		}
	}
	err := c.scoreFaults.err()
	if err != nil && (c.head.given[score] != "" || c.head.given[mode] != "") {
		return err
	}
	for i := range file.Results {
		r := &file.Results[i]
		for _, side := range r.Sides {
			for k := range side.Players {
				if err != nil {
					side.Players[k].Score = nil
				}
				file.HasScores = file.HasScores || side.Players[k].Score != nil
			}
		}
		if err != nil {
			r.Mode = ""
		}
	}
	if c.head.has(score) {
		file.ScoresErr = err
	}
	return nil
}
