package constraint

import (
	"errors"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Blame puts the rule set back one rule at a time, its teams' sizes first. The first rule to cost the ticket its match
// is measured on the match that it had until then. A rule under which the search only gave up stays lifted.
func (c *ruleSet) Blame(q *Inquiry) {
	if err := rules.CheckTicket(c.set.Playlist, q.Ticket); err != nil {
		q.Breach = &rules.Breach{Rule: "playerAttributes", Measured: "a player with an attribute missing or of the wrong type", Allowed: "only what it declares"}
		c.measure(q, err)
		q.Breach.Expands = false // no wait would help
		return
	}
	trial := *c.set.Playlist
	trial.RuleSet, trial.ShortHanded.MaxImbalance = ruleset.Seal(c.rules.Lifted()), ownImbalance(c.set.Playlist)
	nearest, found, _ := q.Try(&trial)
	if !found {
		return
	}
	var back []int
	try := func(enforced []int) (blamed bool) {
		trial.RuleSet = ruleset.Seal(c.rules.Only(enforced...))
		next, found, sure := q.Try(&trial)
		if found {
			nearest, back = next, enforced
		} else if sure {
			c.measure(q, rules.Check(&trial, nearest, c.set.Now))
		}
		return !found && sure
	}
	blamed := try(nil)
	for i := range c.rules.Rules {
		if !blamed && c.rules.Rules[i].Enforced {
			blamed = try(append(back, i))
		}
	}
}

// measure takes the breach out of an error, without the ticket that set its limit unless that is the inquiry's own.
func (c *ruleSet) measure(q *Inquiry, err error) {
	breach, ok := errors.AsType[*rules.Breach](err)
	if !ok {
		return
	}
	setBy := breach.SetBy
	q.Breach, breach.SetBy = breach, nil
	switch {
	case setBy == nil:
		q.Whose = OpenMatchWait
	case setBy == q.Ticket:
		q.Whose, breach.SetBy = OwnWait, setBy
	case c.set.ByOldest:
		q.Whose = OldestWait
	default:
		q.Whose = NewestWait
	}
}

func breachInWords(f *Facts) string {
	b := f.Breach
	if b == nil {
		return "No match with it keeps the rule set."
	}
	words := fmt.Sprintf("The rule %s stands in its way: the nearest match has %s, and the rule allows %s", b.Rule, b.Measured, b.Allowed)
	if !b.Expands {
		return words + "."
	}
	whose := map[Waiter]string{
		OwnWait:       "its own wait",
		NewestWait:    "the wait of that match's newest ticket",
		OldestWait:    "the wait of that match's oldest ticket",
		OpenMatchWait: "the open match's wait",
	}[f.Whose]
	return fmt.Sprintf("%s, going by %s (%v).", words, whose, b.Waited.Truncate(time.Second))
}
