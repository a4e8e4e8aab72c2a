package cli

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	logtest "github.com/sirupsen/logrus/hooks/test"
)

func TestABeaconAnswersUDPAndHTTPOnOnePort(t *testing.T) {
	log, logged := logtest.NewNullLogger()
	p := newProcess(log)
	defer p.stop()
	if err := p.startBeacon("--listen", anyLoopbackPort, nil); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ network, question, answer string }{
		{"udp", "ping", "ping"},
		{"tcp", "GET / HTTP/1.1\r\nHost: beacon\r\n\r\n", "Timing-Allow-Origin: *"},
		{"tcp", "GET /readyz HTTP/1.1\r\nHost: beacon\r\n\r\n", "\r\n\r\nok"},
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), c.network, logged.LastEntry().Data["address"].(string))
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
		_, _ = io.WriteString(conn, c.question)
		answer := make([]byte, 1024)
		if size, err := conn.Read(answer); !strings.Contains(string(answer[:size]), c.answer) {
			t.Errorf("%q was answered with %q, %v", c.question, answer[:size], err)
		}
		_ = conn.Close()
	}
}
