package storetest_test

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func trusting(ca *tlstest.CA) string { return "tls_ca=" + url.QueryEscape(ca.File) }

func showing(pair tlstest.Pair) string {
	return "&tls_cert=" + url.QueryEscape(pair.CertFile) + "&tls_key=" + url.QueryEscape(pair.KeyFile)
}

func TestTLS(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	ca, stranger := tlstest.NewCA(t), tlstest.NewCA(t)
	server := redistest.Start(t, redistest.TLS(t, ca, "127.0.0.1"))
	misnamed := redistest.Start(t, redistest.TLS(t, ca, "elsewhere.example"))
	known := showing(ca.Issue())

	for _, good := range []string{
		server.URL + "?" + trusting(ca) + known,
		misnamed.URL + "?skip_verify=true&" + trusting(stranger) + known,
	} {
		equal(t, "applied through "+good, commit(t, connect(t, good), appendTo("l", "")), []bool{true})
	}
	for bad, want := range map[string]string{
		server.URL + "?" + trusting(stranger) + known: "unknown authority",
		server.URL + "?" + known:                      "certificate",
		misnamed.URL + "?" + trusting(ca) + known:     "127.0.0.1 because it doesn't contain any IP SANs",
		server.URL + "?" + trusting(ca):               "asks for a client certificate; add tls_cert=FILE&tls_key=FILE",
	} {
		_, err := redisstore.Open(t.Context(), redisstore.Options{URL: bad + "&max_retries=-1"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", bad, err, want)
		}
	}
}

// The nodes give out their IP addresses, whatever the URL calls them.
func TestANodeMayCarryTheURLsHostOrItsOwn(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"localhost", "127.0.0.1"} {
		ca := tlstest.NewCA(t)
		for kind, start := range map[string]func(*testing.T) string{
			"cluster":  func(t *testing.T) string { return redistest.StartCluster(t, redistest.TLS(t, ca, name)).URL },
			"sentinel": func(t *testing.T) string { return redistest.StartSentinel(t, redistest.TLS(t, ca, name)).URL },
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				address := strings.Replace(start(t), "127.0.0.1", "localhost", 1) + "&" + trusting(ca) + showing(ca.Issue())
				s := storetest.Connect(t, redisstore.Options{URL: address})
				for i := range 10 {
					p := s.Partition(strconv.Itoa(i))
					wake := watch(t, p, "k")
					commit(t, p, write("k", store.Absent, "v"))
					await(t, "a commit on any node", wake)
				}
			})
		}
	}
}
