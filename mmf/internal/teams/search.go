package teams

import (
	"math"
	"slices"
)

const (
	// A search gets so many steps for each party, however little is left of the Limit.
	freeStepsPerParty = 2
	// A search among more than exactParties gets no more than so many.
	maxStepsPerParty = 1000
)

// aim is what a search is after.
type aim uint8

const (
	anyLegal    aim = iota // the first seating in which every party is settled
	anyAccepted            // the first that is also accepted
	theBest                // the accepted one of most merit
)

// searching is the state of a branch-and-bound search, which seats one party after another.
type searching struct {
	aim    aim
	order  []int
	listed []bool
	// joined counts each side's joiners, and leads those of its parties that reach the Seater's lead.
	joined, leads []int
	steps         int
	// No seating whose gap is above maxGap can reach the floor. rest[i] spans the ratings from order[i] on, and mean is everybody's.
	maxGap, mean float64
	rest         []ratingRange
}

type ratingRange struct{ low, high float64 }

// CanSeat reports whether the last party of an incomplete match could have a side, given the right company to make up
// so many players. It looks only at the parties that are tied to it, unless a rule on sides could refuse any.
func (s *Seater) CanSeat(m *Match, players int) bool {
	if s.rules.Prunes || len(m.Ties[m.Last()]) > 0 {
		return s.canSeat(m, players, s.rules.Prunes && len(m.Parties)-m.Held <= exactParties)
	}
	return true
}

// CanSeatAll is CanSeat for all the joiners together.
func (s *Seater) CanSeatAll(m *Match, players int) bool { return s.canSeat(m, players, true) }

func (s *Seater) canSeat(m *Match, players int, everybody bool) bool {
	if !s.load(m) {
		return false
	}
	if everybody {
		s.listAll()
	} else {
		s.startOrder()
		s.list(m.Last(), true)
	}
	defer m.unseat()
	for s.frame = range m.Shape.Frames(players) {
		if s.run(anyLegal, players) {
			return true
		}
	}
	return false
}

// hasFewSeatings reports whether every way to seat the joiners can be tried. A judge makes each way dearer.
func (s *Seater) hasFewSeatings() bool {
	most, choices := 1<<12, 0
	if s.rules.Prunes || s.rules.Refuses {
		most = 1 << 8
	}
	for i := range s.m.Open.Sides {
		choices += min(max(s.m.Open.Sides[i].Wanted, 0), 1)
	}
	seatings := 1
	for range len(s.parties) - s.m.Held {
		seatings = min(seatings*choices, most+1)
	}
	return seatings <= most
}

// tryEverySeating finds the best in any frame. The sides of an open match differ, so head counts alone cannot choose.
func (s *Seater) tryEverySeating() bool {
	s.best = merit{cost: Impossible}
	s.listAll()
	for s.frame = range s.m.Shape.Frames(s.m.Players) {
		s.run(theBest, s.m.Players)
	}
	if s.best.cost == Impossible {
		return false
	}
	copy(s.m.Sides, s.kept)
	return true
}

// search seats all the joiners. The hardest come first, so that dead ends show early: those whose side follows from
// another's, each group together, and then the largest. With two sides, any tie settles a party's side.
func (s *Seater) search(aim aim) bool {
	s.startOrder()
	bySize, twoSides := s.largestFirst(), len(s.frame) == 2
	for _, party := range bySize {
		if slices.ContainsFunc(s.m.Ties[party], func(tie Tie) bool { return tie.Together || twoSides }) {
			s.list(party, twoSides)
		}
	}
	for _, party := range bySize {
		s.list(party, false)
	}
	return s.run(aim, s.m.Players)
}

func (s *Seater) startOrder() {
	s.searching.order = s.searching.order[:0]
	s.searching.listed = zeroed(s.searching.listed, len(s.parties))
}

func (s *Seater) listAll() {
	s.startOrder()
	for party := range s.parties {
		s.list(party, true)
	}
}

// list adds a joiner to the order, and after it those whom it must sit with, or else all whom it is tied to.
func (s *Seater) list(party int, everyTie bool) {
	b := &s.searching
	if b.listed[party] || party < s.m.Held {
		return
	}
	b.listed[party] = true
	b.order = append(b.order, party)
	for _, tie := range s.m.Ties[party] {
		if tie.Together || everyTie {
			s.list(tie.Party, everyTie)
		}
	}
}

// run seats the listed parties, and leaves room for the rest of so many joiners.
func (s *Seater) run(aim aim, players int) bool {
	m, b := s.m, &s.searching
	m.Work += len(b.order)
	m.unseat()
	s.teams = m.sum(s.teams, s.parties, len(s.frame))
	s.startCounts()
	b.aim, b.maxGap = aim, math.Inf(1)
	b.steps = max(m.Limit-m.Work, freeStepsPerParty*len(b.order))
	switch {
	case aim == theBest:
		b.steps = math.MaxInt
	case len(b.order) > exactParties:
		b.steps = min(b.steps, maxStepsPerParty*len(b.order))
	case aim == anyAccepted && m.Floor > 0 && s.rules.Balance == nil:
		s.boundGap()
	}
	seated := s.seatFrom(0, players)
	m.Unsure = m.Unsure || b.steps < 0
	return seated
}

