package frontend

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func TestAQueueShowsWhoWaitsAndWhatWasSent(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		tickets := []string{r.queue("pairs", "ada", "bo"), r.queue("pairs", "cy", "di")}
		r.clock.Advance(30 * time.Second)
		match := r.begin(r.claim("pairs", tickets...))
		party := r.queue("pairs", "eve", "fay")
		r.clock.Advance(10 * time.Second)
		solo := r.queue("pairs", "gus")
		r.check(trend.Record(r.Context(), r.options.Runner, "pairs"))

		report := call[*lineupv1.QueueReport](r, via, viewerKey, &lineupv1.GetQueueRequest{Playlist: "pairs"})
		var waiting []string
		for _, t := range report.Waiting {
			waiting = append(waiting, fmt.Sprintln(t.TicketId, t.PlayerId, t.PartySize, t.Rating, t.Region))
		}
		same(r, "who waits", waiting, []string{party + " eve 2 1520 eu\n", solo + " gus 1 1500 eu\n"})
		sent, overall := report.Sent[0], report.Queue.Overall
		same(r, "what was sent", fmt.Sprintln(len(report.Sent), sent.MatchId, sent.Players, sent.LongestWait.AsDuration(), sent.Quality), "1 "+match+" 4 30s 1\n")
		same(r, "the longest wait", report.Queue.LongestWait.AsDuration(), 10*time.Second)
		same(r, "the sample", fmt.Sprintln(overall.PlayersWaiting, overall.MedianWait.AsDuration().Round(2*time.Second), overall.GetMeanQuality()), "3 30s 1\n")

		queues := call[*lineupv1.ListQueuesResponse](r, via, viewerKey, &lineupv1.ListQueuesRequest{}).Queues
		same(r, "periods of a queue with no samples, and of one with", []int{len(queues[0].Periods), len(queues[1].Periods)}, []int{0, 1})

		r.queue("duel", "hal")
		duel := call[*lineupv1.QueueReport](r, via, viewerKey, &lineupv1.GetQueueRequest{Playlist: "duel"})
		same(r, "the count beside a newer list", int(duel.Queue.Playlist.PlayersWaiting), 1)
		r.refused(via, viewerKey, &lineupv1.GetQueueRequest{Playlist: "nowhere"}, "UNKNOWN_PLAYLIST")
	})
}

func TestASpanIsBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, span := range []time.Duration{-time.Second, 0, trend.Span + time.Second} {
		r.refused(r.grpc, viewerKey, &lineupv1.ListQueuesRequest{Span: durationpb.New(span)}, "INVALID_FIELD")
	}
	same(r, "the longest span", r.send(http.MethodGet, "/v1/queues/duel?span=21600s", "", "Authorization", "Bearer "+viewerKey).status, http.StatusOK)
}

// crowd queues solo players, a hundred at each millisecond.
func (r *rig) crowd(playlistID string, players int) {
	r.Helper()
	entries := []lifecycle.Entry{{Playlist: r.config.Load().Playlist(playlistID), Ratings: []lifecycle.Rating{{Value: 1500, Deviation: 100}}}}
	for first := 0; first < players; first += 100 {
		r.check(r.options.Runner.Do(r.Context(), func(w *lifecycle.World) error {
			for i := first; i < min(first+100, players); i++ {
				id := fmt.Sprintf("%06d", i)
				if _, err := w.Queue(lifecycle.Search{TicketID: id, Players: []*lineupv1.Player{player(id)}, Entries: entries, Unwatched: true}); err != nil {
					return err
				}
			}
			return nil
		}))
		r.clock.Advance(time.Millisecond)
	}
}

func TestALongQueueIsSampledOnceForEveryConsole(t *testing.T) {
	t.Parallel()
	meter := &storetest.Meter{Store: storetest.Redis(t)}
	r := rigOn(t, meter)
	r.stop()
	const players = 4 * maxListed
	r.crowd("duel", players)

	meter.Read.Store(0)
	var report *lineupv1.QueueReport
	for range 3 {
		report = call[*lineupv1.QueueReport](r, r.grpc, viewerKey, &lineupv1.GetQueueRequest{Playlist: "duel"})
	}
	if read := meter.Read.Load(); read > 2*maxListed+10 {
		t.Errorf("three calls read %d records and index entries", read)
	}
	var ids []string
	for _, waiting := range report.Waiting {
		ids = append(ids, waiting.TicketId)
	}
	if !report.Sampled || report.Queue.Playlist.PlayersWaiting != players || len(ids) != maxListed || !slices.IsSorted(ids) || ids[0] != "000000" || ids[len(ids)-1] < "001900" {
		t.Errorf("want a sample from the whole queue, oldest first; got %t, %v", report.Sampled, ids)
	}

	r.do(backendKey, &lineupv1.CancelTicketRequest{Id: ids[0]})
	r.clock.Advance(staleReport)
	report = call[*lineupv1.QueueReport](r, r.grpc, viewerKey, &lineupv1.GetQueueRequest{Playlist: "duel"})
	same(r, "the oldest after a cancellation", report.Waiting[0].TicketId, ids[1])
}

