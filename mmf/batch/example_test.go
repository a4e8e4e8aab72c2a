package batch_test

import (
	"context"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/batch"
)

// Widening would give the oldest ticket its nearest, 1550, and leave 1440 and 1610 too far apart to play.
func Example() {
	pass := mmf.Pass{Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}), Now: time.Now()}
	for n, rating := range []float64{1440, 1550, 1610, 1500} {
		id := fmt.Sprint(rating)
		pass.Tickets = append(pass.Tickets, &mmf.Ticket{
			ID: id, QueuedAt: pass.Now.Add(-time.Duration(n) * time.Second), Players: []mmf.Player{{ID: id, Rating: rating, Deviation: 80}},
		})
	}
	proposals, _ := batch.New().Match(context.Background(), pass)
	for _, p := range proposals {
		fmt.Println(p.Sides[0].Tickets[0].ID, "against", p.Sides[1].Tickets[0].ID)
	}
	// Output:
	// 1500 against 1440
	// 1610 against 1550
}
