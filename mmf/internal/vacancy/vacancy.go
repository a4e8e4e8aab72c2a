// Package vacancy works out every head count by which an open match may grow, as a few ranges.
// It must agree with rules.CheckBalance, and a test holds the two together.
package vacancy

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf"
)

// Span is how many players one side may take.
type Span struct {
	Least, Most int
	// OrNone lets a team that is not in play stay out of it.
	OrNone bool
}

// Needs is the fewest players that the side can take.
func (s Span) Needs() int {
	if s.OrNone {
		return 0
	}
	return s.Least
}

// Holds reports whether the side may take so many players.
func (s Span) Holds(players int) bool {
	return players >= s.Least && players <= s.Most || players == 0 && s.OrNone
}

// Frame has a span for each side. Any join of somebody that is within all of them is legal.
type Frame struct {
	Spans []Span
	// Least and Most bound the players of the whole join, and Widest those of any one side.
	Least, Most, Widest int
}

// Room is the frames of one open match. The zero Room is ready to measure one match after another.
type Room struct {
	// Frames together hold every legal join, and each holds at least one.
	Frames []Frame
	// Most is the players of the largest join, and Widest the most that any one side takes.
	Most, Widest int

	sides []side
	spans []Span
}

type side struct {
	empty, wanted int
	// opening is the players that bring it into play, or 0 if it is in play.
	opening int
}

// Measure replaces the frames with those of the match.
func (r *Room) Measure(open *mmf.OpenMatch) {
	*r = Room{Frames: r.Frames[:0], sides: r.sides[:0], spans: r.spans[:0]}
	fullest, emptiest := math.MaxInt, 0
	for i := range open.Sides {
		from := &open.Sides[i]
		s := side{empty: from.Size, wanted: max(from.Wanted, 0)}
		for _, t := range from.Tickets {
			s.empty -= len(t.Players)
		}
		if from.Optional && len(from.Tickets) == 0 {
			s.opening = max(from.MinSize, 1)
		} else {
			fullest = min(fullest, s.empty)
		}
		r.sides, emptiest = append(r.sides, s), max(emptiest, s.empty)
	}
	// Once the imbalance reaches the emptiest side, a higher level only narrows the frame.
	for level := range min(fullest, max(emptiest-open.MaxImbalance, 0)) + 1 {
		r.add(level, open.MaxImbalance, level == fullest)
	}
}

// add makes the frame that leaves every side with from level to level+imbalance empty seats.
// When it is only levelling, the sides that are in play may stay emptier.
func (r *Room) add(level, imbalance int, levelling bool) {
	first, frame := len(r.spans), Frame{}
	for _, s := range r.sides {
		span := Span{Least: max(s.empty-level-imbalance, s.opening), Most: min(s.wanted, s.empty-level), OrNone: s.opening > 0}
		switch {
		case span.OrNone && span.Least > span.Most:
			span = Span{}
		case !span.OrNone && levelling:
			span.Least = 0
		case span.Least > span.Most:
			r.spans = r.spans[:first]
			return
		}
		r.spans = append(r.spans, span)
		frame.Least, frame.Most, frame.Widest = frame.Least+span.Needs(), frame.Most+span.Most, max(frame.Widest, span.Most)
	}
	if frame.Most > 0 {
		frame.Spans = slices.Clip(r.spans[first:])
		r.Frames, r.Most, r.Widest = append(r.Frames, frame), max(r.Most, frame.Most), max(r.Widest, frame.Widest)
	}
}

// Allows reports whether the sides may take so many players each, of whom there is at least one.
func (r *Room) Allows(joining []int) bool {
	return slices.ContainsFunc(r.Frames, func(frame Frame) bool {
		for i, span := range frame.Spans {
			if !span.Holds(joining[i]) {
				return false
			}
		}
		return true
	})
}
