package fifo_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/mmftest"
)

func Example() {
	now := time.Now()
	solo := func(id string, rating float64, waited time.Duration) *mmf.Ticket {
		return &mmf.Ticket{ID: id, QueuedAt: now.Add(-waited), Players: []mmf.Player{{ID: id, Rating: rating}}}
	}
	proposals, _ := fifo.New().Match(context.Background(), mmf.Pass{
		Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}),
		Tickets:  []*mmf.Ticket{solo("third", 900, 0), solo("second", 2500, time.Second), solo("first", 900, time.Minute)},
		Now:      now,
	})
	fmt.Println(proposals[0].Sides[0].Tickets[0].ID, "against", proposals[0].Sides[1].Tickets[0].ID)
	// Output: first against second
}

func TestKeepsThePromises(t *testing.T) {
	if err := mmftest.Check(t.Context(), fifo.New()); err != nil {
		t.Fatal(err)
	}
}

func TestServesTheFirstToCome(t *testing.T) {
	for _, c := range []struct{ playlist, tickets, want string }{
		{"teams: {count: 2, size: 2}", "E; D 1s 1000; C 2s 1100; B 3s 2000; A 4s 2100", "A D v B C"},
		{"teams: {count: 2, size: 1}", "A 4s eu:20 na:50; B 3s eu:120; C 2s na:20; D 1s eu:70", "A v D @eu"},
		{"teams: {count: 2, size: 3}", "A 5s x2; B 4s x2; C 3s x2; D 2s x3; E 1s", "A E v D"},
		{"teams: {count: 2, size: 1}, match_on: [build], no_rematch: 1m", "A 3s met=C; B 2s build=2; C 1s; D", "A v D"},
		{"teams: {size: 4, min_size: 2}, short_handed: {mode: bots, after: 5s}", "A 5s; B; C", "A B C +1"},
	} {
		proposals, err := fifo.New().Match(t.Context(), fixture.Pass(t, c.playlist, c.tickets))
		if got := fixture.Matches(proposals...); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.tickets, got, err, c.want)
		}
	}
}

func BenchmarkPass(b *testing.B) {
	for _, shape := range poolgen.Standard() {
		b.Run(shape.Name, func(b *testing.B) {
			pass := shape.Pass(100_000, 1)
			for b.Loop() {
				if _, err := fifo.New().Match(b.Context(), pass); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
