package frontend

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// This file asks whether a ticket may queue, and turns a refusal into the API's error.

var (
	partyTooLarge = apierror.Kind{Code: codes.InvalidArgument, Reason: "PARTY_TOO_LARGE"}
	noRegion      = lifecycle.NoRegion
	notEligible   = apierror.Kind{Code: codes.InvalidArgument, Reason: "NOT_ELIGIBLE"}
)

// checkCanPlay has the checks that need no rating. The members of a party are checked here, and not as they enter it,
// since it has no playlists until it queues.
func checkCanPlay(config *playlist.Config, playlists []*playlist.Playlist, players []*lineupv1.Player, inParty bool) error {
	ticket := lifecycle.ViewPlayers(players)
	refusal := cmp.Or(admission.Declared(playlists, ticket, config.Attributes...), admission.Unrated(playlists, ticket))
	if refusal == nil {
		return nil
	}
	switch refusal.Reason {
	case admission.BadAttributes:
		return playerError(refusal, "attributes", players, inParty)
	case admission.BadRoles:
		return playerError(refusal, "roles", players, inParty)
	case admission.PartyTooLarge:
		return ticketError(partyTooLarge, refusal)
	case admission.Barred:
		return entryError(refusal, false)
	case admission.NoRegion:
		return ticketError(noRegion, refusal)
	default:
		return apierror.Field("players", "%v", refusal)
	}
}

// checkRules has the checks that need the search's ratings.
func checkRules(search lifecycle.Search, hidesRatings func(*playlist.Playlist) bool) error {
	for _, entry := range search.Entries {
		p := entry.Playlist
		refusal := admission.Rated(p, lifecycle.ViewRated(search.Players, entry.Ratings))
		if refusal == nil {
			continue
		}
		if refusal.Reason == admission.Barred {
			return entryError(refusal, hidesRatings(p))
		}
		if hidesRatings(p) {
			refusal.Breach = withoutRatings(p, refusal.Breach)
		}
		return ticketError(notEligible, refusal).With("playlist", p.ID)
	}
	return nil
}

func playerError(refusal *admission.Refusal, part string, players []*lineupv1.Player, inParty bool) error {
	id := refusal.Player.ID
	if inParty {
		return apierror.Field("party_id", "the %s of member %q: %s", part, id, refusal.Cause).With("player_id", id)
	}
	at := slices.Index(lifecycle.PlayerIDs(players), id)
	return apierror.Field(fmt.Sprintf("players[%d].%s", at, part), "%s", refusal.Cause)
}

func ticketError(kind apierror.Kind, refusal *admission.Refusal) *apierror.Error {
	err := kind.Errorf("players: %v", refusal).With("field", "players")
	if refusal.Breach != nil {
		return err.With("rule", refusal.Breach.Rule)
	}
	return err
}
