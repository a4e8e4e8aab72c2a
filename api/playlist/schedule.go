package playlist

import (
	"slices"
	"time"
)

// Schedule says when a playlist is open: whenever any of its windows is. Their times are those of a clock in Zone.
// A time that the clock skips is reached as it jumps, and one that it shows twice is reached the first time.
type Schedule struct {
	Zone   *time.Location
	Weekly []WeeklyWindow
	Dates  []DatedWindow
}

// WeeklyWindow opens on each of its days.
type WeeklyWindow struct {
	Days []time.Weekday
	// From and Until are times of day, counted from 00:00. An Until that is not after From is on the next day.
	From, Until time.Duration
}

// DatedWindow opens once. Its times are what the zone's clock shows, held as UTC. A zero one is no limit.
type DatedWindow struct {
	From, Until time.Time
}

// Open reports whether a playlist is open at an instant. One with a nil schedule always is.
func (s *Schedule) Open(at time.Time) bool {
	return s == nil || !endOf(s.weeklyFrom(at, 1), at).IsZero() || !endOf(s.dated(), at).IsZero()
}

// OpensAt returns when a playlist that is closed at an instant opens. It is zero if it is open, or never opens again.
func (s *Schedule) OpensAt(at time.Time) (first time.Time) {
	if s.Open(at) {
		return first
	}
	// A window that lies within a skipped hour is missed for a week.
	for _, w := range slices.Concat(s.weeklyFrom(at, 15), s.dated()) {
		if w.from.After(at) && w.from.Before(w.until) && (first.IsZero() || w.from.Before(first)) {
			first = w.from
		}
	}
	return first
}

// ClosesAt returns when a playlist closes, or if it is closed at that instant, when it closes after it next opens.
// It is zero if that never happens. Windows that touch or overlap count as one.
func (s *Schedule) ClosesAt(at time.Time) time.Time {
	if !s.Open(at) {
		at = s.OpensAt(at)
	}
	if s == nil || at.IsZero() {
		return time.Time{}
	}
	// Weekly windows that leave no gap for over two weeks never do.
	for dated, since := s.dated(), at; at.Sub(since) <= 15*day && at.Before(endOfTime); {
		if end := endOf(dated, at); !end.IsZero() {
			at, since = end, end
		} else if end := endOf(s.weeklyFrom(at, 1), at); !end.IsZero() {
			at = end
		} else {
			return at
		}
	}
	return time.Time{}
}

var endOfTime = time.Date(10_000, time.January, 1, 0, 0, 0, 0, time.UTC)

// window is the instants from its first up to, but not including, its last.
type window struct{ from, until time.Time }

// endOf returns the end of a window that has the instant, or zero.
func endOf(windows []window, at time.Time) time.Time {
	for _, w := range windows {
		if !at.Before(w.from) && at.Before(w.until) {
			return w.until
		}
	}
	return time.Time{}
}

// weeklyFrom returns the weekly windows that open from the day before an instant's until so many days after it.
func (s *Schedule) weeklyFrom(at time.Time, days int) (windows []window) {
	year, month, today := at.In(s.Zone).Date()
	for n := -1; n <= days; n++ {
		midnight := time.Date(year, month, today+n, 0, 0, 0, 0, time.UTC)
		for _, w := range s.Weekly {
			if !slices.Contains(w.Days, midnight.Weekday()) {
				continue
			}
			if w.Until <= w.From {
				w.Until += day
			}
			windows = append(windows, window{s.instant(midnight.Add(w.From)), s.instant(midnight.Add(w.Until))})
		}
	}
	return windows
}

func (s *Schedule) dated() []window {
	windows := make([]window, len(s.Dates))
	for i, w := range s.Dates {
		if windows[i].until = endOfTime; !w.Until.IsZero() {
			windows[i].until = s.instant(w.Until)
		}
		if !w.From.IsZero() {
			windows[i].from = s.instant(w.From)
		}
	}
	return windows
}

// instant returns when the zone's clock first shows a time or a later one. time.Date promises neither around a change.
func (s *Schedule) instant(shown time.Time) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(s.Zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(shown.Add(-day)), offsetAt(shown.Add(day))
	for _, offset := range []time.Duration{before, after} {
		if t := shown.Add(-offset); offsetAt(t) == offset {
			return t
		}
	}
	jump, _ := shown.Add(-before).In(s.Zone).ZoneBounds()
	return jump.UTC()
}
