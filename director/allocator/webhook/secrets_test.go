package webhook_test

import (
	"os"
	"strings"
	"testing"

	"github.com/sirupsen/logrus/hooks/test"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator/webhook"
)

func TestSecretsRotateWithNoRestart(t *testing.T) {
	for _, known := range []string{secret, otherSecret} {
		spec := specFor(t, serve(t, handlerFor(t, rooms{}, known)), secret)
		log, hook := test.NewNullLogger()
		a, err := webhook.New(spec, log)
		must(t, err)
		for _, step := range []struct{ file, signsWith string }{
			{secret, secret},
			{secret + "\n" + otherSecret, secret + otherSecret},
			{otherSecret, otherSecret},
			{"", otherSecret},
			{"whsec_hush", otherSecret},
		} {
			must(t, os.WriteFile(spec.Webhook.SecretFile, []byte(step.file), 0o600))
			if _, err := a.Allocate(t.Context(), duel); (err == nil) != strings.Contains(step.signsWith, known) {
				t.Errorf("with %q in the file, a receiver of %s gave %v", step.file, known, err)
			}
		}
		if len(hook.Entries) != 1 {
			t.Errorf("a broken file was logged %d times", len(hook.Entries))
		}
	}
}

func TestSecretFilesAsPeopleSaveThem(t *testing.T) {
	url := serve(t, handlerFor(t, rooms{}, secret))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(secret + "\r\n")
	must(t, err)
	for _, text := range []string{
		"\uFEFF" + secret + "\r\n", wide, "# old\r" + otherSecret + "\r\r  " + secret + " # new", otherSecret + ", " + secret, strings.TrimPrefix(secret, "whsec_"),
	} {
		if _, err := open(t, specFor(t, url, text)).Allocate(t.Context(), duel); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAFaultySecretIsNamedButNeverShown(t *testing.T) {
	const url = "https://hook.test"
	t.Setenv("EMPTY_SECRET", "")
	for want, spec := range map[string]*playlist.Allocator{
		"secret: secret 1 is not 24 bytes":              specFor(t, url, "whsec_hush"),
		"secret: secret 2 is not 24 bytes":              specFor(t, url, secret+"\n"+strings.Repeat("hush!", 10)),
		"secret: there is no secret":                    specFor(t, url, "# hush"),
		"the limit is 8":                                specFor(t, url, strings.Repeat(secret+"\n", 9)),
		"open missing":                                  {Webhook: playlist.Webhook{URL: url, SecretFile: "missing"}},
		"is not a regular file":                         {Webhook: playlist.Webhook{URL: url, SecretFile: t.TempDir()}},
		"the variable EMPTY_SECRET: there is no secret": {Webhook: playlist.Webhook{URL: url, SecretEnv: "EMPTY_SECRET"}},
		"no valid URL":                                  {},
	} {
		if _, err := webhook.New(spec, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
