package ratingstore

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// Store format 1 counted a side's result as each member's own, so its deviations for those who play in teams are far
// too small, and would freeze wrong ratings in place. They are widened to what as many games give now.
//
// A player is migrated whenever they are read, and a sweep saves that, each player in one write with the mark that it
// is done. So nothing waits for the migration, nobody is widened twice, and a sweep that dies is simply run again.

const (
	// sampledGames is how many of a player's latest games show the size of their teams.
	sampledGames = 5
	// Past these, a deviation hardly changes.
	maxModelledGames, maxModelledSides, maxModelledTeam = 1000, 10, 50
)

func needsMigration(player *record.Player) bool {
	return len(player.GetStandings()) > 0 && !player.GetMigrated()
}

func unmigrated(ids []string, players []record.Player) (outdated []string) {
	for i, id := range ids {
		if needsMigration(&players[i]) {
			outdated = append(outdated, id)
		}
	}
	return outdated
}

// MigrateRetired sweeps each playlist that has left the config, if no sweep has migrated it yet or a season of it has
// ended since. Nothing else would, and its leaderboard would disagree with its players' ratings for good.
func (all Deployment) MigrateRetired(ctx context.Context, clock clockwork.Clock) error {
	ids, err := Playlists(ctx, all.Store)
	for _, id := range ids {
		if all.Config.Playlist(id) == nil {
			err = errors.Join(err, all.open(id, playlist.Rating{}).migrateAsLastKept(ctx, clock))
		}
	}
	return err
}

func (b *Store) migrateAsLastKept(ctx context.Context, clock clockwork.Clock) error {
	state, err := b.readBoardState(ctx)
	if err != nil || state.upkeep.GetSettings() == nil {
		return err
	}
	state.seasons.Advance(clock.Now().UnixMilli())
	if state.upkeep.GetMigrated() && state.upkeep.GetFinalThrough() == state.seasons.Current()-1 {
		return nil
	}
	return b.all.open(b.playlist, state.upkeep.GetSettings().Plain()).Upkeep(ctx, clock)
}

// migrate brings the draft's players up to date in memory.
func (d *draft) migrate(ctx context.Context) error {
	samples := map[*account][]string{}
	var keys []string
	for _, a := range d.accounts {
		if !needsMigration(&a.player) {
			continue
		}
		samples[a] = nil
		appearances := a.history.GetAppearances()
		for _, appearance := range appearances[max(len(appearances)-sampledGames, 0):] {
			samples[a] = append(samples[a], keyOf(appearance))
		}
		keys = append(keys, samples[a]...)
	}
	if len(samples) == 0 {
		return nil
	}
	slices.Sort(keys)
	receipts, err := d.ratings.readReceipts(ctx, slices.Compact(keys))
	if err != nil {
		return err
	}
	for a, sample := range samples {
		// An import writes receipts after players. Until they are there, the player is left for its last step.
		if shape, known := shapeOf(sample, receipts); known {
			widen(&a.player, shape, d.seasons.Current())
		}
	}
	return nil
}

// matchShape is the sides of a match, and the players on each.
type matchShape struct{ sides, teamSize int }

// shapeOf returns the mean shape of some matches. That of none has a team size of 0.
func shapeOf(keys []string, receipts map[string]*record.Receipt) (shape matchShape, known bool) {
	var sides, teamSize float64
	for _, key := range keys {
		receipt := receipts[key]
		if receipt == nil {
			return shape, false
		}
		own := float64(max(receipt.GetSides(), 2))
		sides += own
		teamSize += float64(len(receipt.GetChanges())) / own
	}
	mean := func(sum float64) int { return int(math.Round(sum / float64(max(len(keys), 1)))) }
	return matchShape{min(mean(sides), maxModelledSides), min(mean(teamSize), maxModelledTeam)}, true
}

func widen(player *record.Player, shape matchShape, currentSeason int32) {
	player.Migrated = true
	if shape.teamSize < 2 {
		return
	}
	deviation := deviationsOf(shape)[min(totalGames(player), maxModelledGames)]
	if latest := player.GetStandings()[len(player.GetStandings())-1]; latest.GetSeason() < currentSeason {
		latest.WidenTo = deviation
	} else {
		latest.Skill.Deviation = max(latest.GetSkill().GetDeviation(), deviation)
	}
}

var deviationCurves sync.Map // of []float64, by matchShape

// deviationsOf returns a newcomer's deviation after each number of even matches among their like.
func deviationsOf(shape matchShape) []float64 {
	if known, ok := deviationCurves.Load(shape); ok {
		return known.([]float64)
	}
	const tau = 0.5
	player := glicko2.Player{Skill: glicko2.Newcomer(), Participation: 1}
	curve := []float64{player.Deviation}
	for range maxModelledGames {
		side := glicko2.Side{Players: slices.Repeat([]glicko2.Player{player}, shape.teamSize)}
		player.Deviation = glicko2.Rate(slices.Repeat([]glicko2.Side{side}, shape.sides), tau)[0][0].Deviation
		curve = append(curve, player.Deviation)
	}
	deviationCurves.Store(shape, curve)
	return curve
}

func (b *Store) saveMigrated(ctx context.Context, now int64, playerIDs []string) error {
	d, err := b.begin(ctx, now, playerIDs, nil)
	if err != nil {
		return err
	}
	for _, a := range d.accounts {
		a.changed = a.player.GetMigrated()
	}
	return d.commit(ctx)
}
