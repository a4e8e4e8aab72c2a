package lifecycle

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission/declaration"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// maxSeatsTried bounds the work of showing that a backfill is hopeless, in seats judged. Past it, it is taken not to be.
const maxSeatsTried = 2000

// ruledPlaylist returns a match's playlist as it is now, or nil if that has no rule set.
func (w *World) ruledPlaylist(m *record.Match) *playlist.Playlist {
	if p := w.playlistOf(m); p != nil && p.RuleSet != nil {
		return p
	}
	return nil
}

// keepsRuleSet reports whether some of an offer's joiners could have been proposed without the others, then or now.
func (w *World) keepsRuleSet(r *room, offer *record.Offer, joiners []*record.Seat) bool {
	p := w.ruledPlaylist(r.match)
	if p == nil {
		return true
	}
	proposal := mmf.Proposal{Region: r.match.Region, Joins: r.view(), Sides: viewSeats(r.match, joiners)}
	proposal.Sides = slices.DeleteFunc(proposal.Sides, func(side mmf.Side) bool { return len(side.Tickets) == 0 })
	return rules.Check(p, proposal, time.UnixMicro(offer.FoundAt)) == nil || rules.Check(p, proposal, w.inputs.Now) == nil
}

// ruleAgainstGrowth names a rule on head counts if no number of players in the wanted seats would keep them all,
// however long they had waited. The other rules depend on who comes, so they can always hope.
func (w *World) ruleAgainstGrowth(r *room) (rule string) {
	p := headCountRules(w.ruledPlaylist(r.match))
	if p == nil {
		return ""
	}
	open, set := r.outline(), ruleset.In(p.RuleSet)
	open.MaxImbalance = math.MaxInt16
	seats, tried := 0, 0
	for _, side := range open.Sides {
		seats += side.Size
	}
	for joining := slices.Clone(r.wanted); slices.Max(joining) > 0; countDown(joining, r.wanted) {
		proposal := mmf.Proposal{Joins: open, Sides: standIns(set, open, joining)}
		for _, waited := range slices.Backward(set.Stages) {
			err := rules.Check(p, proposal, open.OpenedAt.Add(waited))
			if tried += seats; err == nil || tried > maxSeatsTried {
				return ""
			}
			if breach, broken := errors.AsType[*rules.Breach](err); broken && rule == "" {
				rule = breach.Rule
			}
		}
	}
	return rule
}

// headCountRules returns a playlist with no other rules than those that only count players and teams, or nil if it has none.
func headCountRules(p *playlist.Playlist) *playlist.Playlist {
	if p == nil {
		return nil
	}
	whole := ruleset.In(p.RuleSet)
	counting, found := whole.Only(), false
	for i := range whole.Rules {
		personal := declaration.Reads(whole, &whole.Rules[i], func(path *ruleset.Expr) bool { return path.Leaf >= ruleset.IDLeaf })
		if whole.Rules[i].Enforced && !personal {
			counting.Rules[i].Enforced, found = true, true
		}
	}
	if !found {
		return nil
	}
	bare := playlist.New(p.ID, p.Teams...)
	bare.RuleSet, bare.Teams = ruleset.Seal(counting), p.Teams
	return bare
}

// countDown steps through every way to take up to so many from each place, as an odometer does.
func countDown(counts, most []int) {
	for i := range counts {
		if counts[i] > 0 {
			counts[i]--
			return
		}
		counts[i] = most[i]
	}
}

// standIns returns so many nondescript joiners for each side.
func standIns(set *ruleset.Set, open *mmf.OpenMatch, joining []int) (sides []mmf.Side) {
	attributes := make(map[string]mmf.Attribute, len(set.Attributes))
	for _, declared := range set.Attributes {
		attributes[declared.Name] = declaration.Sample(declared)
	}
	for i, heads := range joining {
		side := mmf.Side{Name: open.Sides[i].Name}
		for n := range heads {
			id := side.Name + "/" + strconv.Itoa(n)
			side.Tickets = append(side.Tickets, &mmf.Ticket{ID: id, QueuedAt: open.OpenedAt, Players: []mmf.Player{{ID: id, Attributes: attributes}}})
		}
		if len(side.Tickets) > 0 {
			sides = append(sides, side)
		}
	}
	return sides
}
