package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
)

// Breach is the error for a rule of a rule set that does not hold. Its words hold no text that a player sent.
type Breach struct {
	// Rule is the rule's name, or a limit on a team in the form teams[red].minPlayers.
	Rule string
	// Measured and Allowed are phrases, such as "a distance of 37" and "at most 10".
	Measured, Allowed string
	// SetBy is the ticket whose wait set what is allowed: the match's newest, or its oldest if the rule set says so.
	// It is nil if that was the wait of an open match.
	SetBy  *mmf.Ticket
	Waited time.Duration
	// Expands is false if the rule is the same however long anybody waits.
	Expands bool
}

func (b *Breach) Error() string {
	words := fmt.Sprintf("the rule %s finds %s, and allows %s", b.Rule, b.Measured, b.Allowed)
	if b.Expands {
		words += fmt.Sprintf(" after a wait of %v", b.Waited.Truncate(100*time.Millisecond))
	}
	return words
}

func asError(b *ruleeval.Breach) error {
	if b == nil {
		return nil
	}
	return (*Breach)(b)
}

// checkRuleSet holds a new match, or the whole of an open one with its joiners, to the rule set.
func checkRuleSet(p *playlist.Playlist, proposal mmf.Proposal, now time.Time) error {
	if p.RuleSet == nil {
		return nil
	}
	table, names := ruleeval.New(p, now), p.Sides()
	table.Begin(proposal.Region)
	if open := proposal.Joins; open != nil {
		sides := table.BeginOpen(open)
		if sides == nil {
			return errors.New("the match has other teams than the playlist's rule set")
		}
		for i, side := range open.Sides {
			for _, t := range side.Tickets {
				table.Put(sides[i], table.Hold(t, open))
			}
		}
	}
	for _, side := range proposal.Sides {
		at := slices.IndexFunc(names, func(s playlist.Side) bool { return s.Name == side.Name })
		for _, t := range side.Tickets {
			index, fit := table.Add(t)
			if !fit {
				return ruleeval.CheckAttributes(p, t)
			}
			table.Put(at, index)
		}
	}
	if proposal.Joins == nil {
		if err := asError(table.SizeBreach()); err != nil {
			return err
		}
	}
	return asError(table.Breach(ruleeval.Whole | ruleeval.Sided))
}

// CheckTicket returns nil if the playlist's rule set and roles would let the ticket play, given the right company and
// a long enough wait. Otherwise it says what is wrong with it, such as an attribute that is missing or of the wrong kind.
func CheckTicket(p *playlist.Playlist, t *mmf.Ticket) error {
	if err := ruleeval.CheckAttributes(p, t); err != nil {
		return err
	}
	if err := checkPartyRoles(p, t); err != nil || p.RuleSet == nil {
		return err
	}
	if breach := ruleeval.Of(p, t).LoneBreach(0); breach != nil {
		return fmt.Errorf("the ticket could be in no match: on its own, %w", asError(breach))
	}
	return nil
}

// OutOfReach returns the latency rule that keeps the ticket out of a region however long it waits and whoever else
// comes, or nil. A rule inside a compound counts if the compound must fail with it, whatever the ticket's attributes.
func OutOfReach(p *playlist.Playlist, t *mmf.Ticket, region string) *Breach {
	if p.RuleSet == nil {
		return nil
	}
	return (*Breach)(ruleeval.Of(p, t).ReachBreach(0, region))
}

// CheckRegion returns nil if the sides may play in the region, by the playlist's latency limit and its rule set's.
func CheckRegion(p *playlist.Playlist, sides []mmf.Side, region string, now time.Time) error {
	var tickets []*mmf.Ticket
	for _, side := range sides {
		tickets = append(tickets, side.Tickets...)
	}
	if err := checkRegion(p, tickets, region); err != nil || p.RuleSet == nil || len(tickets) == 0 {
		return err
	}
	table, names := ruleeval.New(p, now), p.Sides()
	table.Begin(region)
	for _, side := range sides {
		at := max(slices.IndexFunc(names, func(s playlist.Side) bool { return s.Name == side.Name }), 0)
		for _, t := range side.Tickets {
			index, _ := table.Add(t)
			table.Put(at, index)
		}
	}
	return asError(table.RegionBreach())
}
