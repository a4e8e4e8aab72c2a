// Package admission answers one question: may this ticket queue? It refuses a ticket that could only ever wait.
// The frontend, the simulator and `lineup match` all ask it, so they agree.
//
// The check has two steps, because ratings cost a call and most refusals need none: Unrated, and then Rated.
package admission

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Unrated has the checks that need no rating. The ticket must have a player.
// It must suit every playlist, but a region within reach in one of them is enough.
func Unrated(playlists []*playlist.Playlist, t *mmf.Ticket) *Refusal {
	// These come first, since a player who is kept out gains nothing by mending the rest.
	for _, p := range playlists {
		if refusal := checkEntry(p, t, false); refusal != nil {
			return refusal
		}
	}
	for i := range t.Players {
		player := &t.Players[i]
		for _, p := range playlists {
			if err := checkAttributes(p, player); err != nil {
				return &Refusal{Reason: BadAttributes, Player: player, Cause: err.Error()}
			}
		}
		if err := checkRoles(playlists, player); err != nil {
			return &Refusal{Reason: BadRoles, Player: player, Cause: err.Error()}
		}
	}
	for _, p := range playlists {
		if refusal := checkParty(p, t); refusal != nil {
			return refusal
		}
	}
	return checkReach(playlists, t)
}

// Rated holds a ticket that has passed Unrated to the playlist's rule set, roles and remaining entry conditions. Its players
// must have their standings in that playlist, since a rule may read them.
func Rated(p *playlist.Playlist, t *mmf.Ticket) *Refusal {
	if refusal := checkEntry(p, t, true); refusal != nil {
		return refusal
	}
	err := rules.CheckTicket(p, t)
	if err == nil {
		return nil
	}
	if breach, broken := errors.AsType[*rules.Breach](err); broken {
		return &Refusal{Reason: NotEligible, Breach: breach, Cause: fmt.Sprintf("playlist %q could put them in no match", p.ID)}
	}
	return &Refusal{Reason: NotEligible, Cause: fmt.Sprintf("in playlist %q, %v", p.ID, err)}
}

// Declared refuses an attribute that none of the playlists would read, since it is probably misspelt.
// Ask it only with all of a ticket's playlists: a pool or a population may carry attributes for others than the one in hand.
// Trusted attributes always pass, because a token brings its claims to every playlist.
func Declared(playlists []*playlist.Playlist, t *mmf.Ticket, trusted ...playlist.TrustedAttribute) *Refusal {
	for i := range t.Players {
		if err := checkAttributeNames(playlists, &t.Players[i], trusted); err != nil {
			return &Refusal{Reason: BadAttributes, Player: &t.Players[i], Cause: err.Error()}
		}
	}
	return nil
}

func checkParty(p *playlist.Playlist, t *mmf.Ticket) *Refusal {
	if len(t.Players) == 1 {
		return nil
	}
	if len(t.Players) > p.Party.MaxSize {
		cause := fmt.Sprintf("a party of %d is too large for playlist %q, whose party.max_size is %d", len(t.Players), p.ID, p.Party.MaxSize)
		return &Refusal{Reason: PartyTooLarge, Cause: cause}
	}
	// The rule set is left out, so that Rated can name the rule on which the players differ.
	if _, agreed := rules.MatchKey(&playlist.Playlist{MatchOn: p.MatchOn}, t); !agreed {
		return &Refusal{Reason: PartyDiffers, Cause: fmt.Sprintf("playlist %q needs all of a party to have the same attributes %q", p.ID, p.MatchOn)}
	}
	return nil
}

func checkReach(playlists []*playlist.Playlist, t *mmf.Ticket) *Refusal {
	var limit float64
	var nearest *rules.Breach
	for _, p := range playlists {
		reaches, breach := Reaches(p, t)
		if reaches {
			return nil
		}
		limit = max(limit, p.Latency.Limit)
		nearest = cmp.Or(nearest, breach)
	}
	switch {
	case nearest != nil:
		return &Refusal{Reason: NoRegion, Breach: nearest, Cause: "no wait would bring even the nearest region within reach"}
	case math.IsInf(limit, 1):
		return &Refusal{Reason: NoRegion, Cause: "there is no region to which every player reported a latency"}
	default:
		return &Refusal{Reason: NoRegion, Cause: fmt.Sprintf("there is no region to which every player's latency is within the limit of %v ms", limit)}
	}
}
