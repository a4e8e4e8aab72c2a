package frontend

import (
	"cmp"
	"context"
	"fmt"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// ratings passes calls on to the rating service, which checks their fields and trusts their sender.
type ratings struct {
	lineupv1.UnimplementedRatingServiceServer
	*Frontend
}

// hidden reports whether a playlist's ratings are kept from the caller.
func hidden(caller auth.Caller, config *playlist.Config, playlistID string) bool {
	p := config.Playlist(playlistID)
	if caller.Role != auth.Player || p == nil {
		return false
	}
	return !p.Rating.Ranked || p.Rating.From != "" && hidden(caller, config, p.Rating.From)
}

// checkShown refuses a caller from whom a playlist's ratings are kept.
func (s *ratings) checkShown(ctx context.Context, playlistID string) error {
	caller, config, source := callerOf(ctx), s.options.Config(), playlistID
	refusal := forbidden.Errorf("the ratings of playlist %q are hidden from players", playlistID)
	// Only the rating service knows how a playlist that has left the config was set. One with a leaderboard was ranked.
	for asked := map[string]bool{}; caller.Role == auth.Player && config.Playlist(source) == nil; {
		asked[source] = true
		_, err := s.options.Ratings.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: source, PageSize: 1})
		refused := apierror.From(err)
		if refused == nil || refused.Reason != "NO_LEADERBOARD" {
			return err
		}
		if source = refused.Metadata["from"]; source == "" || asked[source] {
			return refusal
		}
	}
	if hidden(caller, config, source) {
		return refusal
	}
	return nil
}

func (s *ratings) GetRatings(ctx context.Context, request *lineupv1.GetRatingsRequest) (*lineupv1.GetRatingsResponse, error) {
	if err := s.checkShown(ctx, request.Playlist); err != nil {
		return nil, err
	}
	return s.options.Ratings.GetRatings(ctx, request)
}

func (s *ratings) GetRating(ctx context.Context, request *lineupv1.GetRatingRequest) (*lineupv1.Rating, error) {
	if err := cmp.Or(checkID("player_id", request.PlayerId), s.checkShown(ctx, request.Playlist)); err != nil {
		return nil, err
	}
	// The batch call is the one that a studio's own rating authority must have.
	reply, err := s.options.Ratings.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: request.Playlist, PlayerIds: []string{request.PlayerId}})
	if err != nil {
		return nil, err
	}
	if len(reply.Ratings) != 1 {
		return nil, apierror.Unavailable.Errorf("the rating service gave %d ratings for one player", len(reply.Ratings))
	}
	return reply.Ratings[0], nil
}

func (s *ratings) GetHistory(ctx context.Context, request *lineupv1.GetHistoryRequest) (history *lineupv1.History, err error) {
	request.PlayerId, err = actor(ctx, "player_id", request.PlayerId)
	if err := cmp.Or(err, s.checkShown(ctx, request.Playlist)); err != nil {
		return nil, err
	}
	return s.options.Ratings.GetHistory(ctx, request)
}

func (s *ratings) GetLeaderboard(ctx context.Context, request *lineupv1.GetLeaderboardRequest) (*lineupv1.Leaderboard, error) {
	return s.options.Ratings.GetLeaderboard(ctx, request)
}

func (s *ratings) GetRank(ctx context.Context, request *lineupv1.GetRankRequest) (*lineupv1.Rank, error) {
	return s.options.Ratings.GetRank(ctx, request)
}

func (s *ratings) PredictMatch(ctx context.Context, request *lineupv1.PredictMatchRequest) (*lineupv1.Prediction, error) {
	return s.options.Ratings.PredictMatch(ctx, request)
}

func (s *ratings) StartSeason(ctx context.Context, request *lineupv1.StartSeasonRequest) (*lineupv1.Season, error) {
	if err := checkOptionalReason(request.Reason); err != nil {
		return nil, err
	}
	season, err := s.options.Ratings.StartSeason(ctx, request)
	if err != nil {
		return nil, err
	}
	act := &lineupv1.Act{Action: lineupv1.Act_START_SEASON, Playlist: request.Playlist, Reason: request.Reason, Details: map[string]string{
		"season": fmt.Sprint(season.Season), "keep": fmt.Sprint(season.Keep), "min_deviation": fmt.Sprint(season.MinDeviation),
		"start": cmp.Or(season.StartedAt, season.StartAt).AsTime().Format(time.RFC3339),
	}}
	return season, cmp.Or(s.act(ctx, act, nothingMore), s.outdateQueues(ctx, request.Playlist))
}

func (s *ratings) SetRating(ctx context.Context, request *lineupv1.SetRatingRequest) (*lineupv1.Rating, error) {
	if err := cmp.Or(checkID("player_id", request.PlayerId), checkOptionalReason(request.Reason)); err != nil {
		return nil, err
	}
	rating, err := s.options.Ratings.SetRating(ctx, request)
	if err != nil {
		return nil, err
	}
	var ban *lineupv1.Ban
	err = s.actOnRatings(ctx, lifecycle.SettingRating(request), func(w *lifecycle.World) []string {
		ban = w.BanOf(request.PlayerId)
		return w.RatingsChanged(request.PlayerId)
	})
	if err == nil && ban != nil {
		// The rating service forgets the ban of a player who is erased.
		_, err = s.options.Ratings.SetBan(ctx, &lineupv1.SetBanRequest{PlayerId: request.PlayerId, Ban: ban})
	}
	return rating, unlessUnimplemented(err)
}

// ErasePlayer begins with the life cycle, so that a result which is rated after the ratings are gone knows of it.
func (s *ratings) ErasePlayer(ctx context.Context, request *lineupv1.ErasePlayerRequest) (*lineupv1.ErasePlayerResponse, error) {
	if err := cmp.Or(checkID("player_id", request.PlayerId), checkOptionalReason(request.Reason)); err != nil {
		return nil, err
	}
	err := s.act(ctx, &lineupv1.Act{Action: lineupv1.Act_ERASE_PLAYER, Reason: request.Reason}, func(w *lifecycle.World) error {
		w.Erase(request.PlayerId)
		return nil
	})
	if err != nil {
		return nil, err
	}
	erased, err := s.eraseRatings(ctx, request.PlayerId)
	if err == nil && s.options.Archive != nil {
		// The caller then finds it done. If the archive is down, the erasure waits in the backlog with the rest.
		ctx, cancel := context.WithTimeout(ctx, archiveTime)
		defer cancel()
		s.errlog.Failed("bring an erasure to the archive", s.options.Archive.Drain(ctx, s.options.Runner.Partition()))
	}
	return erased, err
}

func (f *Frontend) eraseRatings(ctx context.Context, playerID string) (*lineupv1.ErasePlayerResponse, error) {
	erased, err := f.options.Ratings.ErasePlayer(ctx, &lineupv1.ErasePlayerRequest{PlayerId: playerID})
	if err != nil {
		return &lineupv1.ErasePlayerResponse{}, unlessUnimplemented(err)
	}
	return erased, f.afterRatingsChange(ctx, func(w *lifecycle.World) []string { return w.RatingsChanged(playerID) })
}
