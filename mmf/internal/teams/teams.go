// Package teams deals whole parties into the most even sides that it can find. Once warm it allocates nothing.
//
// A few parties on two sides get the best of all splits, as do a few who join an open match. Any others are dealt
// greedily and improved by swaps, and a branch-and-bound search takes over if that fails.
package teams

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

const (
	// exactParties is the most joiners for which only the match's Limit can make a Seater miss a seating.
	exactParties = 16
	// However little is left of the Limit, a match may have so many seatings refused, and so many priced.
	freeRefusals = 24
	freePricings = 512
)

// Cost orders legal seatings before their evenness does. The lower is the better.
type Cost int64

// Impossible is above every real cost. A few of them can be added up.
const Impossible Cost = 1 << 60

// Judge answers for the constraints that care who is on which side.
type Judge interface {
	// Fits reports whether the party, where it sits, breaks nothing that further parties could not mend.
	Fits(m *Match, party int) bool
	// Miss is 0 if a whole seating is legal, and grows with how far it is from that.
	Miss(m *Match) float64
	// Cost is that of one side. For Unseated it is a lower bound on that of all sides together.
	// Once it knows that the cost is above the limit, it may return any figure that is.
	Cost(m *Match, side int, limit Cost) Cost
}

// Rules tell a Seater which questions are worth asking. The zero Rules leave it only sizes, ties and quality.
type Rules struct {
	Judge Judge
	// Prunes, Refuses and Prices say whether the Judge's Fits, Miss and Cost have anything to say.
	Prunes, Refuses, Prices bool
	// NamesSides says that the Judge tells alike teams apart.
	NamesSides bool
	// Balance, unless nil, gives what the sides are made even in, in place of a ticket's rating.
	Balance func(ticket int32) float64
}

// Seater seats one match after another. It is not safe for concurrent use.
type Seater struct {
	rules Rules

	// The match in hand. parties are its own, with the rules' Balance as their ratings.
	m        *Match
	parties  []Party
	balanced []Party
	frame    sizes.Frame
	// lead is the size that each side's largest party must reach.
	lead int
	// hint is the sides that the match came with, and kept a seating to go back to.
	hint, kept         []int
	leastCost          Cost
	refusals, pricings int
	// teams sums up each side's parties, and rated does so by their true ratings.
	teams, rated []Team

	best      merit
	halves    halves
	dealing   dealing
	searching searching
}

// New returns a Seater for the rules.
func New(rules Rules) *Seater { return &Seater{rules: rules} }

// Seat gives every joiner a side within the match's terms, or else leaves them all without one and returns false.
// If they come with sides, it takes those as a hint.
func (s *Seater) Seat(m *Match) bool {
	s.hint = s.hint[:0]
	if m.Sides[m.Last()] != Unseated {
		s.hint = append(s.hint, m.Sides...)
	}
	if s.load(m) && s.seatInAnyFrame() {
		return true
	}
	m.unseat()
	return false
}

// load reports whether the joiners could be seated at any cost, if the match had no sides.
func (s *Seater) load(m *Match) bool {
	s.m, s.parties = m, m.Parties
	s.lead, s.refusals, s.pricings = 0, 0, 0
	if s.rules.Balance != nil {
		s.balanced = append(s.balanced[:0], m.Parties...)
		for i := range s.balanced {
			s.balanced[i].Rating = s.rules.Balance(s.balanced[i].Ticket)
		}
		s.parties = s.balanced
	}
	s.leastCost = s.cost(Unseated, Impossible)
	return s.leastCost < Impossible
}

func (s *Seater) seatInAnyFrame() bool {
	m := s.m
	for _, party := range m.Parties[m.Held:] {
		s.lead = max(s.lead, int(party.Size)-m.Mismatch)
	}
	if m.Open != nil && s.hasFewSeatings() {
		return s.tryEverySeating()
	}
	for s.frame = range m.Shape.BestFirst(m.Players) {
		if s.seatInFrame() {
			return true
		}
	}
	return false
}

