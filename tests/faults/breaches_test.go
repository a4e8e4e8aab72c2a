package faults

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// story is a made-up history: ada and bob, as a party, beat cat and dan. Eve is asked to another match and stays silent.
type story struct {
	*history
	tickets map[string]*search
	start   *lineupv1.MatchEvent
}

func second(n int64) time.Time { return time.Unix(n, 0) }

func newStory() story {
	s := story{
		history: &history{seats: map[string]int{"twos": 2}, ratings: map[standing]*lineupv1.Rating{}, cooldowns: []string{"eve"}},
		tickets: map[string]*search{},
		start:   &lineupv1.MatchEvent{MatchId: "m", Step: lineupv1.MatchEvent_RUNNING, State: lineupv1.Match_RUNNING, Connection: "server"},
	}
	result := &lineupv1.RateResultResponse{Playlist: "twos", MatchId: "m", Rated: true}
	for _, entry := range []struct {
		ticket, side string
		rating       float64
	}{{"ada+bob", "red", 1600}, {"cat", "blue", 1400}, {"dan", "blue", 1400}} {
		ticket := s.queue(entry.ticket, strings.Split(entry.ticket, "+")...)
		s.tell(ticket, &lineupv1.TicketEvent{
			State: lineupv1.Ticket_ASSIGNED, MatchId: "m", Assignment: &lineupv1.Assignment{MatchId: "m", Playlist: "twos", Connection: "server"},
		})
		for _, player := range ticket.players() {
			ticket.answers[seat{"m", player}] = heard
			s.start.Players = append(s.start.Players, &lineupv1.Seat{Id: player, TicketId: entry.ticket, Side: entry.side})
			result.Players = append(result.Players, &lineupv1.RatingChange{
				PlayerId: player, Before: &lineupv1.RatingValues{Rating: 1500}, After: &lineupv1.RatingValues{Rating: entry.rating},
			})
			s.ratings[standing{"twos", player}] = &lineupv1.Rating{Rating: entry.rating, Games: 1}
		}
	}
	s.games = []*game{{match: &lineupv1.Match{Id: "m", Playlist: "twos"}, replies: []*lineupv1.RateResultResponse{result, proto.CloneOf(result)}}}
	s.tellMatch(s.start)
	s.tellMatch(&lineupv1.MatchEvent{MatchId: "m", State: lineupv1.Match_ENDED})
	s.announce()

	eve := s.queue("eve", "eve")
	s.tell(eve, &lineupv1.TicketEvent{
		State: lineupv1.Ticket_ACCEPTING, Reason: lineupv1.Reason_PROPOSED, MatchId: "n",
		At: timestamppb.New(second(10)), ReadyCheck: &lineupv1.ReadyCheck{Deadline: timestamppb.New(second(20))},
	})
	s.tell(eve, &lineupv1.TicketEvent{State: lineupv1.Ticket_DECLINED, Reason: lineupv1.Reason_PLAYER_SILENT, MatchId: "n", AtFault: []string{"eve"}})
	s.outages = []span{{second(5), second(9)}, {second(21), second(25)}}
	return s
}

func (s story) queue(id string, players ...string) *search {
	made := &lineupv1.Ticket{Id: id, QueuedAt: timestamppb.New(second(1)), LastEvent: &lineupv1.TicketEvent{
		Searches: []*lineupv1.Search{{Playlist: "twos", Rating: new(1500.0)}},
	}}
	for _, player := range players {
		made.Players = append(made.Players, &lineupv1.Player{Id: player})
	}
	ticket := &search{reads: []*lineupv1.Ticket{made, proto.CloneOf(made)}, answers: map[seat]answer{}}
	s.searches, s.tickets[id] = append(s.searches, ticket), ticket
	s.tell(ticket, &lineupv1.TicketEvent{State: lineupv1.Ticket_SEARCHING})
	return ticket
}

func (s story) tell(ticket *search, event *lineupv1.TicketEvent) {
	event.TicketId, event.Number = ticket.id(), uint32(len(ticket.events)+1)
	ticket.events = append(ticket.events, event)
	s.feed = append(s.feed, &lineupv1.FeedEvent{PlayerIds: ticket.players(), Event: &lineupv1.FeedEvent_Ticket{Ticket: event}})
}

