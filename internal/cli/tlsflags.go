package cli

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
)

// tlsFlags holds the TLS settings. Each method that returns a config returns nil when that TLS is off.
type tlsFlags struct {
	// log hears of reloads. If it is nil, logrus's standard logger does.
	log logrus.FieldLogger

	publicPair, internalPair pairFlags
	internalCA               string
	requireClient            bool
}

// register adds the flags for traffic between the services and Open Match.
func (f *tlsFlags) register(flags *pflag.FlagSet) {
	f.internalPair.register(flags, "internal-tls", "shown to other services and Open Match; turns on TLS between them")
	flags.StringVar(&f.internalCA, "internal-tls-ca", "",
		"PEM `file` of the CAs that vouch for other services and Open Match; turns on TLS to them")
	flags.BoolVar(&f.requireClient, "internal-tls-require-client", false,
		"refuse callers without a certificate from --internal-tls-ca; Open Match's core has none")
}

// registerPublic adds the flags for the frontend's listeners.
func (f *tlsFlags) registerPublic(flags *pflag.FlagSet) {
	f.publicPair.register(flags, "tls", "shown to players and game servers; turns on TLS for HTTP and gRPC")
}

func (f *tlsFlags) public() (*tls.Config, error) {
	return f.publicPair.server("", f.log)
}

func (f *tlsFlags) internalServer() (*tls.Config, error) {
	if !f.requireClient {
		return f.internalPair.server("", f.log)
	}
	if f.internalCA == "" || f.internalPair.cert == "" {
		return nil, errors.New("--internal-tls-require-client needs --internal-tls-ca, --internal-tls-cert and --internal-tls-key")
	}
	return f.internalPair.server(f.internalCA, f.log)
}

// internalClient returns settings that go through tlsfiles.For before they dial an IP address.
func (f *tlsFlags) internalClient() (*tls.Config, error) {
	pair := f.internalPair
	if err := pair.check(); err != nil || (pair.cert == "" && f.internalCA == "") {
		return nil, err
	}
	config, err := tlsfiles.Client(tlsfiles.ClientOptions{CAFile: f.internalCA, CertFile: pair.cert, KeyFile: pair.key}, tlsfiles.WithLog(f.log))
	return config, pair.blame(err)
}

// pairFlags is --PREFIX-cert and --PREFIX-key.
type pairFlags struct {
	prefix, cert, key string
}

func (p *pairFlags) register(flags *pflag.FlagSet, prefix, purpose string) {
	p.prefix = prefix
	flags.StringVar(&p.cert, prefix+"-cert", "", "PEM `file` of the certificate chain "+purpose)
	flags.StringVar(&p.key, prefix+"-key", "", "PEM `file` of the private key of --"+prefix+"-cert")
}

func (p *pairFlags) check() error {
	switch {
	case p.cert != "" && p.key == "":
		return fmt.Errorf("--%[1]s-cert needs its private key: give --%[1]s-key too", p.prefix)
	case p.cert == "" && p.key != "":
		return fmt.Errorf("--%[1]s-key needs its certificate: give --%[1]s-cert too", p.prefix)
	}
	return nil
}

func (p *pairFlags) server(clientCA string, log logrus.FieldLogger) (*tls.Config, error) {
	if err := p.check(); err != nil || p.cert == "" {
		return nil, err
	}
	config, err := tlsfiles.Server(p.cert, p.key, clientCA, tlsfiles.WithLog(log))
	return config, p.blame(err)
}

// blame says which group of flags an error is about.
func (p *pairFlags) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s-*: %w", p.prefix, err)
}
