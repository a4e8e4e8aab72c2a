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

// upkeepEvery is how often Run asks whether a leaderboard is due for a sweep, at one read a playlist.
const upkeepEvery = time.Second

// upkeepAtOnce is how many playlists are looked at each time. More take turns, so that idle ones add no cost.
const upkeepAtOnce = 8

// Options is what a Service needs.
type Options struct {
	Store store.Store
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
	store  store.Store
	config func() *playlist.Config
	clock  clockwork.Clock
	log    logrus.FieldLogger
}

// New returns a service that is ready for calls. Its leaderboards count absence only while some replica runs Run.
func New(options Options) *Service {
	s := &Service{store: options.Store, config: options.Config, clock: options.Clock, log: options.Log}
	if s.clock == nil {
		s.clock = options.Store.Clock()
	}
	if s.log == nil {
		s.log = logrus.StandardLogger()
	}
	return s
}

// Run keeps the leaderboards in step with absence, seasons and the config until ctx ends, and then returns nil.
// Replicas share the work, and it outlasts an outage of the store.
func (s *Service) Run(ctx context.Context) error {
	failing := map[string]bool{}
	note := func(playlistID string, err error) {
		if err != nil && ctx.Err() == nil && !failing[playlistID] {
			s.log.WithError(err).WithField("playlist", playlistID).Warn("cannot refresh the leaderboard; will keep trying")
		}
		failing[playlistID] = err != nil
	}
	var seen *playlist.Config
	for round := 0; ; round++ {
		config := s.config()
		turns := max((len(config.Playlists)+upkeepAtOnce-1)/upkeepAtOnce, 1)
		for i, p := range config.Playlists {
			if config != seen || failing[p.ID] || i%turns == round%turns {
				note(p.ID, ratingstore.Open(s.store, p.ID, p.Rating).Upkeep(ctx, s.clock))
			}
		}
		if config != seen || round%turns == 0 {
			note("(not in the config)", ratingstore.MigrateRetired(ctx, s.store, config, s.clock))
		}
		seen = config
		select {
		case <-ctx.Done():
			return nil
		case <-s.clock.After(upkeepEvery):
		}
	}
}

// configured returns the ratings store of a playlist that is in the config.
func (s *Service) configured(playlistID string) (*ratingstore.Store, error) {
	if err := checkID("playlist", playlistID); err != nil {
		return nil, err
	}
	p := s.config().Playlist(playlistID)
	if p == nil {
		return nil, apierror.UnknownPlaylist.Errorf("there is no playlist %q", playlistID).With("playlist", playlistID)
	}
	return ratingstore.Open(s.store, p.ID, p.Rating), nil
}

// own returns the ratings store that a playlist writes to. One that has left the config keeps the settings that it last had,
// so that its running matches can be rated and its leaderboard read.
func (s *Service) own(ctx context.Context, playlistID string) (*ratingstore.Store, error) {
	b, unknown := s.configured(playlistID)
	if !apierror.UnknownPlaylist.Matches(unknown) {
		return b, unknown
	}
	b, known, err := ratingstore.OpenAsLastKept(ctx, s.store, playlistID)
	switch {
	case err != nil:
		return nil, s.failed(ctx, err)
	case !known:
		return nil, unknown
	}
	return b, nil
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
