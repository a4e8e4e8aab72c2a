// Package teams deals a set of whole parties into the most even sides that it can find. Once warm it allocates nothing.
package teams

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// exactParties is the most parties for which only the Limit can make a Seater miss a seating.
// Two sides of them get the smallest gap.
const exactParties = 16

// Terms are what a seating has to meet beside the playlist's shape and the conflicts.
type Terms struct {
	// Floor is the least quality.
	Floor float64
	// Mismatch is by how many players the sides' largest parties may differ.
	Mismatch int
	// Region is where the match would be played, for a rule set's latency rules.
	Region string
	// Hint, unless nil, has a side for each party with which the roles and the rules on who may share a side hold.
	Hint []int
}

// Seating says where each party sits.
type Seating struct {
	Parties []Party
	// Sides has, for each party, an index into the playlist's sides.
	Sides   []int
	Quality float64
}

// CopyFrom makes s a copy of other, in s's own memory.
func (s *Seating) CopyFrom(other *Seating) {
	s.Parties, s.Sides, s.Quality = append(s.Parties[:0], other.Parties...), append(s.Sides[:0], other.Sides...), other.Quality
}

// unseated is the side of a party that has none yet.
const unseated = -1

// Seater seats one set of parties after another. It is not safe for concurrent use.
type Seater struct {
	// Work grows by one for roughly every 50 ns of computing. It lets a caller budget its effort with no clock.
	Work int
	// Limit is the Work past which a search for a hard seating is cut short. There is none at first.
	Limit int

	// shape is that of the problem in hand, which a rule set's expansions may make stricter than the loosest.
	shape, loosest *sizes.Shape
	packer         *sizes.Packer
	conflicts      *conflict.Graph
	ruled          *ruled // nil with neither a rule set nor roles

	// The problem in hand.
	seating Seating
	frame   sizes.Frame
	players int
	floor   float64
	lead    int      // the size that each side's largest party must reach
	links   [][]link // for each party, those that it conflicts with
	teams   []Team

	halves    halves
	dealing   dealing
	searching searching
}

type link struct {
	party int
	kind  conflict.Kind
}

// New returns a Seater for the playlist. The graph and the table know tickets by the indexes that parties have.
// With a nil table it pays no heed to a rule set or roles.
func New(p *playlist.Playlist, conflicts *conflict.Graph, table *ruleeval.Table) *Seater {
	s := &Seater{Limit: math.MaxInt, loosest: sizes.Of(p), packer: sizes.NewPacker(p), conflicts: conflicts, ruled: newRuled(p, table)}
	s.shape = s.loosest
	return s
}

// Seat returns a legal seating of all the parties that meets the terms, or nil. It is valid until the next call.
// In a short-handed match, full teams come before even head counts, and those before even strength.
func (s *Seater) Seat(parties []Party, terms Terms) *Seating {
	if s.ruled != nil {
		return s.seatByRules(parties, terms)
	}
	return s.seatInAnyFrame(parties, terms)
}

func (s *Seater) seatInAnyFrame(parties []Party, terms Terms) *Seating {
	s.load(parties)
	s.players, s.floor, s.lead = 0, terms.Floor, 0
	for _, party := range parties {
		s.players += int(party.Size)
		s.lead = max(s.lead, int(party.Size)-terms.Mismatch)
	}
	for s.frame = range s.shape.BestFirst(s.players) {
		if s.seatInFrame() {
			return &s.seating
		}
	}
	return nil
}

// Compatible reports whether the parties could sit in a match of so many players without a conflict,
// given the right company.
func (s *Seater) Compatible(parties []Party, players int) bool {
	return s.CompatibleIn("", parties, players)
}

// CompatibleIn is Compatible for a match in a given region.
func (s *Seater) CompatibleIn(region string, parties []Party, players int) bool {
	s.load(parties)
	if s.players, s.lead = players, 0; s.ruled != nil {
		s.ruled.terms = Terms{Region: region}
	}
	for s.frame = range s.loosest.Frames(players) {
		if s.search(0) {
			return true
		}
	}
	return false
}

func (s *Seater) load(parties []Party) {
	s.seating.Parties, s.seating.Sides = parties, resize(s.seating.Sides, len(parties))
	if s.conflicts == nil {
		return
	}
	s.links = resize(s.links, len(parties))
	for i, party := range parties {
		s.links[i] = s.links[i][:0]
		if !s.conflicts.Has(party.Ticket) {
			continue
		}
		s.Work += i / 4
		for j, other := range parties[:i] {
			if kind := s.conflicts.Between(party.Ticket, other.Ticket); kind != 0 {
				s.links[i], s.links[j] = append(s.links[i], link{j, kind}), append(s.links[j], link{i, kind})
			}
		}
	}
}

func (s *Seater) seatInFrame() bool {
	parties := len(s.seating.Parties)
	s.Work += parties
	if s.ruled != nil && s.ruled.picky {
		return s.seatInFrameByRules()
	}
	if len(s.frame) == 2 && parties <= exactParties {
		return (s.oneSided() || s.split(math.Inf(1), nil)) && s.reachesFloor()
	}
	if !s.deal() {
		return false
	}
	if parties > exactParties {
		return (s.mend() || s.search(0)) && s.polishReachesFloor()
	}
	if s.mend() && s.polishReachesFloor() {
		return true
	}
	if !s.search(s.floor) {
		return false
	}
	// A smaller gap can be a lower quality, if it comes with surer ratings.
	return s.polishReachesFloor() || s.search(s.floor) && s.reachesFloor()
}

func (s *Seater) polishReachesFloor() bool {
	s.polish()
	return s.reachesFloor()
}

func (s *Seater) reachesFloor() bool {
	s.sumTeams()
	s.seating.Quality = Quality(s.teams)
	return s.seating.Quality >= s.floor
}

func (s *Seater) sumTeams() {
	s.teams = zeroed(s.teams, len(s.frame))
	for i, party := range s.seating.Parties {
		s.teams[s.seating.Sides[i]].Add(party)
	}
}

func (s *Seater) linksOf(party int) []link {
	if s.conflicts == nil {
		return nil
	}
	return s.links[party]
}

// atPeace reports whether the party, where it sits, breaks no rule with any party that is seated.
func (s *Seater) atPeace(party int) bool {
	sides := s.seating.Sides
	for _, l := range s.linksOf(party) {
		broken := conflict.Rematch
		if sides[l.party] == sides[party] {
			broken = conflict.Avoid
		}
		if sides[l.party] != unseated && l.kind&broken != 0 {
			return false
		}
	}
	return true
}

// resize returns a slice of length n that reuses the memory, and keeps the contents, of s.
func resize[T any](s []T, n int) []T {
	return slices.Grow(s[:cap(s)], max(n-cap(s), 0))[:n]
}

func zeroed[T any](s []T, n int) []T {
	s = resize(s, n)
	clear(s)
	return s
}
