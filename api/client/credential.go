package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/metadata"
)

var (
	errNoCredential  = errors.New("lineup client: cannot get a credential")
	errBadCredential = errors.New("lineup client: the credential has a character that is not printable ASCII")
)

// matchCredential is the key of a context's value that takes the place of the client's own credential.
type matchCredential struct{}

// signer adds the credential to calls. gRPC's own per-call credentials would flatten a provider's error to text.
type signer struct {
	options Options
	// fetched is FetchCredential's answer, until Lineup refuses it.
	fetched atomic.Pointer[string]
	// fetching is a lock that a call can stop waiting for.
	fetching chan struct{}
}

// sign also returns a function that must hear how the call ended.
func (s *signer) sign(ctx context.Context) (_ context.Context, ended func(error), _ error) {
	used, err := s.credential(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errNoCredential, err)
	}
	ended = func(err error) {
		// Of several calls that were refused together, only the first has it fetched again.
		if stale(err) {
			s.fetched.CompareAndSwap(used, nil)
		}
	}
	switch credential := trim(*used); {
	case credential == "":
		return ctx, ended, nil
	case strings.ContainsFunc(credential, func(r rune) bool { return r < ' ' || r > '~' }):
		s.fetched.CompareAndSwap(used, nil)
		return nil, nil, errBadCredential
	default:
		return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+credential), ended, nil
	}
}

func (s *signer) credential(ctx context.Context) (*string, error) {
	switch own, has := ctx.Value(matchCredential{}).(string); {
	case has:
		return &own, nil
	case s.options.CredentialFunc != nil:
		credential, err := s.options.CredentialFunc(ctx)
		return &credential, err
	case s.options.FetchCredential == nil:
		return &s.options.Credential, nil
	}
	select {
	case s.fetching <- struct{}{}:
		defer func() { <-s.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if kept := s.fetched.Load(); kept != nil {
		return kept, nil
	}
	credential, err := s.options.FetchCredential(ctx)
	if err == nil {
		s.fetched.Store(&credential)
	}
	return &credential, err
}

// trim is for a credential that was read from a file, which usually ends in a newline.
func trim(credential string) string { return strings.Trim(credential, "\ufeff \t\r\n") }

// stale reports whether a new credential could mend a refusal.
func stale(err error) bool { return refusedFor(err, TokenExpired, InvalidCredential) }
