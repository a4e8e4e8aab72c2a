package agones_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/agones"
	"github.com/lineup-mm/lineup/director/allocator/allocatortest"
)

// keys are the config's keys for reaching the fake.
func (f *fakeAgones) keys() string {
	return fmt.Sprintf("endpoint: %q, tls: {ca_file: %q, cert_file: %q, key_file: %q, ca_only: true}", f.URL, f.ca.File, f.client.CertFile, f.client.KeyFile)
}

func open(t *testing.T, keys ...string) allocator.Allocator {
	t.Helper()
	config, err := playlist.Parse("c.yaml", fmt.Appendf(nil, `{playlists: [{id: duel, teams: {size: 1}, match_on: [build], maps: [port]}],
  allocator: {type: agones, cache_lag: %s, %s}}`, 2*fakeLag, strings.Join(keys, ", ")))
	must(t, err)
	log, _ := test.NewNullLogger()
	a, err := agones.New(&config.Allocator, log)
	must(t, err)
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func request(key string, attempt int) allocator.Request {
	return allocator.Request{Key: key, Attempt: attempt, MatchID: "match-" + key, Playlist: "duel", Map: "port", MatchOn: texts{"build": "1.2"}}
}

func allocate(t *testing.T, a allocator.Allocator, r allocator.Request) allocator.Server {
	t.Helper()
	server, err := a.Allocate(t.Context(), r)
	must(t, err)
	return server
}

func wantFailure(t *testing.T, a allocator.Allocator, r allocator.Request, kind, text string) {
	t.Helper()
	_, err := a.Allocate(t.Context(), r)
	got := "final"
	if errors.Is(err, allocator.ErrNoneFree) {
		got = "none free"
	} else if errors.Is(err, allocator.ErrTryAgain) {
		got = "try again"
	}
	if err == nil || got != kind || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (%s), want %s with %q", err, got, kind, text)
	}
}

func wantStates(t *testing.T, f *fakeAgones, want ...string) {
	t.Helper()
	if got := f.states(); !slices.Equal(got, want) {
		t.Errorf("the servers are %q, want %q", got, want)
	}
}

func TestContract(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	const servers = 10
	allocatortest.Run(t, func(t *testing.T) allocatortest.Host {
		t.Helper()
		f := newFake(t, slices.Repeat([]string{"duel"}, servers)...)
		return allocatortest.Host{Servers: servers, KeepsReleased: true, TakesSpares: true, New: func() allocator.Allocator { return open(t, f.keys()) }}
	})
}

func TestARetryAfterALostReplyFindsTheSameServer(t *testing.T) {
	for _, director := range []string{"the same", "another"} {
		t.Run("by "+director+" director", func(t *testing.T) {
			f := newFake(t, "duel", "duel")
			a := open(t, f.keys())
			f.upsetNext(loseReply, loseReply)
			wantFailure(t, a, request("k", 1), "try again", "no reply")
			if director == "another" {
				a = open(t, f.keys())
			}
			wantFailure(t, a, request("k", 2), "try again", "no reply")
			if server := allocate(t, a, request("k", 3)); !strings.HasPrefix(server.ID, "gs-0/") {
				t.Errorf("got %+v", server)
			}
			wantStates(t, f, "allocated", "ready")
		})
	}
}

func TestACallThatHangsIsCutOff(t *testing.T) {
	f := newFake(t, "duel")
	f.upsetNext(func(http.ResponseWriter, func()) { <-t.Context().Done() })
	wantFailure(t, open(t, f.keys(), "answer_timeout: 100ms"), request("k", 1), "try again", "deadline")
}

func TestTheServerOfACallThatWasCutOffIsFound(t *testing.T) {
	f := newFake(t, "duel", "duel")
	ctx, cutOff := context.WithCancel(t.Context())
	defer cutOff()
	f.upsetNext(func(_ http.ResponseWriter, work func()) {
		work()
		cutOff()
		<-t.Context().Done()
	})
	a := open(t, f.keys())
	if _, err := a.Allocate(ctx, request("k", 1)); !errors.Is(err, allocator.ErrTryAgain) {
		t.Errorf("got %v", err)
	}
	allocate(t, a, request("k", 2))
	wantStates(t, f, "allocated", "ready")
}

