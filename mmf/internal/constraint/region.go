package constraint

import (
	"fmt"
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Latency is the rule that everybody reaches the match's region.
const Latency Rule = "latency"

var _ = register(kind{
	rule: Latency, order: 30,
	compile: func(s *Set) Constraint { return &region{ceiling: s.Playlist.Latency} },
	cause: func(f *Facts) string {
		switch {
		case math.IsInf(f.Ceiling, 1):
			return "Too few players share a region with it."
		case len(f.Regions) == 0:
			return fmt.Sprintf("It reaches no region within its latency ceiling of %.0f ms.", f.Ceiling)
		default:
			return fmt.Sprintf("Too few players share a region with it within its latency ceiling of %.0f ms, and their own.", f.Ceiling)
		}
	},
})

// region puts a ticket in the lane of each region that is within its own ceiling.
type region struct {
	indifferent
	ceiling playlist.Ramp
}

func (c *region) Enter(e *Entry, t *mmf.Ticket) bool {
	e.Regions = rules.AppendRegions(e.Regions[:0], t, c.ceiling.At(e.Waited))
	return len(e.Regions) > 0
}

func (c *region) Reopen(e *Entry, open *mmf.OpenMatch) { e.Regions[0].Region = open.Region }
