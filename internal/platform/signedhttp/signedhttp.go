// Package signedhttp posts JSON that is signed as https://www.standardwebhooks.com describes.
package signedhttp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/jsonhttp"
)

// Client is a jsonhttp.Client that signs its calls.
type Client struct {
	*jsonhttp.Client
	secrets func() Keyring
}

// New reads the secrets and the TLS files, but connects to nothing yet. Its other arguments are those of jsonhttp.New.
func New(spec playlist.Webhook, timeout time.Duration, tryAgain error, log logrus.FieldLogger) (*Client, error) {
	client, err := jsonhttp.New(spec.URL, spec.TLS, timeout, tryAgain, log)
	if err != nil {
		return nil, err
	}
	secrets, err := openSecrets(spec, log)
	if err != nil {
		return nil, err
	}
	return &Client{client, secrets}, nil
}

// Post makes the call's id of its name and a hash of its body, so that no id ever has two bodies, whichever process sends it.
func (c *Client) Post(ctx context.Context, name string, extra http.Header, body []byte) (jsonhttp.Reply, error) {
	digest := sha256.Sum256(body)
	id := fmt.Sprintf("%s_%x", name, digest[:8])
	header, err := c.secrets().sign(id, time.Now(), body)
	if err != nil {
		return jsonhttp.Reply{}, err
	}
	maps.Copy(header, extra)
	header.Set("Idempotency-Key", id)
	return c.Client.Post(ctx, header, body)
}

// Failure describes a reply that was no success. It quotes only the body's error field.
// Some frameworks echo a request that they refuse, join tokens and all.
func (c *Client) Failure(reply jsonhttp.Reply) error {
	var body struct {
		Error string `json:"error"`
	}
	switch {
	case reply.Status/100 == 3:
		return fmt.Errorf("%s replied with status %d, and redirects are not followed", c.Host(), reply.Status)
	case json.Unmarshal(reply.Body, &body) == nil && body.Error != "":
		return fmt.Errorf("%s replied with status %d: %.300q", c.Host(), reply.Status, body.Error)
	}
	return fmt.Errorf("%s replied with status %d", c.Host(), reply.Status)
}
