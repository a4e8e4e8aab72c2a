package ratingsvc

import (
	"context"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

// SetRating overwrites one player's rating.
func (s *Service) SetRating(ctx context.Context, req *lineupv1.SetRatingRequest) (*lineupv1.Rating, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	b, err := s.configured(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	override := ratingstore.Override{Rating: req.Rating, Deviation: req.Deviation, Volatility: req.Volatility, Games: req.Games}
	standing, err := b.Set(ctx, s.clock.Now(), req.GetPlayerId(), override)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return newRating(req.GetPlayerId(), standing), nil
}

// ErasePlayer forgets a player in every playlist and season.
func (s *Service) ErasePlayer(ctx context.Context, req *lineupv1.ErasePlayerRequest) (*lineupv1.ErasePlayerResponse, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	playlists, err := s.deployment().Erase(ctx, req.GetPlayerId())
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return &lineupv1.ErasePlayerResponse{Playlists: playlists}, nil
}
