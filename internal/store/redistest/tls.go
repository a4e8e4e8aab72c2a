package redistest

import (
	"crypto/tls"
	"strconv"
	"testing"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

// TLS makes a server speak only TLS, with a certificate for one host. As by Redis's default, it asks clients for
// one from the same CA. It skips the test without a real redis-server.
func TLS(tb testing.TB, ca *tlstest.CA, host string) Option {
	tb.Helper()
	RequireReal(tb)
	pair := ca.Issue(host)
	files := Config("tls-cluster yes", "tls-replication yes", "tls-ca-cert-file "+strconv.Quote(ca.File),
		"tls-cert-file "+strconv.Quote(pair.CertFile), "tls-key-file "+strconv.Quote(pair.KeyFile))
	return func(s *settings) {
		files(s)
		s.clientTLS = &tls.Config{RootCAs: ca.Pool(), ServerName: host, Certificates: []tls.Certificate{pair.Certificate}}
	}
}

func (s settings) scheme() string {
	if s.clientTLS != nil {
		return "rediss"
	}
	return "redis"
}

// listen returns the lines of redis.conf that open a port.
func (s settings) listen(port int) []string {
	if s.clientTLS != nil {
		return []string{"port 0", "tls-port " + strconv.Itoa(port)}
	}
	return []string{"port " + strconv.Itoa(port)}
}
