package webhook_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/allocatortest"
	"github.com/lineup-mm/lineup/director/allocator/webhook"
)

func handlerFor(t *testing.T, a allocator.Allocator, secrets ...string) http.HandlerFunc {
	t.Helper()
	handler, err := webhook.Handler(a, secrets...)
	must(t, err)
	return handler.ServeHTTP
}

// rack has three servers, and notes its calls.
type rack struct {
	mutex    sync.Mutex
	keys     [3]string
	fault    error
	requests []allocator.Request
	releases []allocator.Release
}

func (r *rack) Allocate(_ context.Context, request allocator.Request) (allocator.Server, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.requests = append(r.requests, request)
	for _, key := range []string{request.Key, ""} {
		if at := slices.Index(r.keys[:], key); at >= 0 {
			r.keys[at] = request.Key
			return allocator.Server{ID: strconv.Itoa(at), Connection: fmt.Sprint("game:777", at)}, r.fault
		}
	}
	return allocator.Server{}, allocator.ErrNoneFree
}

func (r *rack) Release(_ context.Context, release allocator.Release) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.releases = append(r.releases, release)
	if at := slices.Index(r.keys[:], release.Key); at >= 0 {
		r.keys[at] = ""
	}
	return r.fault
}

func TestContract(t *testing.T) {
	allocatortest.Run(t, func(t *testing.T) allocatortest.Host {
		t.Helper()
		spec := specFor(t, serve(t, handlerFor(t, &rack{}, secret)), secret)
		return allocatortest.Host{Servers: 3, New: func() allocator.Allocator { return open(t, spec) }}
	})
}

func TestCallsAndErrorsCrossTheWireWhole(t *testing.T) {
	for fault, want := range map[error]string{
		nil:                         "found",
		allocator.ErrNoneFree:       "none free",
		allocator.ErrTryAgain:       "try again",
		context.DeadlineExceeded:    "try again",
		errors.New("unknown build"): "final",
	} {
		host := &rack{fault: fault}
		a := open(t, specFor(t, serve(t, handlerFor(t, host, secret)), secret))
		if _, err := a.Allocate(t.Context(), duel); kindOf(err) != want || err != nil && !strings.Contains(err.Error(), fault.Error()) {
			t.Errorf("%v came out as %v", fault, err)
		}
		if err := a.Release(t.Context(), duelRelease); (err == nil) != (fault == nil) {
			t.Errorf("a release's %v came out as %v", fault, err)
		}
		if diff := cmp.Diff([]allocator.Request{duel}, host.requests) + cmp.Diff([]allocator.Release{duelRelease}, host.releases); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheHandlerTakesOnlySoundCalls(t *testing.T) {
	const sound = `{"type": "allocate", "key": "k"}`
	for name, c := range map[string]struct {
		method, body, signed string
		age                  time.Duration
		want                 int
	}{
		"sound":        {"POST", sound, sound, 4 * time.Minute, 200},
		"old":          {"POST", sound, sound, 6 * time.Minute, 401},
		"altered":      {"POST", sound, sound + " ", 0, 401},
		"GET":          {"GET", sound, sound, 0, 405},
		"too large":    {"POST", sound + strings.Repeat(" ", 16<<20), "", 0, 413},
		"not JSON":     {"POST", "<", "<", 0, 400},
		"no key":       {"POST", `{"type": "allocate"}`, `{"type": "allocate"}`, 0, 400},
		"unknown type": {"POST", `{"type": "x", "key": "k"}`, `{"type": "x", "key": "k"}`, 0, 400},
	} {
		timestamp := strconv.FormatInt(time.Now().Add(-c.age).Unix(), 10)
		request := httptest.NewRequestWithContext(t.Context(), c.method, "/", strings.NewReader(c.body))
		request.Header = http.Header{"Webhook-Id": {"id"}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {signature("id", timestamp, c.signed)}}
		host, reply := &rack{}, httptest.NewRecorder()
		handlerFor(t, host, otherSecret, secret)(reply, request)
		if reply.Code != c.want || (len(host.requests) > 0) != (c.want == 200) {
			t.Errorf("%s: got %d %s after %d allocations", name, reply.Code, reply.Body, len(host.requests))
		}
	}
	if _, err := webhook.Handler(rooms{}, ""); err == nil {
		t.Error("a handler was made with no secret")
	}
}
