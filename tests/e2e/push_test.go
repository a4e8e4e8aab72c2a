package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var pushSecret = "whsec_" + strings.Repeat("abcd", 8)

// How a receiver answers. One that fails or stalls has done its work all the same, unless it is down.
const (
	answering int32 = iota
	down
	failing
	stalling
)

// receiver is a studio's service, written as the manual says.
type receiver struct {
	t           testing.TB
	mood, calls atomic.Int32
	mu          sync.Mutex
	events      []*lineupv1.FeedEvent
	repeats     int
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // Its director was killed.
	}
	mood := r.mood.Load()
	if mood != down {
		r.take(request.Header, body)
	}
	r.calls.Add(1)
	if mood == stalling {
		<-request.Context().Done()
	}
	if mood != answering {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

func (r *receiver) take(header http.Header, body []byte) {
	var call struct {
		Missed int
		Events []json.RawMessage
	}
	key, _ := standardwebhooks.NewWebhook(pushSecret)
	if err := key.Verify(body, header); err != nil || json.Unmarshal(body, &call) != nil || call.Missed > 0 {
		r.t.Errorf("a bad call (%v): %s", err, body)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range call.Events {
		event := &lineupv1.FeedEvent{}
		switch err := protojson.Unmarshal(text, event); {
		case err != nil:
			r.t.Error(err)
		case int(event.Number) <= len(r.events):
			r.repeats++
		default:
			r.events = append(r.events, event)
		}
	}
}

func (r *receiver) holds(condition func() bool) func() bool {
	return func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return condition()
	}
}

func TestEveryEventIsPushedInOrderThroughFailuresAndAKill(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		r := &receiver{t: t}
		studio := httptest.NewServer(r)
		t.Cleanup(studio.Close)
		secret := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(secret, []byte(pushSecret), 0o600); err != nil {
			t.Fatal(err)
		}
		d := t.Start(rig.Options{Config: config(playlist("duel", duel)) + fmt.Sprintf("push: {url: %q, secret_file: %q, answer_timeout: 10m}", studio.URL, secret)})
		s := newScene(t, d, "duel")
		var lastMatch string
		play := func() {
			winner, loser := "ada"+lastMatch, "bob"+lastMatch
			lastMatch = rig.Play(s.Solos(winner, loser)...).Id
			rig.Call(t, s.RateResult, s.result(lastMatch, winner, loser))
		}
		for _, mood := range []int32{answering, down, failing, stalling} {
			calls := r.calls.Load()
			r.mood.Store(mood)
			play()
			rig.Await(t, "a call", func() bool { return r.calls.Load() > calls })
		}
		play() // Matching goes on while a call hangs.
		d.Process("director").Kill()
		r.mood.Store(answering)
		d.Process("director").Restart()
		play()

		feed, err := s.WatchFeed(s.Patient(), &lineupv1.WatchFeedRequest{})
		s.Must(err)
		var want []*lineupv1.FeedEvent
		for event := (*lineupv1.FeedEvent)(nil); event.GetResult().GetMatchId() != lastMatch; want = append(want, event) {
			event, err = feed.Recv()
			s.Must(err)
			clear(event.GetTicket().GetAssignment().GetJoinTokens())
		}
		rig.Await(t, "the last event", r.holds(func() bool { return len(r.events) >= len(want) }))
		r.mu.Lock()
		defer r.mu.Unlock()
		rig.Equal(t, "the events", r.events[:len(want)], want)
		rig.Equal(t, "some were repeated", r.repeats > 0, true)
	})
}
