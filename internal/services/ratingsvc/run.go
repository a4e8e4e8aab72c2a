package ratingsvc

import (
	"context"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

const (
	// upkeepEvery is how often Run asks whether a leaderboard is due for a sweep, at one read a playlist, and whether a ban has ended.
	upkeepEvery = time.Second
	// upkeepAtOnce is how many playlists are looked at each time. More take turns, so that idle ones add no cost.
	upkeepAtOnce = 8
	// Receipts are moved this many times in each retention, within these bounds.
	movesPerRetention, leastMovePause, mostMovePause = 10, time.Second, time.Minute
)

// Run keeps the leaderboards in step with absence, seasons, bans and the config, and moves old receipts to the archive,
// until ctx ends. It then returns nil. Replicas share the work, and it outlasts an outage of the store or the archive.
func (s *Service) Run(ctx context.Context) error {
	// Each job has a loop of its own, since a sweep can take a minute and an archive can hang.
	var jobs sync.WaitGroup
	failures := errlog.NewLog(s.log)
	jobs.Go(func() {
		s.every(ctx, upkeepEvery, func() {
			failures.Failed("bring the leaderboards into line with a ban", s.deployment().FollowBans(ctx, s.clock.Now()))
		})
	})
	jobs.Go(func() {
		s.every(ctx, min(max(s.retention/movesPerRetention, leastMovePause), mostMovePause), func() {
			failures.Failed("move old receipts to the archive", s.deployment().Tidy(ctx, s.clock, s.retention))
		})
	})
	s.keepLeaderboards(ctx)
	jobs.Wait()
	return nil
}

func (s *Service) every(ctx context.Context, pause time.Duration, work func()) {
	for {
		work()
		select {
		case <-ctx.Done():
			return
		case <-s.clock.After(pause):
		}
	}
}

func (s *Service) keepLeaderboards(ctx context.Context) {
	failing := map[string]bool{}
	note := func(playlistID string, err error) {
		if err != nil && ctx.Err() == nil && !failing[playlistID] {
			s.log.WithError(err).WithField("playlist", playlistID).Warn("cannot refresh the leaderboard; will keep trying")
		}
		failing[playlistID] = err != nil
	}
	var seen *playlist.Config
	round := 0
	s.every(ctx, upkeepEvery, func() {
		all := s.deployment()
		turns := max((len(all.Config.Playlists)+upkeepAtOnce-1)/upkeepAtOnce, 1)
		for i, p := range all.Config.Playlists {
			if all.Config != seen || failing[p.ID] || i%turns == round%turns {
				note(p.ID, s.upkeep(ctx, all, p.ID))
			}
		}
		if all.Config != seen || round%turns == 0 {
			note("(not in the config)", all.MigrateRetired(ctx, s.clock))
		}
		seen, round = all.Config, round+1
	})
}

func (s *Service) upkeep(ctx context.Context, all ratingstore.Deployment, playlistID string) error {
	b, _, err := all.Own(ctx, playlistID)
	if err != nil {
		return err
	}
	return b.Upkeep(ctx, s.clock)
}
