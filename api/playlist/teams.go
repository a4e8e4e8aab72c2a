package playlist

import (
	"cmp"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// TeamGroup is Count teams of one kind. The minimums apply only to a short-handed start.
type TeamGroup struct {
	Name     string
	Count    int
	Size     int
	MinCount int
	MinSize  int
}

func (g TeamGroup) withDefaults() TeamGroup {
	g.Name = cmp.Or(g.Name, "team")
	g.Count = cmp.Or(g.Count, 1)
	g.MinCount = cmp.Or(g.MinCount, g.Count)
	g.MinSize = cmp.Or(g.MinSize, g.Size)
	return g
}

// Side is one team of a full match.
type Side struct {
	// Name is the group's name, with _1, _2 and so on when the group has several teams.
	// A rule set in the PGOS dialect has _001, _002 and so on.
	Name string
	// Group is an index into the playlist's Teams.
	Group   int
	Size    int
	MinSize int
}

// Sides lists the teams of a full match, in the order of their groups.
func (p *Playlist) Sides() []Side {
	var sides []Side
	for index, group := range p.Teams {
		digits := 0
		if set := ruleset.In(p.RuleSet); set != nil && index < len(set.Teams) {
			digits = set.Teams[index].Digits
		}
		for n := 1; n <= group.Count; n++ {
			name := ruleset.SideName(group.Name, n, group.Count, digits)
			sides = append(sides, Side{Name: name, Group: index, Size: group.Size, MinSize: group.MinSize})
		}
	}
	return sides
}
