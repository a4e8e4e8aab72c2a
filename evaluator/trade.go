package evaluator

import (
	"slices"
	"time"
)

// trade swaps accepted candidates for the several that each alone blocks, and reports whether it swapped any.
// A rejected candidate is weighed in at most one trade, which keeps the whole linear.
func (c *choice) trade() (traded bool) {
	for _, candidate := range c.ranked {
		if !candidate.accepted && candidate.tradable {
			if blocker := c.onlyBlocker(candidate); blocker != nil && blocker.tradable {
				blocker.blocked = append(blocker.blocked, candidate)
			}
		}
	}
	for _, blocker := range c.ranked {
		if several := c.replacements(blocker); len(several) > 1 && c.isFair(blocker, several) {
			c.setAccepted(blocker, false)
			for _, candidate := range several {
				c.setAccepted(candidate, true)
			}
			traded = true
		}
	}
	return traded
}

// onlyBlocker returns nil if the candidate overlaps no accepted one, or more than one.
func (c *choice) onlyBlocker(blocked *candidate) (blocker *candidate) {
	for _, claim := range blocked.claims {
		if holder := c.holder[claim]; holder != nil && holder != blocker {
			if blocker != nil {
				return nil
			}
			blocker = holder
		}
	}
	return blocker
}

// replacements returns the candidates that would be accepted if the blocker were not, and marks their claims.
func (c *choice) replacements(blocker *candidate) (several []*candidate) {
	marked := func(claim claim) bool { return c.mark[claim] == blocker }
	for _, candidate := range blocker.blocked {
		// An earlier trade may have given it another blocker.
		if c.onlyBlocker(candidate) != blocker || slices.ContainsFunc(candidate.claims, marked) {
			continue
		}
		for _, claim := range candidate.claims {
			c.mark[claim] = blocker
		}
		several = append(several, candidate)
	}
	return several
}

// isFair reports whether more tickets gain a match than lose one, and none that loses has waited longer than any that gains.
func (c *choice) isFair(blocker *candidate, several []*candidate) bool {
	var (
		gained, lost int
		newestGained time.Time
	)
	for _, candidate := range several {
		for i, ticket := range candidate.Tickets {
			if c.holder[candidate.claims[i]] != blocker {
				gained++
				if ticket.QueuedAt.After(newestGained) {
					newestGained = ticket.QueuedAt
				}
			}
		}
	}
	for i, ticket := range blocker.Tickets {
		if c.mark[blocker.claims[i]] != blocker {
			lost++
			if ticket.QueuedAt.Before(newestGained) {
				return false
			}
		}
	}
	return gained > lost
}
