package constraint

import (
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// NoRematch is the rule that recent opponents share a match only as team-mates.
const NoRematch Rule = "no_rematch"

var _ = register(kind{
	rule: NoRematch, order: 60,
	compile: func(s *Set) Constraint {
		if s.Playlist.NoRematch == 0 {
			return nil
		}
		return &ties{set: s, together: true, names: func(ids []string, player *mmf.Player) []string {
			for _, met := range player.Opponents {
				if rules.TooSoon(s.Playlist, met, s.Now) {
					ids = append(ids, met.ID)
				}
			}
			return ids
		}}
	},
	cause: says("Every possible match sets recent opponents against each other again."),
})