func TestARetryLooksFirstOnlyIfAServerMayHaveBeenTaken(t *testing.T) {
	f := newFake(t, "duel")
	a := open(t, f.keys())
	f.upsetNext(replyWith(429, errorBody(8, "none")), replyWith(409, errorBody(10, "contention")))
	wantFailure(t, a, request("k", 1), "none free", "namespace default")
	wantFailure(t, a, request("k", 2), "try again", "contention")
	first := allocate(t, a, request("k", 3))
	if calls := len(f.requests()); calls != 3 {
		t.Errorf("three attempts made %d calls", calls)
	}

	// Another director's attempt came between this one's two.
	f = newFake(t, "duel", "duel")
	a = open(t, f.keys())
	f.upsetNext(replyWith(429, errorBody(8, "none")))
	wantFailure(t, a, request("k", 1), "none free", "")
	second := allocate(t, open(t, f.keys()), request("k", 2))
	if third := allocate(t, a, request("k", 3)); third != second || first.ID == second.ID {
		t.Errorf("got %+v, %+v and %+v", first, second, third)
	}
}

func TestErrorsAreReadByTheBodysCode(t *testing.T) {
	f := newFake(t)
	a := open(t, f.keys())
	for i, c := range []struct {
		status           int
		body, kind, text string
	}{
		{429, errorBody(8, "none"), "none free", "READY"},
		{503, errorBody(8, "none"), "none free", ""},
		{409, errorBody(10, "contention"), "try again", "contention"},
		{500, errorBody(422, "bad label"), "final", "bad label"},
		{500, errorBody(2, "could not update"), "try again", "could not update"},
		{400, errorBody(3, "bad JSON"), "final", "code 3"},
		{503, errorBody(14, "unavailable"), "try again", "code 14"},
		{429, "a proxy's rate limit", "try again", "429"},
		{502, "<html>", "try again", "502"},
		{403, "<html>", "final", "403"},
		{200, "<html>", "final", "names no game server"},
	} {
		f.upsetNext(replyWith(c.status, c.body))
		wantFailure(t, a, request(fmt.Sprint("k", i), 1), c.kind, c.text)
	}
}

func TestARemappedNoneFreeCode(t *testing.T) {
	f := newFake(t)
	f.with(func() { f.noneFree = 14 })
	a := open(t, f.keys(), "none_free_code: 14")
	wantFailure(t, a, request("k", 1), "none free", "")
	wantFailure(t, a, request("k", 2), "none free", "")
	must(t, a.Release(t.Context(), allocator.Release{Key: "k"}))
}

// takeTwo gives one key two servers, as two first attempts would.
func takeTwo(t *testing.T, f *fakeAgones) [2]allocator.Server {
	t.Helper()
	return [2]allocator.Server{allocate(t, open(t, f.keys()), request("k", 1)), allocate(t, open(t, f.keys()), request("k", 1))}
}

func TestReleasingASpareLeavesTheServerInUse(t *testing.T) {
	for spare := range 2 {
		f := newFake(t, "duel", "duel", "duel")
		a, servers := open(t, f.keys()), takeTwo(t, f)
		want := []string{"allocated", "allocated", "ready"}
		want[spare] = "unused"
		for range 2 {
			must(t, a.Release(t.Context(), allocator.Release{Key: "k", Server: servers[spare]}))
			wantStates(t, f, want...)
		}
		want[1-spare] = "ended"
		must(t, a.Release(t.Context(), allocator.Release{Key: "k", Server: servers[1-spare], Used: true}))
		wantStates(t, f, want...)
	}
}

func TestAMatchThatEndsAtOnceCancelsItsServer(t *testing.T) {
	f := newFake(t, "duel")
	a := open(t, f.keys())
	must(t, a.Release(t.Context(), allocator.Release{Key: "k", Server: allocate(t, a, request("k", 1)), Used: true}))
	wantStates(t, f, "ended")
}

