// Package search completes a match, new or open, from the tickets of a pool.
//
// It starts with a fill, which never takes a choice back and nearly always works. There are two kinds. A dive takes the
// most wanted candidates that will do, and a draft first draws the players whom the constraints need. If the fills fail
// it backtracks, and arithmetic on party sizes rules out the choices that could never add up.
// A budget bounds all this, and a search that runs out says so.
package search

import (
	"context"
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Request describes the match that is wanted. It has an Anchor, an Open match, or both.
type Request struct {
	// Anchor, unless nil, has to be in the match.
	Anchor *pool.Entry
	// Open, unless nil, is the match to join.
	Open *pool.Open
	// Places, unless nil, are the only lanes of the anchor's to look in.
	Places []pool.Place
	// Only, unless nil, picks out the candidates. Reach, unless nil, narrows the anchor's window.
	Only  func(*pool.Entry) bool
	Reach *float64
	// Full refuses a short-handed match.
	Full bool
	// Effort, unless 0, replaces the search's share of the budget.
	Effort int
}

// Searcher runs one search after another. Once warm it allocates nothing. It is not safe for concurrent use.
type Searcher struct {
	pool     *pool.Pool
	set      *constraint.Set
	seater   *teams.Seater
	proposer *teams.Proposer
	budget   budget
	// ctx ends a long search. It is asked once Work has passed nextLook.
	ctx      context.Context
	nextLook int
	stopped  bool

	walk      *pool.Walk
	sorted    *pool.Sorted
	oldest    *pool.Oldest
	vacancies sizes.Vacancies

	// The search in hand. A narrow one has only the likeliest candidates: for a new match those who have not been set
	// aside, and for an open one those who are too near its skill to spoil its quality.
	request Request
	effort  int
	hard    *int // its count in the budget
	narrow  bool
	// match is the one in the making, and best a copy of the largest so far.
	match, best teams.Match
	// The attempt in hand, which is of one lane at one stage. players is how many joiners it is trying for.
	shape   *sizes.Shape
	sizes   []int // the party sizes that may join, ascending
	players int
	// gaveUp says that the match's Work has passed its Limit. sawFew says that some attempt had few candidates.
	gaveUp, sawFew bool
	// proofs counts the attempts in a row that have shown that they had no match, in a playlist with no needs.
	proofs int

	queues
	backtracking
	drafting
	// lopsided marks entries, and is nil until one is. See wasLopsided.
	lopsided []bool
	warmed   int32
}

// New returns a Searcher for one pass. Its searches give up when ctx ends.
func New(ctx context.Context, p *pool.Pool) *Searcher {
	s := &Searcher{
		pool: p, set: p.Set, ctx: ctx, nextLook: workBetweenLooks, walk: p.NewWalk(), oldest: p.NewOldest(),
		seater: teams.New(p.Set.Seating), proposer: teams.NewProposer(p.Set.Playlist), budget: newBudget(len(p.Entries), p.Set.Now),
	}
	if p.Set.Sort != nil {
		s.sorted = pool.NewSorted(s.walk)
	}
	s.byShelf = make([]queue, p.Shelves())
	widths := p.Shelves() - p.SizeShelf(0)
	s.mix, s.spare = make(sizes.Mix, widths), make(sizes.Mix, widths)
	return s
}

// Find returns the largest match that it can find, in the nearest region that has one so large, or nil.
// The anchor is the first of its joiners. It is valid until the next search.
func (s *Searcher) Find(r Request) *teams.Match {
	if s.start(r); r.Full && s.wasLopsided(r.Anchor) {
		s.match.Unsure = true
		return nil
	}
	m := s.among(false, nil)
	// The oldest tickets that suit an open match may be far apart, and a large match has too many ways to do without some.
	if r.Open != nil && m != &s.match && s.match.Unsure && s.match.Lopsided {
		m = s.among(true, m)
	}
	return m
}

// Unsure reports whether the last search was cut short, so that there may be a match that it did not find.
func (s *Searcher) Unsure() bool { return s.match.Unsure }

func (s *Searcher) start(r Request) {
	s.request, s.effort = r, r.Effort
	s.match.Unsure, s.match.Lopsided, s.sawFew = false, false, false
	s.hard = &s.budget.hard.common
	if r.Anchor != nil && len(s.set.Needs) > 0 && s.set.Needs[0].Supply(r.Anchor.Ticket) > 0 {
		s.hard = &s.budget.hard.scarce
	}
	if r.Effort == 0 {
		s.effort = s.budget.share(s.fill(), *s.hard)
	}
	if r.Full && len(s.set.Needs) > 0 {
		// Where a draft finds no full match, backtracking seldom does, and the anchor loses nothing by waiting for its turn.
		s.effort /= 8
	}
}

// among tries each lane at each stage, for a larger match than the best so far.
func (s *Searcher) among(narrow bool, best *teams.Match) *teams.Match {
	m, r := &s.match, &s.request
	s.narrow = narrow
	places := r.Places
	switch {
	case r.Open != nil:
		places = []pool.Place{{Lane: r.Open.Lane}}
	case places == nil:
		places = s.pool.PlacesOf(r.Anchor)
	}
	for _, place := range places {
		for stage := range s.set.Stages {
			if !s.worthTrying(stage) || !s.begin(place.Lane, stage, best) {
				continue
			}
			s.draw(place)
			if !s.attempt() {
				continue
			}
			if m.Players == s.shape.Seats() || r.Open != nil && m.Players == m.Most {
				return m
			}
			s.best.CopySeating(m)
			best = &s.best
		}
	}
	return best
}

// worthTrying picks the stages to search at.
//
// Where a match's newest ticket sets its limits, one newcomer would take away what the others have waited for. So after
// a search among everybody comes one among those who have reached the first expansion, and so on up to the match's own.
func (s *Searcher) worthTrying(stage int) bool {
	own := math.MaxInt
	if open := s.request.Open; open != nil {
		own = open.Stage
	}
	if anchor := s.request.Anchor; anchor != nil {
		own = min(own, int(anchor.Stage))
	}
	return stage == own || stage < own && s.pool.Stages[stage] && !s.set.ByOldest
}

// begin readies the match for an attempt, and reports whether the lane has enough players for one.
func (s *Searcher) begin(lane int32, stage int, toBeat *teams.Match) bool {
	m, r := &s.match, &s.request
	m.Truncate(0)
	m.Stage, m.Shape = stage, s.set.Shapes[stage]
	if r.Open != nil {
		m.Shape = s.vacancies.Of(r.Open.OpenMatch)
	}
	if s.pool.Lanes[lane].Players < m.Shape.Fewest || r.Open != nil && !s.oldest.Any(r.Open, m.Shape.Widest) {
		return false
	}
	m.Region = s.pool.Lanes[lane].Region
	if r.Open == nil {
		m.Open, m.Waited = nil, r.Anchor.Waited
	} else {
		m.Open, m.Waited = r.Open.OpenMatch, s.set.Now.Sub(r.Open.OpenedAt)
		s.hold(r.Open.FirstTicket)
	}
	if !s.set.Begin(m) || r.Anchor != nil && !s.set.Suits(m, r.Anchor.Party) {
		return false
	}
	if r.Full {
		m.Fewest = m.Shape.Seats()
	}
	if toBeat != nil {
		m.Fewest = max(m.Fewest, toBeat.Players+1)
	}
	s.shape, s.sizes = m.Shape, s.pool.Sizes
	for len(s.sizes) > 0 && s.sizes[len(s.sizes)-1] > m.MaxParty {
		s.sizes = s.sizes[:len(s.sizes)-1]
	}
	return m.Fewest <= min(m.Most, s.pool.Lanes[lane].Players)
}

// hold seats the open match's own tickets, which the set numbers from the given one on.
func (s *Searcher) hold(ticket int) {
	for side := range s.match.Open.Sides {
		for _, t := range s.match.Open.Sides[side].Tickets {
			s.match.Hold(teams.PartyOf(s.set.Playlist, t, ticket), side)
			ticket++
		}
	}
}

// attempt looks for the largest match within the terms, and leaves it seated.
func (s *Searcher) attempt() bool {
	m, before := &s.match, s.match.Work
	s.allow(s.effort)
	s.strained = false
	// An open match usually finds all that it wants, and asking what it could have would draw more candidates than that.
	if m.Open != nil && !s.drafts() {
		if s.players = m.Most; s.dive() {
			return true
		}
		s.allow(s.effort)
	}
	found := s.largestFirst()
	if s.strained && m.Work-before > 4*s.fill() || s.gaveUp {
		*s.hard++
	}
	m.Unsure = m.Unsure || s.gaveUp || s.shape.Unsure()
	s.proofs++
	if found || m.Unsure || len(s.set.Needs) > 0 {
		s.proofs = 0
	}
	return found
}

// largestFirst tries one size of match after another, of those that the candidates' party sizes allow.
func (s *Searcher) largestFirst() bool {
	m, effort := &s.match, s.effort
	players := m.Most
	// After a few searches that proved that there was no match, the sizes are likely to prove it again, and sooner than a fill.
	if m.Fewest < m.Most || s.proofs >= 4 {
		players = s.largest(m.Most)
	}
	for stride := 1; players > 0; {
		if s.try(players, effort) {
			return true
		}
		if players == m.Fewest || s.stopped {
			break
		}
		most := players - 1
		if s.gaveUp {
			// Rules can leave one size hopeless and the next easy, so a small match tries each, with less effort every time.
			// A large one has too many sizes for that. It goes to as many as got together, or else by doubling strides.
			m.Unsure, effort = true, effort/2
			if players > fewCandidates {
				most, effort = max(min(players-stride, s.reached), m.Fewest), 0
				stride *= 2
			}
			s.allow(effort)
		}
		next := s.largest(most)
		if next == 0 && most < players-1 {
			next = s.largest(players - 1)
		}
		players = next
	}
	return false
}

// try looks for a match of exactly so many joiners.
func (s *Searcher) try(players, effort int) bool {
	m, unsure := &s.match, s.match.Unsure
	s.players, s.reached = players, 0
	if s.lacksANeed() {
		return false
	}
	if s.fillWithPatience() {
		return true
	}
	s.noteLopsided()
	// A fill that was cut short proves nothing, but a backtracking search that ends does.
	if effort > 0 || !s.gaveUp && !s.sizesAddUp() {
		m.Unsure, s.strained = unsure, true
		s.allow(effort)
		if found := s.backtrack(); found || !s.gaveUp && m.Unsure == unsure {
			return found
		}
	}
	if spare, few := s.fewCandidates(); few {
		m.Unsure, s.sawFew = unsure, true
		s.allow(s.effortForFew(spare))
		if found := s.backtrack(); found || !s.gaveUp {
			return found
		}
	}
	if s.sawTies && effort > 0 {
		// One early choice that is tied to nearly everybody can use up any effort. Try without such choices.
		s.allow(effort / 2)
		s.untiedOnly = true
		found := s.backtrack()
		s.untiedOnly = false
		if found {
			return true
		}
	}
	s.gaveUp = true
	return false
}

// effortForFew lets a search among few candidates miss nothing, unless rules or roles make even that too dear, or the
// candidates are few only because the search is narrow.
func (s *Searcher) effortForFew(spare int) int {
	if !s.set.Judges() && !s.narrow {
		return math.MaxInt / 2
	}
	return s.budget.shareForFew(spare)
}

// fill is the effort that every search has for nothing. It covers one choice of players and their seating.
func (s *Searcher) fill() int { return 16 + 4*s.set.Shapes[0].Seats() }

func (s *Searcher) allow(effort int) {
	s.match.Limit = s.match.Work + s.fill() + effort
	s.gaveUp = false
}

// workBetweenLooks is about a millisecond.
const workBetweenLooks = 20_000

// spend counts one unit of work, and reports whether the search may go on.
func (s *Searcher) spend() bool {
	m := &s.match
	m.Work++
	if m.Work > s.nextLook {
		s.nextLook = m.Work + workBetweenLooks
		s.stopped = s.ctx.Err() != nil
	}
	s.gaveUp = s.gaveUp || s.stopped || m.Work > m.Limit
	return !s.gaveUp
}

// Seat returns a match of exactly these entries in a lane, or nil. The first of them is its anchor.
// Unless open is nil, they join that.
func (s *Searcher) Seat(lane int32, open *pool.Open, entries []*pool.Entry, effort int) *teams.Match {
	s.request = Request{Anchor: entries[0], Open: open}
	stage := entries[0].Stage
	for _, e := range entries {
		if !s.set.ByOldest {
			stage = min(stage, e.Stage)
		}
	}
	if !s.begin(lane, int(stage), nil) {
		return nil
	}
	s.allow(effort)
	for _, e := range entries {
		if !s.set.Suits(&s.match, e.Party) || !s.set.Add(&s.match, e.Party) {
			return nil
		}
	}
	if !s.seat() {
		return nil
	}
	return &s.match
}
