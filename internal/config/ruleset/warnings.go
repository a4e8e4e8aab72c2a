package ruleset

import (
	"fmt"
	"slices"
)

// Limit is a value that an expansion may change, under the name by which one targets it.
type Limit struct {
	Target   string
	Schedule Schedule
}

// Minimums lists the team's lower limits.
func (t *Team) Minimums() []Limit {
	return []Limit{{"teams[" + t.Name + "].minPlayers", t.MinPlayers}, {"teams[" + t.Name + "].minQuantity", t.MinCount}}
}

// Maximum is the one upper limit of a team that may expand.
func (t *Team) Maximum() Limit { return Limit{"teams[" + t.Name + "].maxPlayers", t.MaxPlayers} }

// Limits lists the rule's limits. Those that it does not set have no steps.
func (r *Rule) Limits() []Limit {
	owner, measure := "rules["+r.Name+"].", "Distance"
	if r.Type == Collection {
		measure = "Count"
	}
	return []Limit{
		{owner + "min" + measure, r.Min},
		{owner + "max" + measure, r.Max},
		{owner + "maxLatency", r.MaxLatency},
		{owner + "referenceValue", r.Constant},
	}
}

// Warnings names the parts of the set that can never take effect, whatever playlist runs it.
func (s *Set) Warnings() (warnings []string) {
	if s.Algorithm.ByOldest && len(s.Stages) == 1 {
		warnings = append(warnings, "algorithm.expansionAgeSelection has no effect, because nothing expands")
	}
	var limits []Limit
	for i := range s.Teams {
		limits = append(limits, s.Teams[i].Minimums()...)
		limits = append(limits, s.Teams[i].Maximum())
	}
	for i := range s.Rules {
		r := &s.Rules[i]
		limits = append(limits, r.Limits()...)
		if r.onlyWantsZeroOrMore() {
			warnings = append(warnings, fmt.Sprintf("rules[%s] always holds, because its only limit is a minimum of 0", r.Name))
		}
	}
	for _, limit := range limits {
		for i := 1; i < len(limit.Schedule); i++ {
			before, step := limit.Schedule[i-1], limit.Schedule[i]
			if step.Number == before.Number && slices.Equal(step.Texts, before.Texts) {
				warnings = append(warnings, fmt.Sprintf("the step of %s at %v has no effect, because it repeats the value before it", limit.Target, step.After))
			}
		}
	}
	return warnings
}

func (r *Rule) onlyWantsZeroOrMore() bool {
	return r.Min != nil && r.Max == nil && !slices.ContainsFunc(r.Min, func(step Step) bool { return step.Number > 0 })
}
