package ratings

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func export(t *testing.T, s store.Store) string {
	t.Helper()
	var out strings.Builder
	must(exportfile.Export(t.Context(), ratingstore.Deployment{Store: s}, "", &out, func() {}))
	return out.String()
}

// played returns a store with two seasons of ranked, with corrections, a ban and a result of duos, and one unrated result in the other playlist.
func played(t *testing.T, clock *clockwork.FakeClock) store.Store {
	t.Helper()
	s, ctx := storetest.Bolt(t), t.Context()
	service := newService(s, clock)
	for n := range 40 {
		clock.Advance(time.Hour)
		req := fiveASide(n, 14)
		req.Sides[0].Players[0].Participation, req.Sides[1].Players[0].Leaver = new(float64(n%3)/2), n%5 == 0
		for i := range 10 {
			req.Sides[i%2].Players[i/2].Score = new(float64((n + i*i) % 7))
		}
		must(service.RateResult(ctx, req))
		if n == 20 {
			must(service.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2}))
		}
	}
	unrated := fiveASide(0, 14)
	unrated.Playlist, unrated.Facts = "other", &lineupv1.MatchFacts{UnratedReason: "BOTS"}
	must(service.RateResult(ctx, unrated))
	must(service.SetRating(ctx, &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: "\"Zoë\"\n", Games: new(int32(10))}))
	shared := fiveASide(41, 14)
	shared.Playlist, shared.MatchId = "duos", matchID(38)
	must(service.RateResult(ctx, shared))
	must(service.RefundLosses(ctx, &lineupv1.RefundLossesRequest{Playlist: "duos", PlayerId: shared.Sides[0].Players[0].Id, MatchIds: []string{shared.MatchId}}))
	must(service.VoidResult(ctx, voidOf(38)))
	shared.Playlist = "ranked"
	must(service.RateResult(ctx, shared))
	must(service.SetBan(ctx, &lineupv1.SetBanRequest{PlayerId: playerID(3), Ban: &lineupv1.Ban{}}))
	for _, p := range config.Playlists {
		if err := ratingstore.Open(s, p.ID, p.Rating).Upkeep(ctx, clock); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// answers is what the API says of a store from played.
func answers(ctx context.Context, s store.Store, clock clockwork.Clock) (all []proto.Message) {
	service := newService(s, clock)
	for n := range 14 {
		all = append(all,
			must(service.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: "ranked", PlayerId: playerID(n)})),
			must(service.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID(n)})))
	}
	repeat := fiveASide(0, 14)
	repeat.Playlist = "other"
	return append(all,
		must(service.RateResult(ctx, repeat)),
		must(service.VoidResult(ctx, voidOf(38))),
		must(service.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", Season: 1})),
		must(service.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: "ranked", Season: 2})))
}

func TestRatingsMoveToRedisAndBackWithoutLoss(t *testing.T) {
	clock := clockwork.NewFakeClock()
	source := played(t, clock)
	file, want := export(t, source), answers(t.Context(), source, clock)
	for _, target := range []store.Store{storetest.Redis(t), storetest.Bolt(t)} {
		// The first import is cut off after its first playlist, and the third has nothing left to do.
		cut := io.MultiReader(strings.NewReader(file[:len(file)/2]), iotest.ErrReader(errors.New("killed")))
		if _, err := exportfile.Import(t.Context(), ratingstore.Deployment{Store: target}, clock, cut); err == nil {
			t.Fatal("half a file was imported without an error")
		}
		for range 2 {
			must(exportfile.Check(t.Context(), ratingstore.Deployment{Store: target}, strings.NewReader(file)))
			must(exportfile.Import(t.Context(), ratingstore.Deployment{Store: target}, clock, strings.NewReader(export(t, source))))
		}
		if diff := cmp.Diff(want, answers(t.Context(), target, clock), protocmp.Transform()); diff != "" {
			t.Errorf("the API's answers (-before +after):\n%s", diff)
		}
		if export(t, target) != file {
			t.Error("the copy exports other bytes")
		}
		source = target
	}
}

