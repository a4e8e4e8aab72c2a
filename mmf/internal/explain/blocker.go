package explain

import (
	"maps"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// effort is what an explanation's own search gets: some tens of times what the first anchor of a pass does.
const effort = 1 << 19

// putRulesBack lifts every constraint, and puts them back one at a time. Each is charged with the candidates that it
// removes. If the ticket is blocked, the first constraint to cost it its match is the blocker, unless one keeps it out
// of every match whoever else is waiting.
func (q *inquiry) putRulesBack(e *Explanation, pass mmf.Pass, blocked bool) {
	whole := constraint.Compile(pass, q.options)
	refusedBy := whole.Enter(new(constraint.Entry), slices.Index(pass.Tickets, q.own))
	company := map[*mmf.Ticket]bool{}
	for _, t := range pass.Tickets {
		company[t] = true
	}
	delete(company, q.own)
	for i, rule := range whole.Rules {
		options := q.options
		options.Lifted = whole.Rules[i+1:]
		t := q.newTrial(pass, options)
		switch {
		case !blocked || e.Blocker != "":
		case refusedBy == rule:
			q.blame(e, rule, t, company)
		case refusedBy == "":
			switch match, found, sure := t.firstPick(); {
			case !found && sure:
				q.blame(e, rule, t, company)
			case !found:
				e.Blocker = SearchEffort
			case len(options.Lifted) == 0 && match.Joins != nil && !slices.Contains(q.open, match.Joins):
				e.Blocker = Taken // the match suits it only as this pass's joiners leave it
			}
		}
		before := len(company)
		if company = t.company(company); len(company) < before {
			e.Removed = append(e.Removed, Removal{rule, before - len(company)})
		}
	}
	e.Candidates = len(company)
	if e.Blocker == constraint.PartySizes && refusedBy == "" && q.tooFew(pass) {
		e.Blocker = TooFewPlayers
	}
	if blocked && e.Blocker == "" {
		e.Blocker = q.ifUnblocked
	}
}

func (q *inquiry) blame(e *Explanation, rule constraint.Rule, t *trial, company map[*mmf.Ticket]bool) {
	asked := constraint.Inquiry{Ticket: q.own, Company: maps.Keys(company)}
	asked.Floor = e.Floor
	asked.Try = func(p *playlist.Playlist) (match mmf.Proposal, found, sure bool) {
		pass := t.pass
		pass.Playlist = p
		return q.newTrial(pass, t.pool.Set.Options).firstPick()
	}
	t.pool.Set.Blame(rule, &asked)
	e.Blocker, e.Floor = rule, asked.Floor
	e.Breach, e.Whose, e.Lacking = asked.Breach, asked.Whose, asked.Lacking
}

// tooFew reports whether everybody together would be too few for the smallest match that the ticket may start.
func (q *inquiry) tooFew(pass mmf.Pass) bool {
	p, missing := pass.Playlist, 0
	short := rules.MayStartShort(p, pass.Now.Sub(q.own.QueuedAt))
	for _, group := range p.Teams {
		if short {
			missing += group.MinCount * max(group.MinSize, 1)
		} else {
			missing += group.Count * group.Size
		}
	}
	for _, t := range pass.Tickets {
		missing -= len(t.Players)
	}
	return missing > 0
}

// trial is a pool in which the ticket has the first pick.
type trial struct {
	pass     mmf.Pass
	pool     *pool.Pool
	searcher *search.Searcher
	// own is nil if the ticket can be in no match.
	own *pool.Entry
}

func (q *inquiry) newTrial(pass mmf.Pass, options constraint.Options) *trial {
	p := pool.New(pass, options)
	t := &trial{pass: pass, pool: p, searcher: search.New(q.ctx, p)}
	if at := slices.Index(p.Set.Tickets, q.own); at >= 0 {
		t.own = &p.Entries[at]
	}
	return t
}

// firstPick returns the match that the ticket would make, or else join. If there is none, sure says that that is proved.
func (t *trial) firstPick() (match mmf.Proposal, found, sure bool) {
	if t.own == nil {
		return match, false, true
	}
	requests := []search.Request{{Anchor: t.own, Effort: effort}}
	for i := range t.pool.Open {
		if open := &t.pool.Open[i]; t.pool.Offers(t.own, open) {
			requests = append(requests, search.Request{Anchor: t.own, Open: open})
		}
	}
	sure = true
	for _, request := range requests {
		if m := t.searcher.Find(request); m != nil {
			return t.searcher.Propose(m), true, true
		}
		sure = sure && !t.searcher.Unsure()
	}
	return match, false, sure
}

// company returns those of some tickets that could share a match with the ticket.
func (t *trial) company(among map[*mmf.Ticket]bool) map[*mmf.Ticket]bool {
	kept := make(map[*mmf.Ticket]bool, len(among))
	if t.own != nil {
		t.searcher.Company(t.own, func(e *pool.Entry) {
			if other := t.pool.Set.Tickets[e.Ticket]; among[other] {
				kept[other] = true
			}
		})
	}
	return kept
}
