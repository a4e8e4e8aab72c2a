// Package auth tells who is calling: a service by its key, or a player by their JWT.
// What each role may do is the frontend's business.
package auth

import (
	"context"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// The ways in which Identify refuses. No refusal repeats any part of the credential.
var (
	MissingCredential = apierror.Kind{Code: codes.Unauthenticated, Reason: "MISSING_CREDENTIAL"}
	InvalidCredential = apierror.Kind{Code: codes.Unauthenticated, Reason: "INVALID_CREDENTIAL"}
	// tokenExpired is for a token with no other fault, so that a fresh one will do.
	tokenExpired = apierror.Kind{Code: codes.Unauthenticated, Reason: "TOKEN_EXPIRED"}
	// keysUnavailable means that the JWKS has never been fetched. The same token may pass later.
	keysUnavailable = apierror.Kind{Code: codes.Unauthenticated, Reason: "SIGNING_KEYS_UNAVAILABLE"}
)

// maxCredential bounds the work that a stranger can cause. Tokens with many claims reach a few kilobytes.
const maxCredential = 16 << 10

// Secrets says where a role's keys come from. Those of both places are good.
type Secrets struct {
	Values []string
	// File has one key a line. A # at the start of a line, or after a space, begins a comment.
	File string
}

func (s Secrets) given() bool { return len(s.Values) > 0 || s.File != "" }

// Options says which credentials are good. The zero value sets up none.
type Options struct {
	BackendKeys, ServerKeys, OperatorKeys, ViewerKeys Secrets
	// RatingsKeys are those of the rating service, which takes no other kind.
	RatingsKeys Secrets
	// JWTSecrets check players' tokens that are signed with HMAC.
	JWTSecrets Secrets
	// JWKS is the URL or the path of the public keys that check players' other tokens.
	JWKS   string
	Tokens TokenRules
	// Clock is the real one if nil.
	Clock clockwork.Clock
}

func (o Options) settled() (_ Options, err error) {
	if o.Clock == nil {
		o.Clock = clockwork.NewRealClock()
	}
	o.Tokens, err = o.Tokens.settled()
	return o, err
}

// Authenticator checks credentials. A nil one is not enabled, and knows nobody.
type Authenticator struct {
	keys   *keyStore // nil when nothing is set up
	tokens *tokenChecker
}

// New reads the keys. It tries a JWKS URL once, briefly: one that can never work is an error, and after an outage Run keeps trying.
func New(ctx context.Context, options Options, log logrus.FieldLogger) (*Authenticator, error) {
	options, err := options.settled()
	if err != nil {
		return nil, err
	}
	keys, err := openKeyStore(options, log)
	if err != nil {
		return nil, err
	}
	if len(keys.sources) == 0 && options.JWKS == "" {
		return &Authenticator{}, nil
	}
	var public *jwks
	if options.JWKS != "" {
		if public, err = openJWKS(ctx, options.JWKS, options.Clock, log); err != nil {
			return nil, err
		}
	}
	return &Authenticator{keys: keys, tokens: newTokenChecker(options, keys, public)}, nil
}

// Enabled reports whether any credential is set up. The answer never changes, whatever happens to the files.
func (a *Authenticator) Enabled() bool {
	return a != nil && a.keys != nil
}

// Bearer returns the credential in the value of an Authorization header, and whether its scheme is Bearer.
func Bearer(authorization string) (credential string, ok bool) {
	scheme, credential, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	return strings.TrimSpace(credential), strings.EqualFold(scheme, "Bearer")
}

// AuthorizationOf returns the Authorization header of an incoming call.
func AuthorizationOf(ctx context.Context) string {
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 {
		return values[0]
	}
	return ""
}

// RatingsKey returns the key to call the rating service with: the first, as its file has it now. It may be empty.
func (a *Authenticator) RatingsKey() string {
	if !a.Enabled() {
		return ""
	}
	return a.keys.ring().ratingsKey
}

// Identify returns the caller that the value of an Authorization header stands for, or a refusal.
func (a *Authenticator) Identify(ctx context.Context, authorization string) (Caller, error) {
	credential, bearer := Bearer(authorization)
	switch {
	case strings.TrimSpace(authorization) == "", bearer && credential == "":
		return Caller{}, MissingCredential.Errorf("this call needs a key or a token: send the header 'Authorization: Bearer ...'")
	case !bearer:
		return Caller{}, InvalidCredential.Errorf("the Authorization header must be the word Bearer, a space, and a key or a token")
	case len(credential) > maxCredential:
		return Caller{}, InvalidCredential.Errorf("the credential is longer than %d bytes", maxCredential)
	case !a.Enabled():
		return Caller{}, InvalidCredential.Errorf("no keys or tokens are set up")
	}
	if caller, ok := a.keys.ring().find(credential); ok {
		return caller, nil
	}
	if strings.HasPrefix(credential, addressKeyPrefix) {
		return a.keys.ring().findAddressKey(credential)
	}
	if strings.Count(credential, ".") != 2 {
		return Caller{}, InvalidCredential.Errorf("the credential is neither a known key nor a JWT")
	}
	player, err := a.tokens.check(ctx, credential)
	if err != nil {
		return Caller{}, err
	}
	return Caller{Role: Player, PlayerID: player, Name: player}, nil
}

// Run follows the key files and the JWKS until ctx ends, and then returns nil. Call it once.
func (a *Authenticator) Run(ctx context.Context) error {
	var followers sync.WaitGroup
	if a.Enabled() {
		followers.Go(func() { a.keys.follow(ctx) })
		if public := a.tokens.public; public != nil {
			followers.Go(func() { public.follow(ctx) })
		}
	}
	<-ctx.Done()
	followers.Wait()
	return nil
}
