package examples

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// rankedParty returns a ticket with a player for each role, who accepts only that one.
func rankedParty(name, build string, roles ...string) *lineupv1.CreateTicketRequest {
	ticket := request([]string{"ranked"})
	for i, role := range roles {
		player := rig.Players(fmt.Sprint(name, i))[0]
		player.Roles = []string{role}
		player.Attributes = map[string]*structpb.Value{"build": structpb.NewStringValue(build)}
		ticket.Players = append(ticket.Players, player)
	}
	return ticket
}

func TestRanked(t *testing.T) {
	g := serve(t, "ranked")
	reason, _ := g.refusal(rankedParty("four", "1.0", "tank", "damage", "damage", "support"))
	rig.Equal(t, "a party of four", reason, "PARTY_TOO_LARGE")

	queue := func(name, build string, roles ...string) *rig.Ticket {
		return g.QueueWith(rankedParty(name, build, roles...))
	}
	solos := func(name, build string, roles ...string) (tickets []*rig.Ticket) {
		for i, role := range roles {
			tickets = append(tickets, queue(fmt.Sprint(name, i, "-"), build, role))
		}
		return tickets
	}
	lone := queue("lone", "0.9", "tank", "damage", "support")
	solos("old", "0.9", "tank", "damage", "damage", "damage", "support", "support", "support")
	rig.Equal(t, "a trio's wait for solo players", matchesAfter(g.explain(lone, 7)), 100*time.Second)

	// This build lacks a tank, and may not borrow one from the other.
	tickets := append(solos("solo", "1.0", "damage", "damage", "support", "support"),
		queue("trio", "1.0", "tank", "damage", "support"), queue("duo", "1.0", "damage", "support"))
	spare := queue("spare", "1.0", "damage")
	rig.Equal(t, "the wait for autofill", matchesAfter(g.explain(tickets[0], 14)), 2*time.Minute)
	spare.Cancel()

	tickets = append(tickets, queue("tank", "1.0", "tank"))
	match := rig.Play(tickets...)
	rig.Equal(t, "the server", match.Connection, "eu1.example.com:7777")
	asked := map[string]string{}
	for _, ticket := range tickets {
		for _, player := range ticket.Made.Players {
			asked[player.Id] = player.Roles[0]
		}
	}
	var sides [][]string
	for _, side := range match.Sides {
		var ids, roles []string
		for _, seat := range side.Players {
			rig.Equal(t, seat.Id+"'s role", seat.Role, asked[seat.Id])
			ids, roles = append(ids, seat.Id), append(roles, seat.Role)
		}
		slices.Sort(roles)
		rig.Equal(t, "a side's roles", roles, []string{"damage", "damage", "support", "support", "tank"})
		rig.Equal(t, "whether the trio's side has the duo", slices.Contains(ids, "trio0"), !slices.Contains(ids, "duo0"))
		sides = append(sides, ids)
	}
	rig.Call(t, g.RateResult, rig.Result("ranked", match.Id, sides...))
	rig.Equal(t, "placement games left", g.Rating("ranked", "tank0").PlacementGamesLeft, 4)
}