func (s story) tellMatch(event *lineupv1.MatchEvent) {
	s.feed = append(s.feed, &lineupv1.FeedEvent{Event: &lineupv1.FeedEvent_Match{Match: event}})
}

func (s story) announce() {
	s.feed = append(s.feed, &lineupv1.FeedEvent{Event: &lineupv1.FeedEvent_Result{Result: s.games[0].replies[0]}})
}

func (s story) end(ticket string) *lineupv1.TicketEvent { return last(s.tickets[ticket].events) }

func TestTheObserverCatchesABreachOfEachPromise(t *testing.T) {
	if breaches := observe(newStory().history); len(breaches) > 0 {
		t.Fatalf("a sound history has the breaches %v", breaches)
	}
	for _, c := range []struct {
		promise promise
		says    string
		spoil   func(story)
	}{
		{oneTicketOneMatch, "had the live tickets", func(s story) { s.queue("first", "fay"); s.queue("second", "fay") }},
		{oneTicketOneMatch, "went on after it ended", func(s story) { s.tell(s.tickets["cat"], proto.CloneOf(s.end("cat"))) }},
		{oneTicketOneMatch, "started the matches", func(s story) {
			s.tellMatch(&lineupv1.MatchEvent{MatchId: "other", Step: lineupv1.MatchEvent_RUNNING, Players: s.start.Players})
		}},
		{partiesStayWhole, "split the party", func(s story) { s.start.Players[1].Side, s.start.Players[2].Side = "blue", "red" }},
		{partiesStayWhole, "split the party", func(s story) { s.start.Players = s.start.Players[1:] }},
		{matchesStartWhole, "started with the sides", func(s story) { s.start.Players = s.start.Players[:3] }},
		{matchesStartWhole, "dan was told", func(s story) { s.end("dan").Assignment.Connection = "another server" }},
		{matchesStartWhole, "had not accepted", func(s story) { s.tickets["dan"].answers[seat{"m", "dan"}] = declined }},
		{matchesStartWhole, "did not start with it", func(s story) { s.start.Step = lineupv1.MatchEvent_ABANDONED }},
		{onlyTheGuiltyPay, "and later at", func(s story) { s.tickets["cat"].reads[1].QueuedAt.Seconds++ }},
		{onlyTheGuiltyPay, "lost its place", func(s story) { s.end("eve").AtFault = nil }},
		{onlyTheGuiltyPay, "did no such thing", func(s story) { s.end("eve").Reason = lineupv1.Reason_PLAYER_DECLINED }},
		{onlyTheGuiltyPay, "accept was acknowledged", func(s story) { s.tickets["eve"].answers[seat{"n", "eve"}] = heard }},
		{onlyTheGuiltyPay, "an outage overlapped", func(s story) { s.outages[0].until = second(11) }},
		{onlyTheGuiltyPay, "never at fault", func(s story) { s.cooldowns = append(s.cooldowns, "bob") }},
		{ratedOnce, "has 2 rated games", func(s story) { s.ratings[standing{"twos", "ada"}].Games++ }},
		{ratedOnce, "has 0 rated games", func(s story) { s.ratings[standing{"twos", "ada"}].Games-- }},
		{ratedOnce, "and then", func(s story) { s.games[0].replies[1].Players[0].After.Rating++ }},
		{ratedOnce, "again", story.announce},
		{ratedOnce, "at the end", func(s story) { s.ratings[standing{"twos", "ada"}].Rating++ }},
		{ratedOnce, "on ticket cat", func(s story) { *s.tickets["cat"].reads[0].LastEvent.Searches[0].Rating = 3000 }},
		{carriesOn, "never ended", func(s story) { s.queue("stuck", "fay") }},
		{carriesOn, "is still", func(s story) { s.tellMatch(&lineupv1.MatchEvent{MatchId: "stuck", State: lineupv1.Match_ALLOCATING}) }},
		{carriesOn, "the feed has", func(s story) { s.feed = s.feed[:len(s.feed)-3] }},
	} {
		s := newStory()
		c.spoil(s)
		breaches := observe(s.history)
		if !slices.ContainsFunc(breaches, func(b breach) bool { return b.promise == c.promise && strings.Contains(b.what, c.says) }) {
			t.Errorf("want a breach of promise %d that says %q, and got %v", c.promise, c.says, breaches)
		}
	}
}
