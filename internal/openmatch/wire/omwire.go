// Package wire converts between Open Match's messages and Lineup's plain types.
package wire

import (
	"fmt"
	"net/url"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/lineup-mm/lineup/api/openmatch"
)

// The keys of the extensions that Lineup reads and writes.
const (
	TicketKey     = "lineup.ticket"
	ProfileKey    = "lineup.profile"
	ProposalKey   = "lineup.proposal"
	BackfillKey   = "lineup.backfill"
	EvaluationKey = "evaluation_input"
)

// DeploymentTag is on every copy that a deployment makes. Names are escaped, so no two tags collide.
func DeploymentTag(deployment string) string {
	return "lineup/" + url.PathEscape(deployment)
}

// PlaylistTag is on the copies of the tickets that are in a playlist.
func PlaylistTag(deployment, playlistID string) string {
	return DeploymentTag(deployment) + "/" + url.PathEscape(playlistID)
}

// TaggedPool is the pool of whatever has the tag.
func TaggedPool(name, tag string) *openmatch.Pool {
	return &openmatch.Pool{Name: name, TagPresentFilters: []*openmatch.TagPresentFilter{{Tag: tag}}}
}

// extend returns extensions that hold the one message.
func extend(key string, message proto.Message) (map[string]*anypb.Any, error) {
	packed, err := anypb.New(message)
	if err != nil {
		return nil, fmt.Errorf("encode the %s extension: %w", key, err)
	}
	return map[string]*anypb.Any{key: packed}, nil
}
