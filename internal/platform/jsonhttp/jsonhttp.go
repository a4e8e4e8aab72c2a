// Package jsonhttp posts JSON to one URL, for the allocators and the push of events.
package jsonhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
)

const (
	// maxReply has room for Agones, which repeats up to 256 KiB of annotations with their quotes escaped.
	maxReply    = 2 << 20
	idleTimeout = 30 * time.Second
	maxIdle     = 64
)

// Client keeps its connections between calls, until they have been idle a while or it is closed.
type Client struct {
	url, host string
	timeout   time.Duration
	transport *http.Transport
	tryAgain  error
}

// New reads the TLS files, and reads them again for each connection. A timeout of 0 sets no limit on a call.
// The error of a call that gets no whole reply wraps tryAgain.
func New(address string, files playlist.ClientTLS, timeout time.Duration, tryAgain error, log logrus.FieldLogger) (*Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, errors.New("the config gives it no valid URL")
	}
	config, err := tlsfiles.Client(tlsfiles.ClientOptions{
		CAFile: files.CAFile, CertFile: files.CertFile, KeyFile: files.KeyFile, ServerName: files.ServerName, CAOnly: files.CAOnly,
	}, tlsfiles.WithLog(log))
	if err != nil {
		return nil, err
	}
	// This speaks HTTP/1.1, where a call that times out takes its dead connection with it.
	return &Client{url: address, host: parsed.Host, timeout: timeout, tryAgain: tryAgain, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     tlsfiles.For(config, parsed.Host),
		TLSHandshakeTimeout: idleTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: maxIdle,
	}}, nil
}

// Close ends the connections that no call is using.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Host names the other end in errors. The rest of a URL may hold a secret.
func (c *Client) Host() string { return c.host }

// Reply is what came back, whatever its status.
type Reply struct {
	Status int
	Body   []byte
}

// Post follows no redirect.
func (c *Client) Post(ctx context.Context, header http.Header, body []byte) (Reply, error) {
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "lineup")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Reply{}, fmt.Errorf("%w: no reply from %s: %w", c.tryAgain, c.host, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return Reply{}, fmt.Errorf("%w: the reply from %s was cut short: %w", c.tryAgain, c.host, err)
	case len(content) > maxReply:
		return Reply{}, fmt.Errorf("the reply from %s is larger than %d MiB", c.host, maxReply>>20)
	}
	return Reply{response.StatusCode, bytes.TrimPrefix(content, []byte("\uFEFF"))}, nil
}

// Passing reports whether the status is one that a service or a proxy gives for a fault that may pass.
func (r Reply) Passing() bool {
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	}
	return r.Status >= http.StatusInternalServerError
}

// Marshal leaves <, > and & as they are, where escapes would take six times the room.
func Marshal[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
