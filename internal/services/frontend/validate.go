package frontend

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// The limits on a request. docs/api.md states them.
const (
	largestRequest   = 1 << 20
	largestHeaders   = 64 << 10
	largestPlayer    = 16 << 10
	maxIDLength      = 128
	maxAddressLength = 512
	maxPayloadBytes  = 4 << 10
	maxPlaylists     = 16
	maxRegions       = 64
	maxAttributes    = 64
	maxNames         = 100
	maxLatency       = 1_000_000
)

func checkID(field, id string) error {
	switch {
	case id == "":
		return apierror.Field(field, "is required")
	case len(id) > maxIDLength:
		return apierror.Field(field, "is %d bytes long; the most is %d", len(id), maxIDLength)
	}
	return nil
}

func checkOptionalID(field, id string) error {
	if id == "" {
		return nil
	}
	return checkID(field, id)
}

func findPlaylist(config *playlist.Config, field, id string) (*playlist.Playlist, error) {
	if err := checkID(field, id); err != nil {
		return nil, err
	}
	if p := config.Playlist(id); p != nil {
		return p, nil
	}
	return nil, noPlaylist(field, id)
}

func noPlaylist(field, id string) error {
	return apierror.UnknownPlaylist.Errorf("%s: there is no playlist %q; GET /v1/playlists lists them", field, id).With("field", field)
}

func checkAddress(field, address string) error {
	if address == "" || len(address) > maxAddressLength {
		return apierror.Field(field, "must be 1 to %d bytes long", maxAddressLength)
	}
	return nil
}

func checkPayload(caller auth.Caller, payload string) error {
	switch {
	case payload != "" && caller.Role != auth.Backend:
		return forbidden.Errorf("payload: only the backend may set it, since game servers trust it").With("field", "payload")
	case len(payload) > maxPayloadBytes:
		return apierror.Field("payload", "is %d bytes long; the most is %d", len(payload), maxPayloadBytes)
	}
	return nil
}

func checkCount(field string, count, most int) error {
	if count > most {
		return apierror.Field(field, "has %d entries; the most is %d", count, most)
	}
	return nil
}

func checkNames(field string, names []string) error { return checkIDs(field, names, maxNames) }

func checkIDs(field string, ids []string, most int) error {
	for i, id := range ids {
		if err := checkID(fmt.Sprintf("%s[%d]", field, i), id); err != nil {
			return err
		}
	}
	return checkCount(field, len(ids), most)
}

func checkPlayers(ctx context.Context, config *playlist.Config, players []*lineupv1.Player) error {
	if len(players) == 0 {
		return apierror.Field("players", "needs at least one player, unless party_id is given")
	}
	if err := checkCount("players", len(players), lifecycle.LargestParty); err != nil {
		return err
	}
	for i, player := range players {
		field := fmt.Sprintf("players[%d]", i)
		if err := checkPlayer(ctx, config, field, player); err != nil {
			return err
		}
		if lifecycle.Includes(players[:i], player.Id) {
			return apierror.Field(field+".id", "%q is listed twice", player.Id)
		}
	}
	return nil
}

// checkPlayer is on the way of every player's details. It adds the attributes of their token first, so the limits hold for those too.
func checkPlayer(ctx context.Context, config *playlist.Config, field string, player *lineupv1.Player) error {
	if err := vouch(ctx, config, field, player); err != nil {
		return err
	}
	if size := proto.Size(player); size > largestPlayer {
		return apierror.Field(field, "takes %d bytes; the most is %d", size, largestPlayer)
	}
	return cmp.Or(
		checkID(field+".id", player.GetId()),
		checkLatency(config, field+".latency", player.GetLatency()),
		checkAttributes(field+".attributes", player.GetAttributes()),
		checkNames(field+".roles", player.GetRoles()),
		checkNames(field+".avoid", player.GetAvoid()),
		checkNames(field+".map_vetoes", player.GetMapVetoes()),
	)
}

func checkLatency(config *playlist.Config, field string, latency map[string]float64) error {
	if err := checkCount(field, len(latency), maxRegions); err != nil {
		return err
	}
	for _, region := range slices.Sorted(maps.Keys(latency)) {
		switch millis, unknown := latency[region], checkRegion(config, field, region); {
		case region == "" || len(region) > maxIDLength:
			return apierror.Field(field, "a region's name must be 1 to %d bytes long", maxIDLength)
		case unknown != nil:
			return unknown
		case !(millis >= 0 && millis <= maxLatency):
			return apierror.Field(field, "%q is %v; it must be from 0 to %d milliseconds", region, millis, maxLatency)
		}
	}
	return nil
}

func checkAttributes(field string, attributes map[string]*structpb.Value) error {
	if err := checkCount(field, len(attributes), maxAttributes); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		switch {
		case name == "" || len(name) > maxIDLength:
			return apierror.Field(field, "an attribute's name must be 1 to %d bytes long", maxIDLength)
		case strings.HasPrefix(name, ruleset.FactPrefix):
			return apierror.Field(field, "%q cannot be sent: names that begin with %q are Lineup's own", name, ruleset.FactPrefix)
		case !isAttribute(attributes[name]):
			return apierror.Field(field, "%q must be a finite number, a string, a list of strings, or a map from string to number", name)
		}
	}
	return nil
}

func isAttribute(value *structpb.Value) bool {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_ListValue:
		return !slices.ContainsFunc(kind.ListValue.GetValues(), func(item *structpb.Value) bool { return !isString(item) })
	case *structpb.Value_StructValue:
		for _, item := range kind.StructValue.GetFields() {
			if !isNumber(item) {
				return false
			}
		}
		return true
	}
	return isString(value) || isNumber(value)
}

func isString(value *structpb.Value) bool {
	_, ok := value.GetKind().(*structpb.Value_StringValue)
	return ok
}

func isNumber(value *structpb.Value) bool {
	number, ok := value.GetKind().(*structpb.Value_NumberValue)
	return ok && !math.IsNaN(number.NumberValue) && !math.IsInf(number.NumberValue, 0)
}
