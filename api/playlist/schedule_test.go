package playlist_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

func scheduled(keys string) string {
	return "playlists: [{id: p, teams: {size: 2}, schedule: {" + keys + "}}]"
}

func TestAScheduleSaysWhenItOpensAndCloses(t *testing.T) {
	const (
		nights = "zone: Europe/Berlin, weekly: [{days: [fri, sat], from: 18:00, until: 02:30}]"
		event  = "zone: America/New_York, dates: [{from: 2030-12-24 18:00, until: 2030-12-26T06:00:30}]"
	)
	// Times are UTC. Berlin's clocks skip 02:00 to 03:00 on 31 March 2030, and show that hour twice on 27 October.
	for _, c := range []struct{ name, keys, at, opens, closes string }{
		{"before", nights, "2030-01-04 16:59:59", "2030-01-04 17:00:00", "2030-01-05 01:30:00"},
		{"as it opens", nights, "2030-01-04 17:00:00", "open", "2030-01-05 01:30:00"},
		{"past midnight", nights, "2030-01-06 01:29:59", "open", "2030-01-06 01:30:00"},
		{"as it closes", nights, "2030-01-06 01:30:00", "2030-01-11 17:00:00", "2030-01-12 01:30:00"},
		{"in summer", nights, "2030-07-01 00:00:00", "2030-07-05 16:00:00", "2030-07-06 00:30:00"},
		{"a skipped time", nights, "2030-03-30 20:00:00", "open", "2030-03-31 01:00:00"},
		{"a repeated time", nights, "2030-10-26 20:00:00", "open", "2030-10-27 00:30:00"},
		{"the repeat does not reopen it", nights, "2030-10-27 01:15:00", "2030-11-01 17:00:00", "2030-11-02 01:30:00"},
		{"a skipped window", "zone: Europe/Berlin, weekly: [{days: [sun], from: 02:10, until: 02:50}]", "2030-03-24 12:00:00", "2030-04-07 00:10:00", "2030-04-07 00:50:00"},
		{"whole days join", "zone: UTC, weekly: [{days: [sat, sun]}]", "2030-01-05 12:00:00", "open", "2030-01-07 00:00:00"},
		{"no gap", "zone: Europe/Berlin, weekly: [{from: 02:30, until: 02:30}]", "2030-03-30 12:00:00", "open", "never"},
		{"an event", event, "2030-01-01 00:00:00", "2030-12-24 23:00:00", "2030-12-26 11:00:30"},
		{"after it", event, "2030-12-26 11:00:30", "never", "never"},
		{"a launch", "zone: UTC, dates: [{from: 2030-06-01 09:00}]", "2030-01-01 00:00:00", "2030-06-01 09:00:00", "never"},
		{"an event runs into a weekend", "zone: UTC, weekly: [{days: [sat]}], dates: [{until: 2030-03-02 06:00}]", "2030-01-01 00:00:00", "open", "2030-03-03 00:00:00"},
	} {
		p := mustParse(t, scheduled(c.keys)).Playlists[0]
		again, err := playlist.Decode(p.Encode())
		if err != nil || !reflect.DeepEqual(again.Schedule, p.Schedule) {
			t.Fatalf("%s: %s does not come back from a profile: %v", c.name, p.Encode(), err)
		}
		at, err := time.Parse(time.DateTime, c.at)
		if err != nil {
			t.Fatal(err)
		}
		spell := func(t time.Time) string {
			if t.IsZero() {
				return "never"
			}
			return t.UTC().Format(time.DateTime)
		}
		opens, closes := spell(p.Schedule.OpensAt(at)), spell(p.Schedule.ClosesAt(at))
		if p.Schedule.Open(at) {
			opens = "open"
		}
		if opens != c.opens || closes != c.closes {
			t.Errorf("%s: opens %s and closes %s, want %s and %s", c.name, opens, closes, c.opens, c.closes)
		}
	}
}

// The judge walks through a year, and goes by the latest time that the zone's clock has shown so far.
func TestAScheduleFollowsItsZonesClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// These change by half an hour, at midnight, and backwards for Ramadan.
	for _, zone := range []string{"America/New_York", "Australia/Lord_Howe", "America/Havana", "America/Santiago", "Africa/Casablanca"} {
		for range 3 {
			clock := func() string { return fmt.Sprintf("%02d:%02d", (23+random.IntN(5))%24, 30*random.IntN(2)) }
			s := mustParse(t, scheduled(fmt.Sprintf("zone: %s, weekly: [{days: [sat, sun], from: %s, until: %s}]", zone, clock(), clock()))).Playlists[0].Schedule
			w := s.Weekly[0]
			var latest, change time.Time
			was := false
			for at := time.Date(2040, time.January, 4, 0, 0, 0, 0, time.UTC); at.Year() == 2040; at = at.Add(30 * time.Minute) {
				_, offset := at.In(s.Zone).Zone()
				if shown := at.Add(time.Duration(offset) * time.Second); shown.After(latest) {
					latest = shown
				}
				since := latest.Sub(latest.Truncate(24 * time.Hour))
				open := slices.Contains(w.Days, latest.Weekday()) && since >= w.From && (since < w.Until || w.Until <= w.From) ||
					slices.Contains(w.Days, (latest.Weekday()+6)%7) && w.Until <= w.From && since < w.Until
				if s.Open(at) != open || !change.IsZero() && (open != was) != at.Equal(change) {
					t.Fatalf("%s, %+v: at %v it should be open: %v, and the change was due at %v", zone, w, at, open, change)
				}
				if change.IsZero() || open != was {
					if was, change = open, s.OpensAt(at); open {
						change = s.ClosesAt(at)
					}
				}
			}
		}
	}
}

func TestABadScheduleNamesItsFault(t *testing.T) {
	for keys, want := range map[string]string{
		"weekly: [{}]":                                                          "schedule.zone: is missing",
		"zone: Europe/Berln, weekly: [{}]":                                      "IANA time zone",
		"zone: EST, weekly: [{}]":                                               "IANA time zone",
		"zone: Local, weekly: [{}]":                                             "IANA time zone",
		"zone: UTC":                                                             "would never open",
		"zone: UTC, weekly: [{days: []}]":                                       "leave it out for every day",
		"zone: UTC, weekly: [{days: [friday]}]":                                 "mon, tue, wed, thu, fri, sat or sun",
		"zone: UTC, weekly: [{from: 6pm}]":                                      "such as 18:30",
		"zone: UTC, weekly: [{from: 24:00}]":                                    "to 23:59",
		"zone: UTC, dates: [{}]":                                                "needs from, until or both",
		"zone: UTC, dates: [{until: 2030-12-24}]":                               "a date and a time",
		"zone: UTC, dates: [{from: 2030-02-30 10:00}]":                          "a date and a time",
		"zone: UTC, dates: [{from: 2030-12-24T10:00:00Z}]":                      "with no offset",
		"zone: UTC, dates: [{from: 2030-12-24 10:00, until: 2030-12-24 10:00}]": "after from (2030-12-24 10:00)",
	} {
		if _, err := playlist.Parse("lineup.yaml", []byte(scheduled(keys))); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one fault with %q", keys, err, want)
		}
	}
}
