package frontend

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

const (
	// A frontend asks about the seasons of so many playlists at each interval. More take turns, so that idle ones add no cost.
	seasonInterval, seasonsAtOnce = 2 * time.Second, 4
	// longestSearch is how long ago a season may have started for a new frontend to suppose that tickets have waited since before it.
	longestSearch = 24 * time.Hour
)

func (s *ratings) ListSeasons(ctx context.Context, request *lineupv1.ListSeasonsRequest) (*lineupv1.Seasons, error) {
	return s.options.Ratings.ListSeasons(ctx, request)
}

func (s *ratings) CancelSeason(ctx context.Context, request *lineupv1.CancelSeasonRequest) (*lineupv1.Seasons, error) {
	if err := checkOptionalReason(request.Reason); err != nil {
		return nil, err
	}
	seasons, err := s.options.Ratings.CancelSeason(ctx, request)
	if err != nil {
		return nil, err
	}
	act := &lineupv1.Act{Action: lineupv1.Act_CANCEL_SEASON, Playlist: request.Playlist, Reason: request.Reason, Details: map[string]string{"season": fmt.Sprint(request.Season)}}
	return seasons, s.act(ctx, act, nothingMore)
}

// followSeasons brings new ratings to the waiting tickets when a season starts with no call to a frontend: at its set
// time, or by a command.
func (f *Frontend) followSeasons(ctx context.Context) {
	seen := map[string]*lineupv1.Seasons{}
	for tick, round := time.Tick(seasonInterval), 0; ; round++ {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		playlists := f.options.Config().Playlists
		turns := (len(playlists) + seasonsAtOnce - 1) / seasonsAtOnce
		for i, p := range playlists {
			coming := seen[p.ID].GetComing()
			due := coming != nil && !coming.StartAt.AsTime().After(f.options.Runner.Now())
			if p.Rating.Source() != "" || !due && i%turns != round%turns {
				continue
			}
			seasons, err := f.followSeason(ctx, p.ID, seen[p.ID])
			// A studio's own rating authority need have no seasons.
			if status.Code(err) != codes.Unimplemented && !f.errlog.Failed("look for a new season", err) {
				seen[p.ID] = seasons
			}
		}
	}
}

// followSeason marks a playlist's tickets if a season has started since it was last seen, which may be never.
func (f *Frontend) followSeason(ctx context.Context, playlistID string, seen *lineupv1.Seasons) (*lineupv1.Seasons, error) {
	asking, cancel := context.WithTimeout(ctx, ratingsTimeout)
	defer cancel()
	seasons, err := f.options.Ratings.ListSeasons(asking, &lineupv1.ListSeasonsRequest{Playlist: playlistID})
	started := seasons.GetSeasons()
	if err != nil || len(started) <= max(len(seen.GetSeasons()), 1) || f.options.Runner.Now().Sub(started[len(started)-1].GetStartedAt().AsTime()) > longestSearch {
		return seasons, err
	}
	return seasons, f.outdateQueues(ctx, playlistID)
}
