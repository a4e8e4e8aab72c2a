package sdk

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// leeway is how long after its expiry Lineup still takes a token.
const leeway = 30 * time.Second

// site is a `lineup serve` with authentication on. Its beacon is the region eu, and nothing answers for the region void.
type site struct {
	*rig.Process
	backendKey, serverKey, secret string
}

func startSite(tb testing.TB, playlists string) *site {
	tb.Helper()
	s := &site{backendKey: rand.Text(), serverKey: rand.Text(), secret: rand.Text() + rand.Text()}
	beacon := rig.Address(tb)
	s.Process = rig.Start(tb, rig.Options{
		Config: fmt.Sprintf("regions: [{id: eu, ping: %q}, {id: void, ping: %q}]\nattributes: [{name: level, type: number, from: token}]\nplaylists:\n%s", beacon, rig.Address(tb), playlists),
		Flags:  map[string]string{"backend-key": s.backendKey, "server-key": s.serverKey, "jwt-secret": s.secret, "beacon": beacon},
	}).Process("serve")
	return s
}

// token returns a player's token that Lineup takes for so much longer.
func (s *site) token(tb testing.TB, player string, life time.Duration) string {
	tb.Helper()
	claims := jwt.MapClaims{"iss": "lineup", "aud": "lineup", "sub": player, "level": 20, "jti": rand.Text(), "exp": time.Now().Add(life - leeway).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(s.secret))
	must(tb, err)
	return token
}

// keyOf returns a static server's own key.
func (s *site) keyOf(tb testing.TB, address string) string {
	tb.Helper()
	key, status := rig.Run(tb, rig.Command{Args: []string{"key", address, "--server-key", s.serverKey}})
	if status != 0 {
		tb.Fatalf("lineup key: %s", key)
	}
	return strings.Fields(key)[0]
}
