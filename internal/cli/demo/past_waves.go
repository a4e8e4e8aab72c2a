package demo

import (
	"encoding/binary"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	// passInterval is the longest gap between heartbeats that is not an outage.
	passInterval = 2 * time.Second
	// These are means.
	arrival, answerTime, pastGame = 15 * time.Second, 3 * time.Second, 6 * time.Minute

	// These are for each ticket, and pastLeaverChance for each match of teams.
	silenceChance, impatientChance, pastLeaverChance = 0.005, 0.1, 0.06
)

// wave has some matches' worth of players queue in one playlist, and matches them until none is left.
func (p *past) wave(id string, busy float64) {
	list, dice := p.Config.Playlist(id), p.cast.dice
	size := 2 * list.Sides()[0].Size
	room, taken := size*max(1, int(waveSize*busy/float64(size)+dice.share())), map[string]bool{}
	come := func(g group) {
		if !taken[g[0].Id] && len(g) <= min(room, size/2) {
			room, taken[g[0].Id] = room-len(g), true
			p.after(dice.about(arrival), func() { p.queue(list, g) })
		}
	}
	for _, regular := range []string{p.Cheater, p.Victim} {
		if regular != "" && dice.share() < 0.3 {
			come(p.cast.groupOf(regular))
		}
	}
	for room > 0 {
		// People play in their own evening, and some far more than others.
		i := int(dice.share() * float64(len(p.cast.groups)))
		g := p.cast.groups[i]
		if keenness := 1 / float64(1+i%3); dice.share() < keenness*busyness(p.clock.Now().Add(g.timeZone())) {
			come(g)
		}
	}
	function, last := widening.New(), p.clock.Now().Add(2*arrival)
	var cycle func()
	cycle = func() {
		p.step(func(w *lifecycle.World) {
			w.Heartbeat(false)
			for _, t := range p.live {
				if t.TimeoutAt <= p.clock.Now().UnixMicro() {
					w.Reconcile(lifecycle.TicketKey(t.Id))
				}
			}
		})
		if p.pass(list, function); len(p.live) > 0 || p.clock.Now().Before(last) {
			p.after(passInterval, cycle)
		}
	}
	cycle()
}

func (p *past) queue(list *playlist.Playlist, g group) {
	found, err := p.ratings.GetRatings(p.ctx, &lineupv1.GetRatingsRequest{Playlist: list.ID, PlayerIds: lifecycle.PlayerIDs(g)})
	p.check(err)
	entry := lifecycle.Entry{Playlist: list}
	for _, r := range found.GetRatings() {
		entry.Ratings = append(entry.Ratings, lifecycle.Rating{
			Value: r.Rating, Deviation: r.Deviation, Games: r.TotalGames, Streak: r.Streak, Placed: r.PlacementGamesLeft == 0,
			Tier: r.Tier.GetName(), TierNumber: r.Tier.GetNumber(),
		})
	}
	dice := p.cast.dice
	id := lifecycle.ID([16]byte(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, dice.bits()), dice.bits())))
	p.step(func(w *lifecycle.World) {
		// A pause, a ban or a cooldown turns them away, and they do not try again.
		_, _ = w.Queue(lifecycle.Search{TicketID: id, Players: g, Entries: []lifecycle.Entry{entry}, Unwatched: true})
	})
	if dice.share() < impatientChance {
		p.after(30*time.Second+dice.about(30*time.Second), func() {
			p.step(func(w *lifecycle.World) {
				if w.ReadTicket(id).State == lineupv1.Ticket_SEARCHING {
					p.must(w.Cancel(id, g[0].Id))
				}
			})
		})
	}
}

