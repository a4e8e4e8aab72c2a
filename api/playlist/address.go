package playlist

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lineup-mm/lineup/internal/config/spelling"
)

const maxAddressLength = 512

var (
	hostnamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)
	portPattern     = regexp.MustCompile(`^-?\d*$`)
)

// FunctionAddress returns where the playlist's match function listens. An IPv6 host comes without its brackets.
// For a built-in function, ok is false.
func (p *Playlist) FunctionAddress() (host string, port int, ok bool) {
	return splitAddress(p.Function)
}

func splitAddress(address string) (host string, port int, ok bool) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, false
	}
	if _, err := netip.ParseAddr(host); err != nil && !hostnamePattern.MatchString(host) {
		return "", 0, false
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || number == 0 {
		return "", 0, false
	}
	return host, int(number), true
}

func function(target *string) codec {
	const addressForm = "host:port with a port from 1 to 65535, as in mmf.example.com:50502 or [::1]:50502"
	return textWhere(target, "the name of a built-in function, or "+addressForm, func(s string) bool {
		_, _, isAddress := splitAddress(s)
		return idPattern.MatchString(s) || isAddress && isOneWord(s)
	}).then(func(v value) {
		known := v.reading.functions
		if v.sound() && known != nil && idPattern.MatchString(*target) && !slices.Contains(known, *target) {
			v.faultf("unknown function %s%s; it must be %s, or %s", quote(*target), didYouMean(spelling.Nearest(*target, known)), oneOf(known), addressForm)
		}
	})
}

// address is handed to clients as it is, so a URL or a session id will do. What has the look of host:port must be one.
func address(target *string) codec {
	return textWhere(target, "an address with no spaces, such as host:port with a port from 1 to 65535", func(s string) bool {
		if !isOneWord(s) {
			return false
		}
		if _, port, err := net.SplitHostPort(s); err != nil || len(port) > 6 || !portPattern.MatchString(port) {
			return true
		}
		_, _, ok := splitAddress(s)
		return ok
	})
}

func isOneWord(s string) bool {
	return s != "" && len(s) <= maxAddressLength && !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}
