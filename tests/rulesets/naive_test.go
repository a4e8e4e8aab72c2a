package rulesets

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// slack hides the rounding of floats. The pools' values are small whole numbers, so real differences are far larger.
const slack = 1e-9

// match is a proposal as the naive evaluator sees it: slowly, and straight from the rule set's JSON.
type match struct {
	*spec
	sides []teamCopy
	// tickets has everybody on each side, and arrivals only those whom the proposal brings.
	tickets  [][]*mmf.Ticket
	arrivals []*mmf.Ticket
	open     *mmf.OpenMatch
	region   string
	waited   float64
}

// broken names a rule or a limit on a team that the proposal breaks. It is empty if the proposal is legal.
func (s *spec) broken(proposal mmf.Proposal, now time.Time) string {
	m := &match{spec: s, sides: s.sides(), open: proposal.Joins, region: proposal.Region}
	m.tickets = make([][]*mmf.Ticket, len(m.sides))
	var waits []float64
	for i, side := range m.sides {
		if m.open != nil {
			m.tickets[i] = slices.Clone(m.open.Sides[i].Tickets)
		}
		for _, proposed := range proposal.Sides {
			if proposed.Name == side.name {
				m.tickets[i], m.arrivals = append(m.tickets[i], proposed.Tickets...), append(m.arrivals, proposed.Tickets...)
			}
		}
	}
	for _, t := range m.arrivals {
		waits = append(waits, now.Sub(t.QueuedAt).Seconds())
		if _, reported := pings(t, m.region); !reported {
			return "region"
		}
	}
	if len(m.arrivals) == 0 || len(m.arrivals) != len(ticketsIn(proposal)) {
		return "sides"
	}
	if m.open != nil {
		waits = append(waits, now.Sub(m.open.OpenedAt).Seconds())
	}
	if m.waited = slices.Min(waits); s.Algorithm.ExpansionAgeSelection == "oldest" {
		m.waited = slices.Max(waits)
	}
	return cmp.Or(m.brokenSize(), m.brokenRule())
}

// optional reports whether a side is left out of expressions while it has nobody.
func (m *match) optional(side int) bool {
	return m.sides[side].fewest > 0 && (m.open == nil || m.open.Sides[side].Optional)
}

func (m *match) brokenSize() string {
	playing := map[string]int{}
	for i, side := range m.sides {
		players := float64(headcount(m.tickets[i]))
		switch {
		case players > float64(side.seats):
			return "maxPlayers"
		case m.open != nil || players == 0 && side.fewest > 0:
			continue
		case players > m.expanded("teams", side.of.Name, "maxPlayers", side.of.MaxPlayers, m.waited).numberOr(0):
			return "maxPlayers"
		case players < m.expanded("teams", side.of.Name, "minPlayers", side.of.MinPlayers, m.waited).numberOr(0):
			return "minPlayers"
		}
		playing[side.of.Name]++
	}
	for _, team := range m.Teams {
		if m.open == nil && playing[team.Name] < m.fewestCopies(team, m.waited) {
			return "minQuantity"
		}
	}
	return ""
}

func (m *match) brokenRule() string {
	var inCompounds []string
	for _, r := range m.Rules {
		inCompounds = append(inCompounds, strings.FieldsFunc(r.Statement, func(c rune) bool { return strings.ContainsRune("(), ", c) })...)
	}
	for _, r := range m.Rules {
		if !slices.Contains(inCompounds, r.Name) && !m.holds(r) {
			return r.Name
		}
	}
	return ""
}

func (m *match) limit(r specRule, property string, value words) words {
	return m.expanded("rules", r.Name, property, value, m.waited)
}

