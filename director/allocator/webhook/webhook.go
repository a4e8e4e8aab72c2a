// Package webhook finds game servers by calling a URL of yours, and has a [Handler] that serves such calls.
// Calls are signed as https://www.standardwebhooks.com describes, so that project's libraries verify them.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/internal/matchjson"
	"github.com/lineup-mm/lineup/internal/platform/jsonhttp"
	"github.com/lineup-mm/lineup/internal/platform/signedhttp"
)

// maxServerText bounds a server's id and its connection, which every ticket of the match will carry.
const maxServerText = 1024

type caller struct {
	client *signedhttp.Client
}

// New returns the allocator that spec describes. It reads the secrets and the TLS files, but connects to nothing yet.
// The allocator is an io.Closer, whose Close ends its connections.
func New(spec *playlist.Allocator, log logrus.FieldLogger) (allocator.Allocator, error) {
	if log == nil {
		log = logrus.StandardLogger()
	}
	client, err := signedhttp.New(spec.Webhook, spec.AnswerTimeout, allocator.ErrTryAgain, log)
	if err != nil {
		return nil, err
	}
	return &caller{client}, nil
}

func (c *caller) Close() error {
	c.client.Close()
	return nil
}

func (c *caller) Allocate(ctx context.Context, request allocator.Request) (allocator.Server, error) {
	call := allocateCall{envelope{allocateType, request.Key}, request.Deadline.UTC(), matchjson.WithTokens(request)}
	reply, err := post(ctx, c, allocateType+"_"+request.Key, http.Header{attemptHeader: {strconv.Itoa(request.Attempt)}}, call)
	switch {
	case err != nil:
		return allocator.Server{}, err
	case reply.Status == http.StatusOK, reply.Status == http.StatusCreated:
		return c.serverIn(reply)
	case reply.Status == http.StatusTooManyRequests:
		return allocator.Server{}, fmt.Errorf("%w: %w", allocator.ErrNoneFree, c.client.Failure(reply))
	case reply.Status == http.StatusAccepted, reply.Passing():
		return allocator.Server{}, fmt.Errorf("%w: %w", allocator.ErrTryAgain, c.client.Failure(reply))
	}
	return allocator.Server{}, c.client.Failure(reply)
}

func (c *caller) Release(ctx context.Context, release allocator.Release) error {
	call := releaseCall{envelope{releaseType, release.Key}, release.MatchID, release.Region, server(release.Server), release.Used}
	name := releaseType + "_" + release.Key
	if release.Server.ID == "" {
		// The key may have taken a server since the last such call, so a receiver must not drop this one as a repeat.
		name += "_" + rand.Text()
	}
	reply, err := post(ctx, c, name, nil, call)
	if err == nil && reply.Status/100 != 2 {
		return c.client.Failure(reply)
	}
	return err
}

func post[Call allocateCall | releaseCall](ctx context.Context, c *caller, name string, extra http.Header, call Call) (jsonhttp.Reply, error) {
	body, err := jsonhttp.Marshal(call)
	if err != nil {
		return jsonhttp.Reply{}, err
	}
	return c.client.Post(ctx, name, extra, body)
}

func (c *caller) serverIn(reply jsonhttp.Reply) (allocator.Server, error) {
	var found server
	if err := json.Unmarshal(reply.Body, &found); err != nil {
		return allocator.Server{}, fmt.Errorf("the reply from %s is not JSON with an id and a connection, both as text: %w", c.client.Host(), err)
	}
	switch {
	case found.Connection == "":
		return allocator.Server{}, fmt.Errorf("the reply from %s has no connection", c.client.Host())
	case max(len(found.ID), len(found.Connection)) > maxServerText, strings.ContainsFunc(found.ID+found.Connection, unicode.IsControl):
		return allocator.Server{}, fmt.Errorf("the id and connection from %s must each be one line of up to %d bytes", c.client.Host(), maxServerText)
	}
	return allocator.Server{ID: cmp.Or(found.ID, found.Connection), Connection: found.Connection}, nil
}
