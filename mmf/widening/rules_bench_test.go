package widening_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	everyLevel = "flatten(teams[*].players.attributes[level])"
	sameMode   = `{name: SameMode, type: comparison, operation: "=", measurements: "flatten(teams[*].players.attributes[mode])"}`
	closeLevel = `{name: CloseLevel, type: distance, measurements: "max(` + everyLevel + `)", referenceValue: "min(` + everyLevel + `)", maxDistance: 10}`
	evenTeams  = `{name: EvenTeams, type: distance, measurements: "avg(teams[*].players.attributes[level])", referenceValue: "avg(` + everyLevel + `)", maxDistance: 2}`
	// fivesRamps are those that fives has without a rule set.
	fivesRamps = "skill: {start: 100}, latency: {start: 80}, quality: {start: 0.6}, "
	fivesRoles = "teams: {count: 2, size: 5}, roles: {tank: 1, damage: 2, support: 2}"
)

func fivesWith(rules string) string {
	return `ruleset: {playerAttributes: [{name: mode, type: string}, {name: level, type: number}],
		teams: [{name: red, minPlayers: 5, maxPlayers: 5}, {name: blue, minPlayers: 5, maxPlayers: 5}], rules: [` + rules + `]}`
}

// ruledFives returns the tickets of fives under other keys. Each plays one of four modes, at a level from 1 to 100,
// and so many in a hundred players will tank. A third of the players have a second role.
func ruledFives(tb testing.TB, keys string, tanks, tickets int) (ruled, plain mmf.Pass) {
	tb.Helper()
	shape := poolgen.Named("fives")
	shape.Edit = func(rng *rand.Rand, n int, player *mmf.Player) {
		player.Attributes = map[string]mmf.Attribute{
			"mode":  {Kind: mmf.StringAttribute, String: fmt.Sprint("mode-", n%4)},
			"level": {Kind: mmf.NumberAttribute, Number: float64(1 + rng.IntN(100))},
		}
		roles := []string{"damage", "support"}
		rng.Shuffle(2, func(a, b int) { roles[a], roles[b] = roles[b], roles[a] })
		if rng.IntN(100) < tanks {
			roles[0] = "tank"
		}
		player.Roles = roles[:1+rng.IntN(3)/2]
	}
	plain = shape.Pass(tickets, 1)
	ruled = plain
	ruled.Playlist = fixture.Pass(tb, keys, "").Playlist
	return ruled, plain
}

func BenchmarkRules(b *testing.B) {
	for _, c := range []struct {
		name, keys string
		tanks      int
	}{
		{"equality+span", fivesWith(sameMode + ", " + closeLevel), 0},
		{"equality+span+ramps", fivesRamps + fivesWith(sameMode+", "+closeLevel), 0},
		{"equality+average", fivesWith(sameMode + ", " + evenTeams), 0},
		{"equality+average+ramps", fivesRamps + fivesWith(sameMode+", "+evenTeams), 0},
		{"sort", fivesWith("{name: S, type: absoluteSort, sortAttribute: level, sortDirection: descending}"), 0},
		{"roles", fivesRoles, 20},
		{"roles+5%tanks", fivesRoles, 5},
		{"roles+5%tanks+autofill", fivesRoles + ", autofill_after: 20s", 5},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkRules(b, c.keys, c.tanks, 100_000) })
	}
}

// BenchmarkHopelessRules has rules that nothing satisfies. A pass that is not quadratic keeps its ratio as the pool grows.
func BenchmarkHopelessRules(b *testing.B) {
	for _, c := range []struct{ name, rule string }{
		{"on-players", `{name: R, type: comparison, operation: ">", measurements: "` + everyLevel + `", referenceValue: 1000}`},
		{"on-pairs", `{name: R, type: comparison, operation: "!=", measurements: "flatten(teams[*].players.attributes[mode])"}`},
		{"on-matches", `{name: R, type: comparison, operation: ">", measurements: "avg(` + everyLevel + `)", referenceValue: 1000}`},
		{"on-sides", `{name: R, type: distance, measurements: "avg(teams[red].players.attributes[level])", referenceValue: "avg(teams[blue].players.attributes[level])", minDistance: 1000}`},
	} {
		b.Run(c.name+"/10k", func(b *testing.B) { benchmarkRules(b, fivesWith(c.rule), 0, 10_000) })
		b.Run(c.name+"/100k", func(b *testing.B) { benchmarkRules(b, fivesWith(c.rule), 0, 100_000) })
	}
}

// benchmarkRules reports the median pass as a multiple of the median over the same tickets with no rules, taken in turns.
func benchmarkRules(b *testing.B, keys string, tanks, tickets int) {
	b.Helper()
	ruled, plain := ruledFives(b, keys, tanks, tickets)
	var proposals []mmf.Proposal
	timed := func(pass mmf.Pass) time.Duration {
		start := time.Now()
		var err error
		if proposals, err = widening.New().Match(b.Context(), pass); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var passes, plainPasses []time.Duration
	for b.Loop() {
		b.StopTimer()
		plainPasses = append(plainPasses, timed(plain))
		b.StartTimer()
		passes = append(passes, timed(ruled))
	}
	b.ReportMetric(median(passes).Seconds()*1000, "median-ms")
	b.ReportMetric(float64(median(passes))/float64(median(plainPasses)), "x-no-rules")
	b.ReportMetric(100*matchedShare(ruled, proposals), "%matched")
}