// pass needs no evaluator, since one pass's proposals share no ticket.
func (p *past) pass(list *playlist.Playlist, function mmf.Function) {
	pass, players := mmf.Pass{Playlist: list, Now: p.clock.Now()}, 0
	for _, t := range p.live {
		if t.State == lineupv1.Ticket_SEARCHING && lifecycle.InPool(t, t.Queues[0]) {
			pass.Tickets, players = append(pass.Tickets, lifecycle.View(t, t.Queues[0])), players+len(t.Players)
		}
	}
	if players < 2*list.Sides()[0].Size {
		return
	}
	proposals, err := function.Match(p.ctx, pass)
	p.check(err)
	for _, proposal := range proposals {
		p.step(func(w *lifecycle.World) {
			claim := lifecycle.Proposal{Playlist: list, Allocator: p.Config.AllocatorOf(list.ID), Region: proposal.Region}
			for _, side := range proposal.Sides {
				seated := lifecycle.ProposedSide{Name: side.Name}
				for _, t := range side.Tickets {
					seated.TicketIDs = append(seated.TicketIDs, t.ID)
					claim.Copies = append(claim.Copies, lifecycle.Copy{ID: t.ID, TicketID: t.ID, Epoch: w.ReadTicket(t.ID).Epoch})
				}
				claim.Sides = append(claim.Sides, seated)
			}
			verdict := w.Claim(claim)
			switch p.check(verdict.Illegal); {
			case verdict.Next.Attempt != nil:
				p.start(w, *verdict.Next.Attempt)
			case verdict.Match != nil:
				p.after(p.cast.dice.about(answerTime), func() { p.step(func(w *lifecycle.World) { p.answer(w, w.Match(verdict.Match.Id)) }) })
			}
		})
	}
}

// answer has the players of a ready check all speak at once, which saves a commit for each.
func (p *past) answer(w *lifecycle.World, m *record.Match) {
	var decliner string
	for _, seat := range m.Seats {
		switch luck := p.cast.dice.share(); {
		case seat.State != lineupv1.Seat_ASKED:
		case luck < declineChance:
			decliner = seat.PlayerId
		case luck > declineChance+silenceChance:
			p.must(w.Accept(m.Id, seat.PlayerId))
		}
	}
	key := lifecycle.MatchKey(m.Id)
	if decliner != "" {
		p.must(w.Decline(m.Id, decliner))
	} else if attempt := w.Reconcile(key).Attempt; attempt != nil {
		p.start(w, *attempt)
	} else {
		p.after(time.UnixMicro(m.Offers[0].Deadline).Sub(p.clock.Now())+passInterval, func() {
			p.step(func(w *lifecycle.World) { w.Reconcile(key) })
		})
	}
}

// start gives a match its region's server, where it is played.
func (p *past) start(w *lifecycle.World, attempt lifecycle.Attempt) {
	servers, dice := p.Config.AllocatorOf(attempt.Match.Playlist).Servers, p.cast.dice
	address := servers[slices.IndexFunc(servers, func(s playlist.StaticServer) bool { return s.Region == attempt.Region })].Address
	m := w.Allocated(attempt, &record.Server{Id: address, Connection: address}).Match
	p.Matches++

	match := &lineupv1.Match{Id: m.Id, Playlist: m.Playlist}
	for _, side := range m.Sides {
		shown := &lineupv1.Side{Name: side.Name}
		for _, seat := range m.Seats {
			if seat.Side == side.Name {
				shown.Players = append(shown.Players, &lineupv1.Seat{Id: seat.PlayerId})
			}
		}
		match.Sides = append(match.Sides, shown)
	}
	length, leavers := pastGame/2+dice.about(pastGame/2), []*lineupv1.Seat(nil)
	if len(m.Seats) > 2 && dice.share() < pastLeaverChance {
		side := match.Sides[dice.bits()%2]
		leavers, side.Players = []*lineupv1.Seat{{Id: side.Players[0].Id, Side: side.Name}}, side.Players[1:]
		p.after(length/3, func() { p.step(func(w *lifecycle.World) { p.must(w.Leave(m.Id, leavers[0].Id, true)) }) })
	}
	p.after(length, func() {
		played := p.cast.play(match.Sides)
		if p.misreport && m.Playlist == "duel" && lifecycle.SeatOf(m, p.Victim) != nil {
			p.fileWrongly(match, played)
		} else {
			p.file(resultOf(match, played, leavers...))
		}
	})
}

func (p *past) file(result *lineupv1.RateResultRequest) {
	p.step(func(w *lifecycle.World) {
		filing, err := w.File(w.Match(result.MatchId), result)
		if p.check(err); err != nil {
			return
		}
		reply, err := p.ratings.RateResult(p.ctx, filing.Request)
		if p.check(err); err == nil {
			w.Rated(filing, reply)
		}
	})
}
