package sizes

import (
	"encoding/binary"
	"math"

	"github.com/lineup-mm/lineup/mmf"
)

// vacancy is the empty seats of one side of an open match.
type vacancy struct {
	empty, wanted int
	// opening is the players that bring the side into play, or 0 if it is in play.
	opening int
}

func vacancyOf(side *mmf.OpenSide) vacancy {
	v := vacancy{empty: side.Size, wanted: max(side.Wanted, 0)}
	for _, t := range side.Tickets {
		v.empty -= len(t.Players)
	}
	if side.Optional && len(side.Tickets) == 0 {
		v.opening = max(side.MinSize, 1)
	}
	return v
}

// Vacant returns the shape of an open match, whose frames count only the joiners. Its Most is 0 if nobody can join.
// It must agree with rules.CheckBalance, and a test holds the two together.
func Vacant(open *mmf.OpenMatch) *Shape {
	s := &Shape{Fewest: 1, vacancies: make([]vacancy, len(open.Sides))}
	for i := range open.Sides {
		s.vacancies[i] = vacancyOf(&open.Sides[i])
		s.seats += max(s.vacancies[i].empty, 0)
		s.emptiest = max(s.emptiest, s.vacancies[i].empty)
	}
	s.imbalance = min(open.MaxImbalance, s.emptiest)
	for level := range s.emptiest {
		s.frameVacancies(level, s.imbalance)
		_, most := s.frame.bounds()
		s.Most = max(s.Most, most)
		for _, side := range s.frame {
			s.Widest = max(s.Widest, side.Max)
		}
	}
	return s
}

// frameVacancies makes the frame that leaves each side from level to level+imbalance empty seats, or an empty frame.
//
// No side can be left emptier than it is, so the highest level is that of the fullest side. At that level a join only
// brings the others up towards it, which is always welcome: 5 against 2 may become 5 against 3.
func (s *Shape) frameVacancies(level, imbalance int) {
	s.frame = s.frame[:0]
	fullest := math.MaxInt
	for _, v := range s.vacancies {
		if v.opening == 0 {
			fullest = min(fullest, v.empty)
		}
	}
	for i, v := range s.vacancies {
		least, most := max(v.empty-level-imbalance, v.opening), min(v.wanted, v.empty-level)
		switch {
		case v.opening > 0 && least > most:
			least, most = 0, 0
		case v.opening == 0 && level == fullest:
			least = 0
		}
		if least > most {
			s.frame = s.frame[:0]
			return
		}
		side := Side{Min: max(least, 1), Max: most, Optional: least == 0 || v.opening > 0}
		if i > 0 {
			side.Kind = s.frame[i-1].Kind
			if side != s.frame[i-1] {
				side.Kind++
			}
		}
		s.frame = append(s.frame, side)
	}
}

// Vacancies lets open matches with the same empty seats share a Shape, and so its answers.
type Vacancies struct {
	shapes map[string]*Shape
	key    []byte
}

// Of is Vacant with a memory.
func (c *Vacancies) Of(open *mmf.OpenMatch) *Shape {
	const maxShapes = 1024
	c.key = binary.AppendVarint(c.key[:0], int64(open.MaxImbalance))
	for i := range open.Sides {
		v := vacancyOf(&open.Sides[i])
		c.key = Mix{v.empty, v.wanted, v.opening}.appendTo(c.key)
	}
	shape := c.shapes[string(c.key)]
	if shape == nil {
		if c.shapes == nil || len(c.shapes) == maxShapes {
			c.shapes = map[string]*Shape{}
		}
		shape = Vacant(open)
		c.shapes[string(c.key)] = shape
	}
	return shape
}

// LargestParty is the players of the largest ticket, or 0.
func LargestParty(tickets []*mmf.Ticket) (players int) {
	for _, t := range tickets {
		players = max(players, len(t.Players))
	}
	return players
}

// PartyLimit is the largest party that may join a match whose sides' largest parties may differ by the mismatch.
// One as large as a party that is there already widens no gap. Solos may yet take an empty side, so it counts as theirs.
//
// It holds for each joiner alone, on any side, so a join stays within it whichever of the others decline.
func PartyLimit(open *mmf.OpenMatch, mismatch float64) int {
	least, most := math.MaxInt32, 0
	for i := range open.Sides {
		largest := max(LargestParty(open.Sides[i].Tickets), 1)
		least, most = min(least, largest), max(most, largest)
	}
	return max(most, int(min(float64(least)+mismatch, math.MaxInt32)))
}
