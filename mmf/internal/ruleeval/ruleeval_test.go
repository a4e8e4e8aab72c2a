package ruleeval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
)

const (
	levels = "teams[*].players.attributes[level]"
	modes  = "teams[*].players.attributes[mode]"
	all    = ruleeval.Whole | ruleeval.Sided

	closeLevel = `{name: R, type: batchDistance, batchAttribute: level, maxDistance: 5}`
	duoASide   = `{name: R, type: collection, operation: contains, measurements: "` + modes + `", referenceValue: duo, minCount: 1, maxCount: 1}`
	highMean   = `{name: R, type: comparison, operation: ">=", measurements: "avg(flatten(` + levels + `))", referenceValue: 5}`
)

// tableOf has two teams of two under the rules. The tickets' indexes are their order.
func tableOf(t *testing.T, rules, more, tickets string) *ruleeval.Table {
	t.Helper()
	pass := fixture.Pass(t, `ruleset: {playerAttributes: [{name: mode, type: string, default: solo}, {name: level, type: number, default: 1}],
		teams: [{name: red, minPlayers: 2, maxPlayers: 2}, {name: blue, minPlayers: 2, maxPlayers: 2}], rules: [`+rules+`], `+more+`}`, tickets)
	table := ruleeval.New(pass.Playlist, pass.Now)
	for _, ticket := range pass.Tickets {
		if _, fit := table.Add(ticket); !fit {
			t.Fatalf("ticket %s is not fit", ticket.ID)
		}
	}
	return table
}

func lacksAWant(table *ruleeval.Table, tickets []int) bool {
	return slices.ContainsFunc(table.Wants(), func(want ruleeval.Want) bool {
		return want.Certain && !slices.ContainsFunc(tickets, func(ticket int) bool { return table.Supply(&want, int32(ticket)) > 0 })
	})
}

// A search takes a refusal as proof, so no part of a legal match may be refused, and each must bring what is certainly wanted.
func TestWhatASearchPrunesByNeverLosesALegalMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rule := range []string{
		closeLevel, duoASide, highMean,
		`{name: R, type: comparison, operation: "=", measurements: "` + modes + `"}`,
		`{name: R, type: comparison, operation: "!=", measurements: "flatten(` + levels + `)"}`,
		`{name: R, type: comparison, operation: "<=", measurements: "sum(` + levels + `)", referenceValue: 9}`,
		`{name: R, type: comparison, operation: ">", measurements: "max(` + levels + `)", referenceValue: 6}`,
		`{name: R, type: distance, measurements: "avg(` + levels + `)", referenceValue: "avg(flatten(` + levels + `))", maxDistance: 1}`,
		`{name: R, type: latency, maxLatency: 70}`,
		highMean + `, {name: S, type: latency, maxLatency: 70}, {name: T, type: compound, statement: "xor(R, S)"}`,
	} {
		var tickets string
		for n := range 30 {
			tickets += fmt.Sprintf("t%d level=#%d mode=%s eu:%d;", n, rng.IntN(12)-2, []string{"solo", "duo"}[rng.IntN(2)], 20+rng.IntN(60))
		}
		table, legal := tableOf(t, rule, "", tickets), 0
		const rounds = 400
		for range rounds {
			chosen, refused := rng.Perm(30)[:4], false
			table.Begin("eu")
			for seat, ticket := range chosen {
				table.Put(seat%2, int32(ticket))
				refused = refused || !table.Holds(all|ruleeval.SoFar)
			}
			holds := table.Holds(all)
			if holds != (table.Miss(all) == 0) || holds != (table.Breach(all) == nil) {
				t.Fatalf("%s with %v: Holds, Miss and Breach disagree", rule, chosen)
			}
			if !holds {
				continue
			}
			legal++
			if refused || !table.HoldsAlone(int32(chosen[3]), "eu", 0) || table.LoneBreach(int32(chosen[3])) != nil {
				t.Fatalf("%s: a part of the legal match %v is refused", rule, chosen)
			}
			if lacksAWant(table, chosen) {
				t.Fatalf("%s: the legal match %v has nobody whom the rule wants", rule, chosen)
			}
		}
		if legal < 10 || legal > rounds-10 {
			t.Errorf("%s: %d of %d matches are legal, which proves little", rule, legal, rounds)
		}
	}
}

func TestAPartialMatchIsRefusedOnceNobodyCouldMendIt(t *testing.T) {
	const widens = `expansions: [{target: "rules[R].maxDistance", steps: [{waitTimeSeconds: 10, value: 20}]}]`
	for _, c := range []struct {
		name, rule, more, redTeam string
		want                      bool
	}{
		{"too far apart", closeLevel, "", "A level=#1; B level=#7", false},
		{"both have waited", closeLevel, widens, "A 10s level=#1; B 10s level=#7", true},
		{"one is new", closeLevel, widens, "A 10s level=#1; B 9s level=#7", false},
		{"the older sets the limit", closeLevel, widens + ", algorithm: {expansionAgeSelection: oldest}", "A 10s level=#1; B level=#7", true},
		{"one too many of a kind", duoASide, "", "A mode=duo; B mode=duo", false},
		{"a low mean", highMean, "", "A level=#1; B level=#1", true},
	} {
		table := tableOf(t, c.rule, c.more, c.redTeam)
		table.Begin("")
		table.Put(0, 0)
		table.Put(0, 1)
		if got := table.Holds(all | ruleeval.SoFar); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestWhomARuleWants(t *testing.T) {
	const fast = `, {name: S, type: latency, maxLatency: 70}`
	for _, c := range []struct{ rule, want string }{
		{closeLevel, ""},
		{duoASide, "each side: true, vague: false, certain: true, supply: [0 1 2]"},
		{highMean, "each side: false, vague: true, certain: true, supply: [1 0 0]"},
		{duoASide + fast + `, {name: T, type: compound, statement: "or(R, S)"}`, "each side: true, vague: false, certain: false, supply: [0 1 2]"},
		{duoASide + fast + `, {name: T, type: compound, statement: "and(not(R), S)"}`, ""},
	} {
		table, got := tableOf(t, c.rule, "", "A level=#9; B mode=duo; C x2 mode=duo"), ""
		for _, want := range table.Wants() {
			supply := []int{table.Supply(&want, 0), table.Supply(&want, 1), table.Supply(&want, 2)}
			got += fmt.Sprintf("each side: %v, vague: %v, certain: %v, supply: %v", want.EachSide, want.Vague, want.Certain, supply)
		}
		if got != c.want {
			t.Errorf("%s:\n got: %s\nwant: %s", c.rule, got, c.want)
		}
	}
}

func TestKeepRenumbersTheTickets(t *testing.T) {
	table := tableOf(t, closeLevel, "", "A level=#1; B x2 level=#2; C level=#3")
	table.Keep([]int32{2, 1})
	if column := table.Set.Plan.Axis; table.Mean(0, column) != 3 || table.Mean(1, column) != 2 {
		t.Errorf("the levels are %g and %g, want 3 and 2", table.Mean(0, column), table.Mean(1, column))
	}
}
