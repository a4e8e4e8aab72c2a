package tlsfiles_test

import (
	"crypto/tls"
	"os"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

func TestEverythingRotates(t *testing.T) {
	old, next := tlstest.NewCA(t), tlstest.NewCA(t)
	serving, calling := old.Issue("localhost"), old.Issue()
	serverCAs, clientCAs := newFile(t, read(t, old.File)), newFile(t, read(t, old.File))
	address := byName(serveHTTP(t, server(t, serving, clientCAs)))
	config := client(t, options{CAFile: serverCAs, CertFile: calling.CertFile, KeyFile: calling.KeyFile})
	replace := func(pair, with tlstest.Pair) {
		must(t, os.Rename(with.CertFile, pair.CertFile))
		must(t, os.Rename(with.KeyFile, pair.KeyFile))
	}
	expect(t, config, address, accepted)
	replace(serving, next.Issue("localhost"))
	expect(t, config, address, "unknown authority")
	write(t, serverCAs, read(t, next.File))
	expect(t, config, address, accepted)
	write(t, clientCAs, read(t, next.File))
	expect(t, config, address, refused)
	replace(calling, next.Issue())
	expect(t, config, address, accepted)
}

func TestAResumedSessionDoesNotOutliveItsCA(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair, clientCAs := ca.Issue("localhost"), newFile(t, read(t, ca.File))
	address := byName(serveHTTP(t, server(t, pair, clientCAs)))
	resumed := false
	config := &tls.Config{
		RootCAs: ca.Pool(), Certificates: []tls.Certificate{pair.Certificate}, ClientSessionCache: tls.NewLRUClientSessionCache(1),
		VerifyConnection: func(state tls.ConnectionState) error { resumed = state.DidResume; return nil },
	}
	expect(t, config, address, accepted)
	expect(t, config, address, accepted)
	if !resumed {
		t.Fatal("the session was not resumed")
	}
	write(t, clientCAs, read(t, tlstest.NewCA(t).File))
	expect(t, config, address, refused)
}

func TestAHalfWrittenPairKeepsTheOldOne(t *testing.T) {
	ca := tlstest.NewCA(t)
	old, next := ca.Issue(), ca.Intermediate().Issue()
	log, logs := logtest.NewNullLogger()
	config, err := tlsfiles.Server(old.CertFile, old.KeyFile, "", tlsfiles.WithLog(log))
	must(t, err)
	shows := func(want tlstest.Pair, level logrus.Level) {
		t.Helper()
		for range 2 {
			if got, _ := config.GetCertificate(nil); !got.Leaf.Equal(want.Certificate.Leaf) {
				t.Error("the wrong certificate is in use")
			}
		}
		if len(logs.Entries) != 1 || logs.LastEntry().Level != level {
			t.Errorf("want one line of level %v, got %v", level, logs.Entries)
		}
		logs.Reset()
	}
	chain := read(t, next.CertFile)
	write(t, old.KeyFile, read(t, next.KeyFile))
	shows(old, logrus.ErrorLevel)
	must(t, os.Remove(old.CertFile))
	shows(old, logrus.ErrorLevel)
	write(t, old.CertFile, chain[:len(chain)-100])
	shows(old, logrus.ErrorLevel)
	write(t, old.CertFile, chain)
	shows(next, logrus.InfoLevel)
}

func TestAnEmptiedCAFileKeepsTheOldCAs(t *testing.T) {
	ca := tlstest.NewCA(t)
	address, config := byName(serveHTTP(t, server(t, ca.Issue("localhost"), ""))), client(t, options{CAFile: ca.File})
	write(t, ca.File, "")
	expect(t, config, address, accepted)
}

func TestPEMAsPeopleSaveIt(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair := ca.Issue("localhost")
	for name, save := range map[string]func(string) string{
		"windows":  func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"indented": func(s string) string { return "  " + strings.ReplaceAll(s, "\n", "\n  ") },
		"unended":  strings.TrimSpace,
		"utf-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			both := newFile(t, save(read(t, pair.KeyFile))+save(read(t, pair.CertFile)))
			bundle := newFile(t, save(read(t, tlstest.NewCA(t).File))+save(read(t, ca.File)))
			address := serveHTTP(t, server(t, tlstest.Pair{CertFile: both, KeyFile: both}, ""))
			expect(t, client(t, options{CAFile: bundle}), byName(address), accepted)
		})
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	ca := tlstest.NewCA(t)
	pair := ca.Issue()
	key := read(t, pair.KeyFile)
	for want, o := range map[string]options{
		"needs both":               {CertFile: pair.CertFile},
		"needs a CA file":          {CAOnly: true},
		"no such file":             {CAFile: ca.File + ".absent"},
		"holds no PEM certificate": {CertFile: pair.KeyFile, KeyFile: pair.CertFile},
		"cut short":                {CAFile: newFile(t, read(t, ca.File)+read(t, ca.File)[:200])},
		"is not PEM text":          {CAFile: newFile(t, string(pair.Certificate.Leaf.Raw))},
		"does not match":           {CertFile: pair.CertFile, KeyFile: ca.Issue().KeyFile},
		"has a passphrase":         {CertFile: pair.CertFile, KeyFile: newFile(t, strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE"))},
		"needs the path of a file": {CertFile: pair.CertFile, KeyFile: key},
	} {
		_, err := tlsfiles.Client(o)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), strings.Split(key, "\n")[1]) {
			t.Errorf("got %v, want %q and no key", err, want)
		}
	}
}
