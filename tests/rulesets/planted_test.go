package rulesets

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// seat is where a planted player sits. For one of the crowd, only nth is set, and no two have the same.
type seat struct{ side, place, nth int }

// trap is a rule on one attribute, with values that make a legal match and values of which no match can be made.
// In the rule, @ is the attribute's name, EACH its values team by team, ALL the same as one list, and SEATS the match's.
type trap struct {
	kind, rule     string
	planted, crowd func(seat) mmf.Attribute
}

func numbers(f func(seat) int) func(seat) mmf.Attribute {
	return func(s seat) mmf.Attribute { return mmf.Attribute{Kind: mmf.NumberAttribute, Number: float64(f(s))} }
}

func texts(f func(seat) string) func(seat) mmf.Attribute {
	return func(s seat) mmf.Attribute { return mmf.Attribute{Kind: mmf.StringAttribute, String: f(s)} }
}

func lists(f func(seat) string) func(seat) mmf.Attribute {
	return func(s seat) mmf.Attribute {
		return mmf.Attribute{Kind: mmf.StringListAttribute, Strings: strings.Fields(f(s))}
	}
}

func always(text string) func(seat) string { return func(seat) string { return text } }

func unique(s seat) string { return fmt.Sprint("own", s.nth) }

func firstOfSide(text, otherwise string) func(seat) string {
	return func(s seat) string { return []string{text, otherwise}[min(s.place, 1)] }
}

var (
	low  = numbers(func(s seat) int { return 1 + s.nth%9 })
	high = numbers(func(s seat) int { return 50 + s.nth%9 })
	far  = numbers(func(s seat) int { return 1000 + 100*s.nth })

	traps = []trap{
		{"string_list", `"type": "collection", "operation": "contains", "measurements": [ALL], "referenceValue": "night", "minCount": SEATS`, lists(always("night dusk")), lists(always("day dusk"))},
		{"string", `"type": "collection", "operation": "contains", "measurements": [EACH], "referenceValue": "medic", "minCount": 1, "maxCount": 1`, texts(firstOfSide("medic", "gunner")), texts(always("gunner"))},
		{"string", `"type": "collection", "operation": "contains", "measurements": [EACH], "referenceValue": "sniper", "maxCount": 1`, texts(firstOfSide("sniper", "scout")), texts(always("sniper"))},
		{"string_list", `"type": "collection", "operation": "intersection", "measurements": [ALL], "minCount": 1`, lists(always("dust cave")), lists(unique)},
		{"string", `"type": "collection", "operation": "reference_intersection_count", "measurements": [EACH], "referenceValue": ["tank", "healer"], "minCount": 2`, texts(firstOfSide("tank", "healer")), texts(always("healer"))},
		{"string", `"type": "comparison", "operation": "!=", "measurements": [ALL]`, texts(unique), texts(always("same"))},
		{"string", `"type": "comparison", "operation": "!=", "measurements": [EACH]`, texts(func(s seat) string { return fmt.Sprint(s.place) }), texts(always("0"))},
		{"string", `"type": "comparison", "operation": "=", "measurements": [EACH]`, texts(func(s seat) string { return fmt.Sprint(s.side) }), texts(unique)},
		{"number", `"type": "comparison", "operation": ">=", "measurements": ["avg(EACH)"], "referenceValue": 50`, high, low},
		{"number", `"type": "comparison", "operation": ">=", "measurements": ["min(ALL)"], "referenceValue": 50`, high, low},
		{"number", `"type": "comparison", "operation": ">", "measurements": ["sum(EACH)"], "referenceValue": 99`, high, low},
		{"number", `"type": "comparison", "operation": "<", "measurements": ["median(ALL)"], "referenceValue": 10`, low, high},
		{"number", `"type": "distance", "measurements": ["avg(EACH)"], "referenceValue": 54, "maxDistance": 5`, high, low},
		{"number", `"type": "distance", "measurements": [ALL], "referenceValue": "avg(ALL)", "maxDistance": 9`, low, far},
		{"number", `"type": "distance", "measurements": ["max(avg(EACH))"], "referenceValue": "min(avg(EACH))", "minDistance": 90`, numbers(func(s seat) int { return 100 * s.side }), low},
		{"number", `"type": "batchDistance", "batchAttribute": "@", "maxDistance": 8`, low, far},
		{"string", `"type": "batchDistance", "batchAttribute": "@"`, texts(always("ctf")), texts(unique)},
	}
)

// garden is a random rule set of a few traps, and the makings of its players.
type garden struct {
	rng          *rand.Rand
	teams, size  int
	traps        []trap
	distant, odd bool // whether the crowd is beyond a latency rule, and whether the traps are inside a compound
}

