package frontend

import (
	"cmp"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// This file refuses a ticket that could only ever wait.

var (
	partyTooLarge = apierror.Kind{Code: codes.InvalidArgument, Reason: "PARTY_TOO_LARGE"}
	noRegion      = apierror.Kind{Code: codes.InvalidArgument, Reason: "NO_REGION"}
	notEligible   = apierror.Kind{Code: codes.InvalidArgument, Reason: "NOT_ELIGIBLE"}
)

// checkCanPlay has the checks that need no rating. The members of a party are checked here, and not as they enter it,
// since it has no playlists until it queues.
func checkCanPlay(playlists []*playlist.Playlist, players []*lineupv1.Player, inParty bool) error {
	ticket := lifecycle.ViewPlayers(players)
	for i := range ticket.Players {
		switch part, err := checkWhatTheyBring(playlists, &ticket.Players[i]); {
		case err != nil && inParty:
			return apierror.Field("party_id", "the %s of member %q: %v", part, players[i].Id, err).With("player_id", players[i].Id)
		case err != nil:
			return apierror.Field(fmt.Sprintf("players[%d].%s", i, part), "%v", err)
		}
	}
	for _, p := range playlists {
		if len(players) > p.Party.MaxSize {
			return partyTooLarge.Errorf("players: playlist %q takes parties of at most %d, not %d", p.ID, p.Party.MaxSize, len(players)).
				With("field", "players")
		}
		if _, agreed := rules.MatchKey(&playlist.Playlist{MatchOn: p.MatchOn}, ticket); !agreed {
			return apierror.Field("players", "playlist %q needs them all to have the same attributes %q", p.ID, p.MatchOn)
		}
	}
	return checkReach(playlists, ticket)
}

func checkWhatTheyBring(playlists []*playlist.Playlist, player *mmf.Player) (part string, err error) {
	err = admission.CheckAttributeNames(playlists, player)
	for _, p := range playlists {
		err = cmp.Or(err, admission.CheckAttributes(p, player))
	}
	if err != nil {
		return "attributes", err
	}
	return "roles", admission.CheckRoles(playlists, player)
}

// checkReach wants one region in one playlist.
func checkReach(playlists []*playlist.Playlist, ticket *mmf.Ticket) error {
	var limit float64
	var nearest *rules.Breach
	for _, p := range playlists {
		reaches, breach := lifecycle.Reaches(p, ticket)
		if reaches {
			return nil
		}
		limit, nearest = max(limit, p.Latency.Limit), cmp.Or(nearest, breach)
	}
	refused := noRegion.Errorf("players: there is no region to which every player's latency is within the limit of %v ms", limit)
	switch {
	case nearest != nil:
		refused = noRegion.Errorf("players: no wait would bring a region within reach: in the nearest, %v", nearest).With("rule", nearest.Rule)
	case bound(limit) == nil:
		refused = noRegion.Errorf("players: there is no region to which every player reported a latency")
	}
	return refused.With("field", "players")
}

// checkRules holds a rated search to each playlist's rule set and roles.
func checkRules(search lifecycle.Search, hidesRatings func(*playlist.Playlist) bool) error {
	for _, queue := range search.Entries {
		p := queue.Playlist
		if p.RuleSet == nil && len(p.Roles) == 0 {
			continue
		}
		ticket := lifecycle.ViewPlayers(search.Players)
		for i, rating := range queue.Ratings {
			ticket.Players[i].Rating, ticket.Players[i].Deviation = rating.Value, rating.Deviation
		}
		err := rules.CheckTicket(p, ticket)
		if breach, broken := errors.AsType[*rules.Breach](err); broken {
			if hidesRatings(p) {
				breach = withoutRatings(p, breach)
			}
			return notEligible.Errorf("players: playlist %q could put them in no match: %v", p.ID, breach).
				With("field", "players").With("playlist", p.ID).With("rule", breach.Rule)
		}
		if err != nil {
			return notEligible.Errorf("players: in playlist %q, %v", p.ID, err).With("field", "players").With("playlist", p.ID)
		}
	}
	return nil
}
