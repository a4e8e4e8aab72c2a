// Package search completes a match around one anchor. It takes the most wanted candidates that will do, and rules out
// by arithmetic on party sizes those that could never add up. Which candidates are most wanted is its caller's business.
package search

import (
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// exhaustiveCandidates is the most candidates among which a search misses nothing, whatever its effort.
const exhaustiveCandidates = 14

// workBetweenLooks is about a millisecond.
const workBetweenLooks = 20_000

// Request describes the match that is wanted.
type Request struct {
	sizes.Goal
	Anchor Candidate
	// Region is where the match would be played.
	Region string
	// Floor is the least quality.
	Floor float64
	// Mutual wants the spread of ratings within every member's Window. Distances must then be differences in rating.
	Mutual bool
	// Effort is how much work the search may do beyond its first fill, in units of roughly 50 ns.
	Effort int
}

// Searcher runs one search after another. Once warm it allocates nothing. It is not safe for concurrent use.
type Searcher struct {
	seats     int
	packer    *sizes.Packer
	seater    *teams.Seater
	conflicts *conflict.Graph
	sizes     []int
	stop      func() bool
	ruled     *ruled // nil with neither a rule set nor roles

	anchor    int32
	request   Request
	source    Source
	queues    []queue // by party size, and then by the shelves of roles
	drawnFrom []int   // the queues that this search has used
	// The match so far, the anchor first, and the players that it is to have.
	chosen       []teams.Party
	mix          sizes.Mix
	players      int
	found        *teams.Seating
	peacefulOnly bool          // whether to pass over every candidate that conflicts with a chosen one
	best         teams.Seating // of the regions so far

	// gaveUp says that the seater's Work, which also counts the search's own, has passed its Limit.
	gaveUp bool
	// stopped is what stop said when it was last asked, and nextLook the Work at which to ask again.
	stopped  bool
	nextLook int
	// strained says that the search went beyond a first fill.
	strained bool

	cursors     []int // a stack of frames, each a position in every queue
	spare       sizes.Mix
	conflicting []teams.Party
}

// NewSearcher returns a Searcher for candidates of the given party sizes, which are in ascending order.
// A long search calls stop now and then, and gives up once that returns true. The table has every candidate.
func NewSearcher(p *playlist.Playlist, present []int, conflicts *conflict.Graph, table *ruleeval.Table, stop func() bool) *Searcher {
	width := present[len(present)-1] + 1
	return &Searcher{
		seats: sizes.Of(p).Seats, packer: sizes.NewPacker(p), seater: teams.New(p, conflicts, table), conflicts: conflicts, ruled: newRuled(p, table),
		sizes: present, stop: stop, nextLook: workBetweenLooks, queues: make([]queue, max(width, Shelves(p))), mix: make(sizes.Mix, width), spare: make(sizes.Mix, width),
	}
}

// Work is the effort that all searches so far have taken.
func (s *Searcher) Work() int { return s.seater.Work }

// FirstFill is the effort that every search has for nothing. It covers one fill and its seating.
func (s *Searcher) FirstFill() int { return 16 + 4*s.seats }

// find returns the largest match that it can find for the request, or nil. The anchor is the first of its parties.
// The seating is valid until the next search.
func (s *Searcher) find(request *Request, goal sizes.Goal, source Source) *teams.Seating {
	s.request, s.source, s.found, s.strained = *request, source, nil, false
	s.request.Goal, request = goal, &s.request
	for _, shelf := range s.drawnFrom {
		s.queues[shelf] = queue{candidates: s.queues[shelf].candidates[:0]}
	}
	s.drawnFrom = s.drawnFrom[:0]
	if s.leavesOut(s.anchor) {
		return nil
	}
	s.allow(request.Effort)
	players := request.Most
	if request.Fewest < request.Most {
		players = s.largest(players)
	}
	// Each size of match that was given up on doubles the stride to the next, so that a large shape has few to try.
	for stride := 1; players > 0 && !s.try(players) && players > request.Fewest && !s.stopped; {
		most := players - 1
		if s.gaveUp && s.ruled != nil && players <= fewParties {
			// Rules can leave one size hopeless and the next easy, so a small match tries each, with less effort every time.
			request.Effort /= 2
			s.allow(request.Effort)
		} else if s.gaveUp {
			most, stride = max(players-stride, request.Fewest), 2*stride
			if s.ruled != nil && s.ruled.reached < players {
				most = max(min(players-1, s.ruled.reached), request.Fewest) // the rules let no more get together
			}
			s.allow(0)
		}
		players = s.largestBelow(players, most)
	}
	return s.found
}

// largestBelow returns the next size to try after players: the largest up to most or, failing that, any.
func (s *Searcher) largestBelow(players, most int) int {
	next := s.largest(most)
	if next == 0 && most < players-1 {
		return s.largest(players - 1)
	}
	return next
}

// try looks for a match of exactly so many players.
func (s *Searcher) try(players int) bool {
	s.players = players
	if s.ruled == nil {
		if s.dive() {
			return true
		}
	} else if found, hopeless := s.diveWithPatience(); found || hopeless {
		return found
	} else if s.request.Effort == 0 {
		s.gaveUp = true
		return false
	}
	s.strained = true
	if s.backtrack() {
		return true
	}
	if !s.gaveUp {
		return false
	}
	if s.ruled == nil && s.fewCandidates() { // with rules to judge, even so few can take too long
		s.seater.Limit, s.gaveUp = math.MaxInt, false
		return s.backtrack()
	}
	if s.conflicts != nil {
		// One early choice that conflicts with nearly everybody can use up any effort. Try without such choices.
		s.allow(s.request.Effort / 2)
		s.peacefulOnly = true
		s.backtrack()
		s.peacefulOnly = false
	}
	s.gaveUp = true
	return s.found != nil
}

func (s *Searcher) allow(effort int) {
	s.seater.Limit, s.gaveUp = s.seater.Work+s.FirstFill()+effort, false
}

// spend counts one unit of work, and reports whether the search may go on.
func (s *Searcher) spend() bool {
	s.seater.Work++
	if s.seater.Work > s.nextLook {
		s.nextLook, s.stopped = s.seater.Work+workBetweenLooks, s.stop()
	}
	s.gaveUp = s.gaveUp || s.stopped || s.seater.Work > s.seater.Limit
	return !s.gaveUp
}
