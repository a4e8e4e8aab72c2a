package director

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// pushRig is a pusher whose calls the test makes one by one, and its receiver.
type pushRig struct {
	testing.TB
	*pusher
	url, secret string
	process     *metrics.Metrics
	// age is that of the events that are added.
	age time.Duration

	mu sync.Mutex
	// answer gives a call its status. Bodies are those that got a 200.
	answer func(body []byte) int
	bodies [][]byte
}

func newPushRig(tb testing.TB, data store.Store, keys string) *pushRig {
	tb.Helper()
	r := &pushRig{TB: tb, age: time.Hour, process: metrics.New(), secret: filepath.Join(tb.TempDir(), "secret"), answer: func([]byte) int { return http.StatusOK }}
	r.must(os.WriteFile(r.secret, []byte("whsec_"+strings.Repeat("abcd", 8)), 0o600))
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		status := r.answer(body)
		if status == http.StatusOK || request.URL.Path == "/moved" {
			status, r.bodies = http.StatusOK, append(r.bodies, body)
		}
		w.Header().Set("Location", "/moved")
		w.WriteHeader(status)
	}))
	tb.Cleanup(receiver.Close)
	l := runner.Open(data, data.Clock(), time.Minute)
	tb.Cleanup(l.Close)
	log, _ := test.NewNullLogger()
	options := Options{Runner: l, Config: func() *playlist.Config { return r.config }, Metrics: matchmetrics.New(r.process), Log: log}
	r.url, r.pusher = receiver.URL, &pusher{director: &director{Options: options, errlog: errlog.NewLog(log)}}
	r.configure(keys)
	tb.Cleanup(func() { r.follow(nil) })
	return r
}

func (r *pushRig) configure(keys string) {
	config, err := playlist.Parse("lineup.yaml", fmt.Appendf(nil, "playlists: [{id: p, teams: {size: 2}}]\npush: {url: %q, secret_file: %q, %s}", r.url, r.secret, keys))
	r.must(err)
	r.follow(config)
}

