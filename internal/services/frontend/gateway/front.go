package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/rs/cors"
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// bodyTimeout keeps a client that never finishes its request from holding a connection.
const bodyTimeout = 30 * time.Second

var (
	crossSite = apierror.Kind{Code: codes.PermissionDenied, Reason: "CROSS_SITE"}
	tooLarge  = apierror.Kind{Code: codes.ResourceExhausted, Reason: "BODY_TOO_LARGE"}
	malformed = apierror.Kind{Code: codes.InvalidArgument, Reason: "MALFORMED_REQUEST"}
)

// front turns away the requests that should not reach a route.
type front struct {
	options Options
	sites   *cors.Cors
	next    http.Handler
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := f.checkSite(r); err != nil {
		writeError(w, err)
		return
	}
	if err := f.readBody(w, r); err != nil {
		writeError(w, err)
		return
	}
	// Without this the router would unescape a path such as /100%25 twice.
	r.URL.RawPath = r.URL.EscapedPath()
	f.next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r)))
}

// checkSite keeps a web page from using a developer's browser to reach a Lineup that asks for no credentials.
func (f *front) checkSite(r *http.Request) error {
	if f.options.LoopbackOnly && !isLoopback(r.Host) {
		return crossSite.Errorf("with no authentication set up, Lineup answers only to localhost, and not to %q", r.Host)
	}
	// A browser applies no CORS to a WebSocket, so that falls to the server. It cannot set Authorization on one.
	pageSocket := wantsSocket(r) && r.Header.Get("Authorization") == ""
	if !f.options.Anonymous && !pageSocket || len(f.options.CORSOrigins) > 0 && f.sites.OriginAllowed(r) {
		return nil
	}
	// The standard check lets a GET through, but here even that has an effect: it keeps a ticket alive.
	unsafe := &http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header, URL: r.URL}
	switch {
	case new(http.CrossOriginProtection).Check(unsafe) == nil:
		return nil
	case pageSocket:
		return crossSite.Errorf("Lineup refuses a WebSocket from a page of another site; --cors-origin allows one")
	}
	return crossSite.Errorf("with no authentication set up, Lineup refuses requests from other sites; --cors-origin allows one")
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// readBody replaces the body with a checked copy. The router's own decoder would ignore whatever follows the first value.
func (f *front) readBody(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength == 0 {
		return nil
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // A writer with no deadlines has no connection to hold.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, f.options.LargestBody))
	_ = control.SetReadDeadline(time.Time{})
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge.Errorf("the body is over the limit of %d bytes", f.options.LargestBody)
	}
	if err != nil {
		return malformed.Errorf("the body could not be read: %v", err)
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if len(body) > 0 && !json.Valid(body) {
		return malformed.Errorf("the body is not JSON: %v", json.Unmarshal(body, new(json.RawMessage)))
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}