func (s *Seater) seatInFrame() bool {
	joiners := len(s.parties) - s.m.Held
	s.m.Work += joiners
	if len(s.frame) == 2 && joiners <= exactParties && s.m.Open == nil {
		return s.oneSided() || s.splitInTwo()
	}
	legal := s.followHint() || s.deal() && (s.mend() || s.search(anyLegal))
	if !legal {
		return false
	}
	if s.rules.Prices {
		s.lowerCost()
	}
	if s.refine() {
		return true
	}
	if joiners > exactParties {
		s.m.Unsure = true
		return false
	}
	return s.search(anyAccepted) && s.refine()
}

// refine evens out a seating, and reports whether it or its refinement is accepted. Evening out can lose a seating its
// quality, if the smaller gap comes with surer ratings, or break a rule on sides.
func (s *Seater) refine() bool {
	s.kept = append(s.kept[:0], s.m.Sides...)
	s.polish()
	if s.accepted() || s.rules.Refuses && s.wander() {
		return true
	}
	copy(s.m.Sides, s.kept)
	return s.accepted()
}

// followHint takes the sides that the match came with, if they are within the frame.
func (s *Seater) followHint() bool {
	if len(s.hint) == 0 {
		return false
	}
	s.startCounts()
	for party := s.m.Held; party < len(s.parties); party++ {
		s.count(party, s.hint[party], 1)
	}
	copy(s.m.Sides, s.hint)
	for side, room := range s.frame {
		if s.searching.joined[side] > room.Max {
			return false
		}
	}
	return s.seatsOwed() == 0 && s.allLed()
}

// settled reports whether the party, where it sits, breaks nothing that further parties could not mend.
func (s *Seater) settled(party int) bool {
	return s.m.KeepsTies(party) && (!s.rules.Prunes || s.rules.Judge.Fits(s.m, party))
}

// accepted reports whether a whole seating obeys the judge and reaches the floor. It sets the match's Quality.
func (s *Seater) accepted() bool {
	m := s.m
	if s.rules.Refuses && s.miss() > 0 {
		return false
	}
	s.rated = m.sum(s.rated, m.Parties, len(s.frame))
	m.Quality = Quality(s.rated)
	m.Lopsided = m.Lopsided || m.Quality < m.Floor
	return m.Quality >= m.Floor
}

func (s *Seater) miss() float64 {
	miss := s.rules.Judge.Miss(s.m)
	if miss > 0 {
		s.refusals++
	}
	return miss
}

func (s *Seater) cost(side int, limit Cost) Cost {
	if !s.rules.Prices {
		return 0
	}
	return s.rules.Judge.Cost(s.m, side, limit)
}

// totalCost is that of all sides, or any figure above the limit if it is.
func (s *Seater) totalCost(limit Cost) (total Cost) {
	for side := 0; side < len(s.frame) && total <= limit && total < Impossible; side++ {
		total += s.cost(side, limit-total)
	}
	return total
}

// mayJudge reports whether there is effort for another seating to be refused.
func (s *Seater) mayJudge() bool {
	may := s.refusals < freeRefusals || s.m.Work <= s.m.Limit
	s.m.Unsure = s.m.Unsure || !may
	return may
}

func (s *Seater) mayPrice() bool { return s.pricings < freePricings || s.m.Work <= s.m.Limit }

// sum adds up the seated parties by side.
func (m *Match) sum(teams []Team, parties []Party, sides int) []Team {
	teams = zeroed(teams, sides)
	for i, side := range m.Sides {
		if side != Unseated {
			teams[side].Add(parties[i])
		}
	}
	return teams
}

// HeldQuality is the quality of an open match before anybody joins it.
func (m *Match) HeldQuality() float64 {
	var space [4]Team
	return Quality(m.sum(space[:0], m.Parties, len(m.Open.Sides)))
}

// merit ranks legal seatings, by its fields in turn. The lower is the better.
type merit struct {
	cost Cost
	// deserted counts the teams that must play and have nobody. They have no strength, which is worse than any gap.
	deserted int
	gap      float64
	// crowding is least when the empty seats are spread evenly.
	crowding int
}

func (a merit) beats(b merit) bool {
	const rounding = 1e-6
	switch {
	case a.cost != b.cost:
		return a.cost < b.cost
	case a.deserted != b.deserted:
		return a.deserted < b.deserted
	case math.Abs(a.gap-b.gap) > rounding:
		return a.gap < b.gap
	default:
		return a.crowding < b.crowding
	}
}
