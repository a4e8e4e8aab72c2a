package ratingsvc

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

const (
	defaultPageSize, maxPageSize = 100, 1000
	defaultAround, maxAround     = 5, 100
)

// GetLeaderboard reads one page of a leaderboard.
func (s *Service) GetLeaderboard(ctx context.Context, req *lineupv1.GetLeaderboardRequest) (*lineupv1.Leaderboard, error) {
	size := cmp.Or(req.GetPageSize(), defaultPageSize)
	if size < 1 || size > maxPageSize {
		return nil, apierror.Field("page_size", "is %d; it must be from 1 to %d", size, maxPageSize)
	}
	b, err := s.own(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	page, err := b.Page(ctx, s.clock.Now(), req.GetSeason(), req.GetPageToken(), int(size))
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	board := &lineupv1.Leaderboard{
		Entries:       newEntries(page.Entries),
		NextPageToken: page.NextToken,
		Total:         int32(page.Total),
		Season:        page.Season,
		CurrentSeason: page.CurrentSeason,
		Final:         page.Final,
	}
	if !page.AsOf.IsZero() {
		board.AsOf = timestamppb.New(page.AsOf)
	}
	return board, nil
}

// GetRank reads a player's place and the players around them.
func (s *Service) GetRank(ctx context.Context, req *lineupv1.GetRankRequest) (*lineupv1.Rank, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	around := valueOr(req.Around, defaultAround)
	if around < 0 || around > maxAround {
		return nil, apierror.Field("around", "is %d; it must be from 0 to %d", around, maxAround)
	}
	b, err := s.own(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	rank, page, err := b.Around(ctx, s.clock.Now(), req.GetSeason(), req.GetPlayerId(), int(around))
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return &lineupv1.Rank{
		PlayerId: req.GetPlayerId(),
		Rank:     int32(rank),
		Total:    int32(page.Total),
		Entries:  newEntries(page.Entries),
		Season:   page.Season,
	}, nil
}

func newEntries(entries []ratingstore.Entry) []*lineupv1.LeaderboardEntry {
	converted := make([]*lineupv1.LeaderboardEntry, len(entries))
	for i, e := range entries {
		converted[i] = &lineupv1.LeaderboardEntry{
			Rank:      int32(e.Rank),
			PlayerId:  e.PlayerID,
			Shown:     e.Shown,
			Rating:    e.Rating,
			Deviation: e.Deviation,
			Games:     e.Games,
			Tier:      newTier(e.Tier),
		}
	}
	return converted
}
