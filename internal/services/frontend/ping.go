package frontend

import (
	"net/url"
	"strings"
)

// pingTargets reads a region's ping as a UDP address and a URL, so that no client has to. Other text gives neither.
func pingTargets(ping string) (udp, web string) {
	bare := !strings.Contains(ping, "://")
	if bare {
		ping = "http://" + ping
	}
	u, err := url.Parse(ping)
	if err != nil || u.Hostname() == "" {
		return "", ""
	}
	if u.Port() != "" && strings.Trim(u.Path, "/") == "" {
		udp = u.Host
	}
	switch {
	case u.Scheme == "udp":
		return udp, ""
	case u.Scheme != "http" && u.Scheme != "https", bare && udp == "":
		return "", ""
	}
	return udp, u.String()
}
