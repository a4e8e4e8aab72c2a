package playlist

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // An image or a Windows machine may have no time zones of its own.
)

const maxWindows = 100

// dayNames are in the order of time.Weekday.
var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

func (s *Schedule) codec() codec {
	return block([]field{
		{"zone", required(zone(&s.Zone))},
		{"weekly", list(&s.Weekly, maxWindows, (*WeeklyWindow).codec)},
		{"dates", list(&s.Dates, maxWindows, (*DatedWindow).codec)},
	}).then(func(v value) {
		if v.sound() && len(s.Weekly)+len(s.Dates) == 0 {
			v.faultf("has no window, so the playlist would never open; give weekly or dates")
		}
	})
}

func (w *WeeklyWindow) codec() codec {
	return block([]field{
		{"days", list(&w.Days, len(dayNames), weekday).distinct("")},
		{"from", timeOfDay(&w.From, day-time.Minute)},
		{"until", timeOfDay(&w.Until, day)},
	}).then(func(v value) {
		if !v.get("until").given() {
			w.Until = day
		}
		switch days := v.get("days"); {
		case !days.given():
			w.Days = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday}
		case days.sound() && len(w.Days) == 0:
			days.faultf("is empty; name some days, or leave it out for every day")
		}
	})
}

func (w *DatedWindow) codec() codec {
	return block([]field{
		{"from", unlessZero(&w.From, dateAndTime)},
		{"until", unlessZero(&w.Until, dateAndTime)},
	}).then(func(v value) {
		switch {
		case !v.sound():
		case w.From.IsZero() && w.Until.IsZero():
			v.faultf("needs from, until or both")
		case !w.Until.IsZero() && !w.Until.After(w.From):
			v.get("until").refuse("after from (" + v.get("from").node.Text + ")")
		}
	})
}

// zone refuses Local, which differs between machines, and abbreviations: EST, for one, has no summer time.
func zone(target **time.Location) codec {
	return scalar(target, "UTC or an IANA time zone, such as Europe/Berlin or America/New_York", func(s string) (*time.Location, bool) {
		if s != "UTC" && !strings.Contains(s, "/") {
			return nil, false
		}
		location, err := time.LoadLocation(s)
		return location, err == nil
	}, func(location *time.Location) json.RawMessage { return formatText(location.String()) })
}

func weekday(target *time.Weekday) codec {
	fromMonday := slices.Concat(dayNames[1:], dayNames[:1])
	c := scalar(target, oneOf(fromMonday), func(s string) (time.Weekday, bool) {
		at := slices.Index(dayNames, s)
		return time.Weekday(at), at >= 0
	}, func(d time.Weekday) json.RawMessage { return formatText(dayNames[d]) })
	c.form.words = fromMonday
	return c
}

func timeOfDay(target *time.Duration, latest time.Duration) codec {
	spell := func(d time.Duration) string { return fmt.Sprintf("%02d:%02d", d/time.Hour, d%time.Hour/time.Minute) }
	return scalar(target, "a time of day such as 18:30, from 00:00 to "+spell(latest), func(s string) (time.Duration, bool) {
		if s == "24:00" {
			return day, latest == day
		}
		t, err := time.Parse("15:04", s)
		return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, err == nil
	}, func(d time.Duration) json.RawMessage { return formatText(spell(d)) })
}

// dateAndTime takes no bare date, since an until could then mean either end of that day.
func dateAndTime(target *time.Time) codec {
	return scalar(target, "a date and a time in the schedule's zone, with no offset, such as 2030-12-24 18:00", func(s string) (time.Time, bool) {
		for _, layout := range []string{"2006-01-02 15:04", time.DateTime} {
			if t, err := time.Parse(layout, strings.Replace(s, "T", " ", 1)); err == nil {
				return t.Truncate(time.Second), t.Year() >= 1970
			}
		}
		return time.Time{}, false
	}, func(t time.Time) json.RawMessage { return formatText(t.Format(time.DateTime)) })
}
