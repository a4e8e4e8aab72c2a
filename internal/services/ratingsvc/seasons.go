package ratingsvc

import (
	"context"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// StartSeason softly resets every rating of a playlist at one instant, now or later.
func (s *Service) StartSeason(ctx context.Context, req *lineupv1.StartSeasonRequest) (*lineupv1.Season, error) {
	b, err := s.configured(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	start := ratingstore.Start{
		Season: req.GetSeason(), Keep: valueOr(req.Keep, ratingstore.DefaultKeep), MinDeviation: valueOr(req.MinDeviation, ratingstore.DefaultMinDeviation),
	}
	if start.At, err = parseTime("start_at", req.GetStartAt()); err != nil {
		return nil, err
	}
	stored, err := b.StartSeason(ctx, s.clock.Now(), start)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	seasons := newSeasons(stored)
	return append(seasons.Seasons, seasons.Coming)[start.Season-1], nil
}

// ListSeasons reads the seasons of the ratings that a playlist matches on.
func (s *Service) ListSeasons(ctx context.Context, req *lineupv1.ListSeasonsRequest) (*lineupv1.Seasons, error) {
	b, err := s.source(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	stored, err := b.Seasons(ctx, s.clock.Now())
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return newSeasons(stored), nil
}

// CancelSeason calls off a season that has yet to start.
func (s *Service) CancelSeason(ctx context.Context, req *lineupv1.CancelSeasonRequest) (*lineupv1.Seasons, error) {
	b, err := s.own(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	stored, err := b.CancelSeason(ctx, s.clock.Now(), req.GetSeason())
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return newSeasons(stored), nil
}

func newSeasons(stored *record.Seasons) *lineupv1.Seasons {
	seasons := &lineupv1.Seasons{Seasons: []*lineupv1.Season{{Season: 1}}}
	for i, reset := range stored.GetResets() {
		seasons.Seasons = append(seasons.Seasons, &lineupv1.Season{
			Season: int32(i + 2), StartedAt: timestamp(reset.GetAt()), Keep: reset.GetKeep(), MinDeviation: reset.GetMinDeviation(),
		})
	}
	if reset := stored.GetComing(); reset != nil {
		seasons.Coming = &lineupv1.Season{Season: stored.Current() + 1, StartAt: timestamp(reset.GetAt()), Keep: reset.GetKeep(), MinDeviation: reset.GetMinDeviation()}
	}
	return seasons
}
