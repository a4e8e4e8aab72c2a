package page

import (
	"cmp"
	"math"
	"strconv"
)

// Colours is how many series a chart can tell apart, and Grey is the last of them.
const (
	Colours = 8
	Grey    = Colours - 1
)

// Chart is lines and points on two axes, or bars if it has Categories.
type Chart struct {
	Title string
	X, Y  Axis
	// Categories name the bars. Each series then has a point for each that it measured, whose X is its index.
	Categories []string
	Series     []Series
	// Drawn charts are in the text as well, and have a row of their own in HTML.
	Drawn bool
}

// Axis runs from Min to a round number at or above Max, or above the largest value if Max is zero. Points beyond it are left out.
type Axis struct {
	Title, Unit string
	Min, Max    float64
	// Step, unless zero, is the distance between ticks.
	Step float64
}

// Series is points of one colour.
type Series struct {
	Name   string
	Colour int
	Style  Style
	// Symbol stands for it in text.
	Symbol rune
	Points []Point
	// Absent says why, in the legend, if it has no points.
	Absent string
}

// Point is one pair of values.
type Point struct{ X, Y float64 }

// Style is how a series is drawn.
type Style string

// The styles. A rule is an upright line at its one point's X.
const (
	Line Style = "line"
	Dots Style = "dots"
	Mark Style = "mark"
	Rule Style = "rule"
)

// scale is an axis with its ends and its step settled.
type scale Axis

func newScale(a Axis, largest float64) scale {
	const maxSteps = 5
	if a.Max = cmp.Or(a.Max, largest); a.Max-a.Min < 1e-6 {
		a.Max = a.Min + 1
	}
	power := math.Pow(10, math.Floor(math.Log10((a.Max-a.Min)/maxSteps)))
	for _, times := range []float64{1, 2, 2.5, 5, 10} {
		if a.Step == 0 && (a.Max-a.Min)/(power*times) <= maxSteps+1e-9 {
			a.Step = power * times
		}
	}
	a.Max = a.Min + a.Step*math.Ceil((a.Max-a.Min)/a.Step-1e-9)
	return scale(a)
}

// at is how far along the axis a value is, from 0 to 1.
func (s scale) at(value float64) float64 { return (value - s.Min) / (s.Max - s.Min) }

type tick struct {
	At    float64
	Label string
}

func (s scale) ticks() (ticks []tick) {
	for value := s.Min; value < s.Max+s.Step/2; value += s.Step {
		ticks = append(ticks, tick{s.at(value), strconv.FormatFloat(math.Round(value*1e9)/1e9, 'f', -1, 64)})
	}
	return ticks
}

// Label is the axis's title with its unit.
func (a Axis) Label() string {
	if a.Unit == "" {
		return a.Title
	}
	return a.Title + " (" + a.Unit + ")"
}

// settle returns the chart's scales, and its series without the points that are off them.
func (c Chart) settle() (x, y scale, shown []Series) {
	var largest Point
	for _, s := range c.Series {
		for _, p := range s.Points {
			largest.X = max(largest.X, p.X)
		}
	}
	x = newScale(c.X, largest.X)
	for _, s := range c.Series {
		all := s.Points
		s.Points = nil
		for _, p := range all {
			if x.at(p.X) <= 1+1e-9 {
				s.Points, largest.Y = append(s.Points, p), max(largest.Y, p.Y)
			}
		}
		if len(s.Points) > 0 {
			shown = append(shown, s)
		}
	}
	return x, newScale(c.Y, largest.Y), shown
}
