package join

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// company is all that the match's players and the drawn candidates say about any player, by that player's id.
type company struct {
	known bool
	// last is an index into mentions, where 0 is the end of a chain.
	last     map[string]int32
	mentions []mention
}

type mention struct {
	// kind is 0 where the player is one of the speaker's own.
	kind conflict.Kind
	// by is a side if seated, and otherwise a party. The departed are seated on no side.
	seated       bool
	by, previous int32
}

type link struct {
	party int
	kind  conflict.Kind
}

func (c *company) note(id string, m mention) {
	m.previous, c.last[id] = c.last[id], int32(len(c.mentions))
	c.mentions = append(c.mentions, m)
}

// learnMatch waits for the first candidate, as many matches have none.
func (j *bySize) learnMatch() {
	const cheapToClear = 64
	c := &j.company
	if c.last == nil || len(c.last) > cheapToClear {
		c.last = map[string]int32{}
	}
	clear(c.last)
	c.known, c.mentions = true, append(c.mentions[:0], mention{})
	for _, id := range j.open.Departed {
		c.note(id, mention{seated: true, by: unseated})
	}
	for side := range j.open.Sides {
		for _, t := range j.open.Sides[side].Tickets {
			j.eachName(t, func(id string, kind conflict.Kind) { c.note(id, mention{kind: kind, seated: true, by: int32(side)}) })
		}
	}
}

// eachName goes through a ticket's players, and those whom they conflict with.
func (j *bySize) eachName(t *mmf.Ticket, each func(id string, kind conflict.Kind)) {
	for i := range t.Players {
		player := &t.Players[i]
		each(player.ID, 0)
		for _, id := range player.Avoid {
			each(id, conflict.Avoid)
		}
		for _, met := range player.Opponents {
			if rules.TooSoon(j.playlist, met, j.now) {
				each(met.ID, conflict.Rematch)
			}
		}
	}
}

// meet adds a candidate to the parties, unless it is or was in the match, or no side would have it.
func (j *bySize) meet(candidate Candidate) bool {
	c := &j.company
	if !c.known {
		j.learnMatch()
	}
	p, stranger := party{Candidate: candidate, size: len(candidate.Ticket.Players), side: unseated}, true
	j.eachName(p.Ticket, func(id string, kind conflict.Kind) {
		for at := c.last[id]; at > 0; at = c.mentions[at].previous {
			switch m := c.mentions[at]; {
			case kind == 0 && m.kind == 0:
				stranger = false
			case kind != 0 && m.kind != 0 || m.by == unseated:
			case m.seated:
				p.bar(len(j.open.Sides), int(m.by), kind|m.kind)
			default:
				p.links = append(p.links, link{int(m.by), kind | m.kind})
			}
		}
	})
	if !stranger || p.barred != nil && !j.hasSideFor(&p) {
		return false
	}
	index := len(j.parties)
	for _, l := range p.links {
		j.parties[l.party].links = append(j.parties[l.party].links, link{index, l.kind})
	}
	j.eachName(p.Ticket, func(id string, kind conflict.Kind) { c.note(id, mention{kind: kind, by: int32(index)}) })
	j.parties = append(j.parties, p)
	return true
}

// bar keeps the party from the sides that a conflict with a player on the given one rules out.
func (p *party) bar(sides, side int, kind conflict.Kind) {
	if p.barred == nil {
		p.barred = make([]bool, sides)
	}
	for other := range p.barred {
		p.barred[other] = p.barred[other] || breaks(kind, other == side)
	}
}

func breaks(kind conflict.Kind, sameSide bool) bool { return sameSide == (kind == conflict.Avoid) }

func (j *bySize) hasSideFor(p *party) bool {
	for side, barred := range p.barred {
		if !barred && j.open.Sides[side].Wanted >= p.size {
			return true
		}
	}
	return false
}

// welcome reports whether a party could sit on a side without a conflict with anybody who is seated.
func (j *bySize) welcome(p *party, side int) bool {
	if p.barred != nil && p.barred[side] {
		return false
	}
	return !slices.ContainsFunc(p.links, func(l link) bool {
		other := j.parties[l.party].side
		return other != unseated && breaks(l.kind, other == side)
	})
}
