package rules_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/rules"
)

func ExampleCheck() {
	solo := func(id string, millis float64) []*mmf.Ticket {
		return []*mmf.Ticket{{ID: id, Players: []mmf.Player{{ID: id, Latency: []mmf.Ping{{Region: "eu", Millis: millis}}}}}}
	}
	duel := playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1})
	proposal := mmf.Proposal{Region: "eu", Sides: []mmf.Side{{Name: "team_1", Tickets: solo("a", 30)}, {Name: "team_2", Tickets: solo("b", 240)}}}
	fmt.Println(rules.Check(duel, proposal, time.Now()))
	// Output: a player is 240 ms from region "eu", and the limit is 180 ms
}

// proposalOf reads a match in the form that fixture.Matches writes. A word with a colon names its side.
func proposalOf(pass mmf.Pass, text string) mmf.Proposal {
	var proposal mmf.Proposal
	text, proposal.Region, _ = strings.Cut(text, " @")
	for i, words := range strings.Split(text, " v ") {
		side := mmf.Side{Name: pass.Playlist.Sides()[i].Name}
		for word := range strings.FieldsSeq(words) {
			if name, ok := strings.CutSuffix(word, ":"); ok {
				side.Name = name
			} else if bots, err := strconv.Atoi(word); err == nil {
				side.Bots = bots
			} else {
				side.Tickets = append(side.Tickets, pass.Tickets[slices.IndexFunc(pass.Tickets, func(t *mmf.Ticket) bool { return t.ID == word })])
			}
		}
		proposal.Sides = append(proposal.Sides, side)
	}
	return proposal
}

func TestCheck(t *testing.T) {
	const (
		duel    = "teams: {count: 2, size: 1}"
		twos    = "teams: {count: 2, size: 2}"
		partial = "teams: {count: 3, size: 4, min_count: 2, min_size: 2}, short_handed: {mode: partial, after: 1m, max_imbalance: 1}"
		bots    = "teams: {count: 3, size: 2, min_count: 2, min_size: 1}, short_handed: {mode: bots, after: 0s}"
		hunt    = "teams: [{name: monster, size: 1}, {name: hunters, size: 4, min_size: 2}], short_handed: {mode: partial, after: 0s, max_imbalance: 1}"
	)
	for _, c := range []struct{ playlist, tickets, match, want string }{
		{duel, "A 100; B 3000", "A v B", ""},
		{duel, "A", "", "no players"},
		{duel, "A", "A v A", "a ticket is in the match twice"},
		{twos, "A x2; A2; B", "A v A2 B", "a player is in the match twice"},
		{twos + ", party: {max_size: 1}", "A x2; B x2", "A v B", "a party has 2 players"},
		{duel, "A; B", "A v red: B", `side "red" is not one of`},
		{duel, "A; B", "A v team_1: B", "is in the match twice"},
		{twos, "A x2; B; C", "A B v C", "3 players for 2 seats"},
		{twos, "A 1h; B", "A v B", "only starts full"},
		{duel, "A; B", "A +1 v B", "should have 0 seats for bots"},

		{partial, "A x2; B x3 1m", "A v B", ""},
		{partial, "A x2 59s; B x3", "A v B", "has waited 1m0s yet"},
		{partial, "A x2 1m; B", "A v B", "needs at least 2 players"},
		{partial, "A x2 1m", "A", "at least 2 of its"},
		{partial, "A x2 1m; B x4", "A v B", "differ by 2"},
		{partial, "A x2 1m; B x2", "A +2 v B +2", "should have 0 seats for bots"},
		{hunt, "A; B x3", "A v B", ""},
		{hunt, "A; B x2", "A v B", "differ by 2"},
		{bots, "A; B", "A +1 v B +1 v +2", ""},
		{bots, "A; B", "A +1 v B +1", "should have 2 seats for bots"},

		{duel, "A eu:180; B eu:20", "A v B @eu", ""},
		{duel, "A eu:181 1h; B eu:20", "A v B @eu", "the limit is 180 ms"},
		{duel, "A eu:20; B na:20", "A v B @eu", "no latency to region"},
		{duel, "A; B", "A v B @eu", "no latency to region"},
		{duel, "A eu:20; B", "A v B", "has no region"},

		{duel + ", match_on: [build]", "A build=1; B build=1 mode=2", "A v B", ""},
		{duel + ", match_on: [build]", "A build=1; B", "A v B", `the same "build"`},
		{twos + ", party: {max_mismatch: {start: 0, per_second: 0.1, limit: 1}}", "A x2; B; C", "A v B C", ""},
		{twos + ", party: {max_mismatch: 0}", "A x2; B; C", "A v B C", "may differ by 0"},
		{twos, "A x2 avoid=A2 avoid=B; B; C", "A v B C", ""},
		{twos, "A x2; B; C avoid=B", "A v B C", "avoid list"},
		{duel, "A met=B; B", "A v B", ""},
		{duel + ", no_rematch: 10s", "A met=B; B", "A v B", ""},
		{duel + ", no_rematch: 11s", "A; B met=A", "A v B", "met within the last 11s"},
	} {
		pass := fixture.Pass(t, c.playlist, c.tickets)
		err := rules.Check(pass.Playlist, proposalOf(pass, c.match), pass.Now)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q of %q in {%s}: got %v, want %q", c.match, c.tickets, c.playlist, err, c.want)
		}
	}
}

