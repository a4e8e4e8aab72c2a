package auth

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"
	"go.uber.org/goleak"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// Every secret holds the word "hush", which no log line or error may.
const (
	keyA    = "hush-aaaaaaaaaaa"
	keyB    = "hush-bbbbbbbbbbbbbbbb"
	keyC    = "hush.cccccccc.cccccccc" // shaped like a JWT
	secretA = "hush-aaaaaaaaaaaaaaaaaaaaaaaaaaa"
	secretB = "hush, a passphrase with spaces, and longer"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// harness is a running Authenticator on a fake clock.
type harness struct {
	*Authenticator
	t     *testing.T
	clock *clockwork.FakeClock
	logs  *logtest.Hook
}

func start(t *testing.T, options Options) *harness {
	t.Helper()
	log, logs := logtest.NewNullLogger()
	h := &harness{t: t, clock: clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), logs: logs}
	options.Clock = h.clock
	var err error
	if h.Authenticator, err = New(t.Context(), options, log); err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- h.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
		if all := h.logged(logrus.TraceLevel); strings.Contains(all, "hush") {
			t.Errorf("the log shows a secret:\n%s", all)
		}
	})
	return h
}

// logged returns the lines of this level and the graver ones.
func (h *harness) logged(level logrus.Level) string {
	var all strings.Builder
	for _, entry := range h.logs.AllEntries() {
		if line, _ := entry.String(); entry.Level <= level {
			all.WriteString(line)
		}
	}
	return all.String()
}

func (h *harness) awaitTimer() {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(h.t.Context(), 10*time.Second)
	defer cancel()
	if err := h.clock.BlockUntilContext(ctx, 1); err != nil {
		h.t.Fatal("nothing waits on the clock")
	}
}

// pass moves the clock, and waits until the one follower has done what that caused.
func (h *harness) pass(d time.Duration) {
	h.t.Helper()
	h.awaitTimer()
	h.clock.Advance(d)
	h.awaitTimer()
}

func (h *harness) accepts(credential string, role Role) Caller {
	h.t.Helper()
	caller, err := h.Identify(h.t.Context(), "Bearer "+credential)
	if err != nil || caller.Role != role {
		h.t.Fatalf("got %+v, %v; want role %v", caller, err, role)
	}
	return caller
}

func (h *harness) refuses(credential string, kind apierror.Kind, words string) {
	h.t.Helper()
	caller, err := h.Identify(h.t.Context(), "Bearer "+credential)
	if !kind.Matches(err) || !strings.Contains(err.Error(), words) || caller != (Caller{}) {
		h.t.Fatalf("got %+v, %#v; want %s with %q", caller, err, kind.Reason, words)
	}
	if strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), credential) {
		h.t.Errorf("the refusal repeats the credential: %v", err)
	}
}

func (h *harness) claims() jwt.MapClaims {
	return jwt.MapClaims{"sub": "ada", "iss": "lineup", "aud": "lineup", "exp": h.clock.Now().Add(time.Hour).Unix()}
}

func sign[Key any](t *testing.T, token *jwt.Token, key Key) string {
	t.Helper()
	signed, err := token.SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func (h *harness) signedWith(secret string) string {
	h.t.Helper()
	return sign(h.t, jwt.NewWithClaims(jwt.SigningMethodHS256, h.claims()), []byte(secret))
}

func values(secrets ...string) Secrets { return Secrets{Values: secrets} }

func newFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys")
	write(t, path, text)
	return path
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
