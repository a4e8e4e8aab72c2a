package tlsfiles

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"

	"github.com/sirupsen/logrus"
)

func followPair(certFile, keyFile string, log logrus.FieldLogger) (*followed[*tls.Certificate], error) {
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both a certificate file and its key file")
	}
	return follow(log, func(texts [][]byte) (*tls.Certificate, error) {
		chain, key := tidy(texts[0]), tidy(texts[1])
		if _, err := parseCertificates(certFile, chain); err != nil {
			return nil, err
		}
		if encrypted.Match(key) {
			return nil, fmt.Errorf("the key in %s has a passphrase; remove it with 'openssl pkey'", keyFile)
		}
		pair, err := tls.X509KeyPair(chain, key)
		if err != nil {
			return nil, fmt.Errorf("certificate %s with key %s: %w", certFile, keyFile, err)
		}
		return &pair, nil
	}, certFile, keyFile)
}

func followCAs(path string, log logrus.FieldLogger) (*followed[*x509.CertPool], error) {
	return follow(log, func(texts [][]byte) (*x509.CertPool, error) {
		certificates, err := parseCertificates(path, tidy(texts[0]))
		if err != nil {
			return nil, err
		}
		pool := x509.NewCertPool()
		for _, certificate := range certificates {
			pool.AddCert(certificate)
		}
		return pool, nil
	}, path)
}

var (
	encrypted = regexp.MustCompile(`BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED`)
	margin    = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]+`)
)

// tidy mends what copying and joining files leave, and encoding/pem would skip in silence:
// indentation, byte order marks, and a block that starts on the line where another ends.
func tidy(text []byte) []byte {
	return margin.ReplaceAll(bytes.ReplaceAll(text, []byte("-----BEGIN"), []byte("\n-----BEGIN")), nil)
}

// parseCertificates is strict, so that a chain or a bundle that is cut short is not taken for a shorter one.
func parseCertificates(path string, text []byte) ([]*x509.Certificate, error) {
	var certificates []*x509.Certificate
	blocks := 0
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if blocks++; block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("certificate %d of %s: %w", len(certificates)+1, path, err)
		}
		certificates = append(certificates, certificate)
	}
	switch {
	case blocks != bytes.Count(text, []byte("-----BEGIN")):
		return nil, fmt.Errorf("%s has a PEM block that is damaged or cut short", path)
	case len(certificates) == 0:
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return certificates, nil
}
