package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

const dateInWords = "Mon 2 Jan 2006 15:04"

// describeSchedule ends with how it stands now, which is where a wrong zone or year shows.
func describeSchedule(s *playlist.Schedule, now time.Time) string {
	if s == nil {
		return ""
	}
	var windows []string
	for _, w := range s.Weekly {
		windows = append(windows, describeWeekly(w))
	}
	for _, w := range s.Dates {
		windows = append(windows, strings.TrimSpace(describeDate("from ", w.From)+describeDate(" until ", w.Until)))
	}
	state, change := "open", s.ClosesAt(now)
	if !s.Open(now) {
		state, change = "closed", s.OpensAt(now)
	}
	until := "for good"
	if !change.IsZero() {
		until = describeDate("until ", change.In(s.Zone))
	}
	return fmt.Sprintf("%s (%s); now %s %s", strings.Join(windows, "; "), s.Zone, state, until)
}

func describeWeekly(w playlist.WeeklyWindow) string {
	days := make([]string, len(w.Days))
	for i, day := range w.Days {
		days[i] = day.String()[:3]
	}
	if len(days) == 7 {
		days = []string{"daily"}
	}
	clock := func(d time.Duration) string { return fmt.Sprintf("%02d:%02d", d/time.Hour, d%time.Hour/time.Minute) }
	words := fmt.Sprintf("%s %s to %s", strings.Join(days, ", "), clock(w.From), clock(w.Until))
	if w.Until <= w.From {
		words += " the next day"
	}
	return words
}

func describeDate(prefix string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return prefix + t.Format(dateInWords)
}
