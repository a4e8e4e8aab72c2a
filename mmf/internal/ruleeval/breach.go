package ruleeval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

// Breach is a rule that a line-up breaks. Its words hold no string that a player sent.
type Breach struct {
	Rule, Measured, Allowed string
	// SetBy is the ticket whose wait set what is allowed, or nil for an open match's. Expands says whether any wait does.
	SetBy   *mmf.Ticket
	Waited  time.Duration
	Expands bool
}

// Breach returns the first rule in the scope that the line-up breaks, or nil.
func (t *Table) Breach(scope Scope) *Breach { return t.firstBreach(t.rules[scope], scope&SoFar != 0) }

// RegionBreach is Breach for only the rules that depend on the region.
func (t *Table) RegionBreach() *Breach {
	regional := slices.DeleteFunc(slices.Clone(t.rules[Whole|Sided]), func(r *ruleset.Rule) bool { return !t.readsLatency(r) })
	return t.firstBreach(regional, false)
}

func (t *Table) firstBreach(rules []*ruleset.Rule, soFar bool) *Breach {
	for _, r := range rules {
		if v := t.judge(r, soFar); v.miss > 0 {
			return t.breachOf(r, v, soFar)
		}
	}
	return nil
}

func (t *Table) breachOf(r *ruleset.Rule, v verdict, soFar bool) *Breach {
	b := t.breach(r.Name, t.expands(r))
	b.Measured, b.Allowed = t.inWords(r, v, soFar)
	return b
}

func (t *Table) readsLatency(r *ruleset.Rule) bool {
	return t.Set.AnyWithin(r, func(r *ruleset.Rule) bool { return r.Type == ruleset.Latency })
}

func (t *Table) expands(r *ruleset.Rule) bool {
	return t.Set.AnyWithin(r, func(r *ruleset.Rule) bool {
		return changes(r.Min) || changes(r.Max) || changes(r.MaxLatency) || changes(r.Constant)
	})
}

func changes(s ruleset.Schedule) bool { return len(s) > 0 && s[len(s)-1].After > 0 }

func (t *Table) breach(rule string, expands bool) *Breach {
	b := &Breach{Rule: rule, Waited: t.Waited(), Expands: expands}
	if timer := t.all[len(t.all)-1].timer; !t.rows[timer].held {
		b.SetBy = t.tickets[timer]
	}
	return b
}

// SizeBreach returns the first of the set's limits on the size and number of teams that the line-up breaks, or nil.
func (t *Table) SizeBreach() *Breach {
	first, waited := 0, t.Waited()
	for _, team := range t.Set.Teams {
		breach := func(property string, limit ruleset.Schedule, measured int, noun, sign string) *Breach {
			b := t.breach("teams["+team.Name+"]."+property, changes(limit))
			b.Measured, b.Allowed = counted(float64(measured), noun), sign+" "+number(limit.Floor(waited))
			return b
		}
		playing := 0
		for n, side := range t.sides[first : first+team.Count] {
			players := 0
			for _, ticket := range side {
				players += int(t.rows[ticket].players)
			}
			playing += min(players, 1)
			// A team that may be empty at some wait is always one of the match's.
			switch counts := players > 0 || t.mayBeEmpty[first+n]; {
			case counts && float64(players) < team.MinPlayers.Floor(waited):
				return breach("minPlayers", team.MinPlayers, players, "player", "at least")
			case float64(players) > team.MaxPlayers.Ceiling(waited):
				return breach("maxPlayers", team.MaxPlayers, players, "player", "at most")
			}
		}
		first += team.Count
		if team.MinPlayers.Floor(waited) > 0 && float64(playing) < team.MinCount.Floor(waited) {
			return breach("minQuantity", team.MinCount, playing, "team", "at least")
		}
	}
	return nil
}

func (t *Table) inWords(r *ruleset.Rule, v verdict, soFar bool) (measured, allowed string) {
	waited := t.Waited()
	if allowed = "at most " + number(r.Max.Ceiling(waited)); v.measured < r.Min.Floor(waited) {
		allowed = "at least " + number(r.Min.Floor(waited))
	}
	switch {
	case r.Type == ruleset.Compound:
		return t.partsInWords(r, soFar), t.Set.Logic(r.Statement)
	case r.Type == ruleset.Latency && v.apart:
		return "a difference of " + number(v.measured) + " ms", allowed + " ms"
	case r.Type == ruleset.Latency:
		return number(v.measured) + " ms", "at most " + number(r.MaxLatency.Ceiling(waited)) + " ms"
	case r.Type == ruleset.Collection && r.Operation == ruleset.Contains:
		return number(v.measured) + " of " + r.Constant.StepAt(waited).Describe(), allowed
	case r.Type == ruleset.Collection:
		return counted(v.measured, "shared value"), allowed
	case r.Type == ruleset.Distance, r.Max != nil:
		return "a distance of " + number(v.measured), allowed
	case r.Reference == nil && r.Constant == nil && r.Operation == "!=":
		return counted(v.measured, "repeated value"), "none"
	case r.Reference == nil && r.Constant == nil:
		return counted(v.measured, "different value"), "only one"
	case r.Measurements[0].Shape.Element == ruleset.Numbers:
		return number(v.measured), r.Sign() + " " + number(v.reference)
	case r.Operation == "=":
		return "another value", r.Sign() + " " + r.Constant.StepAt(waited).Describe()
	default:
		return r.Constant.StepAt(waited).Describe(), "any other value"
	}
}

func (t *Table) partsInWords(compound *ruleset.Rule, soFar bool) string {
	var parts []string
	for at := range compound.Statement.Rules {
		r := &t.Set.Rules[at]
		switch v := t.judge(r, soFar); {
		case v.miss == 0:
			parts = append(parts, r.Name+" holds")
		case r.Type == ruleset.Compound:
			parts = append(parts, r.Name+" fails")
		default:
			measured, allowed := t.inWords(r, v, soFar)
			parts = append(parts, fmt.Sprintf("%s fails with %s (allowed: %s)", r.Name, measured, allowed))
		}
	}
	return strings.Join(parts, ", ")
}

func counted(n float64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// number keeps three decimals, or as many as it takes not to show a small number as 0.
func number(n float64) string {
	if math.Abs(n) < 1 {
		return strconv.FormatFloat(n, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(n*1000)/1000, 'f', -1, 64)
}
