package frontend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// These are the console's calls that read only the archive.

const (
	defaultDays, maxDays = 7, 28
	// One history serves every console for staleHistory, and is given up after historyTime.
	staleHistory, historyTime = 30 * time.Second, 8 * time.Second
	// A history reads about historySeats seats, but no fewer matches than make its figures worth showing.
	historySeats, minHistoryMatches = 20_000, 500
)

var historyTooSlow = apierror.Kind{Code: codes.Unavailable, Reason: "HISTORY_TOO_SLOW"}

func (s *inspector) GetQueueHistory(ctx context.Context, request *lineupv1.GetQueueHistoryRequest) (*lineupv1.QueueHistory, error) {
	p, err := findPlaylist(s.options.Config(), "playlist", request.Playlist)
	days := cmp.Or(request.Days, defaultDays)
	if days > maxDays {
		return nil, apierror.Field("days", "is %d; it must be from 1 to %d", days, maxDays)
	}
	if err := cmp.Or(err, s.needArchive()); err != nil {
		return nil, err
	}
	l := s.options.Runner
	return s.reports.histories.get(ctx, l, fmt.Sprint(days, "/", p.ID), staleHistory, func(ctx context.Context, _ *lineupv1.QueueHistory) (*lineupv1.QueueHistory, error) {
		ctx, cancel := context.WithTimeout(ctx, historyTime)
		defer cancel()
		now := l.Now()
		history, err := s.options.Archive.History(ctx, p.ID, now.Add(-time.Duration(days)*24*time.Hour), max(historySeats/max(seatsOf(p), 1), minHistoryMatches))
		switch {
		case err == nil:
			history.AsOf = timestamppb.New(now)
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			err = historyTooSlow.Errorf("the archive took over %v to sum up %d days; fewer may be quicker", historyTime, days)
		}
		return history, err
	})
}

// pageOf checks a request for a listing about a player.
func (s *inspector) pageOf(playerID string, size int32, token string) (archive.Page, error) {
	page, err := archive.ParsePage(size, token)
	return page, cmp.Or(checkID("player_id", playerID), err, s.needArchive())
}

func (s *inspector) ListRatingChanges(ctx context.Context, request *lineupv1.ListRatingChangesRequest) (*lineupv1.ListRatingChangesResponse, error) {
	page, err := s.pageOf(request.PlayerId, request.PageSize, request.PageToken)
	if err := cmp.Or(checkID("playlist", request.Playlist), err); err != nil {
		return nil, err
	}
	config := s.options.Config()
	playlists := []string{ratingsOf(config, request.Playlist)}
	for _, p := range config.Playlists {
		if p.Rating.Shares == playlists[0] {
			playlists = append(playlists, p.ID)
		}
	}
	changes, next, err := s.options.Archive.RatingChanges(ctx, request.PlayerId, playlists, page)
	return &lineupv1.ListRatingChangesResponse{Changes: changes, NextPageToken: next}, err
}

func (s *inspector) ListCooldowns(ctx context.Context, request *lineupv1.ListCooldownsRequest) (*lineupv1.ListCooldownsResponse, error) {
	page, err := s.pageOf(request.PlayerId, request.PageSize, request.PageToken)
	if err != nil {
		return nil, err
	}
	cooldowns, next, err := s.options.Archive.Cooldowns(ctx, request.PlayerId, page)
	for _, c := range cooldowns {
		c.Message = lifecycle.InWords(c.Reason)
	}
	return &lineupv1.ListCooldownsResponse{Cooldowns: cooldowns, NextPageToken: next}, err
}

func (s *inspector) PreviewRefunds(ctx context.Context, request *lineupv1.PreviewRefundsRequest) (*lineupv1.RefundPreview, error) {
	if !request.Since.IsValid() {
		return nil, apierror.Field("since", "must be a time, such as 2030-01-31T18:00:00Z")
	}
	if err := cmp.Or(checkID("player_id", request.PlayerId), s.needArchive()); err != nil {
		return nil, err
	}
	return s.options.Archive.LossesTo(ctx, request.PlayerId, request.Since.AsTime())
}
