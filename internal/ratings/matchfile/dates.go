package matchfile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

var dateOrders = []string{"dmy", "mdy", "ymd"}

// dateColumn is the distinct values of played_at. They are read together, because one date that has a 13
// in it settles whether all the others put the day first.
type dateColumn struct {
	texts []string
	lines []int
	index map[string]int
}

func (c *dateColumn) add(line int, text string) int {
	at, seen := c.index[text]
	if !seen {
		if c.index == nil {
			c.index = map[string]int{}
		}
		at, text = len(c.texts), strings.Clone(text)
		c.index[text], c.texts, c.lines = at, append(c.texts, text), append(c.lines, line)
	}
	return at
}

// resolve returns the time of each value.
func (c *dateColumn) resolve(order string) ([]time.Time, error) {
	var bad faults
	times := make([]time.Time, len(c.texts))
	fromNumber := numberReader(c.texts)
	var unsettled []int
	spellings := map[int]spelling{}
	for i, text := range c.texts {
		var ok bool
		if number, isNumber := parseNumber(text); isNumber {
			times[i], ok = fromNumber(number)
		} else if s, spelt := parseSpelling(text); spelt && s.order != "" {
			times[i], ok = s.read(s.order)
		} else if spelt {
			ok = slices.ContainsFunc(dateOrders, s.fits)
			unsettled, spellings[i] = append(unsettled, i), s
		}
		if !ok {
			bad.add(c.lines[i], "played_at is %.60q; write it like 2024-01-31 or 2024-01-31T18:30:00+01:00, or as a Unix time", text)
		}
	}
	if err := bad.err(); err != nil {
		return nil, err
	}

	orders, err := c.ordersThatFit(order, unsettled, spellings)
	if err != nil {
		return nil, err
	}
	for _, i := range unsettled {
		times[i], _ = spellings[i].read(orders[0])
		for _, rival := range orders[1:] {
			if other, _ := spellings[i].read(rival); !other.Equal(times[i]) {
				const layout = "2 January 2006"
				return nil, fmt.Errorf("line %d: played_at %q could be %s or %s, and no date in the file settles it; give --date-order %s or --date-order %s",
					c.lines[i], c.texts[i], times[i].Format(layout), other.Format(layout), explained(orders[0]), explained(rival))
			}
		}
	}
	return times, nil
}

// ordersThatFit returns the orders in which every unsettled value is a real date. There is at least one.
func (c *dateColumn) ordersThatFit(given string, unsettled []int, spellings map[int]spelling) ([]string, error) {
	orders, because := slices.Clone(dateOrders), ""
	if given != "" {
		orders, because = []string{given}, "--date-order asks for"
	}
	for _, i := range unsettled {
		first, before := orders[0], len(orders)
		orders = slices.DeleteFunc(orders, func(order string) bool { return !spellings[i].fits(order) })
		if len(orders) == 0 {
			return nil, fmt.Errorf("line %d: played_at %q is not a date in the order %s, which %s", c.lines[i], c.texts[i], explained(first), because)
		}
		if len(orders) < before {
			because = fmt.Sprintf("%q on line %d has", c.texts[i], c.lines[i])
		}
	}
	return orders, nil
}

func explained(order string) string {
	return order + map[byte]string{'d': " (day first)", 'm': " (month first)", 'y': " (year first)"}[order[0]]
}

// numberReader returns the way to read the column's plain numbers, which their range decides.
func numberReader(texts []string) func(float64) (time.Time, bool) {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, text := range texts {
		if number, ok := parseNumber(text); ok {
			lowest, highest = min(lowest, number), max(highest, number)
		}
	}
	compact := func(layout string) func(float64) (time.Time, bool) {
		return func(number float64) (time.Time, bool) {
			at, err := time.Parse(layout, fmt.Sprintf("%.0f", number))
			return at, err == nil
		}
	}
	switch {
	case lowest >= 10_000 && highest < 80_000:
		// A spreadsheet's count of days. As Unix times these would all be on 1 January 1970.
		return func(days float64) (time.Time, bool) {
			const daysBefore1970 = 25_569
			return time.Unix(int64(math.Round((days-daysBefore1970)*86_400)), 0).UTC(), true
		}
	case lowest >= 1800_00_00 && highest < 2200_00_00:
		return compact("20060102")
	case lowest >= 1800_00_00_000000 && highest < 2200_00_00_000000:
		return compact("20060102150405")
	case lowest < 0:
		// Near 1970 a number's own size does not show its unit.
		return func(number float64) (time.Time, bool) { return fromUnix(number, max(highest, -lowest)) }
	}
	return func(number float64) (time.Time, bool) { return fromUnix(number, number) }
}

// fromUnix reads seconds, milliseconds, microseconds or nanoseconds: the first in which size is before 2286.
func fromUnix(number, size float64) (time.Time, bool) {
	for perSecond := 1.0; perSecond <= 1e9; perSecond *= 1000 {
		if size/perSecond < 1e10 {
			return time.UnixMilli(int64(math.Round(number / perSecond * 1000))).UTC(), true
		}
	}
	return time.Time{}, false
}
