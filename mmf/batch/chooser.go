package batch

import (
	"context"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/clash"
	"github.com/lineup-mm/lineup/mmf/internal/fill"
	"github.com/lineup-mm/lineup/mmf/internal/judge"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
	"github.com/lineup-mm/lineup/mmf/internal/shape"
)

// chooser makes the full matches that are worth making, one row at a time.
type chooser struct {
	playlist *playlist.Playlist
	shape    *shape.Shape
	pool     *pool
	stop     func() bool

	packer   *shape.Packer
	seater   *seat.Seater
	searcher *fill.Searcher
	ration   fill.Ration
	proposer *seat.Proposer

	row        row
	neighbours neighbours
	steps      []step
	planned    []run
	noSpares   shape.Mix
	parties    []seat.Party
	proposals  []mmf.Proposal
}

func newChooser(ctx context.Context, pass mmf.Pass, pool *pool) *chooser {
	p := pass.Playlist
	clashes, sizes, stop := clash.Among(p, pool.tickets, pass.Now), pool.partySizes(p.Party.MaxSize), func() bool { return ctx.Err() != nil }
	table := judge.Of(p, pool.tickets, pass.Now)
	width := sizes[len(sizes)-1] + 1
	return &chooser{
		playlist: p, shape: shape.Of(p), pool: pool, stop: stop, noSpares: make(shape.Mix, width),
		packer: shape.NewPacker(p), seater: seat.New(p, clashes, table), proposer: seat.NewProposer(p),
		neighbours: neighbours{lines: make([]line, fill.Shelves(p)), table: table, playlist: p},
		searcher:   fill.NewSearcher(p, sizes, clashes, table, stop), ration: fill.NewRation(len(pool.entries), pass.Now),
	}
}

// chooseTogether also returns the tickets that might still play.
func chooseTogether(ctx context.Context, pass mmf.Pass) (proposals []mmf.Proposal, rest []*mmf.Ticket) {
	pool := newPool(pass, shape.Of(pass.Playlist).Seats)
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
func (c *chooser) take(seating *seat.Seating) {
	places := c.pool.placesOf(seating.Parties[0].Ticket)
	nearest := slices.IndexFunc(places, func(index int32) bool {
		return len(places) == 1 || !slices.ContainsFunc(seating.Parties[1:], func(party seat.Party) bool {
			return !slices.Contains(c.pool.placesOf(party.Ticket), index)
		})
	})
	for _, party := range seating.Parties {
		c.pool.entries[party.Ticket].taken = true
	}
	c.proposals = append(c.proposals, c.proposer.Propose(seating, c.pool.tickets, c.pool.lanes[places[nearest]].region))
}
