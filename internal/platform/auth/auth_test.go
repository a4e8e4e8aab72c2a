package auth

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	logtest "github.com/sirupsen/logrus/hooks/test"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

func TestRoleNames(t *testing.T) {
	for role, want := range map[Role]string{
		0: "none", Backend: "backend", Server: "server", Viewer: "viewer", Player: "player", Backend | Player: "backend|player",
	} {
		if got := role.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNothingSetUpKnowsNobody(t *testing.T) {
	for _, a := range []*Authenticator{nil, start(t, Options{Tokens: TokenRules{Issuer: "studio"}}).Authenticator} {
		if _, err := a.Identify(t.Context(), "Bearer "+keyA); a.Enabled() || !InvalidCredential.Matches(err) {
			t.Errorf("enabled is %v, and the error is %v", a.Enabled(), err)
		}
	}
}

func TestEachKeyHasItsRole(t *testing.T) {
	h := start(t, Options{BackendKeys: values(keyA, keyA), ServerKeys: values(keyB, " "+keyC), ViewerKeys: Secrets{File: newFile(t, secretA)}})
	names := map[string]bool{}
	for key, role := range map[string]Role{keyA: Backend, keyB: Server, keyC: Server, secretA: Viewer} {
		caller := h.accepts(key, role)
		if !regexp.MustCompile(`^`+role.String()+`:[0-9a-f]{8}$`).MatchString(caller.Name) || caller.PlayerID != "" || names[caller.Name] {
			t.Errorf("got %+v after %v", caller, names)
		}
		names[caller.Name] = true
	}
	for _, near := range []string{keyA[:15], keyA + "a", strings.ToUpper(keyA), keyA + " " + keyB} {
		h.refuses(near, InvalidCredential, "neither a known key")
	}
	h.refuses(h.signedWith(secretA), InvalidCredential, "tokens are not set up")
	h.refuses(strings.Repeat("x", maxCredential+1), InvalidCredential, "longer than")
}

func TestHeaderForms(t *testing.T) {
	h := start(t, Options{BackendKeys: values(keyA)})
	for _, header := range []string{"Bearer " + keyA, "bearer " + keyA, " BEARER   " + keyA + " "} {
		if caller, err := h.Identify(t.Context(), header); err != nil || caller.Role != Backend {
			t.Errorf("%q: got %+v, %v", header, caller, err)
		}
	}
	for header, want := range map[string]apierror.Kind{
		"": MissingCredential, "  ": MissingCredential, "Bearer": MissingCredential, "bearer  ": MissingCredential,
		keyA: InvalidCredential, "Basic " + keyA: InvalidCredential, "Bearer" + keyA: InvalidCredential,
	} {
		if _, err := h.Identify(t.Context(), header); !want.Matches(err) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %#v, want %s", header, err, want.Reason)
		}
	}
}

func TestBadSetUpNamesTheCause(t *testing.T) {
	file := func(text string) Secrets { return Secrets{File: newFile(t, text)} }
	for want, options := range map[string]Options{
		"the backend key is shorter than 16":                {BackendKeys: values(keyA[:15])},
		"the viewer key is shorter than 16":                 {ViewerKeys: values("")},
		"server key 2 of 2 is shorter":                      {ServerKeys: values(keyA, "hush")},
		"the JWT secret is shorter than 32":                 {JWTSecrets: values(secretA[:31])},
		"in quotation marks":                                {BackendKeys: values(`"` + keyA + `"`)},
		"not printable ASCII":                               {BackendKeys: values(keyA + "é")},
		"has a space, a comma":                              {BackendKeys: file(keyA + "," + keyB)},
		"the server key on line 3 of":                       {ServerKeys: file("# old\n" + keyA + "\nhush\n")},
		"the viewer key is the same as the backend key":     {BackendKeys: values(keyA), ViewerKeys: values(keyA)},
		"the JWT secret is the same as the viewer key on l": {ViewerKeys: file(secretA), JWTSecrets: values(secretA)},
		"looks like PEM":                                    {JWTSecrets: file("-----BEGIN PUBLIC KEY-----\n" + secretA)},
		"looks like JSON":                                   {JWTSecrets: file(`{"keys":[{"kty":"RSA","n":"` + secretA + `"}]}`)},
		"is empty":                                          {BackendKeys: file(" \n")},
		"line 2 is not UTF-8":                               {BackendKeys: file(keyA + "\n# caf\xe9\n")},
		"larger than":                                       {BackendKeys: file(strings.Repeat("#", maxText+1))},
		"backend key file: open":                            {BackendKeys: Secrets{File: filepath.Join(t.TempDir(), "absent")}},
		"JWKS file: open":                                   {JWKS: filepath.Join(t.TempDir(), "absent")},
		"not a JSON Web Key Set":                            {JWKS: newFile(t, `{"kty":"RSA"}`)},
		"line 2 is not valid JSON":                          {JWKS: newFile(t, "{\"keys\": [\n{},]\n}")},
		"no public key for signatures; key 1: it is a shar": {JWKS: newFile(t, `{"keys":[{"kty":"oct","k":"hush"}]}`)},
		"must be an https:// or http:// URL":                {JWKS: "ftp://user:hush@127.0.0.1/keys"},
	} {
		log, _ := logtest.NewNullLogger()
		_, err := New(t.Context(), options, log)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
}
