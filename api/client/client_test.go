package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

func agree(*fake, call) error { return nil }

func TestQueueRetriesWithOneRequestID(t *testing.T) {
	f := startFake(t, nil, func(f *fake, c call) error {
		switch c.attempt {
		case 0:
			return f.cut()
		case 1:
			return refuse(codes.Aborted, "PARTY_CHANGED")
		}
		return nil
	})
	c, request := f.connect(t, Options{}), &lineupv1.CreateTicketRequest{Playlists: []string{"duel"}}
	for _, r := range []*lineupv1.CreateTicketRequest{request, request, {Playlists: []string{"duel"}, RequestId: "mine"}} {
		if ticket, err := c.Queue(t.Context(), r); err != nil || !slices.Equal(ticket.Playlists, r.Playlists) {
			t.Fatalf("got %v, %v", ticket, err)
		}
	}
	var ids []string
	for _, call := range f.seen() {
		ids = append(ids, call.requestID)
	}
	if len(ids) != 5 || ids[0] == "" || ids[1] != ids[0] || ids[2] != ids[0] || ids[3] == ids[0] || ids[4] != "mine" {
		t.Errorf("got the request ids %q, want one id three times, a new one, and the caller's", ids)
	}
}

func TestRefusalsCanBeRead(t *testing.T) {
	f := startFake(t, nil, func(*fake, call) error { return refuse(codes.FailedPrecondition, "COOLDOWN").With("until", "noon") })
	_, err := f.connect(t, Options{}).Queue(t.Context(), nil)
	err = fmt.Errorf("wrapped: %w", err)
	if Reason(err) != "COOLDOWN" || Metadata(err)["until"] != "noon" || len(f.seen()) != 1 {
		t.Errorf("got %q, %v after %d attempts", Reason(err), Metadata(err), len(f.seen()))
	}
	for _, other := range []error{nil, context.Canceled} {
		if Reason(other) != "" || Metadata(other) != nil {
			t.Errorf("%v reads as a refusal", other)
		}
	}
}

func TestQueueHeedsRetryAfterAndSaysWhyItGaveUp(t *testing.T) {
	f := startFake(t, nil, func(*fake, call) error {
		return refuse(codes.ResourceExhausted, "RATE_LIMITED").With("retry_after", "30")
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var paused time.Duration
	_, err := f.connect(t, Options{OnRetry: func(_ error, pause time.Duration) { paused = pause; cancel() }}).Queue(ctx, nil)
	if paused < 30*time.Second || !errors.Is(err, context.Canceled) || Reason(err) != "RATE_LIMITED" {
		t.Errorf("got %v, with a pause of %v", err, paused)
	}
}

func TestCredentialIsAskedForAtEachReconnect(t *testing.T) {
	f := startFake(t, nil, func(_ *fake, c call) error {
		if c.attempt == 0 {
			return apierror.Unavailable.Errorf("stopping")
		}
		return refuse(codes.Unauthenticated, "TOKEN_EXPIRED")
	})
	asked := 0
	c := f.connect(t, Options{CredentialFunc: func(context.Context) (string, error) {
		if asked++; asked == 2 {
			return "", errors.New("the login service is down too")
		}
		return fmt.Sprint("token", asked), nil
	}})
	_, err := collect(c.WatchTicket(t.Context(), "id", 0))
	var sent []string
	for _, call := range f.seen() {
		sent = append(sent, call.authorization)
	}
	if want := []string{"Bearer token1", "Bearer token3", "Bearer token4"}; !slices.Equal(sent, want) || Reason(err) != "TOKEN_EXPIRED" {
		t.Errorf("sent %q and got %v; want %q, and an end at the second expired token", sent, err, want)
	}
}

func TestCredentialAsPeopleSaveIt(t *testing.T) {
	for credential, want := range map[string]string{"": "", "key": "Bearer key", "\ufeffkey\r\n": "Bearer key"} {
		f := startFake(t, nil, agree)
		_, err := f.connect(t, Options{Credential: credential}).Matchmaking.CreateTicket(t.Context(), &lineupv1.CreateTicketRequest{})
		if err != nil || f.seen()[0].authorization != want {
			t.Errorf("%q: got %v, %v; want %q", credential, f.seen(), err, want)
		}
	}
	_, err := startFake(t, nil, agree).connect(t, Options{Credential: "hush\nhush"}).Queue(t.Context(), nil)
	if !errors.Is(err, errBadCredential) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestTLS(t *testing.T) {
	// It is here only for its certificate.
	holder := httptest.NewTLSServer(nil)
	holder.Close()
	f := startFake(t, &tls.Config{Certificates: holder.TLS.Certificates}, agree)
	trusting := holder.Client().Transport.(*http.Transport).TLSClientConfig
	for config, works := range map[*tls.Config]bool{trusting: true, {}: false, nil: false} {
		_, err := f.connect(t, Options{TLS: config}).Matchmaking.CreateTicket(t.Context(), &lineupv1.CreateTicketRequest{})
		if (err == nil) != works {
			t.Errorf("got %v, want success: %t", err, works)
		}
	}
}

func TestNewRefusesMistakes(t *testing.T) {
	both := Options{Credential: "key", CredentialFunc: func(context.Context) (string, error) { return "", nil }}
	if _, err := New("127.0.0.1:9090", both); err == nil || !strings.Contains(err.Error(), "not both") {
		t.Errorf("two credentials: got %v", err)
	}
	for _, address := range []string{"", "http://127.0.0.1:8080", "https://127.0.0.1"} {
		if _, err := New(address, Options{}); err == nil || !strings.Contains(err.Error(), "gRPC host:port") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
