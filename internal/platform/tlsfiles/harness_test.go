package tlsfiles_test

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	logtest "github.com/sirupsen/logrus/hooks/test"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

type options = tlsfiles.ClientOptions

func quiet() tlsfiles.Option {
	logger, _ := logtest.NewNullLogger()
	return tlsfiles.WithLog(logger)
}

func server(t *testing.T, pair tlstest.Pair, clientCA string) *tls.Config {
	t.Helper()
	config, err := tlsfiles.Server(pair.CertFile, pair.KeyFile, clientCA, quiet())
	must(t, err)
	return config
}

func client(t *testing.T, o options) *tls.Config {
	t.Helper()
	config, err := tlsfiles.Client(o, quiet())
	must(t, err)
	return config
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

// serveHTTP returns the address of a server on loopback that answers with the request's protocol.
func serveHTTP(t *testing.T, config *tls.Config) string {
	t.Helper()
	listener := listen(t)
	s := &http.Server{
		TLSConfig: config,
		ErrorLog:  log.New(io.Discard, "", 0),
		Handler:   http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }),
	}
	go func() { _ = s.ServeTLS(listener, "", "") }()
	t.Cleanup(func() { _ = s.Close() })
	return listener.Addr().String()
}

func byName(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

// get makes a new connection, and returns the answer or else the error's text.
func get(t *testing.T, config *tls.Config, address string, http2 bool) string {
	t.Helper()
	transport := &http.Transport{TLSClientConfig: config.Clone(), ForceAttemptHTTP2: http2, DisableKeepAlives: true}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address, nil)
	must(t, err)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "refused: " + err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

const accepted, refused = "HTTP/1.1", "refused: "

func expect(t *testing.T, config *tls.Config, address, want string) {
	t.Helper()
	if got := get(t, config, address, false); !strings.Contains(got, want) || (want == accepted && got != want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func newFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	write(t, path, text)
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