func (g *garden) ruleSet() []byte {
	var attributes, rules []string
	for i, trap := range g.traps {
		name := fmt.Sprint("a", i)
		each := "teams[*].players.attributes[" + name + "]"
		attributes = append(attributes, fmt.Sprintf(`{"name": %q, "type": %q}`, name, trap.kind))
		rules = append(rules, fmt.Sprintf(`{"name": "r%d", %s}`, i, strings.NewReplacer(
			"[EACH]", `["`+each+`"]`, "[ALL]", `["flatten(`+each+`)"]`, "EACH", each, "ALL", "flatten("+each+")",
			"SEATS", fmt.Sprint(g.teams*g.size), "@", name).Replace(trap.rule)))
	}
	rules = append(rules, `{"name": "near", "type": "latency", "maxLatency": 50}`)
	if g.odd {
		rules = append(rules, `{"name": "never", "type": "comparison", "operation": "<", "measurements": ["max(flatten(teams[*].players.attributes[n]))"], "referenceValue": 0}`,
			`{"name": "all", "type": "compound", "statement": "`+pick(g.rng, "or(never, r0)", "and(r0, not(never))", "xor(r0, never)", "not(or(never, not(r0)))")+`"}`)
	}
	if sort := pick(g.rng, "", "", "absoluteSort", "distanceSort"); sort != "" {
		rules = append(rules, `{"name": "order", "type": "`+sort+`", "sortAttribute": "n", "sortDirection": "ascending"}`)
	}
	return fmt.Appendf(nil, `{"playerAttributes": [{"name": "n", "type": "number"}, %s], "teams": [{"name": "side", "quantity": %d, "minPlayers": %d, "maxPlayers": %[3]d}], "rules": [%s]}`,
		strings.Join(attributes, ", "), g.teams, g.size, strings.Join(rules, ", "))
}

// ticket returns a planted player, or one of the crowd: they fall into the first trap, and some into the others too.
func (g *garden) ticket(s seat, planted bool, waited time.Duration) *mmf.Ticket {
	player := mmf.Player{
		ID: fmt.Sprint("p", s.nth), Rating: float64(1400 + g.rng.IntN(200)), Deviation: 60, Latency: []mmf.Ping{{Region: "eu", Millis: 20}},
		Attributes: map[string]mmf.Attribute{"n": {Kind: mmf.NumberAttribute, Number: float64(g.rng.IntN(100))}},
	}
	if !planted && g.distant && g.rng.IntN(2) == 0 {
		player.Latency[0].Millis = 80
	}
	for i, trap := range g.traps {
		value := trap.crowd
		if planted || i > 0 && g.rng.IntN(2) == 0 {
			value = trap.planted
		}
		player.Attributes[fmt.Sprint("a", i)] = value(s)
	}
	return &mmf.Ticket{ID: player.ID, QueuedAt: noon.Add(-waited), Players: []mmf.Player{player}}
}

func TestOnePassFindsAMatchPlantedBehindOlderTickets(t *testing.T) {
	t.Parallel()
	pools, missed := seeds(6*len(traps)), 0
	for seed := range pools {
		rng := seeded(seed)
		g := &garden{rng: rng, teams: pick(rng, 2, 2, 2, 3, 4), size: 2 + rng.IntN(4), distant: rng.IntN(4) == 0, odd: rng.IntN(4) == 0}
		g.traps = []trap{traps[seed%len(traps)], pick(rng, traps...), pick(rng, traps...)}[:pick(rng, 1, 1, 2, 3)]
		s := readSubject(t, "planted.json", g.ruleSet())
		pass, planted := mmf.Pass{Playlist: s.playlist, Now: noon}, mmf.Proposal{Region: "eu"}
		for nth := range pick(rng, 24, 100, 400, 2000) {
			pass.Tickets = append(pass.Tickets, g.ticket(seat{nth: nth}, false, time.Minute+time.Duration(rng.IntN(1e6))*time.Millisecond))
		}
		for side, team := range s.sides() {
			planted.Sides = append(planted.Sides, mmf.Side{Name: team.name})
			for place := range g.size {
				ticket := g.ticket(seat{side, place, len(pass.Tickets)}, true, time.Duration(rng.IntN(1e4))*time.Millisecond)
				pass.Tickets = append(pass.Tickets, ticket)
				planted.Sides[side].Tickets = append(planted.Sides[side].Tickets, ticket)
			}
		}
		if rule := s.broken(planted, noon); rule != "" {
			t.Fatalf("seed %d: the planted match breaks %s of\n%s", seed, rule, s.text)
		}
		function := pick(rng, "widening", "widening", "fifo")
		proposals := run(t, function, pass)
		if slices.ContainsFunc(proposals, func(p mmf.Proposal) bool { return s.broken(p, noon) != "" }) {
			t.Fatalf("seed %d: an illegal match under\n%s", seed, s.text)
		}
		if len(proposals) == 0 {
			missed++
			t.Logf("seed %d: %s finds nothing among %d tickets under\n%s", seed, function, len(pass.Tickets), s.text)
		}
	}
	if t.Logf("%d of %d pools were missed", missed, pools); 100*missed > pools {
		t.Error("want at most 1 in 100")
	}
}
