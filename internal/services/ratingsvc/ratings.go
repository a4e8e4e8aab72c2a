package ratingsvc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// GetRatings reads many players' ratings in one round trip to the store.
func (s *Service) GetRatings(ctx context.Context, req *lineupv1.GetRatingsRequest) (*lineupv1.GetRatingsResponse, error) {
	ids := req.GetPlayerIds()
	if len(ids) > result.MaxPlayers {
		return nil, apierror.Field("player_ids", "has %d ids, and the most is %d", len(ids), result.MaxPlayers)
	}
	for i, id := range ids {
		if err := result.CheckID(id); err != nil {
			return nil, apierror.Field(fmt.Sprintf("player_ids[%d]", i), "%v", err)
		}
	}
	standings, err := s.standings(ctx, req.GetPlaylist(), ids)
	if err != nil {
		return nil, err
	}
	ratings := make([]*lineupv1.Rating, len(ids))
	for i, id := range ids {
		ratings[i] = newRating(id, standings[i])
	}
	return &lineupv1.GetRatingsResponse{Ratings: ratings}, nil
}

// GetRating reads one player's rating.
func (s *Service) GetRating(ctx context.Context, req *lineupv1.GetRatingRequest) (*lineupv1.Rating, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	standings, err := s.standings(ctx, req.GetPlaylist(), []string{req.GetPlayerId()})
	if err != nil {
		return nil, err
	}
	return newRating(req.GetPlayerId(), standings[0]), nil
}

func (s *Service) standings(ctx context.Context, playlistID string, playerIDs []string) ([]ratingstore.Standing, error) {
	b, err := s.source(ctx, playlistID)
	if err != nil {
		return nil, err
	}
	standings, err := b.Standings(ctx, s.clock.Now(), playerIDs)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return standings, nil
}

// GetHistory reads a player's most recent rated results, and the corrections to their rating.
func (s *Service) GetHistory(ctx context.Context, req *lineupv1.GetHistoryRequest) (*lineupv1.History, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	if req.GetLimit() < 0 {
		return nil, apierror.Field("limit", "is %d; it must not be negative", req.GetLimit())
	}
	b, err := s.source(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	games, err := b.History(ctx, req.GetPlayerId(), cmp.Or(int(req.GetLimit()), math.MaxInt))
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	history := &lineupv1.History{}
	for _, game := range games {
		history.Entries = append(history.Entries, newHistoryEntry(game))
	}
	return history, nil
}

func newHistoryEntry(game ratingstore.Game) *lineupv1.HistoryEntry {
	entry := &lineupv1.HistoryEntry{
		Playlist:      game.Playlist,
		MatchId:       game.MatchID,
		Revision:      game.Revision,
		Voided:        game.Receipt.Void() != nil,
		PlayedAt:      timestamp(game.Receipt.GetPlayedAt()),
		Season:        game.Receipt.GetSeason(),
		Place:         game.Change.GetPlace(),
		Sides:         game.Receipt.GetSides(),
		Score:         game.Change.GetScore(),
		Participation: game.Change.Share(),
		Leaver:        game.Change.GetLeaver(),
	}
	change := newChange("", game.Change)
	if c := game.Correction; c != nil {
		entry.Correction, entry.Reason, entry.PlayedAt, entry.Season = kindOf(c), c.GetVoidReason(), timestamp(c.GetAt()), c.GetSeason()
		change = newChange("", game.Adjustment)
	}
	entry.Before, entry.After, entry.Promoted, entry.Demoted = change.Before, change.After, change.Promoted, change.Demoted
	return entry
}

// move is what a result, or a correction, did to one player.
type move interface {
	GetBefore() *record.Skill
	GetAfter() *record.Skill
	GetTierBefore() *record.Tier
	GetTierAfter() *record.Tier
}

func newChange(playerID string, m move) *lineupv1.RatingChange {
	from, to := m.GetTierBefore().GetNumber(), m.GetTierAfter().GetNumber()
	return &lineupv1.RatingChange{
		PlayerId: playerID,
		Before:   newValues(m.GetBefore(), m.GetTierBefore()),
		After:    newValues(m.GetAfter(), m.GetTierAfter()),
		Promoted: 0 < from && from < to,
		Demoted:  0 < to && to < from,
	}
}

func sortByID(changes []*lineupv1.RatingChange) {
	slices.SortFunc(changes, func(a, b *lineupv1.RatingChange) int { return strings.Compare(a.GetPlayerId(), b.GetPlayerId()) })
}

func newTier(stored *record.Tier) *lineupv1.Tier {
	if stored == nil {
		return nil
	}
	return &lineupv1.Tier{Name: stored.GetName(), Number: stored.GetNumber(), Progress: stored.GetProgress()}
}

func newRating(playerID string, standing ratingstore.Standing) *lineupv1.Rating {
	rating := &lineupv1.Rating{
		PlayerId:           playerID,
		Rating:             standing.Rating,
		Deviation:          standing.Deviation,
		Volatility:         standing.Volatility,
		Shown:              standing.Shown(),
		Games:              standing.Games,
		PlacementGamesLeft: standing.PlacementGamesLeft,
		Season:             standing.Season,
		TotalGames:         standing.TotalGames,
		Streak:             standing.Streak,
		Tier:               newTier(standing.Tier),
	}
	if !standing.LastPlayedAt.IsZero() {
		rating.LastPlayedAt = timestamppb.New(standing.LastPlayedAt)
	}
	return rating
}

func newValues(stored *record.Skill, tier *record.Tier) *lineupv1.RatingValues {
	skill := stored.Plain()
	return &lineupv1.RatingValues{Rating: skill.Rating, Deviation: skill.Deviation, Volatility: skill.Volatility, Shown: skill.Shown(), Tier: newTier(tier)}
}

func timestamp(unixMilli int64) *timestamppb.Timestamp {
	return timestamppb.New(time.UnixMilli(unixMilli))
}

func checkID(field, id string) error {
	if err := result.CheckID(id); err != nil {
		return apierror.Field(field, "%v", err)
	}
	return nil
}

func valueOr[T float64 | int32](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
