package explain_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// randomPass has a few tickets of a plain playlist, of one with roles, or of a rule set. Half of them have open matches.
func randomPass(t *testing.T, rng *rand.Rand) mmf.Pass {
	t.Helper()
	p := poolgen.RandomPlaylist(rng)
	switch rng.IntN(4) {
	case 0:
		p = fixture.Pass(t, twosRoles+pick(rng, "", ", autofill_after: 90s")+pick(rng, "", ", no_rematch: 1m"), "").Playlist
	case 1:
		p = fixture.Pass(t, randomRuleSet(rng), "").Playlist
	}
	p.Timeout = pick(rng, 0, 0, 0, 100*time.Second)
	pass := poolgen.RandomPass(rng, p, 2+rng.IntN(7))
	pass.Open = poolgen.RandomOpen(rng, pass, pick(rng, 0, 0, 1, 2))
	dress := func(tickets []*mmf.Ticket) {
		for _, ticket := range tickets {
			for i := range ticket.Players {
				player := &ticket.Players[i]
				player.Roles = pick(rng, nil, []string{"tank"}, []string{"damage"}, []string{"damage"}, []string{"damage", "tank"})
				if p.RuleSet != nil {
					player.Attributes = map[string]mmf.Attribute{
						"level": {Kind: mmf.NumberAttribute, Number: float64(rng.IntN(40))},
						"mode":  {Kind: mmf.StringAttribute, String: pick(rng, "solo", "solo", "solo", "duo")},
					}
				}
			}
		}
	}
	dress(pass.Tickets)
	for _, open := range pass.Open {
		for _, side := range open.Sides {
			dress(side.Tickets)
		}
	}
	return pass
}

// randomRuleSet has one or two rules, whose limits may loosen or tighten.
func randomRuleSet(rng *rand.Rand) string {
	var rules, expansions []string
	expand := func(target string, values ...int) {
		if rng.IntN(3) > 0 {
			expansions = append(expansions, fmt.Sprintf(`{target: "%s", steps: [{waitTimeSeconds: %d, value: %d}]}`, target, pick(rng, 30, 90), pick(rng, values...)))
		}
	}
	for _, kind := range rng.Perm(5)[:1+rng.IntN(2)] {
		switch kind {
		case 0:
			rules = append(rules, sameMode)
		case 1:
			rules = append(rules, closeLevel)
			expand("rules[CloseLevel].maxDistance", 5, 20, 40)
		case 2:
			rules = append(rules, `{name: Fast, type: latency, maxLatency: 50}`)
			expand("rules[Fast].maxLatency", 30, 80, 200)
		case 3:
			rules = append(rules, `{name: Duo, type: collection, operation: contains, measurements: "flatten(teams[*].players.attributes[mode])", referenceValue: duo, minCount: 1}`)
			expand("rules[Duo].minCount", 0, 2)
		case 4:
			rules = append(rules, `{name: Fair, type: distance, measurements: "avg(teams[*].players.attributes[level])", referenceValue: "avg(`+everyLevel+`)", maxDistance: 2}`)
			expand("rules[Fair].maxDistance", 1, 6, 20)
		}
	}
	sizes := pick(rng, ones, "minPlayers: 2, maxPlayers: 2", "minPlayers: 2, maxPlayers: 3")
	if sizes != ones {
		expand("teams[blue].minPlayers", 0, 1)
	}
	more := fmt.Sprintf("rules: [%s], expansions: [%s], algorithm: {expansionAgeSelection: %s, backfillPriority: %s}",
		strings.Join(rules, ", "), strings.Join(expansions, ", "), pick(rng, "newest", "oldest"), pick(rng, "high", "low"))
	return pick(rng, "", "", "skill: {start: 100}, ") + ruleSet(sizes, more)
}