func TestReleasingAKeyCancelsAllThatItTookAndNothingElse(t *testing.T) {
	f := newFake(t, "duel", "duel", "duel", "duel")
	a := open(t, f.keys())
	allocate(t, a, request("other", 1))
	takeTwo(t, f)
	for _, key := range []string{"k", "k", "unknown", "", "not a label"} {
		must(t, a.Release(t.Context(), allocator.Release{Key: key}))
		wantStates(t, f, "allocated", "unused", "unused", "ready")
	}
}

func TestAServerThatIsReusedLosesItsOldMatch(t *testing.T) {
	for _, released := range []bool{true, false} {
		f := newFake(t, "duel")
		a := open(t, f.keys())
		old := allocator.Release{Key: "old", Server: allocate(t, a, request("old", 1))}
		if released {
			must(t, a.Release(t.Context(), old))
		}
		f.with(func() { f.servers[0].allocated, f.servers[0].hiddenUntil = false, time.Time{} }) // the SDK's Ready
		must(t, a.Release(t.Context(), old))
		wantStates(t, f, "ready")
		allocate(t, a, request("new", 1))
		must(t, errors.Join(a.Release(t.Context(), old), a.Release(t.Context(), allocator.Release{Key: "old"})))
		wantStates(t, f, "allocated")
	}
}

func TestAFailedReleaseSaysSo(t *testing.T) {
	f := newFake(t)
	a := open(t, f.keys())
	f.upsetNext(replyWith(409, errorBody(10, "contention")))
	if err := a.Release(t.Context(), allocator.Release{Key: "k", Used: true}); !errors.Is(err, allocator.ErrTryAgain) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := a.Release(ctx, allocator.Release{Key: "k"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEachRegionHasItsOwnCluster(t *testing.T) {
	eu, rest := newFake(t, "a", "eu", "eu"), newFake(t, "a", "a")
	regions := "regions: [{region: eu, selectors: [{agones.dev/fleet: eu}], " + eu.keys() + "}]"
	in := func(region string) allocator.Request {
		r := request("k"+region, 1)
		r.Region = region
		return r
	}
	a := open(t, rest.keys(), regions)
	server := allocate(t, a, in("eu"))
	allocate(t, a, in("us"))
	allocate(t, a, in(""))
	must(t, a.Release(t.Context(), allocator.Release{Key: "keu", Region: "eu", Server: server}))
	wantStates(t, eu, "ready", "unused", "ready")
	wantStates(t, rest, "allocated", "allocated")

	a = open(t, regions)
	wantFailure(t, a, in("us"), "final", `region "us"`)
	must(t, a.Release(t.Context(), allocator.Release{Key: "kus", Region: "us"}))
	allocate(t, a, in(""))
	wantStates(t, eu, "ready", "unused", "allocated")
}

func TestMutualTLS(t *testing.T) {
	f, stranger := newFake(t, "duel"), newFake(t)
	for text, keys := range map[string]string{
		"doesn't contain any IP SANs": strings.Replace(f.keys(), "ca_only: true", "ca_only: false", 1),
		"unknown authority":           strings.Replace(f.keys(), f.ca.File, stranger.ca.File, 1),
		"no reply":                    fmt.Sprintf("endpoint: %q, tls: {ca_file: %q, ca_only: true}", f.URL, f.ca.File),
	} {
		wantFailure(t, open(t, keys), request("k", 1), "try again", text)
	}
	wantStates(t, f, "ready")
}

func TestNewCertificatesAreTakenUp(t *testing.T) {
	f := newFake(t, "duel", "duel")
	a := open(t, f.keys())
	allocate(t, a, request("before", 1))
	mounted := []string{f.ca.File, f.client.CertFile, f.client.KeyFile}
	f.regenerateCertificates(t)
	f.CloseClientConnections()
	wantFailure(t, a, request("k", 1), "try again", "")
	for i, fresh := range []string{f.ca.File, f.client.CertFile, f.client.KeyFile} {
		must(t, os.Rename(fresh, mounted[i]))
	}
	allocate(t, a, request("k", 2))
	wantStates(t, f, "allocated", "allocated")
}
