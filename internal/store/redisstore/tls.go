package redisstore

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
)

// dialTimeout is go-redis's default, which it does not apply to a dialler that it is given.
const dialTimeout = 5 * time.Second

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// takeTLSOptions removes the options that name TLS files, which go-redis does not know, and loads those files.
// It returns nil for a URL without TLS.
func takeTLSOptions(from *url.URL, log logrus.FieldLogger) (*tls.Config, error) {
	query := from.Query()
	take := func(option string) string {
		defer query.Del(option)
		return query.Get(option)
	}
	files := tlsfiles.ClientOptions{CAFile: take("tls_ca"), CertFile: take("tls_cert"), KeyFile: take("tls_key")}
	from.RawQuery = query.Encode()
	switch {
	case from.Scheme == "rediss":
		return tlsfiles.Client(files, tlsfiles.WithLog(log))
	case files != tlsfiles.ClientOptions{}:
		return nil, errors.New("its scheme has no TLS; write rediss in place of redis")
	default:
		return nil, nil
	}
}

// noticeRequests reports whether a server has asked for a certificate that the settings lack.
// The refusal itself comes after the handshake, and may show only as a broken connection.
func noticeRequests(files *tls.Config) (asked func() bool) {
	var noticed atomic.Bool
	if files != nil && files.GetClientCertificate == nil {
		files.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			noticed.Store(true)
			return &tls.Certificate{}, nil
		}
	}
	return noticed.Load
}

// tlsDialer joins the files' settings to those that go-redis read from the URL. Without TLS it is nil, for go-redis's own.
//
// A node's certificate may have the URL's host or the node's own. Hosted clusters give out IP addresses
// under one name, while a cluster with a CA of its own tends to have a certificate for each node.
func tlsDialer(files, fromURL *tls.Config, timeout time.Duration) dialer {
	if files == nil {
		return nil
	}
	if fromURL.InsecureSkipVerify {
		files.InsecureSkipVerify, files.VerifyConnection = true, nil
	}
	dialAs := func(name string) dialer {
		config := tlsfiles.For(files, name).Clone()
		config.ServerName = name
		return redis.NewDialer(&redis.Options{TLSConfig: config, DialTimeout: cmp.Or(timeout, dialTimeout)})
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		name := cmp.Or(fromURL.ServerName, host)
		conn, err := dialAs(name)(ctx, network, address)
		if _, misnamed := errors.AsType[x509.HostnameError](err); misnamed && name != host {
			return dialAs(host)(ctx, network, address)
		}
		return conn, err
	}
}
