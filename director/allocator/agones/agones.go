// Package agones takes game servers from Agones's allocator service, through its HTTP API.
//
// That service has no idempotency key, no release call and no way to select a server by name. So each server that
// is taken gets two labels: the request's Key, by which a retry finds it, and a random claim, by which a release
// tells it from any other server that the same Key took. To release a server is to annotate it; it must then stop itself.
package agones

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/config/kubelabel"
)

// maxCancels bounds one release of everything that a Key took.
const maxCancels = 8

type service struct {
	// clusters has the default under "", if there is one.
	clusters map[string]*cluster
	// regionless serves the matches that have no region.
	regionless   *cluster
	cacheLag     time.Duration
	sendPayloads bool
	history      history
}

// New returns the allocator that spec describes. It reads the TLS files, but connects to nothing yet.
// The allocator is an io.Closer, whose Close ends its connections.
func New(spec *playlist.Allocator, log logrus.FieldLogger) (allocator.Allocator, error) {
	s := &service{clusters: map[string]*cluster{}, cacheLag: spec.Agones.CacheLag, sendPayloads: spec.Agones.SendPayloads}
	all := spec.Agones.Regions
	if spec.Agones.Default.Endpoint != "" {
		all = append([]playlist.AgonesCluster{spec.Agones.Default}, all...)
	}
	if len(all) == 0 {
		return nil, errors.New("the config gives it no endpoint")
	}
	for _, settings := range all {
		c, err := newCluster(settings, spec.AnswerTimeout, log)
		if err != nil {
			return nil, err
		}
		s.clusters[settings.Region] = c
	}
	s.regionless = s.clusters[all[0].Region]
	return s, nil
}

func (s *service) Close() error {
	for _, c := range s.clusters {
		c.client.Close()
	}
	return nil
}

func (s *service) clusterOf(region string) *cluster {
	if region == "" {
		return s.regionless
	}
	if own, listed := s.clusters[region]; listed {
		return own
	}
	return s.clusters[""]
}

func (s *service) Allocate(ctx context.Context, request allocator.Request) (allocator.Server, error) {
	c := s.clusterOf(request.Region)
	switch {
	case c == nil:
		return allocator.Server{}, fmt.Errorf("no Agones endpoint is set for region %q", request.Region)
	case !isKey(request.Key):
		return allocator.Server{}, fmt.Errorf("the key %q is not fit to be a Kubernetes label", request.Key)
	}
	selectors, err := readySelectors(c.Selectors, request)
	if err != nil {
		return allocator.Server{}, err
	}
	claim := rand.Text()
	patch, err := metadataOf(request, claim, s.sendPayloads)
	if err != nil {
		return allocator.Server{}, err
	}

	doubt := s.history.begin(request.Key, request.Attempt)
	if !doubt.IsZero() {
		// This is a call of its own, because a patch would overwrite the claim of a server that it found.
		if server, err := s.findTaken(ctx, c, request.Key, doubt); !errors.Is(err, allocator.ErrNoneFree) {
			// To be found also hides a server for a while, so the history rightly has nothing for the next attempt.
			return server, err
		}
	}
	taken, err := c.call(ctx, selectors, patch)
	if err == nil {
		return c.serverOf(taken, claim)
	}
	if !tookNothing(err) {
		doubt = time.Now()
	}
	s.history.end(request.Key, request.Attempt, doubt)
	return allocator.Server{}, err
}

// findTaken looks for a server that an attempt may have taken at the given time, once Agones's caches should show it.
func (s *service) findTaken(ctx context.Context, c *cluster, key string, since time.Time) (allocator.Server, error) {
	if err := pause(ctx, s.cacheLag-time.Since(since)); err != nil {
		return allocator.Server{}, err
	}
	found, err := c.call(ctx, allocatedWith(map[string]string{keyLabel: key}), metadata{})
	if err != nil {
		return allocator.Server{}, err
	}
	claim := found.Metadata.Labels[claimLabel]
	if claim == "" {
		return allocator.Server{}, fmt.Errorf("the reply of Agones for %q lacks the label %s; this version of Agones may be too old", found.Name, claimLabel)
	}
	return c.serverOf(found, claim)
}

// Release selects only allocated servers that still carry the Key. So it takes no fresh server,
// and misses one that has gone on to another match.
func (s *service) Release(ctx context.Context, release allocator.Release) error {
	s.history.forget(release.Key)
	c := s.clusterOf(release.Region)
	if c == nil || !isKey(release.Key) {
		return nil // Allocate took nothing.
	}
	labels := map[string]string{keyLabel: release.Key}
	named := release.Server.ID != ""
	if named {
		_, labels[claimLabel], _ = strings.Cut(release.Server.ID, idSeparator)
	}
	// A server that was taken a moment ago would look as if it were gone. Even a match that started may end that soon.
	if err := pause(ctx, s.cacheLag); err != nil {
		return err
	}
	for range maxCancels {
		_, err := c.call(ctx, allocatedWith(labels), cancellation(release.Used))
		if errors.Is(err, allocator.ErrNoneFree) {
			return nil
		}
		if err != nil || named {
			return err
		}
	}
	return fmt.Errorf("%w: the key still has servers after %d were cancelled", allocator.ErrTryAgain, maxCancels)
}

// isKey refuses an empty Key, which is the label of every cancelled server.
func isKey(key string) bool {
	return key != "" && kubelabel.IsValue(key)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return fmt.Errorf("%w: while waiting for Agones's caches: %w", allocator.ErrTryAgain, ctx.Err())
	case <-time.After(d):
		return nil
	}
}
