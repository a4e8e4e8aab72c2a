package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestTokenPrintsWhatTheSameFlagsAccept(t *testing.T) {
	flags := []string{"--jwt-secret", strings.Repeat("hush", 8), "--jwt-issuer", "studio", "--jwt-audience", "queue"}
	out, _, err := runLineup(t, "", append([]string{"token", "ada", "--ttl", "10m"}, flags...)...)
	token, rest, _ := strings.Cut(out, "\n")
	if err != nil || rest != "" {
		t.Fatalf("got %q, %v", out, err)
	}
	authenticator, err := openAuthFlags(t, flags...)
	if err != nil {
		t.Fatal(err)
	}
	if caller, err := authenticator.Identify(t.Context(), "Bearer "+token); err != nil || caller.PlayerID != "ada" {
		t.Errorf("got %+v, %v", caller, err)
	}
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil {
		t.Fatal(err)
	}
	if claims.ExpiresAt.Sub(claims.IssuedAt.Time) != 10*time.Minute || claims.Issuer != "studio" || claims.Audience[0] != "queue" {
		t.Errorf("got %+v", claims)
	}
}

func TestTokenSaysWhatIsWrong(t *testing.T) {
	secret := "--jwt-secret=" + strings.Repeat("hush", 8)
	for want, args := range map[string][]string{
		"set LINEUP_JWT_SECRET": {"ada"},
		"shorter than 32 bytes": {"ada", "--jwt-secret=hush"},
		"give one player's id":  {secret},
		"must not be empty":     {"", secret},
		"must be above zero":    {"ada", "--ttl=0s", secret},
	} {
		out, _, err := runLineup(t, "", append([]string{"token"}, args...)...)
		if out != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}