func between(n float64, least, most words) bool {
	return n >= least.numberOr(math.Inf(-1))-slack && n <= most.numberOr(math.Inf(1))+slack
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (m *match) holds(r specRule) bool {
	r.ReferenceValue, r.MaxLatency = m.limit(r, "referenceValue", r.ReferenceValue), m.limit(r, "maxLatency", r.MaxLatency)
	r.MinDistance, r.MaxDistance = m.limit(r, "minDistance", r.MinDistance), m.limit(r, "maxDistance", r.MaxDistance)
	r.MinCount, r.MaxCount = m.limit(r, "minCount", r.MinCount), m.limit(r, "maxCount", r.MaxCount)
	how := reading{r.PartyAggregation, r.Operation == "!=" && r.ReferenceValue == nil}
	var measured []datum
	for _, expression := range r.Measurements {
		measured = append(measured, m.evaluate(expression, how))
	}
	switch strings.TrimSuffix(r.Type, "Rule") {
	case "distance":
		return m.againstReference(r, measured, func(value, reference datum) bool {
			return between(math.Abs(value.number-reference.number), r.MinDistance, r.MaxDistance)
		})
	case "comparison":
		if r.ReferenceValue == nil {
			return amongThemselves(r.Operation, measured)
		}
		return m.againstReference(r, measured, func(value, reference datum) bool { return compare(r.Operation, value, reference) })
	case "collection":
		return m.collectionHolds(r, measured)
	case "latency":
		return m.latencyHolds(r)
	case "batchDistance":
		everybody := m.evaluate("teams[*].players.attributes["+r.BatchAttribute+"]", how)
		return len(listOf(everybody.texts()).items) == 1 && between(slices.Max(everybody.numbers())-slices.Min(everybody.numbers()), nil, r.MaxDistance)
	case "compound":
		return m.statementHolds(r.Statement)
	case "absoluteSort", "distanceSort":
		return true
	}
	panic("no type of rule " + r.Type)
}

func (m *match) againstReference(r specRule, measured []datum, holds func(value, reference datum) bool) bool {
	var reference datum
	switch first := r.Measurements[0]; {
	case r.ReferenceValue.isExpression():
		reference = m.evaluate(r.ReferenceValue[0], reading{aggregation: r.PartyAggregation})
	case m.attributeIn(first).Type == "number" || strings.Contains(first, "count("):
		reference.number = r.ReferenceValue.numberOr(0)
	default:
		reference.text = r.ReferenceValue[0]
	}
	return reference.unknown || every(measured, func(d datum) bool {
		return every(d.at(0), func(value datum) bool { return holds(value, reference) })
	})
}

func compare(operation string, a, b datum) bool {
	equal := a.text == b.text && math.Abs(a.number-b.number) <= slack
	switch {
	case operation == "!=":
		return !equal
	case equal:
		return strings.HasSuffix(operation, "=")
	default:
		return (operation[0] == '<' && a.number < b.number) || (operation[0] == '>' && a.number > b.number)
	}
}

func amongThemselves(operation string, measured []datum) bool {
	groups := [][]datum{nil}
	for _, d := range measured {
		if d.depth < 2 {
			groups[0] = append(groups[0], d.at(0)...)
			continue
		}
		for _, list := range d.at(1) {
			groups = append(groups, list.at(0))
		}
	}
	return every(groups, func(group []datum) bool {
		for i := range group {
			if !every(group[:i], func(earlier datum) bool { return compare(operation, earlier, group[i]) }) {
				return false
			}
		}
		return true
	})
}

func (m *match) collectionHolds(r specRule, measured []datum) bool {
	reference := listOf(r.ReferenceValue)
	if r.ReferenceValue.isExpression() {
		reference = m.evaluate(r.ReferenceValue[0], reading{aggregation: r.PartyAggregation})
	}
	var counts []int
	for i, d := range measured {
		switch r.Operation {
		case "intersection":
			for _, shared := range apply("set_intersection", d).at(1) {
				counts = append(counts, len(shared.items))
			}
		case "reference_intersection_count":
			for _, list := range d.at(1) {
				counts = append(counts, len(common([]datum{list, reference}).items))
			}
		case "contains":
			counts = append(counts, m.containing(r.Measurements[i], d, r.ReferenceValue[0])...)
		}
	}
	return reference.unknown || every(counts, func(n int) bool { return between(float64(n), r.MinCount, r.MaxCount) })
}

// containing counts, in each group of players, those whose value is the text or whose list has it.
func (m *match) containing(expression string, measured datum, text string) (counts []int) {
	value := 0
	if m.attributeIn(expression).Type == "string_list" && measured.depth > 1 && !strings.Contains(expression, "set_intersection") {
		value = 1
	}
	for _, group := range measured.at(value + 1) {
		counts = append(counts, len(slices.DeleteFunc(group.at(value), func(d datum) bool { return !slices.Contains(d.texts(), text) })))
	}
	return counts
}

// pings lists the members' latencies to a region. Only a ticket with no latencies at all may play in no region.
func pings(t *mmf.Ticket, region string) (millis []float64, reported bool) {
	for _, player := range t.Players {
		at := slices.IndexFunc(player.Latency, func(p mmf.Ping) bool { return p.Region == region })
		switch {
		case at >= 0:
			millis = append(millis, player.Latency[at].Millis)
		case region == "" && player.Latency == nil:
			millis = append(millis, 0)
		}
	}
	return millis, len(millis) == len(t.Players)
}

func (m *match) latencyHolds(r specRule) bool {
	var players []float64
	for _, t := range m.arrivals {
		millis, _ := pings(t, m.region)
		players = append(players, slices.Repeat([]float64{reduce(cmp.Or(r.PartyAggregation, "avg"), millis)}, len(millis))...)
	}
	reference := reduce(cmp.Or(r.DistanceReference, "min"), players)
	return every(players, func(millis float64) bool {
		return between(millis, nil, r.MaxLatency) && between(math.Abs(millis-reference), nil, r.MaxDistance)
	})
}

func (m *match) statementHolds(statement string) bool {
	operator, rest, nested := strings.Cut(strings.TrimSpace(statement), "(")
	if !nested {
		return m.holds(m.Rules[slices.IndexFunc(m.Rules, func(r specRule) bool { return r.Name == operator })])
	}
	operands, held, depth, start := 0, 0, 0, 0
	for i, c := range rest {
		if depth == 0 && (c == ',' || c == ')') {
			if operands++; m.statementHolds(rest[start:i]) {
				held++
			}
			start = i + 1
		}
		depth += map[rune]int{'(': 1, ')': -1}[c]
	}
	return map[string]bool{"and": held == operands, "or": held > 0, "xor": held == 1, "not": held == 0}[operator]
}

func ticketsIn(proposal mmf.Proposal) (tickets []*mmf.Ticket) {
	for _, side := range proposal.Sides {
		tickets = append(tickets, side.Tickets...)
	}
	return tickets
}

func headcount(tickets []*mmf.Ticket) (players int) {
	for _, t := range tickets {
		players += len(t.Players)
	}
	return players
}
