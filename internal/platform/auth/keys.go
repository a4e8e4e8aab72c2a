package auth

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"regexp"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

const (
	minKeyLength    = 16
	minSecretLength = 32 // what RFC 7518 asks for HS256
)

// secret is a key, or a JWT secret if its role is Player.
type secret struct {
	role  Role
	value string
	place string // how messages refer to it, since they must not show it
}

// noun is what messages call a role's secrets.
func noun(role Role) string {
	if role == Player {
		return "JWT secret"
	}
	return role.String() + " key"
}

func (s secret) check() error {
	switch {
	case strings.HasPrefix(s.value, "-----"):
		// Anybody who has seen a public key could sign with it, if it were taken for a shared secret.
		return fmt.Errorf("%s looks like PEM; public keys go in a JWKS", s.place)
	case s.role == Player && len(s.value) < minSecretLength:
		return fmt.Errorf("%s is shorter than %d bytes; make one with 'openssl rand -hex 32'", s.place, minSecretLength)
	case len(s.value) < minKeyLength:
		return fmt.Errorf("%s is shorter than %d characters; make one with 'openssl rand -hex 32'", s.place, minKeyLength)
	case strings.ContainsAny(s.value[:1], `"'`) && strings.HasSuffix(s.value, s.value[:1]):
		return fmt.Errorf("%s is in quotation marks; remove them", s.place)
	case s.role == Player && strings.HasPrefix(s.value, "{") && strings.Contains(s.value, `":`):
		return fmt.Errorf("%s looks like JSON; give a key set as the JWKS", s.place)
	case s.role != Player && strings.ContainsFunc(s.value, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' }):
		return fmt.Errorf("%s has a space, a comma or a character that is not printable ASCII", s.place)
	}
	return nil
}

func parseValues(role Role, values []string) ([]secret, error) {
	secrets := make([]secret, len(values))
	for i, value := range values {
		secrets[i] = secret{role, strings.TrimSpace(value), "the " + noun(role)}
		if len(values) > 1 {
			secrets[i].place = fmt.Sprintf("%s %d of %d", noun(role), i+1, len(values))
		}
		if err := secrets[i].check(); err != nil {
			return nil, err
		}
	}
	return secrets, nil
}

var comment = regexp.MustCompile(`(^|\s)#.*`)

// parseKeyFile refuses a blank file, which is what a failed write leaves.
// One with only comments is somebody revoking the last key.
func parseKeyFile(role Role, path, text string) ([]secret, error) {
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s file %s is empty; to have no keys in it, leave a # comment", noun(role), path)
	}
	var secrets []secret
	for i, line := range strings.Split(text, "\n") {
		// Joining files leaves their byte order marks at the start of lines.
		value := strings.TrimSpace(comment.ReplaceAllString(strings.TrimPrefix(line, "\uFEFF"), ""))
		if value == "" {
			continue
		}
		found := secret{role, value, fmt.Sprintf("the %s on line %d of %s", noun(role), i+1, path)}
		if err := found.check(); err != nil {
			return nil, err
		}
		secrets = append(secrets, found)
	}
	return secrets, nil
}

// keyRing is every key and JWT secret that is good at one time. It never changes.
type keyRing struct {
	keys       []hashedKey
	jwtSecrets []jwt.VerificationKey
	ratingsKey string
}

// hashedKey lets a comparison take the same time whatever the lengths.
type hashedKey struct {
	hash   [sha256.Size]byte
	caller Caller
}

// sharedKeyError reports one secret in two roles, where the weaker role would hold the stronger one's powers.
type sharedKeyError struct{ first, second secret }

func (e *sharedKeyError) Error() string {
	return fmt.Sprintf("%s is the same as %s; each role needs its own", e.second.place, e.first.place)
}

func newKeyRing(secrets []secret) (*keyRing, *sharedKeyError) {
	ring := &keyRing{}
	seen := map[string]secret{}
	for _, s := range secrets {
		first, repeated := seen[s.value]
		switch {
		case repeated && first.role != s.role:
			return nil, &sharedKeyError{first, s}
		case repeated:
			continue
		case s.role == Player:
			ring.jwtSecrets = append(ring.jwtSecrets, []byte(s.value))
		default:
			hash := sha256.Sum256([]byte(s.value))
			caller := Caller{Role: s.role, Name: fmt.Sprintf("%s:%x", s.role, hash[:4])}
			if s.role == Operator {
				caller.Role, caller.Operator = Viewer, true
			}
			ring.keys = append(ring.keys, hashedKey{hash, caller})
		}
		seen[s.value] = s
		if s.role == Frontend && ring.ratingsKey == "" {
			ring.ratingsKey = s.value
		}
	}
	return ring, nil
}

func (r *keyRing) find(credential string) (caller Caller, ok bool) {
	hash := sha256.Sum256([]byte(credential))
	for _, key := range r.keys {
		if subtle.ConstantTimeCompare(hash[:], key.hash[:]) == 1 {
			caller, ok = key.caller, true
		}
	}
	return caller, ok
}
