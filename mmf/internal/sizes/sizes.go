// Package sizes is the arithmetic of a match: how many players each side may hold, and whether parties of given
// sizes can add up to that. It knows nothing of tickets or ratings.
package sizes

import (
	"iter"

	"github.com/lineup-mm/lineup/api/playlist"
)

// Side is the room on one team.
type Side struct {
	// Min and Max bound the side's players. Min is at least 1.
	Min, Max int
	// Optional sides may also stay empty. They come last in their kind.
	Optional bool
	// Kind is shared by sides that can change places. Sides of one kind are adjacent.
	Kind int
}

// Frame is a range of players for each of the playlist's sides, in their order. Any choice within it is a legal shape.
type Frame []Side

// Shape is the frames that a playlist allows. It is not safe for concurrent use.
type Shape struct {
	// Seats and Sides are the numbers of players and teams in a full match.
	Seats, Sides int

	playlist    *playlist.Playlist
	imbalance   int // how many more empty seats one side may have than another
	fewest      int // players in the smallest short-handed match
	largestSide int
	caps        []int // unless nil, the most players on a team of each group, where that is fewer than its seats
	frame       Frame // reused by Frames
}

// Of returns the playlist's shape.
func Of(p *playlist.Playlist) *Shape {
	s := &Shape{playlist: p}
	for _, group := range p.Teams {
		s.Seats, s.Sides = s.Seats+group.Count*group.Size, s.Sides+group.Count
		s.fewest += group.MinCount * max(group.MinSize, 1)
		s.largestSide = max(s.largestSide, group.Size)
	}
	s.imbalance = min(p.ShortHanded.MaxImbalance, s.largestSide-1)
	return s
}

// Frames yields the frames that could hold exactly so many players with as much imbalance as is allowed,
// those with the fullest sides first. A frame is valid until the next is asked for.
func (s *Shape) Frames(players int) iter.Seq[Frame] {
	return func(yield func(Frame) bool) { s.yieldFrames(players, s.imbalance, 0, s.largestSide, yield) }
}

// BestFirst yields frames for exactly so many players, which between them hold every legal shape. Those that are full
// enough for the fewest teams come first, and then the most even, and then the fullest.
func (s *Shape) BestFirst(players int) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		if players >= s.Seats {
			s.yieldFrames(players, 0, 0, 0, yield)
			return
		}
		compact := s.emptyOnFewestTeams(players)
		for _, empty := range [...][2]int{{0, compact}, {compact + 1, s.largestSide}} {
			for imbalance, last := 0, -1; imbalance > last; imbalance, last = min(max(2*imbalance, 1), s.imbalance), imbalance {
				if !s.yieldFrames(players, imbalance, empty[0], empty[1], yield) {
					return
				}
			}
		}
	}
}

// emptyOnFewestTeams is the empty seats of the fullest side, if the players spread evenly over as few teams as hold them.
func (s *Shape) emptyOnFewestTeams(players int) int {
	teams, seats, holds := 0, 0, 0
	add := func(kind, count int) {
		teams, seats, holds = teams+count, seats+count*s.playlist.Teams[kind].Size, holds+count*s.capOf(kind)
	}
	for kind := range s.playlist.Teams {
		add(kind, s.playlist.Teams[kind].MinCount)
	}
	for kind := range s.playlist.Teams {
		for n := s.playlist.Teams[kind].MinCount; n < s.playlist.Teams[kind].Count && holds < players; n++ {
			add(kind, 1)
		}
	}
	return (seats - players) / max(teams, 1)
}

// yieldFrames goes through the frames whose fullest side may have from first to last empty seats.
func (s *Shape) yieldFrames(players, imbalance, first, last int, yield func(Frame) bool) (more bool) {
	for empty := first; empty <= min(last, s.largestSide-1, s.Seats-players); empty++ {
		if frame := s.frameFor(players, empty, empty+imbalance); frame != nil && !yield(frame) {
			return false
		}
	}
	return true
}

// frameFor returns the frame whose sides have from fewestEmpty to mostEmpty empty seats, or nil if the players
// are too many or too few for it.
func (s *Shape) frameFor(players, fewestEmpty, mostEmpty int) Frame {
	if players == s.Seats {
		mostEmpty = 0
	}
	room := func(kind int) (least, most int) {
		group := &s.playlist.Teams[kind]
		return max(group.Size-mostEmpty, group.MinSize, 1), min(group.Size-fewestEmpty, s.capOf(kind))
	}
	needs, holds := 0, 0
	for i := range s.playlist.Teams {
		group := &s.playlist.Teams[i]
		least, most := room(i)
		if least > most {
			return nil
		}
		needs += group.MinCount * least
		holds += group.Count * most
	}
	if players < needs || players > holds {
		return nil
	}
	s.frame = s.frame[:0]
	for kind := range s.playlist.Teams {
		group := &s.playlist.Teams[kind]
		least, most := room(kind)
		for n := range group.Count {
			s.frame = append(s.frame, Side{Min: least, Max: most, Optional: n >= group.MinCount && players < s.Seats, Kind: kind})
		}
	}
	return s.frame
}
