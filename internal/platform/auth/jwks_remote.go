package auth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

const maxRedirects = 5

// remote is a JWKS at a URL.
type remote struct{ url *url.URL }

func newRemote(location string) (remote, error) {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return remote{}, errors.New("the JWKS must be an https:// or http:// URL, or the path of a file")
	}
	return remote{parsed}, nil
}

// name leaves out the parts of the URL that may hold a password.
func (r remote) name() string {
	return r.url.Scheme + "://" + r.url.Host + r.url.Path
}

// exposed reports whether the keys cross a network unprotected.
func (r remote) exposed() bool {
	host := r.url.Hostname()
	return r.url.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback()
}

func (r remote) fetch(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url.String(), nil)
	if err != nil {
		return "", withoutURL(err)
	}
	request.Header.Set("Accept", "application/jwk-set+json, application/json")
	request.Close = true // The next fetch is minutes away.
	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return "", withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	return readText(response.Body)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from HTTPS to plain HTTP")
	case len(earlier) > maxRedirects:
		return fmt.Errorf("the server redirects more than %d times", maxRedirects)
	}
	return nil
}

func withoutURL(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}
