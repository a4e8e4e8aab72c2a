package examples

import (
	"fmt"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func (g game) squad(name string, size int) *rig.Ticket {
	g.Helper()
	var ids []string
	for i := range size {
		ids = append(ids, fmt.Sprint(name, "-", i))
	}
	return g.Queue("royale", ids...)
}

func playersAndBots(match *lineupv1.Match) (counts [2]int) {
	for _, side := range match.Sides {
		counts[0] += len(side.Players)
		counts[1] += int(side.Bots)
	}
	return counts
}

func TestRoyale(t *testing.T) {
	g := serve(t, "royale")
	var crowd []*rig.Ticket
	for i := range 24 {
		crowd = append(crowd, g.squad(fmt.Sprint("full", i), 4))
	}
	crowd = append(crowd, g.squad("trio", 3), g.squad("solo", 1))
	rig.Equal(t, "a full match", playersAndBots(rig.Sent(crowd...)), [2]int{100, 0})

	few := []*rig.Ticket{g.squad("a", 4), g.squad("b", 4), g.squad("c", 4), g.squad("d", 4)}
	rig.Equal(t, "the outlook of four squads", g.explain(few[0], 3).Outlook, lineupv1.PlaylistExplanation_NEVER_MATCHES)
	few = append(few, g.squad("alone", 1))
	rig.Equal(t, "the wait of five", matchesAfter(g.explain(few[0], 4)), 30*time.Second)
	g.deployment.SetConfig(strings.Replace(g.config, "after: 30s", "after: 0s", 1))
	match := rig.Sent(few...)
	rig.Equal(t, "a match with bots", playersAndBots(match), [2]int{17, 83})

	joined := rig.Sent(g.squad("late", 2))
	rig.Equal(t, "the latecomers' match", joined.Id, match.Id)
	rig.Equal(t, "its seats", playersAndBots(joined), [2]int{19, 81})

	rig.Call(t, g.CancelBackfill, &lineupv1.CancelBackfillRequest{Id: match.Id})
	next := rig.Sent(g.squad("v", 4), g.squad("w", 4), g.squad("x", 4), g.squad("y", 4), g.squad("z", 4))
	rig.Equal(t, "the match of those who come too late", playersAndBots(next), [2]int{20, 80})

	var sides [][]string
	for _, side := range joined.Sides {
		var ids []string
		for _, seat := range side.Players {
			ids = append(ids, seat.Id)
		}
		if ids != nil {
			sides = append(sides, ids)
		}
	}
	result := rig.Call(t, g.RateResult, rig.Result("royale", match.Id, sides...))
	rig.Equal(t, "the people who are rated, against one another", len(result.Players), 19)
}