func (s *Seater) startCounts() {
	s.searching.joined = zeroed(s.searching.joined, len(s.frame))
	s.searching.leads = zeroed(s.searching.leads, len(s.frame))
}

// count adds a party to a side's counts, or with a sign of -1 takes it away.
func (s *Seater) count(party, side, sign int) {
	size := int(s.parties[party].Size)
	s.searching.joined[side] += sign * size
	if size >= s.lead {
		s.searching.leads[side] += sign
	}
}

// seatFrom seats the parties from order[next] on. So many joiners are still to come.
func (s *Seater) seatFrom(next, toCome int) bool {
	m, b := s.m, &s.searching
	m.Work += 1 + len(s.frame)/8
	b.steps--
	switch {
	case b.steps < 0 || s.seatsOwed() > toCome:
		return false
	case next == len(b.order):
		return s.allLed() && s.meetsAim()
	case !math.IsInf(b.maxGap, 1) && s.narrowestGap(b.rest[next]) > b.maxGap:
		return false
	}
	index := b.order[next]
	party := s.parties[index]
	for side, room := range s.frame {
		m.Sides[index] = side
		if s.likeTheLast(side) || b.joined[side]+int(party.Size) > room.Max || !s.settled(index) {
			continue
		}
		before := s.teams[side]
		s.teams[side].Add(party)
		s.count(index, side, 1)
		if s.seatFrom(next+1, toCome-int(party.Size)) {
			return true
		}
		s.teams[side] = before
		s.count(index, side, -1)
	}
	m.Sides[index] = Unseated
	return false
}

// likeTheLast reports whether the side before this one is alike and still empty, so that trying this one adds nothing.
func (s *Seater) likeTheLast(side int) bool {
	return side > 0 && s.searching.joined[side-1] == 0 && s.alike(side-1, side)
}

func (s *Seater) alike(a, b int) bool {
	return s.frame[a].Kind == s.frame[b].Kind && s.m.Open == nil && !s.rules.NamesSides
}

// meetsAim reports whether the search can stop at this seating. The search for the best one never does.
func (s *Seater) meetsAim() bool {
	switch s.searching.aim {
	case anyLegal:
		return true
	case anyAccepted:
		return s.accepted()
	default:
		quality := s.m.Quality
		if own := s.merit(); own.beats(s.best) && s.accepted() {
			s.best, quality = own, s.m.Quality
			s.kept = append(s.kept[:0], s.m.Sides...)
		}
		s.m.Quality = quality
		return false
	}
}

// merit is that of a whole seating of an open match.
func (s *Seater) merit() merit {
	weakest, strongest := s.extremes()
	own := merit{cost: s.totalCost(s.best.cost), gap: s.teams[strongest].strength() - s.teams[weakest].strength()}
	for i := range s.m.Open.Sides {
		side := &s.m.Open.Sides[i]
		empty := side.Size - s.teams[i].Players
		own.crowding += empty * empty
		if s.teams[i].Players == 0 && !side.Optional {
			own.deserted++
		}
	}
	return own
}

// seatsOwed is how many more joiners it takes to bring the sides up to their minimums.
func (s *Seater) seatsOwed() (owed int) {
	for side, room := range s.frame {
		if joined := s.searching.joined[side]; joined > 0 || !room.Optional {
			owed += max(room.Min-joined, 0)
		}
	}
	return owed
}

func (s *Seater) allLed() bool {
	for side, joined := range s.searching.joined {
		if joined > 0 && s.searching.leads[side] == 0 {
			return false
		}
	}
	return true
}

// boundGap readies narrowestGap for the listed parties.
func (s *Seater) boundGap() {
	b := &s.searching
	var all Team
	for _, party := range s.parties {
		all.Add(party)
	}
	b.mean, b.maxGap = all.strength(), widestGap(s.parties, s.m.Floor)
	b.rest = zeroed(b.rest, len(b.order)+1)
	b.rest[len(b.order)] = ratingRange{math.Inf(1), math.Inf(-1)}
	for i, party := range slices.Backward(b.order) {
		rating := s.parties[party].Rating
		b.rest[i] = ratingRange{min(b.rest[i+1].low, rating), max(b.rest[i+1].high, rating)}
	}
}

// narrowestGap is a lower bound on the final gap in strength, when the ratings still to be seated are in rest.
// A side ends no weaker than if all its joiners had the lowest of them, and no stronger than with the highest.
func (s *Seater) narrowestGap(rest ratingRange) float64 {
	strongest, weakest := s.searching.mean, s.searching.mean
	for side, room := range s.frame {
		team, joined := &s.teams[side], s.searching.joined[side]
		if joined == 0 && room.Optional {
			continue
		}
		few, many := float64(max(room.Min-joined, 0)), float64(room.Max-joined)
		with := func(players, rating float64) float64 {
			return (team.rating + players*rating) / (float64(team.Players) + players)
		}
		strongest = max(strongest, min(with(few, rest.low), with(many, rest.low)))
		weakest = min(weakest, max(with(few, rest.high), with(many, rest.high)))
	}
	return strongest - weakest
}
