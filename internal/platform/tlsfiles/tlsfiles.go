// Package tlsfiles makes TLS settings from PEM files, and keeps them in step with those files.
// A change applies from the next handshake. Files that are missing, half written or mismatched leave the old ones in use.
// The settings suit gRPC and net/http alike.
package tlsfiles

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"github.com/sirupsen/logrus"
)

// Option changes a default of Server or Client.
type Option func(*settings)

type settings struct{ log logrus.FieldLogger }

// WithLog says where reloads and their failures are reported. The default, also for nil, is logrus's standard logger.
func WithLog(log logrus.FieldLogger) Option {
	return func(s *settings) {
		if log != nil {
			s.log = log
		}
	}
}

func apply(options []Option) settings {
	s := settings{log: logrus.StandardLogger()}
	for _, option := range options {
		option(&s)
	}
	return s
}

// Server returns a listener's settings. With a clientCAFile, every client must show a certificate from one of its CAs.
func Server(certFile, keyFile, clientCAFile string, options ...Option) (*tls.Config, error) {
	log := apply(options).log
	pair, err := followPair(certFile, keyFile, log)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair.get(), nil },
	}
	if clientCAFile == "" {
		return config, nil
	}
	roots, err := followCAs(clientCAFile, log)
	if err != nil {
		return nil, err
	}
	// ClientCAs cannot change, so the check is ours. VerifyConnection also sees resumed sessions.
	config.ClientAuth = tls.RequireAnyClientCert
	config.VerifyConnection = func(state tls.ConnectionState) error {
		return verify(state.PeerCertificates, roots.get(), x509.ExtKeyUsageClientAuth, "")
	}
	return config, nil
}

// ClientOptions says whom a client trusts and what it shows. The zero value trusts the system's CAs and shows nothing.
type ClientOptions struct {
	// CAFile takes the place of the system's CAs.
	CAFile string
	// CertFile and KeyFile are for servers that ask for a certificate.
	CertFile, KeyFile string
	// ServerName is the name or IP address that the server's certificate must have, if not the one dialled.
	ServerName string
	// CAOnly accepts any server certificate from CAFile's CAs, whatever its name. Agones's default one has no name.
	CAOnly bool
}

// Client returns a dialler's settings.
//
// Pass them through [For] wherever the address may be an IP address. A CA that can change needs a check of our own,
// and crypto/tls tells such a check the name that was dialled but never the IP address. Rather than skip the check,
// these settings refuse an IP address that they know from neither For nor ServerName.
func Client(client ClientOptions, options ...Option) (*tls.Config, error) {
	log := apply(options).log
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: client.ServerName}
	if client.CertFile != "" || client.KeyFile != "" {
		pair, err := followPair(client.CertFile, client.KeyFile, log)
		if err != nil {
			return nil, err
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return pair.get(), nil }
	}
	if client.CAFile == "" {
		if client.CAOnly {
			return nil, errors.New("checking only the CA needs a CA file: anybody can get a certificate from the system's CAs")
		}
		return config, nil
	}
	roots, err := followCAs(client.CAFile, log)
	if err != nil {
		return nil, err
	}
	config.InsecureSkipVerify = true // RootCAs cannot change, so VerifyConnection does the whole check.
	config.VerifyConnection = func(state tls.ConnectionState) error {
		name := cmp.Or(client.ServerName, state.ServerName)
		if client.CAOnly {
			name = ""
		} else if name == "" {
			return errors.New("tls: the server was dialled by IP address; set the server name to that address, or dial a host name")
		}
		return verify(state.PeerCertificates, roots.get(), x509.ExtKeyUsageServerAuth, name)
	}
	return config, nil
}

// For returns a client's settings for dialling one address: a host, host:port or gRPC target.
// Nil stays nil, and settings that need no help come back as they are.
func For(config *tls.Config, address string) *tls.Config {
	host := address[strings.LastIndex(address, "/")+1:]
	if withoutPort, _, err := net.SplitHostPort(host); err == nil {
		host = withoutPort
	}
	host, _, _ = strings.Cut(strings.Trim(host, "[]"), "%")
	if config == nil || config.VerifyConnection == nil || net.ParseIP(host) == nil {
		return config
	}
	bound := config.Clone()
	bound.VerifyConnection = func(state tls.ConnectionState) error {
		state.ServerName = cmp.Or(state.ServerName, host)
		return config.VerifyConnection(state)
	}
	return bound
}

// verify does what crypto/tls would. An empty name is not checked.
func verify(chain []*x509.Certificate, roots *x509.CertPool, usage x509.ExtKeyUsage, name string) error {
	if len(chain) == 0 {
		return errors.New("tls: the peer showed no certificate")
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	options := x509.VerifyOptions{Roots: roots, Intermediates: intermediates, DNSName: name, KeyUsages: []x509.ExtKeyUsage{usage}}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
