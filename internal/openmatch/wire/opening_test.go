package wire

import (
	"testing"

	"github.com/lineup-mm/lineup/mmf"
)

func TestEachOpenMatchOfThePassGetsOneProposal(t *testing.T) {
	opening := Opening{Deployment: "game", MatchID: "m", BackfillObjectID: "backfill object", Revision: 3}
	pool := &Pool{openings: map[string]Opening{"m": opening}, free: map[string]*entry{}}
	propose := func(ticketID, matchID string) (*Opening, error) {
		e := &entry{Ticket: mmf.Ticket{ID: ticketID}, openMatchID: ticketID}
		pool.free[ticketID] = e
		match, err := pool.EncodeProposal(mmf.Proposal{Joins: &mmf.OpenMatch{ID: matchID}, Sides: []mmf.Side{{Tickets: []*mmf.Ticket{&e.Ticket}}}})
		if match.GetBackfill() != nil {
			t.Error("the proposal would attach its tickets")
		}
		return DecodeMatch(match).Joins, err
	}
	if _, err := propose("a", "invented"); err == nil {
		t.Error("a match from outside the pass was joined")
	}
	if got, err := propose("a", "m"); err != nil || got == nil || *got != opening {
		t.Errorf("got %v and %v", got, err)
	}
	if _, err := propose("b", "m"); err == nil {
		t.Error("one match was joined twice")
	}
}