func (r *pushRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *pushRig) answerWith(answer func(body []byte) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// add appends events that are past their retention. Those with an odd number are a ticket's, and the others a match's.
func (r *pushRig) add(pairs int) {
	id, at := strings.Repeat("k", 26), timestamppb.New(r.Runner.Now().Add(-r.age))
	txn := store.Txn{Version: store.NewVersion()}
	for _, event := range []*lineupv1.FeedEvent{
		{At: at, PlayerIds: []string{id}, Event: &lineupv1.FeedEvent_Ticket{Ticket: &lineupv1.TicketEvent{
			At: at, TicketId: id, MatchId: id, Reason: lineupv1.Reason_SERVER_READY, Assignment: &lineupv1.Assignment{MatchId: id, JoinTokens: map[string]string{id: "hush"}},
		}}},
		{At: at, Event: &lineupv1.FeedEvent_Match{Match: &lineupv1.MatchEvent{At: at, MatchId: id, Players: []*lineupv1.Seat{{Id: id, TicketId: id}}}}},
	} {
		encoded, err := proto.Marshal(event)
		r.must(err)
		txn.Append = append(txn.Append, store.Append{Log: lifecycle.FeedLog, Value: encoded})
	}
	txn.Append = slices.Repeat(txn.Append, pairs)
	_, err := r.Runner.Partition().Commit(context.Background(), txn)
	r.must(err)
}

func (r *pushRig) catchUp() {
	r.Helper()
	r.caughtUp = false
	for calls := 0; !r.caughtUp; calls++ {
		if r.attempt(context.Background()); calls > 1000 {
			r.Fatal("the push does not catch up")
		}
	}
}

// received returns what has come since it was last asked: each event's number, and below zero each count of missed ones.
func (r *pushRig) received() (numbers []int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, body := range r.bodies {
		var call struct {
			Missed int
			Events []struct {
				Number int `json:"number,string"`
			}
		}
		r.must(json.Unmarshal(body, &call))
		if strings.Contains(string(body), "hush") || len(body) > 1<<20 {
			r.Errorf("a call of %d bytes has a join token, or is too large", len(body))
		}
		if call.Missed > 0 {
			numbers = append(numbers, -call.Missed)
		}
		for _, event := range call.Events {
			numbers = append(numbers, event.Number)
		}
	}
	r.bodies = nil
	return numbers
}

func (r *pushRig) expect(want ...int) {
	r.Helper()
	r.catchUp()
	if got := r.received(); !slices.Equal(got, want) {
		r.Errorf("received %v, want %v", got, want)
	}
}

func (r *pushRig) trimTo(want int) {
	r.Helper()
	r.must(r.trimFeed(context.Background(), r.Runner.Now()))
	if page, err := r.Runner.Partition().ReadLog(context.Background(), lifecycle.FeedLog, 0, 100); err != nil || len(page.Entries) != want {
		r.Errorf("the feed has %d events (%v), want %d", len(page.Entries), err, want)
	}
}

func TestOnlyTheChosenKindsArePushed(t *testing.T) {
	r := newPushRig(t, storetest.Bolt(t), "kinds: [match, result]")
	r.add(2)
	r.expect(2, 4)
	r.configure("kinds: [result]")
	r.add(1)
	r.answerWith(func([]byte) int { t.Error("a call with nothing in it"); return http.StatusOK })
	r.expect()
	r.trimTo(0)
}

func TestTheFeedKeepsABoundedBacklogAndALossIsTold(t *testing.T) {
	r := newPushRig(t, storetest.Bolt(t), "max_backlog: 4")
	r.add(1)
	r.trimTo(2)
	r.expect(1, 2)

	r.answerWith(func([]byte) int { return http.StatusTemporaryRedirect })
	for _, kept := range []int{2, 4, 4, 4} {
		r.add(1)
		r.trimTo(kept)
		r.attempt(t.Context())
	}
	if r.pause != 16*firstPushPause {
		t.Errorf("after four failures, the next pause is %v", r.pause)
	}
	scrape := httptest.NewRecorder()
	r.process.Handler().ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, want := range []string{`push_events_total\{outcome="dropped"\} 4\n`, `push_backlog 4\n`, `push_lag_seconds 3\d{3}\b`} {
		if !regexp.MustCompile(want).Match(scrape.Body.Bytes()) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	r.answerWith(func([]byte) int { return http.StatusOK })
	r.expect(-4, 7, 8, 9, 10)

	// What passes while there is no push is no loss to the next one.
	r.follow(&playlist.Config{})
	r.add(1)
	r.expect()
	r.trimTo(0)
	r.configure("")
	r.add(1)
	r.expect(13, 14)

	r.age = lifecycle.MaxPushAge + time.Hour
	r.trimTo(0)
	r.add(1)
	r.trimTo(0)
	r.expect(-2)
}

func TestAFullStoreGivesTheBacklogUp(t *testing.T) {
	redistest.RequireReal(t)
	server := redistest.Start(t)
	r := newPushRig(t, storetest.Connect(t, redisstore.Options{URL: server.URL}), "")
	r.expect()
	r.add(1)
	r.trimTo(2)
	r.must(server.Client().ConfigSet(t.Context(), "maxmemory", "1").Err())
	r.campaign(t.Context())
	r.trimTo(0)
	r.must(server.Client().ConfigSet(t.Context(), "maxmemory", "0").Err())
	r.expect(-2)
}

func TestCallsShrinkUntilTheReceiverTakesThem(t *testing.T) {
	for _, most := range []int{100 << 10, 10 << 20} {
		r := newPushRig(t, storetest.Bolt(t), "")
		r.answerWith(func(body []byte) int {
			if len(body) > most {
				return http.StatusRequestEntityTooLarge
			}
			return http.StatusOK
		})
		r.add(1500)
		want := make([]int, 3000)
		for i := range want {
			want[i] = i + 1
		}
		r.expect(want...)
	}
}

// BenchmarkPush drains a backlog in Redis to a receiver that takes 50 ms over each call.
func BenchmarkPush(b *testing.B) {
	r := newPushRig(b, storetest.Redis(b), "")
	r.answerWith(func([]byte) int { time.Sleep(50 * time.Millisecond); return http.StatusNoContent })
	const pairs, commits = 500, 30
	for b.Loop() {
		b.StopTimer()
		for range commits {
			r.add(pairs)
		}
		b.StartTimer()
		r.catchUp()
	}
	b.ReportMetric(float64(b.N*2*pairs*commits)/b.Elapsed().Seconds(), "events/s")
}
