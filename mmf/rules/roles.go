package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
)

// Roles returns the role of each player in a proposal, by the player's id, or nil if the playlist has no roles.
// On each side as few players as can be are autofilled, and then as many as can be get their first choice.
// Joiners take the roles that an open match's players do not hold. The error says that a side's roles cannot be filled.
func Roles(p *playlist.Playlist, proposal mmf.Proposal, now time.Time) (map[string]string, error) {
	if len(p.Roles) == 0 {
		return nil, nil //nolint:nilnil // a nil map reads as empty
	}
	assigned := map[string]string{}
	var solver roles.Solver
	for _, side := range proposal.Sides {
		var wishes []roles.Wish
		var players []string
		for _, t := range slices.SortedFunc(slices.Values(side.Tickets), OldestFirst) {
			for i := range t.Players {
				wishes, players = append(wishes, roles.WishOf(p, &t.Players[i], now.Sub(t.QueuedAt))), append(players, t.Players[i].ID)
			}
		}
		if solver.Solve(wishes, seatsOf(p, proposal.Joins, side.Name), len(p.Roles)) == roles.Impossible {
			return nil, fmt.Errorf("the players on side %q cannot all have a role that they accept", side.Name)
		}
		for i, id := range players {
			assigned[id] = p.Roles[solver.Roles[i]].Name
		}
	}
	return assigned, nil
}

func seatsOf(p *playlist.Playlist, open *mmf.OpenMatch, side string) roles.Seats {
	for i := 0; open != nil && i < len(open.Sides); i++ {
		if open.Sides[i].Name == side {
			return roles.Vacancies(p, &open.Sides[i])
		}
	}
	return roles.SeatsOf(p, 1)
}

func checkPartyRoles(p *playlist.Playlist, t *mmf.Ticket) error {
	if len(p.Roles) == 0 {
		return nil
	}
	wishes := make([]roles.Wish, len(t.Players))
	for i := range t.Players {
		listed := t.Players[i].Roles
		if len(listed) > 0 && !slices.ContainsFunc(listed, func(name string) bool { return roles.Named(p, name) >= 0 }) {
			return errors.New("a player lists none of the playlist's roles")
		}
		wishes[i] = roles.WishOf(p, &t.Players[i], p.AutofillAfter)
	}
	if new(roles.Solver).Solve(wishes, roles.SeatsOf(p, 1), len(p.Roles)) == roles.Impossible {
		return errors.New("the party's players cannot all have a role that they accept on one team")
	}
	return nil
}
