package frontend

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
)

const (
	// ratingsTimeout leaves a retried request the time to find its ticket while the rating service hangs.
	ratingsTimeout = 5 * time.Second
	// unrankedPatience is how long a ticket that can do without ratings waits for them.
	unrankedPatience = 2 * time.Second
	// maxRatings is the most that the rating service's contract allows in one call.
	maxRatings = 1000
)

// rater reads the ratings of new tickets, many tickets to a call when it is busy.
type rater struct {
	service   lineupv1.RatingServiceClient
	playlists sync.Map // of *ratingBatcher
}

type ratingBatcher = coalesce.Batcher[string, *lineupv1.Rating]

func (r *rater) batcher(playlistID string) *ratingBatcher {
	batcher, known := r.playlists.Load(playlistID)
	if !known {
		send := func(ctx context.Context, ids []string) ([]*lineupv1.Rating, error) {
			reply, err := r.service.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: playlistID, PlayerIds: ids})
			return reply.GetRatings(), err
		}
		batcher, _ = r.playlists.LoadOrStore(playlistID, &ratingBatcher{Send: send, Most: maxRatings, Timeout: ratingsTimeout})
	}
	return batcher.(*ratingBatcher)
}

func (r *rater) rate(ctx context.Context, playlistID string, players []*lineupv1.Player) ([]lifecycle.Rating, error) {
	found, err := r.batcher(playlistID).Do(ctx, lifecycle.PlayerIDs(players)...)
	if err != nil {
		// Whatever the cause, it is no fault of this request.
		return nil, fmt.Errorf("read ratings: %s", err.Error())
	}
	ratings := make([]lifecycle.Rating, len(players))
	for i, rating := range found {
		if sum := rating.Rating + rating.Deviation; math.IsNaN(sum) || math.IsInf(sum, 0) || rating.Deviation < 0 {
			return nil, fmt.Errorf("the rating service gave player %q the rating %v ± %v", players[i].Id, rating.Rating, rating.Deviation)
		}
		ratings[i] = lifecycle.Rating{
			Value: rating.Rating, Deviation: rating.Deviation, Streak: rating.Streak, Placed: rating.PlacementGamesLeft == 0,
			Tier: rating.Tier.GetName(), TierNumber: rating.Tier.GetNumber(),
			Games: max(rating.TotalGames, rating.Games), // A studio's own rating authority may count only the season's.
		}
	}
	return ratings, nil
}
