// Package ratingsvc is Lineup's rating service: Glicko-2 ratings for each playlist, with exactly-once results,
// leaderboards, history and seasons. It keeps all its state in the store, so it runs with any number of replicas.
package ratingsvc

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
)

// Options is what a Service needs.
type Options struct {
	Store store.Store
	// Archive, unless nil, takes the receipts that are older than Retention.
	Archive   ratingstore.Archive
	Retention time.Duration
	// Config returns the config in force. It is called for every request.
	Config func() *playlist.Config
	// Clock is the store's if nil.
	Clock clockwork.Clock
	// Log is logrus's standard logger if nil.
	Log logrus.FieldLogger
}

// Service implements lineup.v1.RatingService. It trusts its callers.
type Service struct {
	lineupv1.UnimplementedRatingServiceServer
	store     store.Store
	archive   ratingstore.Archive
	retention time.Duration
	config    func() *playlist.Config
	clock     clockwork.Clock
	log       logrus.FieldLogger
}

// New returns a service that is ready for calls. Its leaderboards count absence only while some replica runs Run.
func New(options Options) *Service {
	s := &Service{store: options.Store, archive: options.Archive, retention: options.Retention, config: options.Config, clock: options.Clock, log: options.Log}
	if s.clock == nil {
		s.clock = options.Store.Clock()
	}
	if s.log == nil {
		s.log = logrus.StandardLogger()
	}
	return s
}

func (s *Service) deployment() ratingstore.Deployment {
	return ratingstore.Deployment{Store: s.store, Archive: s.archive, Config: s.config()}
}

// configured is own for a playlist that must be in the config.
func (s *Service) configured(ctx context.Context, playlistID string) (*ratingstore.Store, error) {
	b, err := s.own(ctx, playlistID)
	if err == nil && s.config().Playlist(playlistID) == nil {
		return nil, unknownPlaylist(playlistID)
	}
	return b, err
}

// own returns the ratings store that a playlist writes to. One that has left the config keeps the settings that it last had,
// so that its running matches can be rated and its leaderboard read.
func (s *Service) own(ctx context.Context, playlistID string) (*ratingstore.Store, error) {
	if err := checkID("playlist", playlistID); err != nil {
		return nil, err
	}
	b, known, err := s.deployment().Find(ctx, playlistID)
	switch {
	case err != nil:
		return nil, s.failed(ctx, err)
	case !known:
		return nil, unknownPlaylist(playlistID)
	}
	return b, nil
}

func unknownPlaylist(playlistID string) error {
	return apierror.UnknownPlaylist.Errorf("there is no playlist %q", playlistID).With("playlist", playlistID)
}

// source returns the ratings store whose ratings a playlist matches on.
func (s *Service) source(ctx context.Context, playlistID string) (*ratingstore.Store, error) {
	b, err := s.own(ctx, playlistID)
	if err != nil || b.Settings().From == "" {
		return b, err
	}
	return s.own(ctx, b.Settings().From)
}

// failed turns a ratings store's error into the caller's. The store's own words go to the log, not to the public.
func (s *Service) failed(ctx context.Context, err error) error {
	if apierror.From(err) != nil {
		return err
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	s.log.WithError(err).Warn("a rating call failed in the store")
	return apierror.Unavailable.Errorf("ratings cannot be reached just now; it is safe to send the same request again")
}
