// Package widening is Lineup's default match function. The ticket that has waited longest picks first, and takes the
// tickets nearest to it in rating, within a skill window, a latency ceiling and a quality floor that loosen as it waits.
package widening

import (
	"context"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// New returns the function. Its proposals for open matches come first, and then new matches by their anchors, oldest first.
func New() mmf.Function { return function{} }

type function struct{}

func (function) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	return match(ctx, pass), nil
}

func match(ctx context.Context, pass mmf.Pass) []mmf.Proposal {
	if set := ruleset.In(pass.Playlist.RuleSet); set != nil && set.Algorithm.BackfillLast && len(pass.Open) > 0 {
		made := appendMatches(ctx, nil, pass)
		pass.Tickets, _ = leftBy(made, pass.Tickets, nil)
		joins, _ := backfill.Fill(ctx, pass, pass.Playlist.Skill.At)
		return append(joins, made...)
	}
	var joins []mmf.Proposal
	joins, pass.Tickets = backfill.Fill(ctx, pass, pass.Playlist.Skill.At)
	return appendMatches(ctx, joins, pass)
}

// appendMatches appends the new matches.
func appendMatches(ctx context.Context, proposals []mmf.Proposal, pass mmf.Pass) []mmf.Proposal {
	pool := newPool(pass)
	if len(pool.entries) == 0 {
		return proposals
	}
	m, proposer := newMatcher(ctx, pass, pool), teams.NewProposer(pass.Playlist)
	proposals = slices.Grow(proposals, pool.players/m.shape.Seats)
	for turn, anchor := range pool.oldestFirst {
		if turn%warmBatch == 0 {
			pool.warm(pool.oldestFirst[turn:])
		}
		if pool.taken.has(anchor) {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		if seating, region := m.find(anchor); seating != nil {
			pool.take(seating.Parties)
			proposals = append(proposals, proposer.Propose(seating, pool.tickets, region))
		}
	}
	return proposals
}

// matcher finds the match of one anchor after another.
type matcher struct {
	playlist *playlist.Playlist
	shape    *sizes.Shape
	pool     *pool
	searcher *search.Searcher
	budget   search.Budget
	walk     walk
	sorted   *sorted // nil unless the rule set has sorts
}

func newMatcher(ctx context.Context, pass mmf.Pass, pool *pool) *matcher {
	m := &matcher{
		playlist: pass.Playlist,
		shape:    sizes.Of(pass.Playlist),
		pool:     pool,
		searcher: search.NewSearcher(pass.Playlist, pool.sizes, pool.conflicts, pool.table, func() bool { return ctx.Err() != nil }),
		budget:   search.NewBudget(len(pool.entries), pass.Now),
		walk:     newWalk(pool),
	}
	if preference := pool.table.Preference(); preference != nil {
		m.sorted = &sorted{walk: &m.walk, preference: preference, players: m.shape.Seats + sortedPlayers, queues: make([][]search.Candidate, search.Shelves(pass.Playlist))}
	}
	return m
}

// find returns the anchor's match among the tickets that are not taken, or nil. It is valid until the next call.
func (m *matcher) find(anchor int32) (seating *teams.Seating, region string) {
	e := &m.pool.entries[anchor]
	places := m.pool.placesOf(anchor)
	request := search.Request{
		Goal:   m.shape.Goal(e.waited),
		Anchor: search.Candidate{Party: e.Party, Window: e.window},
		Floor:  m.playlist.Quality.At(e.waited),
		Mutual: m.playlist.Skill.Policy == playlist.Mutual && m.pool.byRating,
	}
	seating, nth := m.searcher.FindAnywhere(&request, &m.budget, len(places), func(nth int) (string, search.Source) {
		lane := &m.pool.lanes[places[nth].lane]
		if lane.players < request.Fewest {
			return "", nil
		}
		if m.walk.start(places[nth], e.window); m.sorted == nil {
			return lane.region, &m.walk
		}
		m.sorted.start(anchor)
		return lane.region, m.sorted
	})
	if seating == nil {
		return nil, ""
	}
	return seating, m.pool.lanes[places[nth].lane].region
}
