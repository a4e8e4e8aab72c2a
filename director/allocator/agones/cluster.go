package agones

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/platform/jsonhttp"
)

const (
	allocationPath = "/gameserverallocation"
	// invalidRequest is an HTTP status that Agones sends as a gRPC code, under HTTP status 500.
	invalidRequest codes.Code = 422
)

// cluster calls one allocator service.
type cluster struct {
	playlist.AgonesCluster
	client *jsonhttp.Client
}

func newCluster(settings playlist.AgonesCluster, timeout time.Duration, log logrus.FieldLogger) (*cluster, error) {
	address, err := url.JoinPath(strings.TrimSuffix(settings.Endpoint, allocationPath), allocationPath)
	if err != nil {
		return nil, err
	}
	client, err := jsonhttp.New(address, settings.TLS, timeout, allocator.ErrTryAgain, log)
	if err != nil && settings.Region != "" {
		err = fmt.Errorf("region %s: %w", settings.Region, err)
	}
	return &cluster{settings, client}, err
}

type allocationRequest struct {
	Namespace string     `json:"namespace"`
	Selectors []selector `json:"gameServerSelectors"`
	Metadata  metadata   `json:"metadata,omitzero"`
}

// call patches the first server that the selectors find, and returns it.
func (c *cluster) call(ctx context.Context, selectors []selector, patch metadata) (gameServer, error) {
	body, err := jsonhttp.Marshal(allocationRequest{c.Namespace, selectors, patch})
	if err != nil {
		return gameServer{}, err
	}
	reply, err := c.client.Post(ctx, nil, body)
	if err != nil {
		return gameServer{}, err
	}
	if reply.Status != http.StatusOK {
		return gameServer{}, c.refusalOf(reply, selectors)
	}
	var server gameServer
	if json.Unmarshal(reply.Body, &server) != nil || server.Name == "" {
		return gameServer{}, fmt.Errorf("the reply from %s names no game server; is that Agones's allocator service?", c.client.Host())
	}
	return server, nil
}

// refusal is an error that Agones itself sent.
type refusal struct {
	code codes.Code
	error
}

func (r refusal) Unwrap() error { return r.error }

// tookNothing trusts no remapped code, which Agones may also send for other reasons.
func tookNothing(err error) bool {
	r, refused := errors.AsType[refusal](err)
	return refused && (r.code == codes.ResourceExhausted || r.code == codes.Aborted)
}

func (c *cluster) refusalOf(reply jsonhttp.Reply, selectors []selector) error {
	var body struct {
		Code    uint32 `json:"code"`
		Message string `json:"message"`
	}
	if json.Unmarshal(reply.Body, &body) != nil || body.Code == 0 {
		err := fmt.Errorf("%s replied with HTTP status %d and no code from Agones", c.client.Host(), reply.Status)
		if reply.Passing() {
			return fmt.Errorf("%w: %w", allocator.ErrTryAgain, err)
		}
		return err
	}
	code := codes.Code(body.Code)
	err := fmt.Errorf("%s replied with code %d: %.300q", c.client.Host(), body.Code, body.Message)
	switch code {
	case codes.Code(c.NoneFreeCode):
		// A misspelt namespace or fleet looks just the same, so say what was asked for.
		err = fmt.Errorf("%w at %s in namespace %s for %v", allocator.ErrNoneFree, c.client.Host(), c.Namespace, selectors)
	case invalidRequest, codes.InvalidArgument, codes.NotFound, codes.PermissionDenied, codes.Unimplemented, codes.Unauthenticated:
	default:
		err = fmt.Errorf("%w: %w", allocator.ErrTryAgain, err)
	}
	return refusal{code, err}
}
