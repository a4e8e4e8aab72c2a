package ratingstore

import (
	"context"
	"math"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// Standing is a player's rating in the current season, with their absence applied.
type Standing struct {
	glicko2.Skill
	Season int32
	Games  int32
	// TotalGames and Streak span seasons.
	TotalGames, Streak int32
	// PlacementGamesLeft is 0 where there is no leaderboard.
	PlacementGamesLeft int32
	// LastPlayedAt is zero for a player who has never played.
	LastPlayedAt time.Time
	// Tier is nil until the player is placed, and where there are none.
	Tier *record.Tier
}

// Standings returns each player's standing at a time. It takes one read, and another if one of them has the rating
// for a tier that goes by place.
func (b *Store) Standings(ctx context.Context, now time.Time, playerIDs []string) ([]Standing, error) {
	keys := append(prefixed(playerPrefix, playerIDs), seasonsKey)
	stored, err := b.part.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	// This draft is never committed, so it can do without the histories.
	d := &draft{ratings: b, now: now.UnixMilli(), seasons: &record.Seasons{}, accounts: make(map[string]*account, len(playerIDs))}
	if err := b.decode(seasonsKey, stored[len(playerIDs)], d.seasons); err != nil {
		return nil, err
	}
	d.seasons.Advance(d.now)
	for i, id := range playerIDs {
		a := &account{}
		if err := b.decode(keys[i], stored[i], &a.player); err != nil {
			return nil, err
		}
		if d.accounts[id] = a; needsMigration(&a.player) {
			if d, err = b.begin(ctx, d.now, playerIDs, nil); err != nil {
				return nil, err
			}
			break
		}
	}
	return d.standings(ctx, playerIDs)
}

func prefixed(prefix string, ids []string) []string {
	keys := make([]string, len(ids), len(ids)+1)
	for i, id := range ids {
		keys[i] = prefix + id
	}
	return keys
}

func (d *draft) standings(ctx context.Context, playerIDs []string) ([]Standing, error) {
	tiers, err := d.tiers(ctx, playerIDs, d.now)
	if err != nil {
		return nil, err
	}
	settings, standings := d.ratings.settings, make([]Standing, len(playerIDs))
	for i, id := range playerIDs {
		s := d.standing(id, d.now)
		standings[i] = Standing{
			Skill: skillAt(s, d.now, settings.Period), Season: s.GetSeason(), Games: s.GetGames(), Streak: s.GetStreak(),
			TotalGames: totalGames(&d.accounts[id].player), Tier: tiers[i],
		}
		if settings.HasLeaderboard() {
			standings[i].PlacementGamesLeft = max(int32(settings.PlacementGames)-s.GetGames(), 0)
		}
		if s.LastPlayedAt != nil {
			standings[i].LastPlayedAt = time.UnixMilli(s.GetLastPlayedAt())
		}
	}
	return standings, nil
}

func totalGames(player *record.Player) int32 {
	var total int64
	for _, season := range player.GetStandings() {
		total += int64(season.GetGames())
	}
	return int32(min(total, math.MaxInt32))
}

// skill returns a player's at a time, in the current season.
func (d *draft) skill(playerID string, at int64) glicko2.Skill {
	return skillAt(d.standing(playerID, at), at, d.ratings.settings.Period)
}

// caughtUp returns a player's standing in the current season: the stored one if they have played in it, and
// otherwise a new one that has been through every reset since they last did.
func caughtUp(player *record.Player, seasons *record.Seasons, now int64) *record.Standing {
	standings := player.GetStandings()
	if len(standings) == 0 {
		return &record.Standing{Season: seasons.Current(), Skill: record.NewSkill(glicko2.Newcomer()), AsOf: now, Empty: true}
	}
	return afterResets(standings[len(standings)-1], seasons, seasons.Current())
}

// afterResets returns what a standing has become at the start of a later season.
func afterResets(standing *record.Standing, seasons *record.Seasons, season int32) *record.Standing {
	for standing.GetSeason() < season {
		reset := seasons.Ending(standing.GetSeason())
		skill := skillAt(standing, reset.GetAt(), time.Duration(reset.GetEndedWith().GetPeriodNanos()))
		skill.Rating = glicko2.InitialRating + reset.GetKeep()*(skill.Rating-glicko2.InitialRating)
		skill.Deviation = max(skill.Deviation, reset.GetMinDeviation(), standing.GetWidenTo())
		skill.ShownOffset = 0
		standing = &record.Standing{
			Season: standing.GetSeason() + 1, AsOf: reset.GetAt(), LastPlayedAt: standing.LastPlayedAt, Streak: standing.GetStreak(), Empty: true,
		}
		standing.Keep(skill)
	}
	return standing
}

func skillAt(s *record.Standing, at int64, period time.Duration) glicko2.Skill {
	return s.Plain().AfterAbsence(float64(at-s.GetAsOf()) * float64(time.Millisecond) / float64(period))
}

func placed(s *record.Standing, settings playlist.Rating) bool {
	return settings.HasLeaderboard() && int(s.GetGames()) >= settings.PlacementGames && !s.GetEmpty()
}

// termsOf returns the settings that a season's leaderboard follows, and the time up to which it counts absence.
func (b *Store) termsOf(seasons *record.Seasons, season int32, now int64) (playlist.Rating, int64) {
	if ending := seasons.Ending(season); ending != nil {
		return ending.GetEndedWith().Plain(), ending.GetAt()
	}
	return b.settings, now
}

// place adds to a transaction what puts a player where they belong on the leaderboards, from one season on.
// Indexes ascend, so a score is the shown rating negated.
func (b *Store) place(txn *store.Txn, playerID string, player *record.Player, seasons *record.Seasons, from int32, now int64) {
	for _, s := range player.GetStandings() {
		if s.GetSeason() < from {
			continue
		}
		settings, at := b.termsOf(seasons, s.GetSeason(), now)
		entry := store.IndexChange{Index: boardIndex(s.GetSeason()), Entry: store.Entry{Member: playerID, Score: -skillAt(s, at, settings.Period).Shown()}}
		if placed(s, settings) && !player.GetBanned() {
			txn.Index = append(txn.Index, entry)
		} else {
			txn.Unindex = append(txn.Unindex, entry)
		}
	}
}
