package ratingstore

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// Page is a stretch of one season's leaderboard.
type Page struct {
	Entries []Entry
	// NextToken is empty on the last page.
	NextToken             string
	Total                 int
	Season, CurrentSeason int32
	// AsOf is the time up to which every entry counts absence. It is zero before the first sweep.
	AsOf time.Time
	// Final means that the season is over and is scored as of its end.
	Final bool
	// settings are those that the season's leaderboard follows.
	settings playlist.Rating
}

// Entry is one player on a leaderboard.
type Entry struct {
	Rank                     int
	PlayerID                 string
	Shown, Rating, Deviation float64
	Games                    int32
	Tier                     *record.Tier
}

// Page returns up to size entries of a season's leaderboard, from the top or from a token. Season 0 is the current one.
//
// A token holds a shown rating and an id, not an offset, so what happens above or below it never shifts a page.
func (b *Store) Page(ctx context.Context, now time.Time, season int32, token string, size int) (*Page, error) {
	var after *store.Entry
	if token != "" {
		tokenSeason, last, ok := parseToken(token)
		if !ok || season != 0 && season != tokenSeason {
			return nil, apierror.Field("page_token", "is not a next_page_token of this leaderboard")
		}
		season, after = tokenSeason, &last
	}
	page, err := b.emptyPage(ctx, now, season)
	if err != nil {
		return nil, err
	}
	query := wholeBoard(page.Season)
	query.After, query.Limit = after, size+1

	var entries []store.Entry
	var first store.Rank
	err = retry(ctx, func() (err error) {
		if entries, err = b.part.Range(ctx, query); err != nil {
			return err
		}
		if len(entries) == 0 || after == nil {
			page.Total, err = b.part.Count(ctx, query.Index, query.Lowest, query.Highest)
			return err
		}
		var found bool
		if first, found, err = b.part.Rank(ctx, query.Index, entries[0].Member); err == nil && (!found || first.Score != entries[0].Score) {
			return errStale
		}
		page.Total = first.Below + 1 + first.Above
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(entries) > size {
		entries = entries[:size]
		page.NextToken = newToken(page.Season, entries[size-1])
	}
	return page, b.describe(ctx, page, entries, first.Below+1)
}

// Around returns a player's rank, and a page of them and up to reach players on each side.
func (b *Store) Around(ctx context.Context, now time.Time, season int32, playerID string, reach int) (int, *Page, error) {
	page, err := b.emptyPage(ctx, now, season)
	if err != nil {
		return 0, nil, err
	}
	rank, found, err := b.part.Rank(ctx, boardIndex(page.Season), playerID)
	if err != nil {
		return 0, nil, err
	}
	if !found {
		return 0, nil, NotPlaced.Errorf("player %q is not on the leaderboard of season %d, which takes %d games and no ban", playerID, page.Season, max(page.settings.PlacementGames, 1))
	}
	page.Total = rank.Below + 1 + rank.Above

	// Both sides are read outwards from the player, who therefore stays in the middle while others move.
	own := store.Entry{Member: playerID, Score: rank.Score}
	var sides [2][]store.Entry
	for i := 0; i < len(sides) && reach > 0; i++ {
		query := wholeBoard(page.Season)
		query.After, query.Limit, query.Descending = &own, reach, i == 0
		if sides[i], err = b.part.Range(ctx, query); err != nil {
			return 0, nil, err
		}
		sides[i] = slices.DeleteFunc(sides[i], func(e store.Entry) bool { return e.Member == playerID })
	}
	better := sides[0][:min(len(sides[0]), rank.Below)]
	slices.Reverse(better)
	entries := slices.Concat(better, []store.Entry{own}, sides[1])
	return rank.Below + 1, page, b.describe(ctx, page, entries, rank.Below+1-len(better))
}

func wholeBoard(season int32) store.Range {
	return store.Range{Index: boardIndex(season), Lowest: math.Inf(-1), Highest: math.Inf(1)}
}

// emptyPage returns what is true of a season's whole leaderboard.
func (b *Store) emptyPage(ctx context.Context, now time.Time, season int32) (*Page, error) {
	if season < 0 {
		return nil, apierror.Field("season", "is %d; seasons count from 1", season)
	}
	state, err := b.readBoardState(ctx)
	if err != nil {
		return nil, err
	}
	state.seasons.Advance(now.UnixMilli())
	page := &Page{Season: cmp.Or(season, state.seasons.Current()), CurrentSeason: state.seasons.Current()}
	if state.upkeep.GetSettings() != nil {
		page.AsOf = time.UnixMilli(state.upkeep.GetAsOf())
	}
	settings, end := b.termsOf(&state.seasons, page.Season, 0)
	if page.settings, page.Final = settings, page.Season <= state.upkeep.GetFinalThrough(); page.Final {
		page.AsOf = time.UnixMilli(end)
	}
	switch {
	case page.Season > page.CurrentSeason:
		err = UnknownSeason.Errorf("playlist %q has no season %d: it is in season %d", b.name(), season, page.CurrentSeason)
	case !settings.Ranked:
		err = NoLeaderboard.Errorf("playlist %q has no leaderboard: it is not ranked", b.name())
	case settings.From != "":
		err = NoLeaderboard.Errorf("playlist %q has no leaderboard: it uses the ratings of %q", b.playlist, settings.From).With("from", settings.From)
	}
	return page, err
}

// describe fills a page from index entries.
func (b *Store) describe(ctx context.Context, page *Page, entries []store.Entry, firstRank int) error {
	players, _, err := b.readPlayers(ctx, members(entries))
	if err != nil {
		return err
	}
	for i, entry := range entries {
		standing := players[i].In(page.Season)
		if standing == nil {
			continue // erased since the index was read
		}
		skill, shown := standing.GetSkill(), -entry.Score
		page.Entries = append(page.Entries, Entry{
			Rank:     firstRank + i,
			PlayerID: entry.Member,
			Shown:    shown,
			Rating:   skill.GetRating(),
			// This is the deviation that the entry was ranked with, absence included.
			Deviation: min(max((skill.GetRating()+skill.GetShownOffset()-shown)/2, skill.GetDeviation()), glicko2.InitialDeviation),
			Games:     standing.GetGames(),
			Tier:      tierOf(page.settings.Ladder, shown, standing.GetHeldTier(), firstRank+i),
		})
	}
	return nil
}

func members(entries []store.Entry) []string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.Member
	}
	return ids
}

func (b *Store) readPlayers(ctx context.Context, ids []string) ([]record.Player, []store.Record, error) {
	if len(ids) == 0 {
		return nil, nil, nil
	}
	keys := prefixed(playerPrefix, ids)
	stored, err := b.part.Get(ctx, keys...)
	players := make([]record.Player, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		err = b.decode(keys[i], stored[i], &players[i])
	}
	return players, stored, err
}

const tokenHeader = 4 + 8

func newToken(season int32, last store.Entry) string {
	token := binary.BigEndian.AppendUint32(nil, uint32(season))
	token = binary.BigEndian.AppendUint64(token, math.Float64bits(last.Score))
	return base64.RawURLEncoding.EncodeToString(append(token, last.Member...))
}

func parseToken(text string) (season int32, last store.Entry, ok bool) {
	token, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(token) <= tokenHeader {
		return 0, last, false
	}
	season = int32(binary.BigEndian.Uint32(token))
	last = store.Entry{Score: math.Float64frombits(binary.BigEndian.Uint64(token[4:])), Member: string(token[tokenHeader:])}
	const maxSeasons = 1 << 20
	return season, last, season > 0 && season < maxSeasons && !math.IsNaN(last.Score) && result.CheckID(last.Member) == nil
}