// BenchmarkQueueReport reads a queue of 100,000 tickets afresh, against one that just fits in a report.
func BenchmarkQueueReport(b *testing.B) {
	for name, open := range map[string]func() *rig{
		"redis": func() *rig { return newRig(b) },
		"file":  func() *rig { return rigOn(b, storetest.Bolt(b)) },
	} {
		short, long := open(), open()
		short.crowd("duel", maxListed)
		long.crowd("duel", 100_000)
		b.Run(name, func(b *testing.B) {
			read := func(r *rig) time.Duration {
				r.clock.Advance(staleReport)
				began := time.Now()
				call[*lineupv1.QueueReport](r, r.grpc, viewerKey, &lineupv1.GetQueueRequest{Playlist: "duel"})
				return time.Since(began)
			}
			var ofShort, ofLong time.Duration
			for b.Loop() {
				ofShort, ofLong = ofShort+read(short), ofLong+read(long)
			}
			b.ReportMetric(float64(ofLong.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(ofLong)/float64(ofShort), "×short")
		})
	}
}

func TestAPlayerInSeveralQueuesIsCountedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	waiting := func() uint32 {
		r.clock.Advance(staleReport)
		return call[*lineupv1.ListQueuesResponse](r, r.grpc, viewerKey, &lineupv1.ListQueuesRequest{}).PlayersWaiting
	}
	r.queue("duel", "ada")
	r.queue("casual", "bo")
	r.do(backendKey, &lineupv1.CreateTicketRequest{Playlists: []string{"duel", "casual", "seasonal"}, Players: []*lineupv1.Player{player("cy")}})
	party := call[*lineupv1.Ticket](r, r.grpc, backendKey, &lineupv1.CreateTicketRequest{Playlists: []string{"pairs", "hosted"}, Players: []*lineupv1.Player{player("di"), player("eve")}})
	same(r, "players", waiting(), 5)
	r.do(backendKey, &lineupv1.CancelTicketRequest{Id: party.Id, PlayerId: "di"})
	same(r, "players once the party has gone", waiting(), 3)
}

func TestAHistoryIsBoundedAndShared(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	found := func() uint32 {
		return call[*lineupv1.QueueHistory](r, r.grpc, viewerKey, &lineupv1.GetQueueHistoryRequest{Playlist: "duel"}).MatchesFound
	}
	same(r, "at first", found(), 0)
	r.do(serverKey, result("duel", r.running("ada", "bo"), "ada", "bo"))
	r.drain()
	same(r, "while it is fresh", found(), 0)
	r.clock.Advance(staleHistory)
	same(r, "later", found(), 1)
	r.refuses("INVALID_FIELD", viewerKey, &lineupv1.GetQueueHistoryRequest{Playlist: "duel", Days: maxDays + 1})
	r.refuses("UNKNOWN_PLAYLIST", viewerKey, &lineupv1.GetQueueHistoryRequest{Playlist: "nowhere"})
	r.refuses("INVALID_FIELD", viewerKey, &lineupv1.PreviewRefundsRequest{PlayerId: "ada"})
}

func TestTheConsoleKnowsRegionsThatTheConfigDoesNotList(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.configure(`
playlists: [{id: duel, teams: {count: 2, size: 1}}]
allocator: {type: static, servers: [{address: "10.0.0.1:7777", region: us}, {address: "10.0.0.2:7777", region: eu}]}`)
	for _, id := range []string{"us", "ap"} {
		r.do(operatorKey, &lineupv1.DrainRegionRequest{Id: id, Reason: "a fire"})
	}
	for _, regions := range [][]*lineupv1.Region{
		call[*lineupv1.ListQueuesResponse](r, r.grpc, viewerKey, &lineupv1.ListQueuesRequest{}).Regions,
		call[*lineupv1.QueueReport](r, r.grpc, viewerKey, &lineupv1.GetQueueRequest{Playlist: "duel"}).Regions,
	} {
		var got []string
		for _, region := range regions {
			got = append(got, region.Id+":"+region.DrainedBecause)
		}
		same(r, "the regions", got, []string{"eu:", "us:a fire", "ap:a fire"})
	}
	same(r, "those for clients to ping", len(call[*lineupv1.ListRegionsResponse](r, r.grpc, r.token("ada"), &lineupv1.ListRegionsRequest{}).Regions), 0)
}
