package wire

import (
	"cmp"

	"github.com/lineup-mm/lineup/mmf"
)

// Pool is what one pass may match.
type Pool struct {
	// Tickets share no id and no player. Other passes may have the same ones, so nobody may change them.
	Tickets []*mmf.Ticket
	// Open share no id. OpenFault is set if they could not be queried.
	Open      []*mmf.OpenMatch
	OpenFault error
	// Malformed counts the tickets and backfill objects that could not be read, and FirstFault says what was wrong with one of them.
	Malformed  int
	FirstFault error

	entries []*entry
	// free has the entries that are in no proposal yet, by ticket id. The first proposal makes it.
	free map[string]*entry
	// openings are those of the open matches that have no proposal yet, by match id.
	openings map[string]Opening
	scratch  [2][]byte
}

func (p *Pool) add(e *entry) {
	p.entries, p.Tickets = append(p.entries, e), append(p.Tickets, &e.Ticket)
}

// addNewest adds those of the rivals that are their ticket's newest copy, and each of their players' newest ticket,
// which is the likelier to be live.
func (p *Pool) addNewest(rivals []*entry) {
	ofTicket := make(map[string]*entry, len(rivals))
	for _, e := range rivals {
		if rival := ofTicket[e.ID]; rival == nil || cmp.Or(cmp.Compare(e.epoch, rival.epoch), compareCreation(e, rival)) > 0 {
			ofTicket[e.ID] = e
		}
	}
	ofPlayer := make(map[string]*entry, len(rivals))
	for _, e := range ofTicket {
		for _, player := range e.Players {
			if rival := ofPlayer[player.ID]; rival == nil || compareCreation(e, rival) > 0 {
				ofPlayer[player.ID] = e
			}
		}
	}
	for _, e := range rivals {
		newest := true
		for _, player := range e.Players {
			newest = newest && ofPlayer[player.ID] == e
		}
		if newest {
			p.add(e)
		}
	}
}

func compareCreation(a, b *entry) int {
	return cmp.Or(a.createdAt.Compare(b.createdAt), a.QueuedAt.Compare(b.QueuedAt), cmp.Compare(a.openMatchID, b.openMatchID))
}
