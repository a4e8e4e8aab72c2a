package ratings

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
)

var config = func() *playlist.Config {
	ranked := playlist.New("ranked")
	ranked.Rating.Scores = true
	ranked.Rating.Ladder = &playlist.Ladder{Margin: 25, Tiers: []playlist.Tier{{Name: "Low"}, {Name: "Middle", From: 1000}, {Name: "High", From: 2800, Top: 100}}}
	duos := playlist.New("duos")
	duos.Rating.Shares = "ranked"
	return &playlist.Config{Playlists: []*playlist.Playlist{ranked, playlist.New("other"), duos}}
}()

func newService(s store.Store, clock clockwork.Clock) *ratingsvc.Service {
	return ratingsvc.New(ratingsvc.Options{Store: s, Config: func() *playlist.Config { return config }, Clock: clock, Log: coretest.Quiet()})
}

// playerID is as long as a Steam id, and matchID as a UUID.
func playerID(n int) string { return strconv.Itoa(76561198000000000 + n) }
func matchID(n int) string  { return fmt.Sprintf("%036d", n) }

// tenPlayers draws from the first so many players.
func tenPlayers(random *rand.Rand, among int) (ids []string) {
	for len(ids) < 10 {
		if id := playerID(random.IntN(among)); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// fiveASide is the same result whenever it is given the same numbers.
func fiveASide(match, among int) *lineupv1.RateResultRequest {
	req := &lineupv1.RateResultRequest{Playlist: "ranked", MatchId: matchID(match), Sides: []*lineupv1.ResultSide{{Place: 1}, {Place: 2}}}
	for i, id := range tenPlayers(rand.New(rand.NewPCG(uint64(match), 1)), among) {
		req.Sides[i%2].Players = append(req.Sides[i%2].Players, &lineupv1.ResultPlayer{Id: id})
	}
	return req
}

func redisFigure(tb testing.TB, client *redis.Client, section, name string) float64 {
	tb.Helper()
	return must(strconv.ParseFloat(must(client.InfoMap(tb.Context(), section).Result())[section][name], 64))
}

// roundTrips returns how many times Redis wrote replies to a socket while work ran.
func roundTrips(tb testing.TB, client *redis.Client, work func()) float64 {
	tb.Helper()
	before := redisFigure(tb, client, "Stats", "total_writes_processed")
	work()
	const theFirstInfo = 1
	return redisFigure(tb, client, "Stats", "total_writes_processed") - before - theFirstInfo
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
