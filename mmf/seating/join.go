package seating

import (
	"errors"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/join"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Join adds exactly these tickets to an open match, whatever their order, on the sides that leave it most even.
// The proposal passes rules.Check. If none could, the error says why, in words fit for a player.
func Join(p *playlist.Playlist, open *mmf.OpenMatch, tickets []*mmf.Ticket, now time.Time) (mmf.Proposal, error) {
	if len(tickets) == 0 || slices.ContainsFunc(tickets, func(t *mmf.Ticket) bool { return t == nil || len(t.Players) == 0 }) {
		return mmf.Proposal{}, errors.New("nobody joins the match, or a ticket has no players")
	}
	tickets = slices.SortedFunc(slices.Values(tickets), rules.OldestFirst)
	joiner := join.New(p, now)
	if joiner.Open(open); !joiner.Seat(tickets) {
		// If their sizes alone would do, rules.Check names what else is wrong.
		joiner = join.NewCareless(p, now)
		if joiner.Open(open); !joiner.Seat(tickets) {
			return mmf.Proposal{}, errors.New("parties of these sizes do not fit the match's open seats, or would leave its sides uneven")
		}
	}
	proposal := joiner.Propose()
	if err := rules.Check(p, proposal, now); err != nil {
		return mmf.Proposal{}, err
	}
	return proposal, nil
}
