package rulesets

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// author writes random rule sets that are valid, however little sense they make.
type author struct {
	*spec
	rng *rand.Rand
}

func randomSubject(t *testing.T, rng *rand.Rand) subject {
	t.Helper()
	a := author{rng: rng, spec: &spec{PlayerAttributes: []specAttribute{
		{Name: "x", Type: "number", Default: []byte("5"), PartyAggregation: pick(rng, "", "", "", "min", "max")},
		{Name: "y", Type: "number"},
		{Name: "word", Type: "string", Default: []byte(`"a"`)},
		{Name: "tags", Type: "string_list", Default: []byte(`["a"]`)},
	}}}
	a.Algorithm.ExpansionAgeSelection = pick(rng, "", "newest", "oldest")
	if rng.IntN(6) == 0 {
		a.Algorithm.Strategy, a.Algorithm.BalancedAttribute = "balanced", "y"
	}
	for i, copies := range pick(rng, []int{1}, []int{2}, []int{3}, []int{1, 1}, []int{1, 1}, []int{1, 2}) {
		a.addTeam([]string{"red", "blue"}[i], copies, 1+rng.IntN(3))
	}
	for i := range pick(rng, 1, 1, 2, 2, 3) {
		a.addRule(fmt.Sprint("r", i))
	}
	if rng.IntN(4) == 0 {
		a.Rules = append(a.Rules, specRule{Name: "all", Type: "compound", Statement: a.statement(2)})
	}
	if rng.IntN(5) == 0 {
		a.Rules = append(a.Rules, specRule{
			Name: "order", Type: pick(rng, "absoluteSort", "distanceSort"), SortAttribute: pick(rng, "x", "y"), SortDirection: pick(rng, "ascending", "descending"),
		})
	}
	text, err := json.Marshal(a.spec)
	if err != nil {
		t.Fatal(err)
	}
	return readSubject(t, "random.json", text)
}

func number(n int) words { return words{fmt.Sprint(n)} }

// expandable sometimes gives a property later values, which need not be looser.
func (a author) expandable(target string, first words, later ...words) words {
	if a.rng.IntN(3) == 0 {
		e, wait := expansion{Target: target}, 0
		for _, value := range later[:1+a.rng.IntN(len(later))] {
			wait += pick(a.rng, 10, 20)
			e.Steps = append(e.Steps, step{number(wait), value})
		}
		a.Expansions = append(a.Expansions, e)
	}
	return first
}

func (a author) addTeam(name string, copies, most int) {
	target := "teams[" + name + "]."
	team := specTeam{Name: name, Quantity: number(copies)}
	fewest := pick(a.rng, 1, 1, 1, 1, 0)
	if copies > 1 && a.rng.IntN(2) == 0 {
		team.Quantity, team.MaxQuantity, fewest = nil, number(copies), 1
		team.MinQuantity = a.expandable(target+"minQuantity", number(1+a.rng.IntN(copies)), number(1))
	}
	least := func() words { return number(fewest + a.rng.IntN(most+1-fewest)) }
	team.MinPlayers = a.expandable(target+"minPlayers", least(), least(), number(fewest))
	team.MaxPlayers = a.expandable(target+"maxPlayers", number(most), number(most+1))
	a.Teams = append(a.Teams, team)
}

// players is a path to some players. Its depth is 1 for one team, and 2 for several.
func (a author) players() (path string, depth int) {
	sides := a.sides()
	side, other := pick(a.rng, sides...), pick(a.rng, sides...)
	switch choice := a.rng.IntN(8); {
	case choice < 2:
		return "teams[" + side.of.Name + "].players", min(side.of.copies(), 2)
	case choice == 2:
		return "teams[" + side.name + "].players", 1
	case choice == 3 && side.name != other.name:
		return "teams[" + side.name + ", " + other.name + "].players", 2
	default:
		return "teams[*].players", 2
	}
}

// values is the players' own values, by team or as one list.
func (a author) values(property string) (expression string, depth int) {
	path, depth := a.players()
	if depth == 2 && a.rng.IntN(2) == 0 {
		return "flatten(" + path + property + ")", 1
	}
	return path + property, depth
}

