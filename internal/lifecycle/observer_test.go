package lifecycle_test

import (
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// observer checks the design's promises after each commit, from the records and the feed alone.
type observer struct {
	*sim
	tickets map[string]*record.Ticket
	matches map[string]*record.Match
	players map[string]*record.Player
	parties map[string]*record.Party

	// culprits may be penalised by the step that is running, and outages are when no player could be heard.
	culprits []string
	outages  [][2]int64

	// numbers has the last event of each ticket and match. founders has the players whom each match was made for.
	numbers  map[string]uint32
	founders map[string][]string
	sent     map[string]bool
	rated    map[string]bool
	seen     map[string]bool
	// filled has each match's first result by side, as it was filled in.
	filled map[string]*lineupv1.RateResultRequest
}

func newObserver(s *sim, seen map[string]bool) *observer {
	o := &observer{
		sim: s, seen: seen, filled: map[string]*lineupv1.RateResultRequest{},
		tickets: map[string]*record.Ticket{}, matches: map[string]*record.Match{}, players: map[string]*record.Player{}, parties: map[string]*record.Party{},
		numbers: map[string]uint32{}, founders: map[string][]string{}, sent: map[string]bool{}, rated: map[string]bool{},
	}
	s.committed = o.observe
	return o
}

func (o *observer) observe(txn store.Txn) {
	if len(txn.Put) == 1 && txn.Put[0].Key == "pulse" {
		return
	}
	// Penalties are judged against the matches as they were before this commit.
	update(o, txn, "p/", o.players, o.checkPenalty)
	update(o, txn, "t/", o.tickets, o.checkTicketChange)
	update(o, txn, "m/", o.matches, o.checkMatchChange)
	update(o, txn, "y/", o.parties, func(string, *record.Party, *record.Party) {})
	for _, event := range o.feed {
		o.checkEvent(event)
	}
	o.feed = nil
	o.checkTickets()
	o.checkMatches()
	o.checkParties()
	o.checkPrivate()
}

func update[R any, M interface {
	*R
	proto.Message
}](o *observer, txn store.Txn, prefix string, known map[string]M, check func(id string, before, after M)) {
	for _, put := range txn.Put {
		if id, ok := strings.CutPrefix(put.Key, prefix); ok {
			after := decode[R, M](o.sim, put.Value)
			check(id, known[id], after)
			known[id] = after
		}
	}
	for _, key := range txn.Delete {
		if id, ok := strings.CutPrefix(key, prefix); ok {
			delete(known, id)
		}
	}
}

// checkPenalty is the fourth promise: only a player at fault gets a penalty, and an outage is nobody's fault.
func (o *observer) checkPenalty(id string, before, after *record.Player) {
	if after.CooldownUntil <= before.GetCooldownUntil() || slices.Contains(o.culprits, id) {
		return
	}
	now := o.now.UnixMicro()
	for _, m := range o.matches {
		seat := lifecycle.SeatOf(m, id)
		if offer := lifecycle.OfferOf(m, seat.GetTicketId()); offer != nil && seat.State == lineupv1.Seat_ASKED &&
			offer.Deadline <= now && o.downtime(offer.AskedAt, offer.Deadline) == 0 {
			return
		}
		if seat.GetState() == lineupv1.Seat_ASSIGNED && seat.Deadline != 0 && now-seat.HeldSince-o.downtime(seat.HeldSince, now) >= m.Rules.Reservation {
			return
		}
	}
	o.t.Fatalf("%s was penalised at %v, and was not at fault", id, o.now)
}

func (o *observer) downtime(from, until int64) (total int64) {
	for _, outage := range o.outages {
		total += max(0, min(until, outage[1])-max(from, outage[0]))
	}
	return total
}

// checkTicketChange holds the parts of the fourth and fifth promises that say what never changes.
func (o *observer) checkTicketChange(_ string, before, after *record.Ticket) {
	switch {
	case before == nil:
	case before.QueuedAt != after.QueuedAt:
		o.t.Fatalf("a ticket lost its place: %v", after)
	case !lifecycle.Live(before) && (before.State != after.State || before.MatchId != after.MatchId):
		o.t.Fatalf("a ticket left its final state %v: %v", before.State, after)
	case !slices.EqualFunc(before.Queues, after.Queues, func(a, b *record.Queue) bool {
		return slices.EqualFunc(a.Standings, b.Standings, func(a, b *record.Standing) bool { return proto.Equal(a, b) })
	}):
		o.t.Fatalf("a ticket's playlists or ratings changed: %v", after)
	}
}

func (o *observer) checkMatchChange(id string, before, after *record.Match) {
	if before == nil {
		for _, seat := range after.Seats {
			o.founders[id] = append(o.founders[id], seat.PlayerId)
		}
	}
	for _, seat := range after.Seats {
		if seat.NextTicketId != "" && !before.GetAborted() && o.tickets[seat.NextTicketId].GetQueuedAt() != o.tickets[seat.TicketId].QueuedAt {
			o.t.Fatalf("%s lost their place when the start was aborted", seat.PlayerId)
		}
	}
	o.checkRegion(before, after)
	o.checkQuality(after)
	if after.Playlist == "even" || after.Playlist == "level" {
		o.checkRules(after)
	}
}

// checkRegion holds that nobody is given a seat in a drained region. The model's players all report latencies,
// so a match in no region means that a drain has hidden them all.
func (o *observer) checkRegion(before, after *record.Match) {
	drained := decode[record.Controls](o.sim, o.records["controls"].Value).Drained
	for _, seat := range after.Seats {
		isNew := before == nil || lifecycle.SeatOf(before, seat.PlayerId) == nil
		if isNew && (after.Region == "" || drained[after.Region] != "") {
			o.t.Fatalf("%s was seated in region %q while %v was drained", seat.PlayerId, after.Region, drained)
		}
	}
}

// checkQuality holds a match's quality to the players who are shown in it, also once it has ended.
func (o *observer) checkQuality(m *record.Match) {
	sides := make([]mmf.Side, len(m.Sides))
	for i, side := range m.Sides {
		parties := map[string][]mmf.Player{}
		for _, seat := range m.Seats {
			if seat.Side == side.Name && !lifecycle.Vacated(seat) && !lifecycle.Joining(seat) {
				parties[seat.TicketId] = append(parties[seat.TicketId], mmf.Player{Rating: ratingOf(seat.PlayerId), Deviation: 100})
			}
		}
		for _, players := range parties {
			sides[i].Tickets = append(sides[i].Tickets, &mmf.Ticket{Players: players})
		}
	}
	if want := seating.Quality(o.config.Playlist(m.Playlist), sides); math.Abs(m.Quality-want) > 1e-9 {
		o.t.Fatalf("a match's players make its quality %v: %v", want, m)
	}
}

// checkRules replays what the server was told. Each arrival must keep the rules of ruledConfig.
func (o *observer) checkRules(m *record.Match) {
	heads, levels := map[string]int{}, 0.0
	for _, event := range m.Events {
		change := map[lineupv1.MatchEvent_Step]int{lineupv1.MatchEvent_RUNNING: 1, lineupv1.MatchEvent_PLAYERS_ADDED: 1, lineupv1.MatchEvent_PLAYERS_LEFT: -1}[event.Step]
		for _, seat := range event.Players {
			heads[seat.Side] += change
			heads[seat.Side+seat.Role] += change
			levels += float64(change) * levelOf(seat.Id)
			if change > 0 && m.Playlist == "even" && (seat.Role == "" || heads[seat.Side+"tank"] > 1 || heads[seat.Side+"damage"] > 2) {
				o.t.Fatalf("%s has no role of their own: %v", seat.Id, m)
			}
		}
		if change > 0 && heads["red"] != heads["blue"] {
			o.t.Fatalf("event %d left the sides uneven: %v", event.Number, m)
		}
		if change > 0 && m.Playlist == "level" && levels != 0 {
			o.t.Fatalf("event %d moved the mean level: %v", event.Number, m)
		}
		if event.Step == lineupv1.MatchEvent_PLAYERS_ADDED {
			o.seen["joiners in "+m.Playlist] = true
		}
	}
}

func (o *observer) checkEvent(event *lineupv1.FeedEvent) {
	if t := event.GetTicket(); t != nil {
		o.count(t.TicketId, t.Number, t.Step.String()+" "+t.Reason.String())
	}
	if result := event.GetResult(); result != nil {
		if o.rated[result.MatchId] {
			o.t.Fatalf("the result of %s is in the feed twice", result.MatchId)
		}
		o.rated[result.MatchId] = true
	}
	m := event.GetMatch()
	if m == nil {
		return
	}
	o.count(m.MatchId, m.Number, m.Step.String()+" "+m.Reason.String())
	if m.Step != lineupv1.MatchEvent_RUNNING && m.Step != lineupv1.MatchEvent_PLAYERS_ADDED {
		return
	}
	var players []string
	for _, seat := range m.Players {
		// The first promise: a ticket starts at most one match. And nobody is sent to one match twice.
		for _, once := range []string{seat.TicketId + seat.Id, m.MatchId + seat.Id} {
			if o.sent[once] {
				o.t.Fatalf("%s was sent twice: %v", seat.Id, m)
			}
			o.sent[once] = true
		}
		players = append(players, seat.Id)
	}
	// The third: a match starts whole or not at all.
	if m.Step == lineupv1.MatchEvent_RUNNING && !slices.Equal(players, o.founders[m.MatchId]) {
		o.t.Fatalf("a match made for %v started with %v", o.founders[m.MatchId], players)
	}
}

func (o *observer) count(id string, number uint32, what string) {
	if o.numbers[id]++; o.numbers[id] != number {
		o.t.Fatalf("event %d of %s follows event %d", number, id, o.numbers[id]-1)
	}
	o.seen[what] = true
}

func (o *observer) checkTickets() {
	live := map[string]string{}
	for _, t := range o.tickets {
		if !lifecycle.Live(t) {
			continue
		}
		for _, player := range t.Players {
			// The first promise: a player has at most one live ticket.
			if live[player.Id] != "" || o.players[player.Id].GetTicketId() != t.Id || o.players[player.Id].MatchId != "" {
				o.t.Fatalf("%s has the live tickets %q and %q, and the record %v", player.Id, live[player.Id], t.Id, o.players[player.Id])
			}
			live[player.Id] = t.Id
		}
		if len(t.Players) == 1 && len(t.DrainedRegions) == len(t.Players[0].Latency) {
			o.seen["a ticket with no open region"] = true
			if t.CopyId != "" {
				o.t.Fatalf("a ticket with no open region is in the pool: %v", t)
			}
		}
		if m := o.matches[t.MatchId]; (t.State == lineupv1.Ticket_SEARCHING) != (m == nil) || m != nil && lifecycle.OfferOf(m, t.Id) == nil {
			o.t.Fatalf("a ticket and its match disagree: %v\n%v", t, m)
		}
	}
	for id, player := range o.players {
		if player.TicketId != live[id] {
			o.t.Fatalf("%s is locked by ticket %s, which is over", id, player.TicketId)
		}
	}
}

func (o *observer) checkMatches() {
	running := map[string]int{}
	for _, m := range o.matches {
		if m.EndedAt != 0 {
			if len(m.Offers) > 0 {
				o.t.Fatalf("a match that is over still holds tickets: %v", m)
			}
			continue
		}
		o.checkSeats(m)
		if m.State == lineupv1.Match_RUNNING && m.Hosting == nil {
			running[m.Allocation.Server.Id]++
		}
	}
	for _, server := range o.config.Allocator.Servers {
		if running[server.Address] > server.Capacity {
			o.t.Fatalf("server %s runs %d matches", server.Address, running[server.Address])
		}
	}
}

func (o *observer) checkSeats(m *record.Match) {
	heads, sides, seats := map[string]uint32{}, map[string]string{}, map[string]int{}
	for _, seat := range m.Seats {
		if !lifecycle.Vacated(seat) {
			heads[seat.Side]++
		}
		if lifecycle.Occupied(seat) != (o.players[seat.PlayerId].GetMatchId() == m.Id) {
			o.t.Fatalf("%s and their seat disagree: %v", seat.PlayerId, m)
		}
		// The second promise: a party is never split. In a private match it chooses its own sides.
		if seats[seat.TicketId]++; seats[seat.TicketId] > 1 && sides[seat.TicketId] != seat.Side && m.Private == nil {
			o.t.Fatalf("a party is on two sides: %v", m)
		}
		sides[seat.TicketId] = seat.Side
	}
	for id, count := range seats {
		if t := o.tickets[id]; t != nil && (len(t.Players) != count || t.MatchId != m.Id) {
			o.t.Fatalf("a ticket is not seated whole: %v\n%v", t, m)
		}
	}
	for _, side := range m.Sides {
		if heads[side.Name] > side.Size {
			o.t.Fatalf("side %s is over its size: %v", side.Name, m)
		}
	}
}

func (o *observer) checkParties() {
	for _, party := range o.parties {
		for _, member := range party.Members {
			if o.players[member.Id].GetPartyId() != party.Id {
				o.t.Fatalf("%s and their party disagree: %v", member.Id, party)
			}
		}
		if len(party.Members) > 0 && !lifecycle.Includes(party.Members, party.LeaderId) {
			o.t.Fatalf("a party has no leader: %v", party)
		}
		if t := o.tickets[party.TicketId]; party.TicketId != "" &&
			(!lifecycle.Live(t) || !slices.Equal(lifecycle.PlayerIDs(t.Players), lifecycle.PlayerIDs(party.Members))) {
			o.t.Fatalf("a party and its ticket disagree: %v\n%v", party, t)
		}
	}
}
