package playlist

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/internal/config/spelling"
)

// limit is a property that an expansion may change.
type limit struct {
	key      string
	schedule *ruleset.Schedule
	read     func(value) ruleset.Step
}

// codec reads the limit's value before any expansion.
func (l limit) codec() codec {
	return codec{read: func(v value) { *l.schedule = ruleset.Schedule{l.read(v)} }, needsValue: true}
}

func amount(v value) (step ruleset.Step) {
	number(&step.Number, 0, maxValue).read(v)
	return step
}

func wholeNumber(least, most int) func(value) ruleset.Step {
	return func(v value) ruleset.Step {
		n := least
		integer(&n, least, most).read(v)
		return ruleset.Step{Number: float64(n)}
	}
}

// limitsOf lists a rule's numeric limits, the lower one first.
func limitsOf(r *ruleset.Rule) []limit {
	switch count := wholeNumber(0, maxNumber); r.Type {
	case ruleset.Distance:
		return []limit{{"minDistance", &r.Min, amount}, {"maxDistance", &r.Max, amount}}
	case ruleset.Collection:
		return []limit{{"minCount", &r.Min, count}, {"maxCount", &r.Max, count}}
	case ruleset.Latency:
		return []limit{{"maxLatency", &r.MaxLatency, amount}, {"maxDistance", &r.Max, amount}}
	case ruleset.BatchDistance:
		return []limit{{"maxDistance", &r.Max, amount}}
	default:
		return nil
	}
}

func expandableIn(r *ruleset.Rule) []limit {
	switch {
	case r.Type == ruleset.BatchDistance && r.Max == nil:
		return nil
	case r.Constant == nil:
		return limitsOf(r)
	}
	return append(limitsOf(r), limit{"referenceValue", &r.Constant, func(v value) ruleset.Step { return readConstant(v, r) }})
}

func expandableOf(t *ruleset.Team) []limit {
	return []limit{
		{"minPlayers", &t.MinPlayers, wholeNumber(0, maxTeamSize)},
		{"maxPlayers", &t.MaxPlayers, wholeNumber(1, maxTeamSize)},
		{"minQuantity", &t.MinCount, wholeNumber(1, t.Count)},
	}
}

// readExpansions reads one item of the list. A published example repeats target and steps inside one, to mean two.
func (r *setReader) readExpansions(v value) {
	for rest := v.node.Entries; ; {
		end := 0
		for end < len(rest) && !slices.ContainsFunc(rest[:end], func(e document.Entry) bool { return e.Key == rest[end].Key }) {
			end++
		}
		one := v
		one.node = &document.Node{Kind: v.node.Kind, Line: v.line, Text: v.node.Text, Entries: rest[:end]}
		if r.readExpansion(one); end == len(rest) {
			return
		}
		rest = rest[end:]
		v.line = rest[0].Line
	}
}

func (r *setReader) readExpansion(v value) {
	var limits []limit
	block([]field{
		description(),
		{"target", required(reader(func(v value) { limits = r.readTarget(v) }))},
		{"steps", required(reader(func(steps value) {
			steps.path = v.path + "(" + v.get("target").node.Text + ").steps"
			for i, l := range limits {
				if i == 0 || steps.sound() {
					expand(l, steps)
				}
			}
		}))},
	}).read(v)
}

// readTarget returns every limit that the target names.
func (r *setReader) readTarget(v value) []limit {
	target, err := ruleset.ParseTarget(v.node.Text)
	if err != nil {
		v.refuseFor(err)
		return nil
	}
	if !r.declared() || !r.root.get("rules").sound() {
		return nil
	}
	what, names, offers := r.targets(target.Teams)
	if target.Names == nil {
		target.Names = names
	}
	var limits []limit
	for _, name := range target.Names {
		at := slices.Index(names, name)
		if at < 0 {
			v.refuseFor(&ruleset.UnknownError{What: what, Name: name, Known: names})
			return nil
		}
		l, ok := pickLimit(v, offers[at], target.Property, what+" "+quote(name))
		if !ok {
			return nil
		}
		limits = append(limits, l)
	}
	return limits
}

func (r *setReader) targets(teams bool) (what string, names []string, offers [][]limit) {
	if teams {
		for i := range r.set.Teams {
			names, offers = append(names, r.set.Teams[i].Name), append(offers, expandableOf(&r.set.Teams[i]))
		}
		return "team", names, offers
	}
	for i := range r.set.Rules {
		names, offers = append(names, r.set.Rules[i].Name), append(offers, expandableIn(&r.set.Rules[i]))
	}
	return "rule", names, offers
}

func pickLimit(v value, offered []limit, property, owner string) (limit, bool) {
	keys := make([]string, len(offered))
	for i, l := range offered {
		keys[i] = l.key
	}
	at := slices.Index(keys, property)
	switch {
	case len(keys) == 0:
		v.faultf("%s of the %s cannot be expanded, nor can anything else in it", quote(property), owner)
	case at < 0:
		v.faultf("%s of the %s cannot be expanded%s; it must be %s", quote(property), owner, didYouMean(spelling.Nearest(property, keys)), oneOf(keys))
	case slices.ContainsFunc(*offered[at].schedule, func(step ruleset.Step) bool { return step.After > 0 }):
		v.faultf("%s of the %s has an expansion already; put all its steps in one", property, owner)
	default:
		return offered[at], true
	}
	return limit{}, false
}

func expand(l limit, steps value) {
	last := -1.0
	list(new([]struct{}), maxSteps, func(*struct{}) codec {
		var seconds float64
		var step ruleset.Step
		return block([]field{
			{"waitTimeSeconds", required(number(&seconds, 0, maxDuration.Seconds()))},
			{"value", required(reader(func(v value) { step = l.read(v) }))},
		}).then(func(v value) {
			if wait := v.get("waitTimeSeconds"); wait.sound() && seconds <= last {
				wait.faultf("is %s; it must be above the step before (%s), as times count from the start", formatNumber(seconds), formatNumber(last))
			}
			last, step.After = seconds, time.Duration(seconds*float64(time.Second))
			*l.schedule = append(slices.DeleteFunc(*l.schedule, func(earlier ruleset.Step) bool { return earlier.After == step.After }), step)
		})
	}).read(steps)
}

// checkStages checks what the expansions make of the teams.
func (r *setReader) checkStages() {
	expansions, seats := r.root.get("expansions"), 0
	if stages := len(r.set.Stages) - 1; stages > maxStages {
		expansions.faultf("have %d different waiting times; the limit is %d", stages, maxStages)
	}
	for _, team := range r.set.Teams {
		seats += team.Count * int(team.MaxPlayers.Highest(ruleset.Forever))
		for _, wait := range r.set.Stages {
			if least, most := team.MinPlayers.Floor(wait), team.MaxPlayers.Ceiling(wait); least > most {
				expansions.faultf("after %v the team %s needs %g players and takes only %g", wait, quote(team.Name), least, most)
				break
			}
		}
	}
	if seats > maxSeats {
		r.root.get("teams").faultf("makes %d seats; the limit is %d", seats, maxSeats)
	}
}
