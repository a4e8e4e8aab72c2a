package sizes

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// Stages holds a playlist's shape at each stage of its rule set's expansions. It is not safe for concurrent use.
type Stages struct {
	playlist *playlist.Playlist
	set      *ruleset.Set
	packers  []*Packer
}

// StagesOf returns the stages of a playlist, whose rule set it is given. A set with no teams changes no shape.
func StagesOf(p *playlist.Playlist, set *ruleset.Set) *Stages {
	return &Stages{playlist: p, set: set, packers: make([]*Packer, len(set.Stages))}
}

// At returns the Packer of the shape for a match whose limits are set by the given wait.
func (s *Stages) At(waited time.Duration) *Packer {
	stage := s.set.StageAt(waited)
	if s.packers[stage] == nil {
		s.packers[stage] = &Packer{shape: s.shapeAt(waited), answers: map[string]int{}}
	}
	return s.packers[stage]
}

func (s *Stages) shapeAt(waited time.Duration) *Shape {
	p := *s.playlist
	p.Teams = slices.Clone(p.Teams)
	var caps []int
	for i, team := range s.set.Teams {
		p.Teams[i].MinSize, p.Teams[i].MinCount = int(team.MinPlayers.Floor(waited)), int(team.MinCount.Floor(waited))
		caps = append(caps, int(team.MaxPlayers.Ceiling(waited)))
	}
	if !slices.ContainsFunc(p.Teams, func(g playlist.TeamGroup) bool { return g.Size != p.Teams[0].Size }) {
		p.ShortHanded.MaxImbalance = int(min(float64(p.ShortHanded.MaxImbalance), s.set.Plan.HeadGap.Ceiling(waited)))
	}
	shape := Of(&p)
	shape.caps = caps
	return shape
}

// Narrow returns the part of a goal that the shape allows. Its Fewest is above its Most if there is none.
func (s *Shape) Narrow(goal Goal) Goal {
	most := 0
	for kind, group := range s.playlist.Teams {
		most += group.Count * s.capOf(kind)
	}
	goal.Fewest, goal.Most = max(goal.Fewest, s.fewest), min(goal.Most, most)
	return goal
}

func (s *Shape) capOf(kind int) int {
	if s.caps == nil {
		return s.playlist.Teams[kind].Size
	}
	return s.caps[kind]
}
