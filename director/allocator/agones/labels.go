package agones

import (
	"fmt"
	"strings"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/internal/matchjson"
	"github.com/lineup-mm/lineup/internal/config/kubelabel"
	"github.com/lineup-mm/lineup/internal/platform/jsonhttp"
)

// Every allocation writes all of these, because a server that becomes ready again keeps its old metadata.
const (
	keyLabel             = "lineup/allocation"
	claimLabel           = "lineup/claim"
	matchIDAnnotation    = "lineup/match-id"
	matchAnnotation      = "lineup/match"
	credentialAnnotation = "lineup/credential"
	cancelAnnotation     = "lineup/cancel"
)

// maxMatchAnnotation is half of what Kubernetes allows all of an object's annotations. The rest is the game's.
const maxMatchAnnotation = 128 << 10

type selector struct {
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// State must be spelt exactly: Agones reads anything else as READY.
	State string `json:"gameServerState"`
}

type metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func allocatedWith(labels map[string]string) []selector {
	return []selector{{labels, "ALLOCATED"}}
}

func readySelectors(templates []map[string]string, request allocator.Request) ([]selector, error) {
	if len(templates) == 0 {
		return []selector{{State: "READY"}}, nil
	}
	selectors := make([]selector, len(templates))
	for i, labels := range templates {
		selectors[i] = selector{map[string]string{}, "READY"}
		for key, template := range labels {
			value, err := fill(template, request)
			if err != nil {
				return nil, fmt.Errorf("the selector for label %s: %w", key, err)
			}
			selectors[i].MatchLabels[key] = value
		}
	}
	return selectors, nil
}

// fill never mends a value, since two builds that differ must not reach one fleet.
func fill(template string, request allocator.Request) (string, error) {
	var missing string
	filled := kubelabel.Fill(template, func(name string) string {
		var value string
		switch name {
		case "playlist":
			value = request.Playlist
		case "map":
			value = request.Map
		default:
			value = request.MatchOn[strings.TrimPrefix(name, "match_on.")]
		}
		if value == "" {
			missing = name
		}
		return value
	})
	switch {
	case missing != "":
		return "", fmt.Errorf("the match has no value for $(%s)", missing)
	case !kubelabel.IsValue(filled):
		return "", fmt.Errorf("%s becomes %.80q, and a label's value must be %s", template, filled, kubelabel.ValueRule)
	}
	return filled, nil
}

func metadataOf(request allocator.Request, claim string, sendPayloads bool) (metadata, error) {
	match := matchjson.Public(request)
	dropPayloads := func() {
		if len(match.Payloads) > 0 {
			clear(match.Payloads)
			match.Omitted = append(match.Omitted, "payloads")
		}
	}
	dropSides := func() { match.Sides, match.Omitted = match.Sides[:0], append(match.Omitted, "sides") }
	if !sendPayloads {
		dropPayloads()
	}
	text, err := jsonhttp.Marshal(match)
	for _, drop := range []func(){dropPayloads, dropSides} {
		if len(text) > maxMatchAnnotation {
			drop()
			text, err = jsonhttp.Marshal(match)
		}
	}
	return metadata{
		Labels: map[string]string{keyLabel: request.Key, claimLabel: claim},
		Annotations: map[string]string{
			matchIDAnnotation: request.MatchID, credentialAnnotation: request.Credential, matchAnnotation: string(text), cancelAnnotation: "",
		},
	}, err
}

// cancellation also blanks the key's label, so that nothing finds the server again.
func cancellation(used bool) metadata {
	reason := "unused"
	if used {
		reason = "ended"
	}
	return metadata{Labels: map[string]string{keyLabel: ""}, Annotations: map[string]string{cancelAnnotation: reason}}
}
