package frontend

import (
	"fmt"
	"math"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

func TestALargePoolIsExplainedByTheNearestWhoCouldMeetTheTicket(t *testing.T) {
	p := playlist.New("duel", playlist.TeamGroup{Count: 2, MinCount: 2, Size: 1, MinSize: 1})
	solo := func(rating int, regions ...string) *mmf.Ticket {
		player := mmf.Player{ID: fmt.Sprint(rating, regions), Rating: float64(rating)}
		for _, region := range regions {
			player.Latency = append(player.Latency, mmf.Ping{Region: region, Millis: 20})
		}
		return &mmf.Ticket{ID: player.ID, Players: []mmf.Player{player}}
	}
	tickets := []*mmf.Ticket{solo(0, "ap"), solo(3000, "ap")}
	for rating := range 3000 {
		tickets = append(tickets, solo(rating, "eu", "us"))
	}
	all := neighbourhoodsOf(p, tickets)

	if near, whole := all.near(p, solo(1500, "ap")); len(near) != 2 || !whole {
		t.Errorf("in a small region: got %d tickets, whole %v; want both of its own", len(near), whole)
	}
	near, whole := all.near(p, solo(1500, "eu", "us"))
	seen := map[*mmf.Ticket]bool{}
	for _, ticket := range near {
		if seen[ticket] = true; math.Abs(ticket.Players[0].Rating-1500) > 102 {
			t.Errorf("%s is not among the nearest", ticket.ID)
		}
	}
	if len(seen) != nearSeats+4 || whole {
		t.Errorf("in two large regions: got %d different tickets, whole %v", len(seen), whole)
	}
}
