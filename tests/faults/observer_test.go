package faults

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// promise is one of the design's six.
type promise int

const (
	oneTicketOneMatch promise = iota + 1
	partiesStayWhole
	matchesStartWhole
	onlyTheGuiltyPay
	ratedOnce
	carriesOn
)

type breach struct {
	promise promise
	what    string
}

// observer holds a finished history to the promises.
type observer struct {
	*history
	breaches []breach

	byID map[string]*search
	// ticketEvents and matchEvents are the feed, by id.
	ticketEvents map[string][]*lineupv1.TicketEvent
	matchEvents  map[string][]*lineupv1.MatchEvent
	starts       []*lineupv1.MatchEvent
}

func newObserver(h *history) *observer {
	o := &observer{history: h, byID: map[string]*search{}, ticketEvents: map[string][]*lineupv1.TicketEvent{}, matchEvents: map[string][]*lineupv1.MatchEvent{}}
	for _, s := range h.searches {
		o.byID[s.id()] = s
	}
	for _, event := range h.feed {
		if ticket := event.GetTicket(); ticket != nil {
			o.ticketEvents[ticket.TicketId] = append(o.ticketEvents[ticket.TicketId], ticket)
		}
		if match := event.GetMatch(); match != nil {
			o.matchEvents[match.MatchId] = append(o.matchEvents[match.MatchId], match)
			if match.Step == lineupv1.MatchEvent_RUNNING {
				o.starts = append(o.starts, match)
			}
		}
	}
	return o
}

func observe(h *history) []breach {
	o := newObserver(h)
	o.checkOneLiveTicket()
	o.checkOneMatch()
	o.checkParties()
	o.checkStarts()
	o.checkAssignments()
	o.checkPlaces()
	o.checkBlame()
	o.checkResults()
	o.checkRatingsFollowOn()
	o.checkEverythingEnds()
	return o.breaches
}

func (o *observer) report(p promise, format string, args ...any) {
	o.breaches = append(o.breaches, breach{p, fmt.Sprintf(format, args...)})
}

func (o *observer) checkOneLiveTicket() {
	live := map[string]string{}
	for _, event := range o.feed {
		ticket := event.GetTicket()
		for _, player := range event.PlayerIds {
			if other := live[player]; other != "" && other != ticket.TicketId {
				o.report(oneTicketOneMatch, "%s had the live tickets %s and %s", player, other, ticket.TicketId)
			}
			if live[player] = ticket.TicketId; final(ticket.State) {
				delete(live, player)
			}
		}
	}
}

func (o *observer) checkOneMatch() {
	for id, events := range o.ticketEvents {
		if slices.ContainsFunc(events[:len(events)-1], func(e *lineupv1.TicketEvent) bool { return final(e.State) }) {
			o.report(oneTicketOneMatch, "ticket %s went on after it ended: %v", id, events)
		}
	}
	started := map[string]*lineupv1.MatchEvent{}
	for _, start := range o.starts {
		for _, seat := range start.Players {
			if other := started[seat.TicketId]; other != nil && other != start {
				o.report(oneTicketOneMatch, "ticket %s started the matches %s and %s", seat.TicketId, other.MatchId, start.MatchId)
			}
			started[seat.TicketId] = start
		}
	}
}

func (o *observer) checkParties() {
	for _, start := range o.starts {
		sideOf := map[string]string{}
		for _, seat := range start.Players {
			sideOf[seat.Id] = seat.Side
		}
		for _, seat := range start.Players {
			if s := o.byID[seat.TicketId]; s != nil && slices.ContainsFunc(s.players(), func(mate string) bool { return sideOf[mate] != seat.Side }) {
				o.report(partiesStayWhole, "match %s split the party %q: %v", start.MatchId, s.players(), sideOf)
			}
		}
	}
}

