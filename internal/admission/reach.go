package admission

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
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
		breach := rules.OutOfReach(p, ticket, ping.Region)
		if breach == nil {
			return true, nil
		}
		nearest = cmp.Or(nearest, breach)
	}
	return false, nearest
}
