package wire

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire/slim"
	"github.com/lineup-mm/lineup/mmf"
)

// Pool is what a pass may match.
type Pool struct {
	// Tickets share no id and no player.
	Tickets []*mmf.Ticket
	// Open share no id. Only ReadPass sets them, and OpenFault if they could not be queried.
	Open      []*mmf.OpenMatch
	OpenFault error
	// Malformed counts the tickets and backfill objects that could not be read, and FirstFault says what was wrong with one of them.
	Malformed  int
	FirstFault error

	entries []*entry
	byID    map[string]*entry
	// openings are those of the open matches that have no proposal yet, by match id.
	openings map[string]Opening
	scratch  [2][]byte
}

// ReadPool queries the pools and reads their tickets as the playlist sees them.
// With a deployment it takes only that deployment's copies, and without one also other frontends' tickets.
func ReadPool(ctx context.Context, query grpc.ClientConnInterface, pools []*openmatch.Pool, p *playlist.Playlist, deployment string) (*Pool, error) {
	read := &Pool{}
	d := &decoder{playlist: p, deployment: deployment}
	for _, pool := range pools {
		if err := queryPages(ctx, query, pool, func(page *slim.Page) { read.addPage(d, page) }); err != nil {
			return nil, err
		}
	}
	read.keepNewestCopies()
	read.keepOneTicketAPlayer()
	read.Tickets = make([]*mmf.Ticket, 0, len(read.entries))
	for _, e := range read.entries {
		if !e.dropped {
			read.Tickets = append(read.Tickets, &e.Ticket)
		}
	}
	return read, nil
}

func (p *Pool) addPage(d *decoder, page *slim.Page) {
	entries := make([]entry, len(page.Tickets))
	for i, encoded := range page.Tickets {
		e := &entries[i]
		if err := d.ticket(encoded, e); err != nil {
			p.skip(e, err)
			continue
		}
		p.entries = append(p.entries, e)
	}
}

func (p *Pool) skip(e *entry, cause error) {
	e.dropped = true
	p.Malformed++
	if p.FirstFault == nil {
		p.FirstFault = fmt.Errorf("ticket %q: %w", e.openMatchID, cause)
	}
}

func (p *Pool) keepNewestCopies() {
	p.byID = make(map[string]*entry, len(p.entries))
	for _, e := range p.entries {
		if rival := p.byID[e.ID]; rival != nil {
			if cmp.Or(cmp.Compare(e.epoch, rival.epoch), compareCreation(e, rival)) <= 0 {
				e.dropped = true
				continue
			}
			rival.dropped = true
		}
		p.byID[e.ID] = e
	}
}

// keepOneTicketAPlayer drops a ticket if one of its players is on a newer one, which is the likelier to be live.
func (p *Pool) keepOneTicketAPlayer() {
	seats := 0
	for _, e := range p.entries {
		seats += len(e.Players)
	}
	newest := make(map[string]*entry, seats)
	for _, e := range p.entries {
		if e.dropped {
			continue
		}
		for i := range e.Players {
			id := e.Players[i].ID
			switch rival := newest[id]; {
			case rival == nil:
				newest[id] = e
			case rival == e:
				if !e.dropped {
					p.skip(e, fmt.Errorf("player %q is on it twice", id))
				}
			case compareCreation(e, rival) > 0:
				newest[id], rival.dropped = e, true
			default:
				e.dropped = true
			}
		}
	}
}

func compareCreation(a, b *entry) int {
	return cmp.Or(a.createdAt.Compare(b.createdAt), a.QueuedAt.Compare(b.QueuedAt), cmp.Compare(a.openMatchID, b.openMatchID))
}
