package search

import (
	"iter"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// fewParties is the most for which a search asks, at each choice, whether they could still be seated by the rules.
const fewParties = 16

// ruled is what a Searcher needs for a playlist with a rule set or roles.
type ruled struct {
	table    *ruleeval.Table
	playlist *playlist.Playlist
	stages   *sizes.Stages
	// present marks the stages that some ticket is at.
	present []bool
	// bySide says that who may join depends on which side still has room for them.
	bySide bool

	// senior is the least wait of a candidate in the search in hand.
	senior time.Duration
	// reached is the most players that a dive has got together.
	reached int
	credit  int
	casting casting
}

func newRuled(p *playlist.Playlist, table *ruleeval.Table) *ruled {
	if table == nil {
		return nil
	}
	r := &ruled{
		table: table, playlist: p, stages: sizes.StagesOf(p, table.Set), present: make([]bool, len(table.Set.Stages)),
		credit: baseReserve + 4*int(table.Len()), bySide: len(p.Roles) > 0 || table.Has(ruleeval.Sided|ruleeval.SoFar),
	}
	var supply [playlist.MaxRoles]int
	for ticket := range table.Len() {
		r.present[table.Set.StageAt(table.WaitOf(ticket))] = true
		for shelf := range (table.ShelvesOf(ticket) &^ (1 << roles.AutofillShelf)).All {
			supply[shelf/2]++
		}
	}
	r.casting.prepare(p, supply)
	return r
}

// RoleShelves yields what a Source is asked for, in place of a party size, to give a ticket by its roles.
// Solos are apart from parties, which pile up because they are harder to fit.
func RoleShelves(p *playlist.Playlist, shelves roles.Shelves, partySize int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for shelf := range shelves.All {
			if !yield(roleShelf(p, shelf, partySize > 1)) {
				return
			}
		}
	}
}

func roleShelf(p *playlist.Playlist, shelf int, parties bool) int {
	if parties {
		return p.Party.MaxSize + 2 + 2*shelf
	}
	return p.Party.MaxSize + 1 + 2*shelf
}

// Shelves is one more than the highest number that a Source is asked for.
func Shelves(p *playlist.Playlist) int { return roleShelf(p, roles.AutofillShelf, true) + 1 }

// diveWithPatience lets a dive pass over more candidates than its first fill pays for, since rules may refuse most.
// That comes out of a credit which matches refill, so a pass in which no dive works soon stops paying for it.
func (s *Searcher) diveWithPatience() (found, hopeless bool) {
	r, before, most := s.ruled, s.seater.Work, 8*s.FirstFill()
	patience := min(r.credit, most)
	s.seater.Limit += patience
	if r.reached = 0; r.bySide {
		found, hopeless = s.diveBySide()
	} else {
		found = s.dive()
	}
	used := min(s.seater.Work-before, patience)
	s.seater.Limit -= patience - used
	if r.credit -= used; found {
		r.credit += 2 * most
	}
	return found, hopeless
}

// attempts readies the Searcher for each search of one region, and yields its shape, which is nil with no rule set.
//
// Where a match's newest ticket sets its limits, one newcomer would take away what the others have waited for. So after
// a search among everybody comes one among those who have reached the first expansion, and so on up to the anchor's own.
func (s *Searcher) attempts(yield func(narrow *sizes.Shape) bool) {
	r := s.ruled
	if r == nil {
		yield(nil)
		return
	}
	set := r.table.Set
	own := set.StageAt(r.table.WaitOf(s.anchor))
	for stage, wait := range set.Stages[:own+1] {
		if r.senior = wait; set.Algorithm.ByOldest {
			r.senior = 0
		}
		if stage == own || r.present[stage] && !set.Algorithm.ByOldest {
			if s.packer = r.stages.At(wait); !yield(s.packer.Shape()) {
				return
			}
		}
	}
}

// leavesOut reports whether a ticket is too new for the search in hand, or too far away. A later search may take it.
func (s *Searcher) leavesOut(ticket int32) bool {
	r := s.ruled
	if r == nil || r.table.Set.Algorithm.ByOldest {
		return false
	}
	return r.senior > 0 && r.table.WaitOf(ticket) < r.senior || r.table.TooFar(ticket, s.request.Region, r.senior)
}

// mayShare reports whether the party and those chosen break no rule on who is in a match that more players could not mend.
func (s *Searcher) mayShare(party teams.Party) bool {
	table := s.ruled.table
	if !table.Has(ruleeval.Whole | ruleeval.SoFar) {
		return true
	}
	table.Begin(s.request.Region, 1)
	for _, other := range s.chosen {
		table.Put(0, other.Ticket)
	}
	table.Put(0, party.Ticket)
	holds := table.Holds(ruleeval.Whole | ruleeval.SoFar)
	s.seater.Work += table.TakeWork()
	return holds
}

// mayBeSeated reports whether the chosen parties could have sides and roles, given the right company.
func (s *Searcher) mayBeSeated() bool {
	switch r := s.ruled; {
	case r == nil || !r.bySide:
		return true
	case r.table.Has(ruleeval.Sided|ruleeval.SoFar) && len(s.chosen) <= fewParties:
		return s.seater.HasRolesFor(s.chosen) && s.seater.CompatibleIn(s.request.Region, s.chosen, s.players)
	default:
		return s.seater.HasRolesFor(s.chosen)
	}
}
