package widening

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// findBreach puts a rule set back one rule at a time, its teams' sizes first. The first rule to cost the ticket its
// match is measured on the match that it had until then.
func (e *Explanation) findBreach(ctx context.Context, pass mmf.Pass, own *mmf.Ticket) {
	strict, trial := pass.Playlist, *pass.Playlist
	set := ruleset.In(strict.RuleSet)
	trial.RuleSet, trial.ShortHanded.MaxImbalance, pass.Playlist = ruleset.Seal(set.Lifted()), laxImbalance(strict), &trial
	table := ruleeval.New(strict, pass.Now)
	pass.Tickets = slices.DeleteFunc(slices.Clone(pass.Tickets), func(t *mmf.Ticket) bool {
		table.Reset()
		index, fit := table.Add(t)
		return t != own && (!fit || table.LoneBreach(index) != nil)
	})
	nearest, ok := firstPick(ctx, pass, own.ID)
	for enforced := 0; ok && enforced <= len(set.Rules); enforced++ {
		if enforced > 0 && !set.Rules[enforced-1].Enforced {
			continue
		}
		trial.RuleSet = ruleset.Seal(set.UpTo(enforced))
		if next, found := firstPick(ctx, pass, own.ID); found {
			nearest = next
			continue
		}
		e.blame(rules.Check(&trial, nearest, pass.Now), set, own)
		return
	}
}

// laxImbalance is the playlist's own, without what its rule set's rules on head counts have made of it.
func laxImbalance(p *playlist.Playlist) int {
	if gap := ruleset.In(p.RuleSet).Plan.HeadGap.Highest(ruleset.Forever); float64(p.ShortHanded.MaxImbalance) < math.Floor(gap) {
		return p.ShortHanded.MaxImbalance
	}
	return math.MaxInt16
}

// blameTicket is for one that breaks the rule set all on its own.
func (e *Explanation) blameTicket(p *playlist.Playlist, own *mmf.Ticket) {
	err := rules.CheckTicket(p, own)
	if e.blame(err, ruleset.In(p.RuleSet), own); e.Breach == nil {
		e.Breach = &rules.Breach{Rule: "playerAttributes", Measured: "a player with an attribute missing or of the wrong type", Allowed: "only what it declares"}
	}
	e.Breach.Expands = false // no wait would help
}

func (e *Explanation) blame(err error, set *ruleset.Set, own *mmf.Ticket) {
	var ok bool
	if e.Breach, ok = errors.AsType[*rules.Breach](err); !ok {
		return
	}
	switch {
	case e.Breach.SetBy != nil && e.Breach.SetBy.ID == own.ID:
		e.Breach.SetBy, e.Whose = own, OwnWait
		return
	case e.Breach.SetBy == nil:
		e.Whose = OpenMatchWait
	case set.Algorithm.ByOldest:
		e.Whose = OldestWait
	default:
		e.Whose = NewestWait
	}
	e.Breach.SetBy = nil
}

// lackingRoles names the roles that a full match needs more of than the ticket and its candidates would play.
func lackingRoles(pass mmf.Pass, own *mmf.Ticket) (lacking []string) {
	p, lax := pass.Playlist, *pass.Playlist
	lax.Roles, pass.Playlist = nil, &lax
	sieve, seats := newSieve(pass, own), roles.SeatsOf(p, len(p.Sides()))
	var willing [playlist.MaxRoles]int
	for index, t := range pass.Tickets {
		if t != own && sieve.ruleAgainst(t, index) != "" {
			continue
		}
		for i := range t.Players {
			for role, rank := range roles.WishOf(p, &t.Players[i], pass.Now.Sub(t.QueuedAt)) {
				if rank != roles.Refused {
					willing[role]++
				}
			}
		}
	}
	for role := range p.Roles {
		if willing[role] < int(seats[role]) {
			lacking = append(lacking, p.Roles[role].Name)
		}
	}
	return lacking
}
