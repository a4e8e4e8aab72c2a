package cli

import (
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

func TestCheckSaysWhenAPlaylistIsOpen(t *testing.T) {
	for windows, want := range map[string]string{
		"weekly: [{days: [fri, sat], from: 18:00, until: 02:00}]": "Fri, Sat 18:00 to 02:00 the next day (Asia/Tokyo); now closed until Fri 4 Jan 2030 18:00",
		"weekly: [{from: 08:00}]":                                 "daily 08:00 to 24:00 (Asia/Tokyo); now open until Wed 2 Jan 2030 00:00",
		"dates: [{until: 2029-12-31 12:00}]":                      "until Mon 31 Dec 2029 12:00 (Asia/Tokyo); now closed for good",
	} {
		p, err := playlist.Decode([]byte("{id: p, teams: {size: 2}, schedule: {zone: Asia/Tokyo, " + windows + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := describeSchedule(p.Schedule, time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