// numbers is an expression of the attribute, or of headcounts if there is none, no deeper than asked.
func (a author) numbers(attribute string, deepest int) string {
	expression, depth := a.values(".attributes[" + attribute + "]")
	if attribute == "" {
		expression, depth = a.values("")
		expression, depth = "count("+expression+")", depth-1
	}
	for depth > deepest || (depth > 0 && a.rng.IntN(3) == 0) {
		expression, depth = pick(a.rng, "min", "max", "avg", "min", "max", "avg", "median", "sum", "stddev")+"("+expression+")", depth-1
	}
	return expression
}

func (a author) addRule(name string) {
	r := specRule{Name: name, PartyAggregation: pick(a.rng, "", "", "avg", "min", "max")}
	limit := func(property string, values ...int) words {
		return a.expandable("rules["+name+"]."+property, number(pick(a.rng, values...)), number(pick(a.rng, values...)), number(slices.Max(values)))
	}
	attribute := pick(a.rng, "x", "x", "y", "")
	measure := func() {
		for range pick(a.rng, 1, 1, 1, 2) {
			r.Measurements = append(r.Measurements, a.numbers(attribute, 2))
		}
	}
	reference := func() words {
		if a.rng.IntN(3) == 0 {
			return limit("referenceValue", 1, 2, 5, 10)
		}
		return words{a.numbers(attribute, 0)}
	}
	switch a.rng.IntN(12) {
	case 0, 1, 2:
		measure()
		r.Type, r.ReferenceValue, r.MaxDistance = "distance", reference(), limit("maxDistance", 1, 2, 4, 9)
		if a.rng.IntN(5) == 0 {
			r.MinDistance = limit("minDistance", 0, 1)
		}
	case 3, 4:
		measure()
		r.Type, r.Operation, r.ReferenceValue = "comparison", pick(a.rng, "=", "!=", "<", "<=", ">", ">="), reference()
	case 5:
		measure()
		r.Type, r.Operation = "comparison", pick(a.rng, "=", "!=")
	case 6:
		expression, _ := a.values(".attributes[word]")
		r = specRule{Name: name, Type: "comparison", Operation: pick(a.rng, "=", "!="), Measurements: words{expression}, ReferenceValue: pick(a.rng, nil, nil, words{"a"})}
	case 7:
		if r.Type, r.BatchAttribute = "batchDistance", pick(a.rng, "x", "y", "word"); r.BatchAttribute != "word" {
			r.MaxDistance = limit("maxDistance", 0, 2, 4, 9)
		}
	case 8:
		if r.Type, r.MaxLatency = "latency", limit("maxLatency", 30, 60, 100); a.rng.IntN(2) == 0 {
			r.MaxDistance, r.DistanceReference = limit("maxDistance", 10, 25, 50), pick(a.rng, "min", "avg")
		}
	default:
		if r = a.collection(name); a.rng.IntN(2) == 0 {
			r.MinCount = limit("minCount", 0, 1, 1, 2)
		} else {
			r.MaxCount = limit("maxCount", 0, 1, 2)
		}
	}
	a.Rules = append(a.Rules, r)
}

func (a author) collection(name string) specRule {
	r := specRule{Name: name, Type: "collection", PartyAggregation: pick(a.rng, "", "union", "intersection")}
	r.Operation = pick(a.rng, "intersection", "contains", "reference_intersection_count")
	lists, _ := a.values(".attributes[tags]")
	texts, _ := a.values(".attributes[word]")
	r.Measurements = words{pick(a.rng, lists, lists, lists, texts, "flatten("+lists+")", "set_intersection("+lists+")")}
	switch r.Operation {
	case "intersection":
		r.Measurements = words{pick(a.rng, lists, lists, "teams[*].players.attributes[word]")}
	case "contains":
		r.ReferenceValue = words{"a"}
	default:
		path, _ := a.players()
		r.ReferenceValue = pick(a.rng, words{"a", "b"}, words{"flatten(" + path + "[playerId])"}, words{"flatten(" + path + ".attributes[word])"},
			words{"set_intersection(flatten(teams[*].players.attributes[tags]))"})
	}
	return r
}

func (a author) statement(depth int) string {
	if depth == 0 || a.rng.IntN(4) == 0 {
		return pick(a.rng, a.Rules...).Name
	}
	operator, operands := pick(a.rng, "and", "or", "xor", "not"), []string{a.statement(depth - 1)}
	for operator != "not" && len(operands) < pick(a.rng, 2, 2, 3) {
		operands = append(operands, a.statement(depth-1))
	}
	return operator + "(" + strings.Join(operands, ", ") + ")"
}
