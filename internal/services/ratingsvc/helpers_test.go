package ratingsvc_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/protobuf/testing/protocmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const period = 14 * 24 * time.Hour

// runLoops is how many loops of Run wait on the clock.
const runLoops = 3

// rig is a service with three playlists: ranked, where one game places a player; casual; and event, which
// borrows ranked's ratings.
type rig struct {
	*ratingsvc.Service
	t       *testing.T
	store   store.Store
	clock   *clockwork.FakeClock
	config  atomic.Pointer[playlist.Config]
	matches atomic.Int64
}

func newRig(t *testing.T, s store.Store) *rig {
	t.Helper()
	r := &rig{t: t, store: s, clock: clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	r.configure(func(*playlist.Rating) {})
	r.Service = r.replica(s)
	return r
}

func eachStore(t *testing.T, test func(r *rig)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, s store.Store) {
		t.Helper()
		test(newRig(t, s))
	})
}

func (r *rig) replica(s store.Store) *ratingsvc.Service {
	log := logrus.New()
	log.SetOutput(io.Discard)
	return ratingsvc.New(ratingsvc.Options{Store: s, Config: r.config.Load, Clock: r.clock, Log: log})
}

func (r *rig) configure(changeRanked func(*playlist.Rating)) {
	ranked, casual, event := playlist.New("ranked"), playlist.New("casual"), playlist.New("event")
	ranked.Rating.PlacementGames = 1
	changeRanked(&ranked.Rating)
	casual.Rating.Ranked = false
	event.Rating.From = "ranked"
	r.config.Store(&playlist.Config{Playlists: []*playlist.Playlist{ranked, casual, event}})
}

// upkeep does what one turn of Run does for ranked.
func (r *rig) upkeep(s store.Store) error {
	return ratingstore.Open(s, "ranked", r.config.Load().Playlist("ranked").Rating).Upkeep(r.t.Context(), r.clock)
}

func (r *rig) sweep() {
	r.t.Helper()
	if err := r.upkeep(r.store); err != nil {
		r.t.Fatal(err)
	}
}

// result makes a result with a new match id from sides such as "ada bo", best first.
func (r *rig) result(playlistID string, sides ...string) *lineupv1.RateResultRequest {
	req := &lineupv1.RateResultRequest{Playlist: playlistID, MatchId: fmt.Sprint("m", r.matches.Add(1))}
	for i, names := range sides {
		side := &lineupv1.ResultSide{Place: int32(i + 1)}
		for id := range strings.FieldsSeq(names) {
			side.Players = append(side.Players, &lineupv1.ResultPlayer{Id: id})
		}
		req.Sides = append(req.Sides, side)
	}
	return req
}

func (r *rig) rate(req *lineupv1.RateResultRequest) *lineupv1.RateResultResponse {
	r.t.Helper()
	return must(r.RateResult(r.t.Context(), req))
}

func (r *rig) play(sides ...string) *lineupv1.RateResultResponse {
	r.t.Helper()
	return r.rate(r.result("ranked", sides...))
}

func (r *rig) rating(playlistID, playerID string) *lineupv1.Rating {
	return must(r.GetRating(r.t.Context(), &lineupv1.GetRatingRequest{Playlist: playlistID, PlayerId: playerID}))
}

// set gives a player a rating and one game in ranked.
func (r *rig) set(playerID string, rating, deviation float64) {
	must(r.SetRating(r.t.Context(), &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: playerID, Rating: &rating, Deviation: &deviation, Games: new(int32(1))}))
}

func (r *rig) board(season int32) *lineupv1.Leaderboard {
	return must(r.GetLeaderboard(r.t.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "ranked", Season: season, PageSize: 1000}))
}

func (r *rig) history(playerID string) []*lineupv1.HistoryEntry {
	return must(r.GetHistory(r.t.Context(), &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID})).GetEntries()
}

func (r *rig) startSeason(season int32) *lineupv1.Season {
	return must(r.StartSeason(r.t.Context(), &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: season}))
}

func names(entries []*lineupv1.LeaderboardEntry) string {
	var list []string
	for _, e := range entries {
		list = append(list, fmt.Sprintf("%d:%s", e.GetRank(), e.GetPlayerId()))
	}
	return strings.Join(list, " ")
}

func skillOf(rating *lineupv1.Rating) glicko2.Skill {
	return glicko2.Skill{Rating: rating.GetRating(), Deviation: rating.GetDeviation(), Volatility: rating.GetVolatility()}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if isNear := math.Abs(got-want) < 0.001; !isNear {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func refused(t *testing.T, err error, kind apierror.Kind) {
	t.Helper()
	if !kind.Matches(err) {
		t.Errorf("got %v, want %s", err, kind.Reason)
	}
}

// hookedStore runs a function in place of each commit, so that a test can fail it or act just before it.
type hookedStore struct {
	store.Store
	hook func(commit func() error) error
}

func (s hookedStore) Partition(name string) store.Partition {
	return hookedPartition{s.Store.Partition(name), s.hook}
}

type hookedPartition struct {
	store.Partition
	hook func(commit func() error) error
}

func (p hookedPartition) Commit(ctx context.Context, txns ...store.Txn) (applied []bool, err error) {
	err = p.hook(func() error {
		applied, err = p.Partition.Commit(ctx, txns...)
		return err
	})
	return applied, err
}

// beforeCommit returns the rig's store, with something that happens just before its nth commit.
func (r *rig) beforeCommit(nth int, act func() error) store.Store {
	return hookedStore{r.store, func(commit func() error) error {
		if nth--; nth == 0 {
			if err := act(); err != nil {
				return err
			}
		}
		return commit()
	}}
}