// checkStarts looks from each match to its tickets.
func (o *observer) checkStarts() {
	for _, start := range o.starts {
		heads, playlist := map[string]int{}, ""
		for _, seat := range start.Players {
			heads[seat.Side]++
			assignment := last(o.ticketEvents[seat.TicketId]).GetAssignment()
			if assignment.GetMatchId() != start.MatchId || assignment.GetConnection() != start.Connection {
				o.report(matchesStartWhole, "match %s started on %s, and %s was told {%v}", start.MatchId, start.Connection, seat.Id, assignment)
			} else {
				playlist = assignment.Playlist
			}
			if s := o.byID[seat.TicketId]; s != nil && playlist != canary && !o.saidYes(s, seatIn(start, seat)) {
				o.report(matchesStartWhole, "match %s started with %s, who had not accepted", start.MatchId, seat.Id)
			}
		}
		for _, count := range heads {
			if len(heads) != 2 || count != o.seats[playlist] {
				o.report(matchesStartWhole, "match %s of %q started with the sides %v", start.MatchId, playlist, heads)
			}
		}
	}
}

// saidYes reports whether a player accepted a match. A ticket that was not asked goes by its yes to the match before.
func (o *observer) saidYes(s *search, to seat) bool {
	if s.answers[to] >= accepted {
		return true
	}
	var before *lineupv1.TicketEvent
	for _, event := range o.ticketEvents[s.id()] {
		if event.MatchId == to.match {
			excused := event.Step == lineupv1.TicketEvent_ALLOCATING && before.GetStep() == lineupv1.TicketEvent_REQUEUED
			return excused && o.saidYes(s, seat{before.MatchId, to.player})
		}
		before = event
	}
	return false
}

func seatIn(start *lineupv1.MatchEvent, s *lineupv1.Seat) seat { return seat{start.MatchId, s.Id} }

// checkAssignments looks from each ticket to its match.
func (o *observer) checkAssignments() {
	for id, events := range o.ticketEvents {
		startsWithIt := func(e *lineupv1.MatchEvent) bool {
			return e.Step == lineupv1.MatchEvent_RUNNING && slices.ContainsFunc(e.Players, func(s *lineupv1.Seat) bool { return s.TicketId == id })
		}
		if end := last(events); end.State == lineupv1.Ticket_ASSIGNED && !slices.ContainsFunc(o.matchEvents[end.MatchId], startsWithIt) {
			o.report(matchesStartWhole, "ticket %s was sent to match %s, which did not start with it", id, end.MatchId)
		}
	}
}

func (o *observer) checkPlaces() {
	for _, s := range o.searches {
		for _, read := range s.reads {
			if !proto.Equal(read.QueuedAt, s.reads[0].QueuedAt) {
				o.report(onlyTheGuiltyPay, "ticket %s queued at %v, and later at %v", s.id(), s.reads[0].QueuedAt.AsTime(), read.QueuedAt.AsTime())
			}
		}
		end := last(o.ticketEvents[s.id()])
		if final(end.GetState()) && end.State != lineupv1.Ticket_ASSIGNED && len(end.AtFault) == 0 && s.cancelledBy == "" {
			o.report(onlyTheGuiltyPay, "ticket %s lost its place through no fault of its own: {%v}", s.id(), end)
		}
	}
}

func (o *observer) checkBlame() {
	blamed := map[string]bool{}
	for _, s := range o.searches {
		events := o.ticketEvents[s.id()]
		for _, player := range last(events).GetAtFault() {
			blamed[player] = true
			if defence := o.defence(s, events, player); defence != "" {
				o.report(onlyTheGuiltyPay, "%s was blamed on ticket %s for %v, but %s", player, s.id(), last(events).Reason, defence)
			}
		}
	}
	for _, player := range o.cooldowns {
		if !blamed[player] {
			o.report(onlyTheGuiltyPay, "%s had a cooldown, and was never at fault", player)
		}
	}
}

// defence says why a player is not to blame for how a ticket ended, if they are not.
func (o *observer) defence(s *search, events []*lineupv1.TicketEvent, player string) string {
	end := last(events)
	switch answer := s.answers[seat{end.MatchId, player}]; {
	case end.Reason == lineupv1.Reason_PLAYER_DECLINED && answer == declined:
		return ""
	case end.Reason == lineupv1.Reason_PLAYER_CANCELLED && s.cancelledBy == player:
		return ""
	case end.Reason != lineupv1.Reason_PLAYER_SILENT:
		return "did no such thing"
	case answer == heard:
		return "their accept was acknowledged"
	}
	var asked span
	for _, event := range events {
		if event.Reason == lineupv1.Reason_PROPOSED || event.Reason == lineupv1.Reason_DEADLINE_EXTENDED {
			asked = span{event.At.AsTime(), event.ReadyCheck.Deadline.AsTime()}
		}
	}
	if slices.ContainsFunc(o.outages, asked.overlaps) {
		return "an outage overlapped their time to answer"
	}
	return ""
}

