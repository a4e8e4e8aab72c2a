package constraint

import (
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// MatchOn is the rule that everybody has the same values of some attributes.
const MatchOn Rule = "match_on"

var _ = register(kind{
	rule: MatchOn, order: 20,
	compile: func(s *Set) Constraint {
		if len(s.Playlist.MatchOn) == 0 {
			return nil
		}
		return &equal{by: &playlist.Playlist{MatchOn: s.Playlist.MatchOn}}
	},
	cause: says("Too few players share the attributes that the playlist matches on."),
})

// equal splits the pool by the rules.MatchKey of a playlist, so that a search never meets anybody who differs.
type equal struct {
	indifferent
	by *playlist.Playlist
}

func (c *equal) Enter(e *Entry, t *mmf.Ticket) bool {
	key, agreed := rules.MatchKey(c.by, t)
	e.Key += key
	return agreed
}

func (c *equal) Reopen(e *Entry, open *mmf.OpenMatch) { e.Key += rules.OpenKey(c.by, open) }
