package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// leeway forgives a difference between the issuer's clock and ours.
	leeway      = 30 * time.Second
	maxPlayerID = 128
)

var (
	secretAlgorithms = []string{"HS256", "HS384", "HS512"}
	publicAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

	errAlgorithm      = errors.New("algorithm not accepted")
	errCriticalHeader = errors.New("critical header")
)

// ErrNoSecret is Mint's answer when it has nothing to sign with.
var ErrNoSecret = errors.New("there is no JWT secret to sign with")

// tokenChecker checks players' tokens.
type tokenChecker struct {
	parser           *jwt.Parser
	issuer, audience string
	algorithms       []string
	shared           *keyStore
	public           *jwks // nil without a JWKS
}

func newTokenChecker(options Options, shared *keyStore, public *jwks) *tokenChecker {
	c := &tokenChecker{
		parser: jwt.NewParser(
			jwt.WithExpirationRequired(), jwt.WithIssuer(options.Issuer), jwt.WithAudience(options.Audience),
			jwt.WithLeeway(leeway), jwt.WithTimeFunc(options.Clock.Now),
		),
		issuer: options.Issuer, audience: options.Audience, shared: shared, public: public,
	}
	if options.JWTSecrets.given() {
		c.algorithms = append(c.algorithms, secretAlgorithms...)
	}
	if public != nil {
		c.algorithms = append(c.algorithms, publicAlgorithms...)
	}
	return c
}

// exactClaims reads only the claims that are checked, by their exact names. The library's type leaves that to
// encoding/json, which ignores case and would take a game's own "EXP" for the expiry.
type exactClaims struct{ jwt.RegisteredClaims }

func (c *exactClaims) UnmarshalJSON(data []byte) error {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	return errors.Join(
		readClaim(all["sub"], &c.Subject), readClaim(all["iss"], &c.Issuer), readClaim(all["aud"], &c.Audience),
		readClaim(all["exp"], &c.ExpiresAt), readClaim(all["nbf"], &c.NotBefore),
	)
}

func readClaim[T any](raw json.RawMessage, into *T) error {
	if raw == nil {
		return nil
	}
	return json.Unmarshal(raw, into)
}

// check returns the player whose token this is, or a refusal.
func (c *tokenChecker) check(ctx context.Context, token string) (string, error) {
	if len(c.algorithms) == 0 {
		return "", InvalidCredential.Errorf("the credential is not a known key, and players' tokens are not set up")
	}
	var claims exactClaims
	_, err := c.parser.ParseWithClaims(token, &claims, func(token *jwt.Token) (any, error) {
		// The algorithm picks the family of keys, so no public key can ever serve as a shared secret.
		algorithm := token.Method.Alg()
		switch {
		case !slices.Contains(c.algorithms, algorithm):
			return nil, errAlgorithm
		case token.Header["crit"] != nil:
			return nil, errCriticalHeader
		case slices.Contains(secretAlgorithms, algorithm):
			return jwt.VerificationKeySet{Keys: c.shared.ring().jwtSecrets}, nil
		default:
			return c.public.keysFor(ctx, token)
		}
	})
	if err != nil && !errors.Is(err, jwt.ErrTokenInvalidClaims) {
		return "", c.refuseUnverified(err)
	}
	if err := c.refuseClaims(&claims.RegisteredClaims, err); err != nil {
		return "", err
	}
	return claims.Subject, nil
}

// refuseUnverified uses its own words, because the libraries' errors quote parts of the token.
func (c *tokenChecker) refuseUnverified(err error) error {
	switch {
	case errors.Is(err, errNoKeysYet):
		return keysUnavailable.Errorf("the keys that check tokens could not be fetched yet; try again shortly")
	case errors.Is(err, errAlgorithm):
		return InvalidCredential.Errorf("the token's algorithm must be one of %s", strings.Join(c.algorithms, ", "))
	case errors.Is(err, errCriticalHeader):
		return InvalidCredential.Errorf("the token has a crit header, and no extension is supported")
	case errors.Is(err, jwt.ErrTokenMalformed):
		return InvalidCredential.Errorf("the credential is neither a known key nor a well-formed JWT with text for sub, iss and aud")
	default:
		return InvalidCredential.Errorf("the token is not signed by any known key")
	}
}

// refuseClaims judges a token with a good signature. It returns nil if the parser's err is nil and there is a player.
func (c *tokenChecker) refuseClaims(claims *jwt.RegisteredClaims, err error) error {
	if fault := checkPlayerID(claims.Subject); fault != nil {
		return InvalidCredential.Errorf("the token's sub is the player's id, which %v", fault)
	}
	switch {
	case err == nil:
		return nil
	case claims.Issuer != c.issuer:
		return InvalidCredential.Errorf("the token's issuer (iss) must be %q", c.issuer)
	case !slices.Contains(claims.Audience, c.audience):
		return InvalidCredential.Errorf("the token's audience (aud) must include %q", c.audience)
	case claims.ExpiresAt == nil:
		return InvalidCredential.Errorf("the token has no expiry (exp)")
	case errors.Is(err, jwt.ErrTokenExpired):
		return tokenExpired.Errorf("the token has expired; get a new one")
	default:
		return InvalidCredential.Errorf("the token is not valid yet (nbf)")
	}
}

func checkPlayerID(id string) error {
	switch {
	case id == "":
		return errors.New("must not be empty")
	case len(id) > maxPlayerID:
		return fmt.Errorf("must be at most %d bytes", maxPlayerID)
	// JSON decoding turns every bad byte into this rune, which would make two players one.
	case strings.ContainsRune(id, utf8.RuneError):
		return errors.New("must be valid UTF-8")
	}
	return nil
}

// Mint returns a player's token that an Authenticator with the same options accepts for ttl.
// It signs with the first JWT secret, values before the file.
func Mint(options Options, player string, ttl time.Duration) (string, error) {
	options = options.withDefaults()
	if err := checkPlayerID(player); err != nil {
		return "", fmt.Errorf("a player's id %w", err)
	}
	if ttl <= 0 {
		return "", fmt.Errorf("a token's ttl must be above zero, not %v", ttl)
	}
	source, err := openKeySource(Player, options.JWTSecrets)
	if err != nil {
		return "", err
	}
	secrets := slices.Concat(source.values, source.held)
	if len(secrets) == 0 {
		return "", ErrNoSecret
	}
	now := options.Clock.Now()
	return jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Subject:   player,
		Issuer:    options.Issuer,
		Audience:  jwt.ClaimStrings{options.Audience},
		IssuedAt:  jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(ttl)),
	}).SignedString([]byte(secrets[0].value))
}
