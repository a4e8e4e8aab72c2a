package cli

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
)

// exposure is who can reach a frontend: where it listens, and which sites' pages may call it.
type exposure struct {
	frontendAddresses
	origins []string
}

// exposure checks the flags that open a frontend to others. It listens nowhere.
func (f *frontendFlags) exposure(authenticated bool) (exposure, error) {
	anybody := authenticated || f.insecure
	http, httpFault := publicAddress("--http", f.http, anybody)
	grpc, grpcFault := publicAddress("--grpc", f.grpc, anybody)
	exposed, faults := exposure{frontendAddresses: frontendAddresses{http, grpc}}, []error{httpFault, grpcFault}
	for _, given := range f.corsOrigins {
		origin, err := corsOrigin(given, anybody)
		exposed.origins, faults = append(exposed.origins, origin), append(faults, err)
	}
	return exposed, errors.Join(faults...)
}

const needsAuthentication = "no authentication is set up: give --backend-key or another credential, or --insecure to let anybody do everything"

// publicAddress resolves a name once, so that the address that is judged is the one that is listened on.
func publicAddress(flag, address string, anybody bool) (string, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	if !anybody && !resolved.IP.IsLoopback() {
		return "", fmt.Errorf("%s is %q, which is not loopback, and %s", flag, address, needsAuthentication)
	}
	return resolved.String(), nil
}

var originForm = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(:[0-9]{1,5})?$`)

// corsOrigin spells an origin as a browser sends it, since any other spelling would silently match nothing.
func corsOrigin(given string, anybody bool) (string, error) {
	origin := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(given)), "/")
	switch {
	case origin == "*" && !anybody:
		return "", fmt.Errorf("--cors-origin is *, which is every site, and %s", needsAuthentication)
	case origin != "*" && !originForm.MatchString(origin):
		return "", fmt.Errorf("--cors-origin is %q; it must be a scheme, a host and perhaps a port, with no path, "+
			"such as https://play.example.com or https://*.example.com, or else *", given)
	case strings.HasPrefix(origin, "https:"):
		return strings.TrimSuffix(origin, ":443"), nil
	case strings.HasPrefix(origin, "http:"):
		return strings.TrimSuffix(origin, ":80"), nil
	}
	return origin, nil
}