func TestAPartyIsMeasuredAsOne(t *testing.T) {
	party := &mmf.Ticket{Players: []mmf.Player{
		{Rating: 1400, Latency: []mmf.Ping{{Region: "asia", Millis: 10}, {Region: "eu", Millis: 60}, {Region: "na", Millis: 20}, {Region: "sa", Millis: 5}}},
		{Rating: 1800, Latency: []mmf.Ping{{Region: "eu", Millis: 30}, {Region: "na", Millis: 40}, {Region: "sa", Millis: 90}}},
	}}
	if got := rules.Rating(playlist.New("any"), party); got != 1720 {
		t.Errorf("its rating is %g, want the mean, half the lead of the best, and one bonus: 1720", got)
	}
	if got, want := rules.AppendRegions(nil, party, 60), []mmf.Ping{{Region: "na", Millis: 40}, {Region: "eu", Millis: 60}}; !slices.Equal(got, want) {
		t.Errorf("its regions are %v, want %v", got, want)
	}
	party.Players[0].Latency = nil
	if got := rules.AppendRegions(nil, party, math.Inf(1)); len(got) > 0 {
		t.Errorf("with one silent member its regions are %v, want none", got)
	}
}

func TestMatchKeysAreEqualOnlyForEqualValues(t *testing.T) {
	p := &playlist.Playlist{MatchOn: []string{"a"}}
	list := func(items ...string) mmf.Attribute {
		return mmf.Attribute{Kind: mmf.StringListAttribute, Strings: items}
	}
	number := func(n float64) mmf.Attribute { return mmf.Attribute{Kind: mmf.NumberAttribute, Number: n} }
	alike := [][]mmf.Attribute{
		{{}},
		{{Kind: mmf.StringAttribute}},
		{{Kind: mmf.StringAttribute, String: "1"}},
		{number(1)},
		{number(0), number(math.Copysign(0, -1))},
		{list()},
		{list("x", "y"), list("y", "x")},
		{list("xy")},
		{{Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{"x": 1, "y": 2}}},
		{{Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{"x": 2, "y": 1}}},
	}
	for i, left := range alike {
		for j, right := range alike {
			a, b := left[0], right[len(right)-1]
			party := &mmf.Ticket{Players: []mmf.Player{{Attributes: map[string]mmf.Attribute{"a": a}}, {Attributes: map[string]mmf.Attribute{"a": b}}}}
			if _, agreed := rules.MatchKey(p, party); agreed != (i == j) {
				t.Errorf("%+v and %+v: agreed is %v", a, b, agreed)
			}
		}
	}
}
