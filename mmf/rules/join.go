package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// checkJoin holds joiners to the rules of a new match. Those who are there already are not judged again,
// except by a rule set, which speaks of the match as a whole.
func checkJoin(p *playlist.Playlist, proposal mmf.Proposal, joiners []*mmf.Ticket, now time.Time) error {
	open := proposal.Joins
	joining := make([]int, len(open.Sides))
	for _, side := range proposal.Sides {
		i := slices.IndexFunc(open.Sides, func(s mmf.OpenSide) bool { return s.Name == side.Name })
		if i < 0 || joining[i] > 0 || side.Bots != 0 {
			return fmt.Errorf("side %q is not one of the match's, is there twice, or has bots", side.Name)
		}
		for _, t := range side.Tickets {
			joining[i] += len(t.Players)
		}
	}
	if proposal.Region != open.Region {
		return fmt.Errorf("the match is in region %q, not %q", open.Region, proposal.Region)
	}
	if err := checkNewcomers(open, joiners); err != nil {
		return err
	}
	if err := CheckBalance(open, joining); err != nil {
		return err
	}
	if err := checkJoiningParties(p, open, joiners); err != nil {
		return err
	}
	if err := checkRegion(p, joiners, open.Region); err != nil {
		return err
	}
	if err := checkMatchOn(p.MatchOn, append([]*mmf.Ticket{standIn(open)}, joiners...)); err != nil {
		return err
	}
	if err := checkKeys(p, open, joiners); err != nil {
		return err
	}
	joins := make(map[*mmf.Ticket]bool, len(joiners))
	for _, t := range joiners {
		joins[t] = true
	}
	return checkCompany(p, Together(open, proposal.Sides), now, func(t *mmf.Ticket) bool { return joins[t] })
}

func checkJoiningParties(p *playlist.Playlist, open *mmf.OpenMatch, joiners []*mmf.Ticket) error {
	if p.Party.MaxMismatch == nil {
		return nil
	}
	if size, most := sizes.LargestParty(joiners), sizes.PartyLimit(open, loosest(*p.Party.MaxMismatch)); size > most {
		return fmt.Errorf("a party of %d would outmatch the parties in the match, which takes none above %d", size, most)
	}
	return nil
}

// Together returns each side of an open match, in order, with its own tickets and then those that join it.
func Together(open *mmf.OpenMatch, joiners []mmf.Side) []mmf.Side {
	sides := make([]mmf.Side, len(open.Sides))
	for i, side := range open.Sides {
		sides[i] = mmf.Side{Name: side.Name, Tickets: slices.Clone(side.Tickets)}
		for _, joining := range joiners {
			if joining.Name == side.Name {
				sides[i].Tickets = append(sides[i].Tickets, joining.Tickets...)
			}
		}
	}
	return sides
}

func checkNewcomers(open *mmf.OpenMatch, joiners []*mmf.Ticket) error {
	arriving := map[string]bool{}
	for _, t := range joiners {
		for i := range t.Players {
			arriving[t.Players[i].ID] = true
		}
	}
	if slices.ContainsFunc(open.Departed, func(id string) bool { return arriving[id] }) {
		return errors.New("a player would be sent back to a match that they left")
	}
	for _, side := range open.Sides {
		for _, t := range side.Tickets {
			if slices.ContainsFunc(t.Players, func(player mmf.Player) bool { return arriving[player.ID] }) {
				return errors.New("a player is in the match twice")
			}
		}
	}
	return nil
}

// MatchRating is an open match's skill: the mean of its tickets' ratings, weighted by players.
// It is not ok if nobody is left in the match.
func MatchRating(p *playlist.Playlist, open *mmf.OpenMatch) (rating float64, ok bool) {
	sum, players := 0.0, 0
	for i := range open.Sides {
		for _, t := range open.Sides[i].Tickets {
			sum, players = sum+Rating(p, t)*float64(len(t.Players)), players+len(t.Players)
		}
	}
	return sum / float64(max(players, 1)), players > 0
}
