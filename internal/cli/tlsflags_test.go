package cli

import (
	"crypto/tls"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

func TestTLSFlags(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair := ca.Issue("localhost")
	public := []string{"--tls-cert", pair.CertFile, "--tls-key", pair.KeyFile}
	internal := []string{"--internal-tls-cert", pair.CertFile, "--internal-tls-key", pair.KeyFile}
	trust := []string{"--internal-tls-ca", ca.File}
	require := []string{"--internal-tls-require-client"}
	describe := func(config *tls.Config, err error) string {
		switch {
		case err != nil:
			return err.Error()
		case config == nil:
			return "=off"
		case config.ClientAuth != tls.NoClientCert, config.GetClientCertificate != nil:
			return "=mutual"
		}
		return "=on"
	}
	for name, test := range map[string]struct {
		args                   []string
		public, server, client string
	}{
		"none":             {nil, "=off", "=off", "=off"},
		"public":           {public, "=on", "=off", "=off"},
		"CA alone":         {trust, "=off", "=off", "=on"},
		"pair alone":       {internal, "=off", "=on", "=mutual"},
		"for Open Match":   {slices.Concat(internal, trust), "=off", "=on", "=mutual"},
		"mutual":           {slices.Concat(public, internal, trust, require), "=on", "=mutual", "=mutual"},
		"mutual, no CA":    {slices.Concat(internal, require), "=off", "needs --internal-tls-ca", "=mutual"},
		"mutual, no pair":  {slices.Concat(trust, require), "=off", "--internal-tls-cert and", "=on"},
		"no keys":          {slices.Concat(public[:2], internal[:2]), "give --tls-key", "give --internal-tls-key", "give --internal-tls-key"},
		"no certificates":  {slices.Concat(public[2:], internal[2:]), "give --tls-cert", "give --internal-tls-cert", "give --internal-tls-cert"},
		"a key for the CA": {[]string{"--internal-tls-ca", pair.KeyFile}, "=off", "=off", "--internal-tls-*: " + pair.KeyFile},
	} {
		var f tlsFlags
		flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
		f.register(flags)
		f.registerPublic(flags)
		if err := flags.Parse(test.args); err != nil {
			t.Fatal(err)
		}
		got := []string{describe(f.public()), describe(f.internalServer()), describe(f.internalClient())}
		if want := []string{test.public, test.server, test.client}; !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
