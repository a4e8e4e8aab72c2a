package lifecycle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/entrant"
	"github.com/lineup-mm/lineup/internal/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Reaches reports whether some wait would let a ticket play in one of a playlist's regions, the closed ones aside.
// If not, nearest is what keeps it from the nearest region, when that is a rule of the rule set.
func Reaches(p *playlist.Playlist, ticket *mmf.Ticket, closed ...string) (reaches bool, nearest *rules.Breach) {
	for _, ping := range rules.AppendRegions(nil, ticket, p.Latency.Limit) {
		if slices.Contains(closed, ping.Region) {
			continue
		}
		breach := lastingBreach(p, ticket, ping.Region)
		if breach == nil {
			return true, nil
		}
		nearest = cmp.Or(nearest, breach)
	}
	return false, nearest
}

// lastingBreach returns the latency rule that keeps a ticket from a region after any wait, or nil.
// A compound gets the benefit of the doubt, since its other parts depend on who else comes.
func lastingBreach(p *playlist.Playlist, ticket *mmf.Ticket, region string) (last *rules.Breach) {
	set := ruleset.In(p.RuleSet)
	if set == nil {
		return nil
	}
	for _, waited := range slices.Backward(set.Stages) {
		err := rules.CheckRegion(p, []mmf.Side{{Tickets: []*mmf.Ticket{ticket}}}, region, ticket.QueuedAt.Add(waited))
		breach, broken := errors.AsType[*rules.Breach](err)
		if !broken || entrant.RuleNamed(set, breach.Rule).Type != ruleset.Latency {
			return nil
		}
		last = cmp.Or(last, breach)
	}
	return last
}
