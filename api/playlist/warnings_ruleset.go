package playlist

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// warnOfRuleSet puts its warnings at the playlist's ruleset key, since playlists that share a file differ in what they leave dead.
func (s search) warnOfRuleSet() {
	set, v := ruleset.In(s.RuleSet), s.v.get("ruleset")
	if set == nil {
		return
	}
	for _, warning := range set.Warnings() {
		v.warnf("%s", warning)
	}
	for i := range set.Teams {
		team := &set.Teams[i]
		for _, limit := range team.Minimums() {
			if s.ShortHanded.Mode == Wait && len(limit.Schedule) > 1 {
				v.warnf("the expansion of %s has no effect, because only full matches start", limit.Target)
			} else {
				s.warnOfLateSteps(limit, false)
			}
		}
		// Backfill aims at the largest size that a team ever has.
		s.warnOfLateSteps(team.Maximum(), true)
	}
	for i := range set.Rules {
		rule := &set.Rules[i]
		for _, limit := range rule.Limits() {
			// An open match counts as a ticket, and as the oldest it can outlast the timeout.
			s.warnOfLateSteps(limit, set.Algorithm.ByOldest)
		}
		if rule.Enforced && rule.MaxLatency != nil {
			s.warnOfTwoCeilings(rule)
		}
	}
}

func (s search) warnOfLateSteps(limit ruleset.Limit, backfillReaches bool) {
	late := slices.IndexFunc(limit.Schedule, func(step ruleset.Step) bool { return s.endsBy(step.After) })
	if late < 0 || backfillReaches && s.Backfill == AutoBackfill {
		return
	}
	matches := "match"
	if backfillReaches {
		matches = "new match"
	}
	s.v.get("ruleset").warnf("no %s reaches the steps of %s from %v on, because %s", matches, limit.Target, limit.Schedule[late].After, s.tooLate)
}

// warnOfTwoCeilings looks for a latency rule and a latency ramp of which one is always the tighter.
func (s search) warnOfTwoCeilings(rule *ruleset.Rule) {
	v, ceiling := s.v.get("ruleset"), rule.MaxLatency
	if ceiling.Lowest() > s.Latency.Limit {
		v.warnf("rules[%s].maxLatency can never bind, because latency.limit is %g", rule.Name, s.Latency.Limit)
		return
	}
	for i := 1; i < len(ceiling); i++ {
		if ceiling[i-1].Number >= s.Latency.Limit && ceiling[i].Number > s.Latency.Limit {
			v.warnf("the step of rules[%s].maxLatency at %v has no effect, because latency.limit is %g", rule.Name, ceiling[i].After, s.Latency.Limit)
		}
	}
	// The ramp goes by a party's worst member, whom a rule on the party's mean or best may let through.
	boundsEverybody := s.Party.MaxSize == 1 || rule.Aggregation == ruleset.Each || rule.Aggregation == ruleset.Greatest
	if loosest := ceiling.Highest(ruleset.Forever); boundsEverybody && loosest <= s.Latency.Start && !math.IsInf(s.Latency.Start, 1) {
		s.v.get("latency").warnf("can never bind, because rules[%s].maxLatency is at most %g", rule.Name, loosest)
	}
}
