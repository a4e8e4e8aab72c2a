package batch

import (
	"context"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// chooser makes the full matches that are worth making, one row at a time.
type chooser struct {
	playlist *playlist.Playlist
	shape    *sizes.Shape
	pool     *pool
	stop     func() bool

	packer   *sizes.Packer
	seater   *teams.Seater
	searcher *search.Searcher
	budget   search.Budget
	proposer *teams.Proposer

	row        row
	neighbours neighbours
	steps      []step
	planned    []run
	noSpares   sizes.Mix
	parties    []teams.Party
	proposals  []mmf.Proposal
}

func newChooser(ctx context.Context, pass mmf.Pass, pool *pool) *chooser {
	p := pass.Playlist
	conflicts, partySizes, stop := conflict.Among(p, pool.tickets, pass.Now), pool.partySizes(p.Party.MaxSize), func() bool { return ctx.Err() != nil }
	table := ruleeval.Of(p, pool.tickets, pass.Now)
	width := partySizes[len(partySizes)-1] + 1
	return &chooser{
		playlist: p, shape: sizes.Of(p), pool: pool, stop: stop, noSpares: make(sizes.Mix, width),
		packer: sizes.NewPacker(p), seater: teams.New(p, conflicts, table), proposer: teams.NewProposer(p),
		neighbours: neighbours{lines: make([]line, search.Shelves(p)), table: table, playlist: p},
		searcher:   search.NewSearcher(p, partySizes, conflicts, table, stop), budget: search.NewBudget(len(pool.entries), pass.Now),
	}
}

// chooseTogether also returns the tickets that might still play.
func chooseTogether(ctx context.Context, pass mmf.Pass) (proposals []mmf.Proposal, rest []*mmf.Ticket) {
	pool := newPool(pass, sizes.Of(pass.Playlist).Seats)
	if len(pool.laneOrder) == 0 {
		return nil, pool.tickets
	}
	c := newChooser(ctx, pass, pool)
	c.matchLanes()
	for i, t := range pool.tickets {
		if !pool.entries[i].taken {
			rest = append(rest, t)
		}
	}
	return c.proposals, rest
}

func (c *chooser) matchLanes() {
	// Every region serves its own first, so that nobody is sent far who has a good match at home.
	for _, index := range c.pool.laneOrder {
		if l := &c.pool.lanes[index]; l.hasVisitors {
			c.row.load(c.pool, l.members, func(member int32) bool { return c.pool.placesOf(member)[0] == index })
			c.matchRow()
		}
	}
	for _, index := range c.pool.laneOrder {
		c.row.load(c.pool, c.pool.lanes[index].members, func(int32) bool { return true })
		c.matchRow()
		// A rule may have broken a run up, and what is left may hold a match that passes over a ticket.
		c.row.dropTaken()
		c.searchAround(c.row.runs(c.shape.Seats))
	}
}

func (c *chooser) matchRow() {
	if c.stop() {
		return
	}
	planned := c.plan()
	// Parties that fit no run need company from further off, which the plan would use up. Among new players,
	// for one, the party bonus puts all the duos together, away from the solos that they need.
	if c.searchAround(c.stranded(planned)) {
		c.row.dropTaken()
		planned = c.plan()
	}
	c.takeRuns(planned)
}

// take proposes the seating, in the nearest region to its anchor that everybody reaches.
func (c *chooser) take(seating *teams.Seating) {
	places := c.pool.placesOf(seating.Parties[0].Ticket)
	nearest := slices.IndexFunc(places, func(index int32) bool {
		return len(places) == 1 || !slices.ContainsFunc(seating.Parties[1:], func(party teams.Party) bool {
			return !slices.Contains(c.pool.placesOf(party.Ticket), index)
		})
	})
	for _, party := range seating.Parties {
		c.pool.entries[party.Ticket].taken = true
	}
	c.proposals = append(c.proposals, c.proposer.Propose(seating, c.pool.tickets, c.pool.lanes[places[nearest]].region))
}
