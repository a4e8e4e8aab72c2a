package teams

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/conflict"
)

const (
	// A search gets so many steps for each party, however little is left of the Limit.
	fewestStepsPerParty = 2
	// A search among more than exactParties gets no more than so many.
	maxStepsPerParty = 1000
)

// searching is the state of a branch-and-bound search, which seats one party after another.
type searching struct {
	order, bySize []int
	listed        []bool
	// rest[i] is the range of ratings among the parties from order[i] on.
	rest []ratingRange
	// leads counts each side's parties that reach the Seater's lead.
	leads            []int
	floor, widestGap float64
	mean             float64 // of all the players
	steps            int
	// named says that the rules tell sides of one kind apart.
	named bool
}

type ratingRange struct{ low, high float64 }

// search looks for any legal seating whose quality reaches the floor. If the parties have fewer players than the
// match, it leaves room for the rest.
func (s *Seater) search(floor float64) bool {
	parties, b := s.seating.Parties, &s.searching
	s.Work += len(parties)
	s.orderForSearch()
	b.named = s.namesSides()
	b.floor, b.widestGap, b.steps = floor, widestGap(parties, floor), max(s.Limit-s.Work, fewestStepsPerParty*len(parties))
	if len(parties) > exactParties {
		b.steps = min(b.steps, maxStepsPerParty*len(parties))
	}
	b.rest = resize(b.rest, len(parties)+1)
	b.rest[len(parties)] = ratingRange{math.Inf(1), math.Inf(-1)}
	var all Team
	for i, party := range slices.Backward(b.order) {
		all.Add(parties[party])
		b.rest[i] = ratingRange{min(b.rest[i+1].low, parties[party].Rating), max(b.rest[i+1].high, parties[party].Rating)}
		s.seating.Sides[party] = unseated
	}
	s.teams, b.leads, b.mean = zeroed(s.teams, len(s.frame)), zeroed(b.leads, len(s.frame)), all.strength()
	return s.seatFrom(0, s.players)
}

// orderForSearch puts the hardest parties first, so that dead ends show early: those that have to share a side,
// each group together, and then the largest.
func (s *Seater) orderForSearch() {
	b := &s.searching
	b.bySize, b.order, b.listed = s.largestFirst(b.bySize), b.order[:0], zeroed(b.listed, len(s.seating.Parties))
	for _, party := range b.bySize {
		if slices.ContainsFunc(s.linksOf(party), link.binds) {
			s.listWithPartners(party)
		}
	}
	for _, party := range b.bySize {
		s.listWithPartners(party)
	}
}

func (l link) binds() bool { return l.kind&conflict.Rematch != 0 }

func (s *Seater) listWithPartners(party int) {
	b := &s.searching
	if b.listed[party] {
		return
	}
	b.listed[party], b.order = true, append(b.order, party)
	for _, l := range s.linksOf(party) {
		if l.binds() {
			s.listWithPartners(l.party)
		}
	}
}

// seatFrom seats the parties from order[next] on. So many of the match's players are still to come.
func (s *Seater) seatFrom(next, toCome int) bool {
	b := &s.searching
	s.Work += 1 + len(s.frame)/8
	if b.steps--; b.steps < 0 || s.seatsOwed() > toCome {
		return false
	}
	if next == len(b.order) {
		return s.allLed() && (b.floor <= 0 || Quality(s.teams) >= b.floor) && (s.ruled == nil || !s.ruled.judgeLeaves || s.acceptedAsLeaf())
	}
	if b.floor > 0 && s.narrowestGap(b.rest[next]) > b.widestGap {
		return false
	}
	index := b.order[next]
	party, lead := s.seating.Parties[index], 0
	if int(party.Size) >= s.lead {
		lead = 1
	}
	for side, room := range s.frame {
		before := s.teams[side]
		likeTheLast := side > 0 && !b.named && s.frame[side-1].Kind == room.Kind && s.teams[side-1].Players == 0
		s.seating.Sides[index] = side
		if likeTheLast || before.Players+int(party.Size) > room.Max || !s.settled(index) {
			continue
		}
		s.teams[side].Add(party)
		b.leads[side] += lead
		if s.seatFrom(next+1, toCome-int(party.Size)) {
			return true
		}
		s.teams[side] = before
		b.leads[side] -= lead
	}
	s.seating.Sides[index] = unseated
	return false
}

// seatsOwed is how many more players it takes to bring the sides up to their minimums.
func (s *Seater) seatsOwed() int {
	owed := 0
	for side, room := range s.frame {
		if players := s.teams[side].Players; players > 0 || !room.Optional {
			owed += max(room.Min-players, 0)
		}
	}
	return owed
}

func (s *Seater) allLed() bool {
	for side := range s.frame {
		if s.teams[side].Players > 0 && s.searching.leads[side] == 0 {
			return false
		}
	}
	return true
}

// narrowestGap is a lower bound on the final gap in strength, when the ratings still to be seated are in rest.
func (s *Seater) narrowestGap(rest ratingRange) float64 {
	strongest, weakest := s.searching.mean, s.searching.mean
	for side, room := range s.frame {
		team := &s.teams[side]
		if team.Players == 0 && room.Optional {
			continue
		}
		few, many := float64(max(room.Min-team.Players, 0)), float64(room.Max-team.Players)
		with := func(players, rating float64) float64 {
			return (team.rating + players*rating) / (float64(team.Players) + players)
		}
		strongest = max(strongest, min(with(few, rest.low), with(many, rest.low)))
		weakest = min(weakest, max(with(few, rest.high), with(many, rest.high)))
	}
	return strongest - weakest
}
