package ratings

import (
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

const (
	million = 1_000_000
	// active is how many of them play during the benchmark. Their histories are full, which is the costly case.
	active    = 20_000
	keyPrefix = "lineup:{default:ratings/ranked}r:"
)

func TestAResultTakesTwoRoundTripsAndAReadOne(t *testing.T) {
	redistest.RequireReal(t)
	server := redistest.Start(t)
	service, client := newService(storetest.Connect(t, redisstore.Options{URL: server.URL}), nil), server.Client()
	must(service.RateResult(t.Context(), fiveASide(0, 10)))

	// The store's subscription pings now and then. That can only add, so the least of a few counts is the true one.
	rating, reading := 100.0, 100.0
	for n := 1; n <= 5; n++ {
		rating = min(rating, roundTrips(t, client, func() { must(service.RateResult(t.Context(), fiveASide(n, 10))) }))
		reading = min(reading, roundTrips(t, client, func() {
			must(service.GetRatings(t.Context(), &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: []string{playerID(1), playerID(2)}}))
		}))
	}
	if rating != 2 || reading != 1 {
		t.Errorf("a 5v5 takes %v round trips and a batch read %v; want 2 and 1", rating, reading)
	}
}

// seed imports placed players with the numbers from first up to last.
func seed(b *testing.B, s store.Store, clock clockwork.Clock, first, last int, history []*record.Appearance) {
	b.Helper()
	random, now := rand.New(rand.NewPCG(uint64(first), 1)), clock.Now().UnixMilli()
	head := &record.ExportedPlaylist{Seasons: &record.Seasons{Playlist: "ranked"}, Settings: record.NewSettings(config.Playlists[0].Rating)}
	importer := ratingstore.NewImporter(s, 2, head, false)
	var err error
	for n := first; n < last && err == nil; n++ {
		skill := &record.Skill{Rating: 1500 + 300*random.NormFloat64(), Deviation: 60 + 100*random.Float64(), Volatility: 0.06}
		standing := &record.Standing{Season: 1, Skill: skill, Games: 50, AsOf: now, LastPlayedAt: &now}
		player := &record.ExportedPlayer{Id: playerID(n), Standings: []*record.Standing{standing}, History: history}
		err = importer.Add(b.Context(), &record.Line{Kind: &record.Line_Player{Player: player}})
	}
	if err := errors.Join(err, importer.Finish(b.Context(), clock)); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkAMillionPlayers calls the service in its own process, on a real Redis with one playlist of a million.
func BenchmarkAMillionPlayers(b *testing.B) {
	redistest.RequireReal(b)
	ctx, server, clock := b.Context(), redistest.Start(b), clockwork.NewFakeClock()
	s, client := storetest.Connect(b, redisstore.Options{URL: server.URL}), server.Client()
	service, random := newService(s, clock), rand.New(rand.NewPCG(1, 1))

	history := make([]*record.Appearance, ratingstore.HistoryLength)
	for i := range history {
		history[i] = &record.Appearance{MatchId: matchID(-i), Position: 5}
	}
	seed(b, s, clock, 0, active, history)
	before := redisFigure(b, client, "Memory", "used_memory")
	seed(b, s, clock, active, million, nil)
	perPlayer := (redisFigure(b, client, "Memory", "used_memory") - before) / (million - active)

	b.Run("ReadTen", func(b *testing.B) {
		var ours, bare time.Duration
		for b.Loop() {
			ids, others := tenPlayers(random, million), tenPlayers(random, million)
			start := time.Now()
			must(service.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: "ranked", PlayerIds: ids}))
			between := time.Now()
			must(client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
				for _, id := range others {
					pipe.Get(ctx, keyPrefix+"p/"+id)
				}
				return nil
			}))
			ours, bare = ours+between.Sub(start), bare+time.Since(between)
		}
		b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
		b.ReportMetric(float64(ours)/float64(bare), "×bare")
		if ours > 3*bare {
			b.Errorf("a batch read takes %v, more than three times the bare %v", ours, bare)
		}
	})
	var match atomic.Int64
	b.Run("Rate5v5", func(b *testing.B) {
		redisCPU := func() float64 {
			return redisFigure(b, client, "CPU", "used_cpu_user") + redisFigure(b, client, "CPU", "used_cpu_sys")
		}
		cpuBefore := redisCPU()
		trips := roundTrips(b, client, func() {
			for b.Loop() {
				must(service.RateResult(ctx, fiveASide(int(match.Add(1)), active)))
			}
		})
		b.ReportMetric((redisCPU()-cpuBefore)*1e6/float64(b.N), "redis-µs/op")
		b.ReportMetric(trips/float64(b.N), "trips/op")
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "results/s")
		b.ReportMetric(perPlayer, "B/player")
		b.ReportMetric(float64(must(client.MemoryUsage(ctx, keyPrefix+"h/"+playerID(0)).Result())), "B/history")
		b.ReportMetric(float64(must(client.MemoryUsage(ctx, keyPrefix+"r/"+matchID(1)).Result())), "B/receipt")
	})
	b.Run("Rate5v5Concurrently", func(b *testing.B) {
		b.SetParallelism(4)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				must(service.RateResult(ctx, fiveASide(int(match.Add(1)), active)))
			}
		})
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "results/s")
	})
	b.Run("RankWithTenAround", func(b *testing.B) {
		for b.Loop() {
			must(service.GetRank(ctx, &lineupv1.GetRankRequest{Playlist: "ranked", PlayerId: playerID(random.IntN(million))}))
		}
	})
	b.Run("NextPageOf100", func(b *testing.B) {
		var token string
		for b.Loop() {
			token = must(service.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", PageToken: token})).GetNextPageToken()
		}
	})
	b.Run("Sweep", func(b *testing.B) {
		for b.Loop() {
			clock.Advance(4 * time.Hour)
			if err := ratingstore.Open(s, "ranked", config.Playlists[0].Rating).Upkeep(ctx, clock); err != nil {
				b.Fatal(err)
			}
		}
	})
}
