// Package sizes is the arithmetic of a match: how many players each side may take, and whether parties of given
// sizes can add up to that. It knows nothing of ratings.
package sizes

import (
	"iter"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
)

// Side is how many players one team may take.
type Side struct {
	// Min is at least 1. A side that can take nobody is Optional, with a Max of 0.
	Min, Max int
	// Optional sides may also take nobody. They come last in their kind.
	Optional bool
	// Kind is shared by sides whose numbers can change places. Sides of one kind are adjacent.
	Kind int
}

// Frame is a range of players for each side, and any choice within those ranges is legal.
//
// Sides must be even to within an imbalance, which no single frame can say. With five a side and an imbalance of 1,
// the frames are "4 or 5 each", "3 or 4 each" and so on. A frame's level is the fewest empty seats that it leaves a side.
type Frame []Side

// Shape is the frames of a new match or of an open one. It remembers its answers, and is not safe for concurrent use.
type Shape struct {
	// Fewest and Most bound the players that the match takes, and Widest is the most that one side takes.
	Fewest, Most, Widest int

	// A new match has groups, and an open one has vacancies.
	groups    []Group
	vacancies []vacancy
	// seats counts the empty seats of all sides, and emptiest is the most that one side has.
	seats, emptiest int
	// imbalance is how many more empty seats one side may be left with than another.
	imbalance int
	// everyTeam, unless nil, is the same shape with players on the teams that may stay empty.
	everyTeam *Shape

	frame Frame // reused for each frame in turn
	packer
}

// Group is some alike teams of a new match.
type Group struct {
	playlist.TeamGroup
	// MaxSize is below Size while a rule set holds some of the seats back.
	MaxSize int
}

// GroupsOf returns the playlist's teams, as loose as they ever get.
func GroupsOf(p *playlist.Playlist) []Group {
	groups := make([]Group, len(p.Teams))
	for i, team := range p.Teams {
		groups[i] = Group{team, team.Size}
	}
	return groups
}

// New returns the shape of a new match.
func New(groups []Group, imbalance int) *Shape {
	s := &Shape{groups: groups}
	for i, group := range groups {
		s.seats += group.Count * group.Size
		s.Most += group.Count * group.MaxSize
		s.Fewest += group.MinCount * max(group.MinSize, 1)
		s.Widest = max(s.Widest, group.MaxSize)
		s.emptiest = max(s.emptiest, group.Size)
		if group.MinCount == 0 && s.everyTeam == nil {
			manned := slices.Clone(groups)
			manned[i].MinCount = group.Count
			s.everyTeam = New(manned, imbalance)
		}
	}
	s.Fewest = max(s.Fewest, 1)
	s.imbalance = min(imbalance, s.emptiest-1)
	return s
}

// Requires reports whether every new match of the shape has players on the side.
func (s *Shape) Requires(side int) bool {
	for _, group := range s.groups {
		if side < group.Count {
			return side < group.MinCount
		}
		side -= group.Count
	}
	return false
}

// Frames yields the frames that could take exactly so many players, the fullest first. Between them they hold every
// legal choice. A frame is valid until the next is asked for.
func (s *Shape) Frames(players int) iter.Seq[Frame] {
	return func(yield func(Frame) bool) { s.yieldLevels(players, s.imbalance, 0, s.emptiest, yield) }
}

// BestFirst is Frames in order of preference: full teams before more teams, and then the most even head counts.
// So 23 players make five squads of four and a trio, and six players make 3 against 3 before 4 against 2.
func (s *Shape) BestFirst(players int) iter.Seq[Frame] {
	return func(yield func(Frame) bool) { s.yieldBestFirst(players, yield) }
}

func (s *Shape) yieldBestFirst(players int, yield func(Frame) bool) (more bool) {
	if players == s.seats && s.vacancies == nil {
		return s.yieldLevels(players, 0, 0, 0, yield)
	}
	if s.everyTeam != nil && !s.everyTeam.yieldBestFirst(players, yield) {
		return false
	}
	compact := s.levelOnFewestTeams(players)
	for _, levels := range [...][2]int{{0, compact}, {compact + 1, s.emptiest}} {
		// The imbalance doubles, so that a large shape has few frames to try.
		for imbalance := 0; ; imbalance = min(max(2*imbalance, 1), s.imbalance) {
			if !s.yieldLevels(players, imbalance, levels[0], levels[1], yield) {
				return false
			}
			if imbalance == s.imbalance {
				break
			}
		}
	}
	return true
}

// levelOnFewestTeams is the level at which the players spread evenly over as few new teams as hold them.
func (s *Shape) levelOnFewestTeams(players int) int {
	teams, seats, holds := 0, 0, 0
	add := func(group Group, count int) {
		teams += count
		seats += count * group.Size
		holds += count * group.MaxSize
	}
	for _, group := range s.groups {
		add(group, group.MinCount)
	}
	for _, group := range s.groups {
		for n := group.MinCount; n < group.Count && holds < players; n++ {
			add(group, 1)
		}
	}
	return max(seats-players, 0) / max(teams, 1)
}

func (s *Shape) yieldLevels(players, imbalance, first, last int, yield func(Frame) bool) (more bool) {
	for level := first; level <= min(last, s.emptiest-1, s.seats-players); level++ {
		if s.vacancies != nil {
			s.frameVacancies(level, imbalance)
		} else {
			s.frameGroups(level, imbalance, players == s.seats)
		}
		if fewest, most := s.frame.bounds(); players >= fewest && players <= most && !yield(s.frame) {
			return false
		}
	}
	return true
}

// frameGroups makes the frame that leaves each new team from level to level+imbalance empty seats.
// The frame is empty if a team that must play has no such size.
func (s *Shape) frameGroups(level, imbalance int, full bool) {
	s.frame = s.frame[:0]
	if full {
		imbalance = 0
	}
	for kind := range s.groups {
		group := &s.groups[kind]
		side := Side{Min: max(group.Size-level-imbalance, group.MinSize, 1), Max: min(group.Size-level, group.MaxSize), Kind: kind}
		if side.Min > side.Max && group.MinCount > 0 {
			s.frame = s.frame[:0]
			return
		}
		if side.Min > side.Max {
			side.Min, side.Max = 1, 0
		}
		for n := range group.Count {
			side.Optional = n >= group.MinCount && !full
			s.frame = append(s.frame, side)
		}
	}
}

// bounds returns the fewest and the most players that the frame takes.
func (f Frame) bounds() (fewest, most int) {
	for _, side := range f {
		if !side.Optional {
			fewest += side.Min
		}
		most += side.Max
	}
	return fewest, most
}

// Seats is how many players would fill every side.
func (s *Shape) Seats() int { return s.seats }
