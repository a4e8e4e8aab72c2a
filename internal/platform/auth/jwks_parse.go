package auth

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/MicahParks/jwkset"
)

const minRSABits = 2048

// parseJWKS returns the keys that can check a signature, and why it left out each of the others.
// Providers publish keys for other uses in the same set, and those must not spoil it.
func parseJWKS(text string) (keys []jwkset.JWK, skipped []string, err error) {
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	err = json.Unmarshal([]byte(text), &set)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, nil, fmt.Errorf("line %d is not valid JSON", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"))
	}
	if err != nil || set.Keys == nil {
		return nil, nil, errors.New(`it is not a JSON Web Key Set, which is a JSON object with a "keys" list`)
	}
	for i, raw := range set.Keys {
		key, err := parsePublicKey(raw)
		if err != nil {
			skipped = append(skipped, fmt.Sprintf("key %d: %v", i+1, err))
			continue
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, nil, errors.New(strings.Join(append([]string{"it has no public key for signatures"}, skipped...), "; "))
	}
	return keys, skipped, nil
}

func parsePublicKey(raw json.RawMessage) (jwkset.JWK, error) {
	var whole jwkset.JWKMarshal
	if err := json.Unmarshal(raw, &whole); err != nil {
		return jwkset.JWK{}, err
	}
	switch {
	case whole.KTY == jwkset.KtyOct:
		return jwkset.JWK{}, errors.New("it is a shared secret")
	case whole.USE != "" && whole.USE != jwkset.UseSig:
		return jwkset.JWK{}, fmt.Errorf("its use is %q", whole.USE)
	}
	// Certificates and thumbprints add no trust here, and providers spell them in ways that the library refuses.
	bare := jwkset.JWKMarshal{KTY: whole.KTY, KID: whole.KID, ALG: whole.ALG, CRV: whole.CRV, X: whole.X, Y: whole.Y, N: whole.N, E: whole.E}
	key, err := jwkset.NewJWKFromMarshal(bare, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return jwkset.JWK{}, err
	}
	switch public := key.Key().(type) {
	case *rsa.PublicKey:
		if public.N.BitLen() < minRSABits {
			return jwkset.JWK{}, fmt.Errorf("it has fewer than %d bits", minRSABits)
		}
	case *ecdsa.PublicKey, ed25519.PublicKey:
	default:
		return jwkset.JWK{}, errors.New("its type cannot sign")
	}
	return key, nil
}
