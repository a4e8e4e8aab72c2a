package rulesets

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/mmf"
)

// datum is a number, a string, or a list that is depth levels deep.
type datum struct {
	depth  int
	number float64
	text   string
	items  []datum
	// unknown is a value that has nobody to be taken from, such as the mean of an empty team.
	unknown bool
}

// at lists the parts of d that have the given depth.
func (d datum) at(depth int) (parts []datum) {
	switch {
	case d.unknown:
		return nil
	case d.depth <= depth:
		return []datum{d}
	}
	for _, item := range d.items {
		parts = append(parts, item.at(depth)...)
	}
	return parts
}

func (d datum) texts() (texts []string) {
	for _, leaf := range d.at(0) {
		texts = append(texts, leaf.text)
	}
	return texts
}

func (d datum) numbers() (numbers []float64) {
	for _, leaf := range d.at(0) {
		numbers = append(numbers, leaf.number)
	}
	return numbers
}

func listOf(texts []string) datum {
	list := datum{depth: 1}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		list.items = append(list.items, datum{text: text})
	}
	return list
}

// common lists the strings that are in all the lists.
func common(lists []datum) datum {
	if len(lists) == 0 {
		return datum{depth: 1, unknown: true}
	}
	return listOf(slices.DeleteFunc(lists[0].texts(), func(text string) bool {
		return slices.ContainsFunc(lists, func(list datum) bool { return !slices.Contains(list.texts(), text) })
	}))
}

func reduce(function string, numbers []float64) float64 {
	sum, count := 0.0, float64(len(numbers))
	for _, n := range numbers {
		sum += n
	}
	switch function {
	case "min":
		return slices.Min(numbers)
	case "max":
		return slices.Max(numbers)
	case "sum":
		return sum
	case "avg":
		return sum / count
	case "median":
		sorted := slices.Sorted(slices.Values(numbers))
		return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	case "stddev":
		squares := 0.0
		for _, n := range numbers {
			squares += (n - sum/count) * (n - sum/count)
		}
		return math.Sqrt(squares / count)
	}
	panic("no function " + function)
}

func apply(function string, of datum) datum {
	takes := 1
	if function == "set_intersection" {
		takes = 2
	}
	result := datum{depth: of.depth - 1, unknown: of.unknown}
	switch {
	case function == "flatten":
		depth := max(of.depth-1, 1)
		return datum{depth: depth, items: of.at(depth - 1)}
	case of.unknown:
	case of.depth > takes:
		for _, item := range of.items {
			result.items = append(result.items, apply(function, item))
		}
	case function == "set_intersection":
		return common(of.at(1))
	case function == "count":
		result.number = float64(len(of.at(0)))
	case function != "sum" && len(of.at(0)) == 0:
		result.unknown = true
	default:
		result.number = reduce(function, of.numbers())
	}
	return result
}

// reading says how a rule sees parties.
type reading struct {
	aggregation string
	// allDifferent is != with no reference, where members who stood for one value could never differ.
	allDifferent bool
}

func (m *match) evaluate(expression string, how reading) datum {
	expression = strings.TrimSpace(expression)
	if !strings.HasPrefix(expression, "teams[") {
		function, rest, _ := strings.Cut(expression, "(")
		return apply(strings.TrimSpace(function), m.evaluate(strings.TrimSuffix(rest, ")"), how))
	}
	names := inBrackets(expression)
	_, rest, _ := strings.Cut(expression, "]")
	var teams []datum
	named, depth := 0, 0
	for i, side := range m.sides {
		if names[0] != "*" && !slices.Contains(names, side.name) && !slices.Contains(names, side.of.Name) {
			continue
		}
		team := m.team(m.tickets[i], rest, how)
		if named, depth = named+1, team.depth; len(m.tickets[i]) > 0 || !m.optional(i) {
			teams = append(teams, team)
		}
	}
	switch {
	case names[0] == "*" || named > 1 || rest == "":
		return datum{depth: depth + 1, items: teams}
	case len(teams) == 0:
		return datum{depth: depth, unknown: true}
	default:
		return teams[0]
	}
}

// team follows the rest of a path from one team.
func (m *match) team(tickets []*mmf.Ticket, path string, how reading) datum {
	if path == "" {
		return datum{}
	}
	team, attribute := datum{depth: 1}, m.attributeIn(path)
	if attribute.Type == "string_list" {
		team.depth = 2
	}
	for _, t := range tickets {
		if attribute.Name != "" {
			team.items = append(team.items, party(t, attribute, how)...)
			continue
		}
		for _, player := range t.Players {
			team.items = append(team.items, datum{text: player.ID})
		}
	}
	return team
}

// attributeIn is the attribute that an expression reads, or else zero.
func (s *spec) attributeIn(expression string) specAttribute {
	if at := strings.Index(expression, "ttributes["); at >= 0 {
		return s.attribute(inBrackets(expression[at:])[0])
	}
	return specAttribute{}
}

func party(t *mmf.Ticket, attribute specAttribute, how reading) []datum {
	members := datum{depth: 1}
	for _, player := range t.Players {
		members.items = append(members.items, own(player, attribute))
	}
	aggregation := cmp.Or(how.aggregation, attribute.PartyAggregation)
	if attribute.Type == "string" || (how.allDifferent && how.aggregation == "") {
		return members.items
	}
	var shared datum
	switch {
	case attribute.Type == "number":
		shared.number = reduce(cmp.Or(aggregation, "avg"), members.numbers())
	case aggregation == "intersection":
		shared = common(members.items)
	default:
		shared = listOf(members.texts())
	}
	if how.allDifferent {
		return []datum{shared}
	}
	return slices.Repeat([]datum{shared}, len(t.Players))
}

func own(player mmf.Player, attribute specAttribute) datum {
	sent, ok := player.Attributes[attribute.Name]
	if !ok {
		sent, ok = player.Attributes[attribute.Key]
	}
	if !ok {
		var fallback words
		if err := json.Unmarshal(attribute.Default, &fallback); err != nil {
			panic(err)
		}
		sent = mmf.Attribute{String: strings.Join(fallback, ""), Strings: fallback}
		if attribute.Type == "number" {
			sent = mmf.Attribute{Number: fallback.numberOr(0)}
		}
	}
	if attribute.Type == "string_list" {
		return listOf(sent.Strings)
	}
	return datum{number: sent.Number, text: sent.String}
}
