package cli

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/timetext"
)

func describeAllocator(spec *playlist.Allocator) string {
	switch spec.Type {
	case playlist.StaticAllocator:
		return describeStatic(spec)
	case playlist.AgonesAllocator:
		return describeAgones(spec.Agones)
	case playlist.WebhookAllocator:
		return "from the webhook at " + hostOfURL(spec.Webhook.URL)
	case playlist.ListenAllocator:
		return "one of the players hosts, and has " + timetext.Days(spec.AnswerTimeout) + " to report an address"
	}
	return "none: matches start with no connection"
}

func describeStatic(spec *playlist.Allocator) string {
	var capacity int64
	for _, server := range spec.Servers {
		capacity += int64(server.Capacity)
	}
	words := fmt.Sprintf("%s on a static list; matches at once: %d", countInWords(len(spec.Servers), "server"), capacity)
	if spec.Confirm {
		words += fmt.Sprintf("; one that does not confirm within %s is passed over for %s", timetext.Days(spec.AnswerTimeout), timetext.Days(spec.SetAside))
	}
	return words
}

func describeAgones(spec playlist.Agones) string {
	var places []string
	for _, cluster := range spec.Regions {
		places = append(places, hostOfURL(cluster.Endpoint)+" for "+cluster.Region)
	}
	switch fallback := hostOfURL(spec.Default.Endpoint); {
	case len(places) == 0:
		places = append(places, fallback)
	case fallback == "":
		places = append(places, "and none for any other region")
	default:
		places = append(places, fallback+" for the rest")
	}
	return "from Agones at " + strings.Join(places, ", ")
}

// hostOfURL leaves out the path and the query, which may hold a secret.
func hostOfURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
