// Package tlstest makes a CA and its certificates in a test's temporary folder.
package tlstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// CA issues certificates.
type CA struct {
	// File holds the root certificate, which peers must trust.
	File string

	t     testing.TB
	root  *x509.Certificate
	own   tls.Certificate
	chain [][]byte // the intermediates that follow each certificate issued
}

// Pair is a certificate and its key.
type Pair struct {
	CertFile, KeyFile string
	// Certificate is what the files hold, for a tls.Config that the test makes itself.
	Certificate tls.Certificate
}

// NewCA returns a root that has nothing to do with any other.
func NewCA(tb testing.TB) *CA {
	tb.Helper()
	ca := &CA{t: tb}
	pair := ca.Sign(authority())
	ca.File, ca.root, ca.own = pair.CertFile, pair.Certificate.Leaf, pair.Certificate
	return ca
}

// Intermediate returns a CA under the same root. Its certificates' files hold the whole chain.
func (ca *CA) Intermediate() *CA {
	ca.t.Helper()
	own := ca.Sign(authority()).Certificate
	return &CA{File: ca.File, t: ca.t, root: ca.root, own: own, chain: own.Certificate}
}

func authority() x509.Certificate {
	return x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
}

// Pool returns the root alone.
func (ca *CA) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(ca.root)
	return pool
}

// Issue returns a pair for a server or a client with these names and IP addresses. With none, it has no SAN.
func (ca *CA) Issue(hosts ...string) Pair {
	ca.t.Helper()
	template := x509.Certificate{
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return ca.Sign(template)
}

// Sign returns a pair made from any template. It is good for a day unless the template sets NotAfter.
func (ca *CA) Sign(template x509.Certificate) Pair {
	ca.t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ca.must(err)
	template.Subject = pkix.Name{CommonName: "test " + rand.Text()}
	if template.NotAfter.IsZero() {
		template.NotAfter = time.Now().Add(24 * time.Hour)
	}
	template.NotBefore = template.NotAfter.Add(-48 * time.Hour)
	parent, signer := ca.own.Leaf, ca.own.PrivateKey
	if parent == nil {
		parent, signer = &template, key
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &template, parent, key.Public(), signer)
	ca.must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	ca.must(err)

	folder := ca.t.TempDir()
	pair := Pair{CertFile: filepath.Join(folder, "tls.crt"), KeyFile: filepath.Join(folder, "tls.key")}
	ca.write(pair.CertFile, "CERTIFICATE", append([][]byte{leaf}, ca.chain...)...)
	ca.write(pair.KeyFile, "PRIVATE KEY", private)
	pair.Certificate, err = tls.LoadX509KeyPair(pair.CertFile, pair.KeyFile)
	ca.must(err)
	return pair
}

func (ca *CA) write(path, kind string, blocks ...[]byte) {
	ca.t.Helper()
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: block})...)
	}
	ca.must(os.WriteFile(path, text, 0o600))
}

func (ca *CA) must(err error) {
	ca.t.Helper()
	if err != nil {
		ca.t.Fatal(err)
	}
}