// checkResults holds each player's count of games to the results that were acknowledged.
func (o *observer) checkResults() {
	games := map[standing]int32{}
	for _, g := range o.games {
		for _, reply := range g.replies {
			if !reply.Rated || !proto.Equal(reply, g.replies[0]) {
				o.report(ratedOnce, "the result of match %s was answered {%v}, and then {%v}", g.match.Id, g.replies[0], reply)
			}
		}
		for _, change := range last(g.replies).GetPlayers() {
			games[standing{g.match.Playlist, change.PlayerId}]++
		}
	}
	for who, rating := range o.ratings {
		if rating.Games != games[who] {
			o.report(ratedOnce, "%v has %d rated games, after %d results", who, rating.Games, games[who])
		}
	}
	announced := map[string]int{}
	for _, event := range o.feed {
		if result := event.GetResult(); result != nil {
			if announced[result.MatchId]++; announced[result.MatchId] > 1 {
				o.report(ratedOnce, "the feed has the result of match %s again", result.MatchId)
			}
		}
	}
}

// checkRatingsFollowOn replays each player's tickets in order. Each ticket and result must start from the result before.
func (o *observer) checkRatingsFollowOn() {
	results := map[string]*lineupv1.RateResultResponse{}
	for _, g := range o.games {
		results[g.match.Id] = last(g.replies)
	}
	ratings := map[standing]float64{}
	follows := func(who standing, rating float64, where string) {
		want, played := ratings[who]
		if !played {
			want = 1500
		}
		if diff := rating - want; diff > 1e-6 || diff < -1e-6 {
			o.report(ratedOnce, "%v has the rating %v %s, and their results give %v", who, rating, where, want)
		}
	}
	for _, event := range o.feed {
		if s := o.byID[event.GetTicket().GetTicketId()]; s != nil && event.GetTicket().Number == 1 && len(s.players()) == 1 {
			for _, searching := range s.reads[0].GetLastEvent().GetSearches() {
				follows(standing{searching.Playlist, s.players()[0]}, searching.GetRating(), "on ticket "+s.id())
			}
		}
		if start := event.GetMatch(); start.GetStep() == lineupv1.MatchEvent_RUNNING {
			for _, change := range results[start.MatchId].GetPlayers() {
				who := standing{results[start.MatchId].Playlist, change.PlayerId}
				follows(who, change.Before.Rating, "before match "+start.MatchId)
				ratings[who] = change.After.Rating
			}
		}
	}
	for who, rating := range o.ratings {
		follows(who, rating.Rating, "at the end")
	}
}

func (o *observer) checkEverythingEnds() {
	for id, events := range o.ticketEvents {
		if !final(last(events).State) || o.byID[id] == nil {
			o.report(carriesOn, "ticket %s never ended, or no client was told of it: %v", id, events)
		}
	}
	for id, events := range o.matchEvents {
		if last(events).State < lineupv1.Match_ENDED {
			o.report(carriesOn, "match %s is still %v: %v", id, last(events).State, events)
		}
	}
	same := func(a, b *lineupv1.TicketEvent) bool {
		return a.Number == b.Number && a.Step == b.Step && a.MatchId == b.MatchId && proto.Equal(a.At, b.At)
	}
	for _, s := range o.searches {
		// A client that is held up for longer than the retention misses a ticket's last events.
		kept := o.ticketEvents[s.id()]
		if len(kept) < max(len(s.events), 1) || !slices.EqualFunc(s.events, kept[:len(s.events)], same) {
			o.report(carriesOn, "the players of ticket %s were told %v, and the feed has %v", s.id(), s.events, kept)
		}
	}
}

// last returns nil for an empty list.
func last[T any](list []*T) *T {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}