func TestABadExportIsRefusedBeforeAnyWrite(t *testing.T) {
	clock := clockwork.NewFakeClock()
	source, target := played(t, clock), storetest.Bolt(t)
	file := export(t, source)
	lines := strings.SplitAfter(file, "\n")
	once := func(old, with string) string { return strings.Replace(file, old, with, 1) }
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{"match_id,played_at\n", "line 1 is not a line that"},
		{strings.Join(lines[:20], ""), "cut short"},
		{once(lines[0], ""), "one header"},
		{once(lines[1]+lines[2], ""), "line 2: expected a playlist"},
		{once(lines[5], ""), "the trailer counts"},
		{once(lines[5], lines[5]+lines[5]), "comes twice"},
		{file + file, "more after the trailer"},
		{once(`format":2`, `format":3`), "format 3"},
		{once(`"covariance":-`, `"covariance":-99`), "do not fit its deviation"},
		{once(`"rating":1500`, `"rating":"NaN"`), "rating is NaN"},
		{once(`"season":2,"skill"`, `"season":3,"skill"`), "season is 3"},
		{once(`"match_id":"`+matchID(39), `"match_id":"lost`), `names match "lost"`},
		{once(`"correction":1`, `"correction":2`), "a correction that its receipt lacks"},
		{once(`"revision":1`, `"revision":2`), "a correction that its receipt lacks"},
		{once(`"void_reason":"wrong",`, ""), "must have been voided"},
		{once(`"adjustments":[{`, `"adjustments":[{"position":10},{`), "position is 10"},
		{once(`"name":"Low"`, `"name":"Low","top":1`), "a tier's top is 1"},
		{once(`"shared_with":["ranked"]`, `"shared_with":["duos"]`), "not another playlist's id"},
		{once(`,"ban":{}`, ""), "has no ban"},
		{strings.Replace(file, accounts.FindString(lines[7]), accounts.FindString(lines[6]), 1), "the account of another player"},
	} {
		if _, err := exportfile.Check(t.Context(), ratingstore.Deployment{Store: target}, strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
	must(exportfile.Check(t.Context(), ratingstore.Deployment{Store: target}, strings.NewReader("\uFEFF"+strings.ReplaceAll(file, "\n", "\r\n\r\n"))))
	if written := must(ratingstore.Playlists(t.Context(), target)); len(written) > 0 {
		t.Errorf("checking wrote to %v", written)
	}

	must(newService(source, clock).RateResult(t.Context(), fiveASide(100, 14)))
	if _, err := exportfile.Check(t.Context(), ratingstore.Deployment{Store: source}, strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), "never overwrites") {
		t.Errorf("importing over newer ratings gives %v", err)
	}
}

// accounts matches the players' numbers, which are random.
var accounts = regexp.MustCompile(`"account":"\d+"`)

func TestAnInterruptedReplayEndsLikeResultsSentOneByOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		t.Helper()
		clock, live := clockwork.NewFakeClock(), storetest.Redis(t)
		var results []result.Result
		for n := range 600 {
			clock.Advance(time.Hour)
			winner, loser := playerID(n%7), playerID(7+n%5)
			results = append(results, result.Result{MatchID: fmt.Sprint(n), PlayedAt: clock.Now(), Sides: []result.Side{
				{Place: 1 + n%3, Players: []result.Player{{ID: winner, Participation: 1}}},
				{Place: 2, Players: []result.Player{{ID: loser, Participation: 1}}},
			}})
			must(newService(live, clock).RateResult(t.Context(), &lineupv1.RateResultRequest{Playlist: "ranked", MatchId: fmt.Sprint(n), Sides: []*lineupv1.ResultSide{
				{Place: int32(1 + n%3), Players: []*lineupv1.ResultPlayer{{Id: winner}}},
				{Place: 2, Players: []*lineupv1.ResultPlayer{{Id: loser}}},
			}}))
		}

		ranked := ratingstore.Open(s, "ranked", config.Playlists[0].Rating)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if err := ranked.Replay(ctx, clock.Now(), results, func(int) { interrupt() }); !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupted replay gives %v", err)
		}
		if left := len(must(ranked.Unrated(t.Context(), results))); left == 0 || left == len(results) {
			t.Fatalf("%d of %d matches are left", left, len(results))
		}
		if err := ranked.Replay(t.Context(), clock.Now(), results, func(int) {}); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(accounts.ReplaceAllString(export(t, live), ""), accounts.ReplaceAllString(export(t, s), "")); diff != "" {
			t.Errorf("(-sent +replayed):\n%s", diff)
		}
	})
}
