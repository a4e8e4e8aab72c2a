// Package shape is the arithmetic of a match: how many players each side may hold, and whether parties of given
// sizes can add up to that. It knows nothing of tickets or ratings.
package shape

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
	// Imbalance is how many more empty seats one side may have than another.
	Imbalance int

	playlist    *playlist.Playlist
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
	s.Imbalance = min(p.ShortHanded.MaxImbalance, s.largestSide-1)
	return s
}

// Frames yields the frames that could hold exactly so many players with no more than the given imbalance,
// those with the fullest sides first. A frame is valid until the next is asked for.
func (s *Shape) Frames(players, imbalance int) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for empty := 0; empty < s.largestSide && empty <= s.Seats-players; empty++ {
			if frame := s.frameFor(players, empty, empty+imbalance); frame != nil && !yield(frame) {
				return
			}
		}
	}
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
