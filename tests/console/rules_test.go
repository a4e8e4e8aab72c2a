package console

import (
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const ruledConfig = `
playlists:
  - {id: cast, teams: {count: 2, size: 2}, roles: {tank: 1, damage: 1}, accept: {timeout: 5m}}
  - {id: aimed, teams: {count: 2, size: 5}, match_on: [mode], skill: {target_wait: 10s}}
  - id: ruled
    ruleset:
      playerAttributes: [{name: level, type: number}]
      teams: [{name: side, quantity: 2, minPlayers: 1, maxPlayers: 1}]
      rules:
        - name: CloseLevels
          type: distance
          measurements: "avg(teams[*].players.attributes[level])"
          referenceValue: "avg(flatten(teams[*].players.attributes[level]))"
          maxDistance: 5
`

func rolesAndRules(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	queue := func(playlist string, player *lineupv1.Player) *rig.Ticket {
		player.Latency = map[string]float64{"eu": 20}
		return c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{playlist}, Players: []*lineupv1.Player{player}})
	}
	var waiting []*rig.Ticket
	for _, id := range []string{"ada", "bo", "cy", "di"} {
		waiting = append(waiting, queue("cast", &lineupv1.Player{Id: id, Roles: []string{"damage"}}))
	}
	queue("ruled", &lineupv1.Player{Id: "low", Attributes: map[string]*structpb.Value{"level": structpb.NewNumberValue(10)}})
	high := queue("ruled", &lineupv1.Player{Id: "high", Attributes: map[string]*structpb.Value{"level": structpb.NewNumberValue(84)}})

	b.sees(".tile", "Needs tank")
	b.press("cast")
	b.sees("tr", "tankScarce01", "damage41")
	b.inspect("queue-roles")
	b.search(waiting[0].Made.Id)
	b.sees(".explanation .facts", "Too few playtank")
	b.search(high.Made.Id)
	b.sees(".explanation .facts", "RuleCloseLevels", "37", "at most 5", "Ratingany")
	b.inspect("ticket-rule")

	queue("aimed", &lineupv1.Player{Id: "gil", Attributes: map[string]*structpb.Value{"mode": structpb.NewStringValue("<b>ctf")}})
	b.visit("#/queues/aimed")
	b.sees(".notice", "The target wait of 10s is out of reach. Too few players")
	b.sees("tr", "eu · mode=<b>ctf · soloToo few players")
	b.inspect("queue-target")

	tank := queue("cast", &lineupv1.Player{Id: "eve", Roles: []string{"tank"}})
	queue("cast", &lineupv1.Player{Id: "fay", Roles: []string{"tank"}})
	b.search(rig.Found(tank))
	b.sees(".sides td", "evetank", "adadamage")
	b.inspect("match-roles")
	withNoArchive(t, b, c)
}
