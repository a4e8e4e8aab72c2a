package mmf_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// bestFirst lets the best players pick first. seating.Queue keeps the playlist's hard rules for it.
type bestFirst struct{}

func (bestFirst) Match(_ context.Context, pass mmf.Pass) (proposals []mmf.Proposal, _ error) {
	tickets := slices.SortedFunc(slices.Values(pass.Tickets), func(a, b *mmf.Ticket) int {
		return int(rules.Rating(pass.Playlist, b) - rules.Rating(pass.Playlist, a))
	})
	queue := seating.NewQueue(pass.Playlist, tickets, pass.Now)
	for _, anchor := range tickets {
		if proposal, ok := queue.Take(anchor); ok {
			proposals = append(proposals, proposal)
		}
	}
	return proposals, nil
}

func ExampleFunction() {
	pass := mmf.Pass{Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}), Now: time.Now()}
	for id, rating := range map[string]float64{"fox": 1900, "owl": 1200, "elk": 1750} {
		pass.Tickets = append(pass.Tickets, &mmf.Ticket{ID: id, QueuedAt: pass.Now, Players: []mmf.Player{{ID: id, Rating: rating, Deviation: 80}}})
	}
	proposals, _ := bestFirst{}.Match(context.Background(), pass)
	for _, match := range proposals {
		fmt.Println(match.Sides[0].Tickets[0].ID, "against", match.Sides[1].Tickets[0].ID)
	}
	// Output: fox against elk
}
