package ratings

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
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
	// callsInARun is enough that a run pays its share of garbage collection.
	callsInARun = 1000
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
	importer := ratingstore.Deployment{Store: s}.NewImporter(2, head, false)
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
// An iteration is one run, of many calls or one sweep, and each figure is the median of the runs: use -benchtime 5x.
func BenchmarkAMillionPlayers(b *testing.B) {
	redistest.RequireReal(b)
	ctx, server, clock := b.Context(), redistest.Start(b), clockwork.NewFakeClock()
	s, client := storetest.Connect(b, redisstore.Options{URL: server.URL}), server.Client()
	service, random := newService(s, clock), rand.New(rand.NewPCG(1, 1))

	history := make([]*record.Appearance, ratingstore.HistoryLength)
	for i := range history {
		history[i] = &record.Appearance{MatchId: matchID(-i), Position: 5, Season: 1, Outcome: 1}
	}
	seed(b, s, clock, 0, active, history)
	seed(b, s, clock, active, million, nil)

	b.Run("ReadTen", func(b *testing.B) {
		runs := figures{}
		for b.Loop() {
			var ours, bare time.Duration
			for range callsInARun {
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
			runs.add("ms/call", ours.Seconds()*1000/callsInARun)
			runs.add("×bare", float64(ours)/float64(bare))
		}
		runs.report(b)
		if ratio := runs.median("×bare"); ratio > 3 {
			b.Errorf("a batch read takes %.1f times as long as the bare one, want at most 3", ratio)
		}
	})
	var match atomic.Int64
	rate := func() { must(service.RateResult(ctx, fiveASide(int(match.Add(1)), active))) }
	b.Run("Rate5v5", func(b *testing.B) {
		redisCPU := func() float64 {
			return redisFigure(b, client, "CPU", "used_cpu_user") + redisFigure(b, client, "CPU", "used_cpu_sys")
		}
		runs := figures{}
		for b.Loop() {
			cpuBefore := redisCPU()
			trips := roundTrips(b, client, func() { runs.add("results/s", 1/secondsPerCall(1, rate)) })
			runs.add("redis-µs/call", (redisCPU()-cpuBefore)*1e6/callsInARun)
			runs.add("trips/call", trips/callsInARun)
		}
		runs.report(b)
	})
	b.Run("Rate5v5Concurrently", func(b *testing.B) {
		reportMedian(b, "results/s", func() float64 { return 1 / secondsPerCall(8, rate) })
	})
	b.Run("RankWithTenAround", func(b *testing.B) {
		rank := func() {
			must(service.GetRank(ctx, &lineupv1.GetRankRequest{Playlist: "ranked", PlayerId: playerID(random.IntN(million))}))
		}
		reportMedian(b, "ms/call", func() float64 { return secondsPerCall(1, rank) * 1000 })
	})
	b.Run("NextPageOf100", func(b *testing.B) {
		var token string
		next := func() {
			token = must(service.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", PageToken: token})).GetNextPageToken()
		}
		reportMedian(b, "ms/call", func() float64 { return secondsPerCall(1, next) * 1000 })
	})
	b.Run("Sweep", func(b *testing.B) {
		reportMedian(b, "s/sweep", func() float64 {
			clock.Advance(4 * time.Hour)
			began := time.Now()
			if err := ratingstore.Open(s, "ranked", config.Playlists[0].Rating).Upkeep(ctx, clock); err != nil {
				b.Fatal(err)
			}
			return time.Since(began).Seconds()
		})
	})
}

// secondsPerCall times one run, whose calls are shared among the callers.
func secondsPerCall(callers int, call func()) float64 {
	var group sync.WaitGroup
	began := time.Now()
	for range callers {
		group.Go(func() {
			for range callsInARun / callers {
				call()
			}
		})
	}
	group.Wait()
	return time.Since(began).Seconds() / callsInARun
}

// figures holds what each run measured, by unit.
type figures map[string][]float64

func (f figures) add(unit string, value float64) { f[unit] = append(f[unit], value) }

func (f figures) median(unit string) float64 {
	return slices.Sorted(slices.Values(f[unit]))[len(f[unit])/2]
}

func (f figures) report(b *testing.B) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	for unit, values := range f {
		b.ReportMetric(f.median(unit), unit)
		b.Logf("%s in each run: %.4g", unit, values)
	}
}

func reportMedian(b *testing.B, unit string, run func() float64) {
	b.Helper()
	runs := figures{}
	for b.Loop() {
		runs.add(unit, run())
	}
	runs.report(b)
}
