package tlsfiles_test

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

func TestOneConfigServesHTTPAndGRPC(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair := ca.Intermediate().Issue("localhost", "127.0.0.1")
	listening := server(t, pair, ca.File)
	dialling := client(t, options{CAFile: ca.File, CertFile: pair.CertFile, KeyFile: pair.KeyFile})

	s, listener := grpc.NewServer(grpc.Creds(credentials.NewTLS(listening))), listen(t)
	grpc_health_v1.RegisterHealthServer(s, health.NewServer())
	go func() { _ = s.Serve(listener) }()
	defer s.Stop()
	for _, address := range []string{listener.Addr().String(), byName(listener.Addr().String())} {
		conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(credentials.NewTLS(tlsfiles.For(dialling, address))))
		must(t, err)
		_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		must(t, conn.Close())
		must(t, err)
	}

	address := byName(serveHTTP(t, listening))
	expect(t, dialling, address, accepted)
	if got := get(t, dialling, address, true); got != "HTTP/2.0" {
		t.Errorf("got %q over HTTP/2", got)
	}
	expect(t, &tls.Config{RootCAs: ca.Pool(), MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}, address, "protocol version")
}

func TestTheClientChecksTheServer(t *testing.T) {
	ca, other := tlstest.NewCA(t), tlstest.NewCA(t)
	trust, caOnly := options{CAFile: ca.File}, options{CAFile: ca.File, CAOnly: true}
	named := func(name string) options { return options{CAFile: ca.File, ServerName: name} }
	for name, test := range map[string]struct {
		pair         tlstest.Pair
		client       options
		byName, byIP string
	}{
		"name":            {ca.Issue("localhost"), trust, accepted, "IP SANs"},
		"address":         {ca.Issue("127.0.0.1"), trust, "wanted to match localhost", accepted},
		"others'":         {ca.Issue("a.test", "127.0.0.2"), trust, "not localhost", "not 127.0.0.1"},
		"given name":      {ca.Issue("a.test"), named("a.test"), accepted, accepted},
		"given address":   {ca.Issue("127.0.0.2"), named("127.0.0.2"), accepted, accepted},
		"not as given":    {ca.Issue("localhost", "127.0.0.1"), named("127.0.0.2"), "not 127.0.0.2", "not 127.0.0.2"},
		"no SAN":          {ca.Issue(), trust, "x509", "x509"},
		"no SAN, CA only": {ca.Issue(), caOnly, accepted, accepted},
		"other CA":        {other.Issue("localhost", "127.0.0.1"), trust, "unknown authority", "unknown authority"},
		"other CA only":   {other.Issue(), caOnly, "unknown authority", "unknown authority"},
		"system CAs":      {ca.Issue("localhost", "127.0.0.1"), options{}, "x509", "x509"},
		"expired":         {ca.Sign(x509.Certificate{NotAfter: time.Now().Add(-time.Hour)}), caOnly, "expired", "expired"},
		"a client's":      {ca.Sign(x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}), caOnly, "usage", "usage"},
	} {
		t.Run(name, func(t *testing.T) {
			address, config := serveHTTP(t, server(t, test.pair, "")), client(t, test.client)
			expect(t, config, byName(address), test.byName)
			expect(t, tlsfiles.For(config, address), address, test.byIP)
		})
	}
}

func TestAnAddressIsNeverLeftUnchecked(t *testing.T) {
	ca := tlstest.NewCA(t)
	config := client(t, options{CAFile: ca.File})
	expect(t, config, serveHTTP(t, server(t, ca.Issue("a.test"), "")), "dialled by IP address")

	state := tls.ConnectionState{PeerCertificates: []*x509.Certificate{ca.Issue("127.0.0.1", "::1").Certificate.Leaf}}
	for _, address := range []string{"127.0.0.1", "127.0.0.1:1", "dns:///127.0.0.1:1", "::1", "[::1]", "[::1]:1", "[::1%lo]:1"} {
		if err := tlsfiles.For(config, address).VerifyConnection(state); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	if tlsfiles.For(nil, "127.0.0.1:1") != nil {
		t.Error("TLS came on")
	}
}

func TestTheServerChecksTheClient(t *testing.T) {
	ca, clients := tlstest.NewCA(t), tlstest.NewCA(t)
	address := byName(serveHTTP(t, server(t, ca.Issue("localhost"), clients.File)))
	showing := func(pair tlstest.Pair) *tls.Config {
		return client(t, options{CAFile: ca.File, CertFile: pair.CertFile, KeyFile: pair.KeyFile})
	}
	expect(t, showing(clients.Issue()), address, accepted)
	expect(t, showing(tlstest.Pair{}), address, refused)
	expect(t, showing(ca.Issue()), address, refused)
	expect(t, showing(clients.Sign(x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}})), address, refused)
}
