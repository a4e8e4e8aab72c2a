package search

import (
	"math"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Seat returns a match of exactly these entries in a lane, the first being its anchor, or nil.
// It has only the effort of a fill.
func (s *Searcher) Seat(lane int32, entries []*pool.Entry) *teams.Match {
	s.request = Request{Anchor: entries[0]}
	if !s.begin(lane, 0, nil) {
		return nil
	}
	s.allow(0)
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

// SeatAll makes one match of all the tickets of a set that has just been compiled, or one join if it has an open match.
// It takes the first of the regions that allows one. It only seats them: who may meet at all is for rules.Check to say.
func SeatAll(set *constraint.Set, regions []mmf.Ping) (proposal mmf.Proposal, ok bool) {
	var e constraint.Entry
	joiners := set.Tickets
	for _, t := range joiners {
		set.Enter(&e, t)
	}
	m := &teams.Match{}
	m.Waited, m.Shape = set.Now.Sub(joiners[0].QueuedAt), set.Shapes[0]
	for _, open := range set.Open {
		m.Open, m.Waited, m.Shape = open, set.Now.Sub(open.OpenedAt), sizes.Vacant(open)
		hold(m, set, set.Reopen(&e, open))
	}
	set.Prepare()
	seater := teams.New(set.Seating)
	for _, ping := range regions {
		m.Truncate(m.Held)
		m.Region, m.Limit = ping.Region, math.MaxInt
		if set.Judges() {
			m.Limit = m.Work + maxEffort/2
		}
		ok = set.Begin(m)
		for i, t := range joiners {
			ok = ok && set.Add(m, teams.PartyOf(set.Playlist, t, i))
		}
		if ok && set.Holds(m) && seater.Seat(m) {
			return teams.NewProposer(set.Playlist).Propose(m, set.Tickets), true
		}
	}
	return proposal, false
}

// hold seats an open match's own tickets, which the set numbers from the given one on.
func hold(m *teams.Match, set *constraint.Set, ticket int) {
	for side := range m.Open.Sides {
		for _, t := range m.Open.Sides[side].Tickets {
			m.Hold(teams.PartyOf(set.Playlist, t, ticket), side)
			ticket++
		}
	}
}
