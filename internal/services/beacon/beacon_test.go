package beacon

import (
	"bytes"
	"context"
	"hash/maphash"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/platform/metrics"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dial starts a beacon on one address, and returns a socket that takes answers only from the one that it asks.
func dial(t *testing.T, network string, listen, ask net.IP) *net.UDPConn {
	t.Helper()
	conn, err := net.ListenUDP(network, &net.UDPAddr{IP: listen})
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- New(metrics.New()).ServeUDP(ctx, conn) }()
	client, err := net.DialUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}, &net.UDPAddr{IP: ask, Port: conn.LocalAddr().(*net.UDPAddr).Port})
	check(t, err)
	check(t, client.SetDeadline(time.Now().Add(20*time.Second)))
	t.Cleanup(func() {
		stop()
		check(t, <-done)
		check(t, client.Close())
	})
	return client
}

func wantEcho(t *testing.T, client *net.UDPConn, ping []byte) {
	t.Helper()
	_, err := client.Write(ping)
	check(t, err)
	answer := make([]byte, 1<<16)
	size, err := client.Read(answer)
	if check(t, err); !bytes.Equal(answer[:size], ping) {
		t.Fatalf("%d bytes were answered with %d others", len(ping), size)
	}
}

func TestDatagramsComeBackUnlessTooLarge(t *testing.T) {
	client := dial(t, "udp", net.IPv4(127, 0, 0, 1), net.IPv4(127, 0, 0, 1))
	_, err := client.Write(make([]byte, LargestPing+1))
	check(t, err)
	for _, ping := range [][]byte{[]byte("ping"), {0}, bytes.Repeat([]byte{255}, LargestPing)} {
		wantEcho(t, client, ping)
	}
}

func TestTheAnswerComesFromTheAddressAsked(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address")
	}
	for _, network := range []string{"udp", "udp4"} {
		wantEcho(t, dial(t, network, nil, net.IPv4(127, 0, 0, 2)), []byte("ping"))
	}
}

func TestLoopsEnd(t *testing.T) {
	seen, now := &repeats{seed: maphash.MakeSeed()}, time.Unix(1000, 0)
	from := func(port uint16) netip.AddrPort { return netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), port) }
	for _, port := range []uint16{7, 53, 7770} {
		if got := seen.judge(nil, from(port), 7770, now); got != fromService {
			t.Errorf("a ping from port %d was %s", port, got)
		}
	}
	answers := func(gap time.Duration, ping func(int) []byte) (count int) {
		for ; count < 250; count++ {
			if now = now.Add(gap); seen.judge(ping(count), from(7771), 7770, now) != answered {
				break
			}
		}
		return count
	}
	same := func(int) []byte { return []byte("again") }
	got := [3]int{answers(300*time.Millisecond, same), answers(repeatGap, same), answers(0, func(n int) []byte { return []byte{byte(n)} })}
	if want := [3]int{100, 250, 250}; got != want {
		t.Errorf("a loop, a slow monitor and a counting client got %v answers, not %v", got, want)
	}
}

func TestHTTP(t *testing.T) {
	server := httptest.NewServer(New(metrics.New()))
	defer server.Close()
	for _, c := range []struct {
		method, body string
		status       int
		answer       string
	}{
		{"GET", "", 200, ""}, {"POST", "<b>ping", 200, "<b>ping"}, {"OPTIONS", "", 204, ""}, {"POST", strings.Repeat("x", LargestPing+1), 413, ""},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, server.URL+"/?n=1", strings.NewReader(c.body))
		check(t, err)
		reply, err := server.Client().Do(request)
		check(t, err)
		answer, err := io.ReadAll(reply.Body)
		check(t, err)
		check(t, reply.Body.Close())
		h := reply.Header
		if reply.StatusCode != c.status || string(answer) != c.answer || reply.Close != (c.status == 413) || strings.Contains(h.Get("Content-Type"), "html") ||
			h.Get("Access-Control-Allow-Origin") != "*" || h.Get("Timing-Allow-Origin") != "*" || h.Get("Cache-Control") != "no-store" {
			t.Errorf("%s of %d bytes: %d %v %q", c.method, len(c.body), reply.StatusCode, h, answer)
		}
	}
}
