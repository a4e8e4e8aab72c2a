package auth

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
)

// lookInterval is the time between two reads of the key files. An edit takes effect on the second read that finds it.
const lookInterval = 500 * time.Millisecond

// keyStore keeps a key ring in step with its files.
type keyStore struct {
	current atomic.Pointer[keyRing]
	sources []*keySource // only follow touches them once the store is open
	clock   clockwork.Clock
	log     logrus.FieldLogger
}

// keySource is one role's secrets.
type keySource struct {
	role   Role
	values []secret
	path   string   // empty when there is no file to follow
	held   []secret // the file's last good content

	previous, settled reading // what the last look found, and the last that two in a row agreed on
	refused           bool
}

// reading is a file's text, or why there is none.
type reading struct{ text, fault string }

func openKeyStore(options Options, log logrus.FieldLogger) (*keyStore, error) {
	store := &keyStore{clock: options.Clock, log: log}
	byRole := map[Role]Secrets{
		Backend: options.BackendKeys, Server: options.ServerKeys, Operator: options.OperatorKeys, Viewer: options.ViewerKeys,
		Player: options.JWTSecrets, Frontend: options.RatingsKeys,
	}
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		secrets := byRole[role]
		if !secrets.given() {
			continue
		}
		source, err := openKeySource(role, secrets)
		if err != nil {
			return nil, err
		}
		if len(source.values)+len(source.held) == 0 {
			log.WithField("file", secrets.File).Warnf("The %s file has only comments, so it lets nobody in", noun(source.role))
		}
		store.sources = append(store.sources, source)
	}
	ring, shared := store.ringWith(nil)
	if shared != nil {
		return nil, shared
	}
	store.current.Store(ring)
	return store, nil
}

func openKeySource(role Role, secrets Secrets) (*keySource, error) {
	values, err := parseValues(role, secrets.Values)
	if err != nil {
		return nil, err
	}
	source := &keySource{role: role, values: values}
	if secrets.File == "" {
		return source, nil
	}
	text, err := readFile(secrets.File)
	if err != nil {
		return nil, fmt.Errorf("%s file: %w", noun(role), err)
	}
	if source.held, err = parseKeyFile(role, secrets.File, text); err != nil {
		return nil, err
	}
	if !isSpecial(secrets.File) {
		source.path, source.previous, source.settled = secrets.File, reading{text: text}, reading{text: text}
	}
	return source, nil
}

// firstSecret returns the one that a role signs with, or the given error if it has none.
func firstSecret(role Role, secrets Secrets, none error) (string, error) {
	source, err := openKeySource(role, secrets)
	if err != nil {
		return "", err
	}
	all := slices.Concat(source.values, source.held)
	if len(all) == 0 {
		return "", none
	}
	return all[0].value, nil
}

func (s *keyStore) ring() *keyRing { return s.current.Load() }

// ringWith returns the ring that would result if some roles' files held other secrets.
func (s *keyStore) ringWith(offers map[Role][]secret) (*keyRing, *sharedKeyError) {
	var all []secret
	for _, source := range s.sources {
		inFile, offered := offers[source.role]
		if !offered {
			inFile = source.held
		}
		all = slices.Concat(all, source.values, inFile)
	}
	return newKeyRing(all)
}

func (s *keyStore) follow(ctx context.Context) {
	for slices.ContainsFunc(s.sources, func(source *keySource) bool { return source.path != "" }) {
		select {
		case <-ctx.Done():
			return
		case <-s.clock.After(lookInterval):
			s.look()
		}
	}
}

func (s *keyStore) look() {
	changed := false
	for _, source := range s.sources {
		changed = source.look() || changed
	}
	if changed {
		s.reload()
	}
}

// look reports whether the file has settled on new content. The start of a half-written key must not become a key.
func (s *keySource) look() bool {
	if s.path == "" {
		return false
	}
	text, err := rereadFile(s.path)
	now := reading{text: text}
	if err != nil {
		now.fault = err.Error()
	}
	changed := now == s.previous && now != s.settled
	if s.previous = now; changed {
		s.settled = now
	}
	return changed
}

// reload judges the files together, so that a key can move between roles,
// but refuses them one by one, so that a broken file does not hold up a revocation in another.
func (s *keyStore) reload() {
	offers, faults := map[Role][]secret{}, map[Role]string{}
	for _, source := range s.sources {
		if source.path == "" {
			continue
		}
		if source.settled.fault != "" {
			faults[source.role] = source.settled.fault
		} else if secrets, err := parseKeyFile(source.role, source.path, source.settled.text); err != nil {
			faults[source.role] = err.Error()
		} else if !slices.Equal(secrets, source.held) {
			offers[source.role] = secrets
		}
	}
	// What is held shares no key, so each round drops at least one offer.
	ring, shared := s.ringWith(offers)
	for ; shared != nil; ring, shared = s.ringWith(offers) {
		for _, role := range []Role{shared.first.role, shared.second.role} {
			if _, offered := offers[role]; offered {
				delete(offers, role)
				faults[role] = shared.Error()
			}
		}
	}
	s.current.Store(ring)

	for _, source := range s.sources {
		log := s.log.WithField("file", source.path)
		secrets, taken := offers[source.role]
		fault, refused := faults[source.role]
		if taken {
			source.held = secrets
		}
		if refused {
			log.WithField(logrus.ErrorKey, fault).Errorf("The %s file was refused; its last good keys stay in use", noun(source.role))
		} else if taken || source.refused {
			log.WithField("keys", len(source.held)).Infof("Reloaded the %s file", noun(source.role))
		}
		source.refused = refused
	}
}
