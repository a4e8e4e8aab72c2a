package matchfile

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// finish is a place from 1, or one of the outcomes that stand for a place.
type finish int

const (
	won finish = -1 - iota
	drew
	lost
)

var outcomeWords = map[string]finish{
	"w": won, "win": won, "won": won, "winner": won, "victory": won,
	"d": drew, "draw": drew, "drew": drew, "t": drew, "tie": drew, "tied": drew,
	"l": lost, "loss": lost, "lost": lost, "lose": lost, "loser": lost, "defeat": lost,
}

// outcomeNumbers are the points that a side earns, as in chess.
var outcomeNumbers = map[float64]finish{1: won, 0.5: drew, 0: lost}

// finishColumn is the column of places or of outcomes. Words mean the same in either, but a number is read only
// when the header and the whole column agree on what it is.
type finishColumn struct {
	field  field
	header string
	// belowOne and aboveOne are the first cells that only an outcome could be, and that only a place could be.
	belowOne, aboveOne sighting
	// With sawF and no sawWord, a T is true and not a tie. Beside W and L, an F could be a forfeit.
	sawF, sawWord bool
}

type sighting struct {
	line int
	cell string
}

func newFinishColumn(head *header) finishColumn {
	for _, f := range []field{place, outcome} {
		if head.has(f) {
			return finishColumn{field: f, header: head.name(f)}
		}
	}
	return finishColumn{field: place}
}

func (c *finishColumn) survey(line int, r row) {
	word := strings.ToLower(r[c.field])
	switch number, ok := parseNumber(withoutOrdinal(word)); {
	case ok && (number == 0 || number == 0.5):
		c.belowOne = cmp.Or(c.belowOne, sighting{line, r[c.field]})
	case ok && number > 1:
		c.aboveOne = cmp.Or(c.aboveOne, sighting{line, r[c.field]})
	case word == "f":
		c.sawF = true
	case word != "t" && outcomeWords[word] != 0:
		c.sawWord = true
	}
}

// holdsOutcomes is whether the column's numbers are outcomes. That holds for --column place=won, too, if they cannot be places.
func (c *finishColumn) holdsOutcomes() bool {
	return c.field == outcome || c.onlyOutcomes() && indexOfName(outcome.headers(), c.header) >= 0
}

func (c *finishColumn) onlyOutcomes() bool { return c.belowOne.line > 0 && c.aboveOne.line == 0 }

// settle refuses a column whose header says one thing and whose numbers say the other.
func (c *finishColumn) settle() error {
	switch {
	case c.onlyOutcomes() && !c.holdsOutcomes():
		return fmt.Errorf("line %d: place is %.40q, and the column %q has nothing above 1, so it could be outcomes, where 1 wins, or places from 0, where 1 loses. "+
			"For outcomes give --column %q; for places, number them from 1", c.belowOne.line, c.belowOne.cell, c.header, "outcome="+c.header)
	case c.field == outcome && c.aboveOne.line > 0 && c.belowOne.line == 0:
		return fmt.Errorf("line %d: outcome is %.40q, and the column %q has no 0, so it could be places, where 1 is best, or outcomes in a code of its own. "+
			"For places give --column %q; for outcomes, write 1 and 0, or W, L and D", c.aboveOne.line, c.aboveOne.cell, c.header, "place="+c.header)
	}
	return nil
}

func (c *finishColumn) parse(r row) (finish, error) {
	word := strings.ToLower(r[c.field])
	if truth, ok := parseTruth(word); ok && (word != "t" && word != "f" || c.sawF && !c.sawWord) {
		if truth {
			return won, nil
		}
		return lost, nil
	}
	if f, ok := outcomeWords[word]; ok {
		return f, nil
	}
	if c.holdsOutcomes() {
		if number, ok := parseNumber(word); ok && outcomeNumbers[number] != 0 {
			return outcomeNumbers[number], nil
		}
		return 0, fmt.Errorf("outcome is %.40q in the column %q; it must be true or false, yes or no, W, L or D, or 1, 0 or 0.5", r[c.field], c.header)
	}
	number, ok := parseNumber(withoutOrdinal(word))
	if !ok || number < 1 || number > math.MaxInt32 || number != math.Trunc(number) {
		return 0, fmt.Errorf("place is %.40q; it must be a whole number from 1, which is best, or W, L or D", r[c.field])
	}
	return finish(number), nil
}
