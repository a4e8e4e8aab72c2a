package widening_test

import (
	"context"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func Example() {
	now := time.Now()
	solo := func(id string, rating float64, waited time.Duration) *mmf.Ticket {
		return &mmf.Ticket{ID: id, QueuedAt: now.Add(-waited), Players: []mmf.Player{{ID: id, Rating: rating, Deviation: 80}}}
	}
	pass := mmf.Pass{
		Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}),
		Tickets:  []*mmf.Ticket{solo("a", 1500, 9*time.Second), solo("b", 1520, 0), solo("c", 1900, 0), solo("d", 2050, 0)},
		Now:      now,
	}
	proposals, _ := widening.New().Match(context.Background(), pass)
	for _, p := range proposals {
		fmt.Printf("%s against %s, quality %.2f\n", p.Sides[0].Tickets[0].ID, p.Sides[1].Tickets[0].ID, p.Quality)
	}
	explanation, _ := widening.Explain(context.Background(), pass, "c")
	fmt.Println(explanation.Summary())
	// Output:
	// a against b, quality 0.95
	// Too few players fit its skill window of 1900 ± 100. If nobody else came, it would match in 10s.
}
