package sizes

import (
	"math"
	"time"

	"github.com/lineup-mm/lineup/mmf/rules"
)

// AnyMismatch lets the sides' largest parties differ freely.
const AnyMismatch = math.MaxInt32

// Goal is the size of match that is wanted.
type Goal struct {
	// Fewest and Most bound its players.
	Fewest, Most int
	// Mismatch is by how many players the sides' largest parties may differ.
	Mismatch int
}

// Goal is what the playlist allows an anchor that has waited so long.
func (s *Shape) Goal(waited time.Duration) Goal {
	goal := Goal{Fewest: s.Seats, Most: s.Seats, Mismatch: AnyMismatch}
	if rules.MayStartShort(s.playlist, waited) {
		goal.Fewest = s.fewest
	}
	if ramp := s.playlist.Party.MaxMismatch; ramp != nil {
		goal.Mismatch = int(min(ramp.At(waited), AnyMismatch))
	}
	return goal
}
