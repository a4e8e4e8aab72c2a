package lifecycle

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// A private match is made in one commit with its tickets, which begin where a claim would have left them. From there
// it goes the way of any match, except that a ticket which would search again ends instead.

// privateTimeout bounds the wait for a server in a playlist with no timeout. The map is never drawn again, so a match
// whose map no server has would otherwise hold its place in line for ever.
const privateTimeout = 10 * time.Minute

// friendlyMatch is why a private match is not rated.
const friendlyMatch = "FRIENDLY"

// The refusals that only private matches meet.
var (
	MatchIsPrivate = apierror.Kind{Code: codes.FailedPrecondition, Reason: "PRIVATE_MATCH"}
	NoRegion       = apierror.Kind{Code: codes.InvalidArgument, Reason: "NO_REGION"}
)

// PrivateMatch is a request for one that has been checked, and rated.
type PrivateMatch struct {
	// Search has everybody, and one playlist. A party gets one ticket, and otherwise each player gets their own.
	// TicketID is that of the first.
	Search
	Allocator *playlist.Allocator
	// Sides have each player once, and fit the playlist's teams.
	Sides []*lineupv1.CreateMatchRequest_Side
	// Map and Region are empty if they are left to Lineup.
	Map, Region           string
	Rated, SkipReadyCheck bool
	// Request is the same for a retry.
	Request []byte
}

// Friendly reports whether a match is private and unrated.
func Friendly(m *record.Match) bool { return m.Private != nil && !m.Private.Rated }

// PrivateMatchOf returns the match that an earlier try of a request made, which is blank if there was none.
func (w *World) PrivateMatchOf(ticketID string, request []byte) (*record.Match, error) {
	id := Newest(w.Ticket(ticketID).Events).GetMatchId()
	if id == "" {
		return &record.Match{}, nil
	}
	m := w.Match(id)
	if !bytes.Equal(m.Private.GetRequest(), request) {
		return nil, RequestIDReused.Errorf("request_id already made match %q, which is not the one asked for", id).With("match_id", id)
	}
	return m, nil
}

// CreateMatch makes a private match and its tickets. If the request has made one already, it returns that.
func (w *World) CreateMatch(asked PrivateMatch) (*record.Match, error) {
	players, p := w.players(PlayerIDs(asked.Players)), asked.Entries[0].Playlist
	if m, err := w.PrivateMatchOf(asked.TicketID, asked.Request); err != nil || m.Id != "" {
		return m, err
	}
	if w.closed(p.ID) {
		return nil, w.refuseClosed(asked.Entries)
	}
	if reason := w.Controls().Paused[p.ID]; reason != "" {
		return nil, PlaylistPaused.Errorf("%s", reason)
	}
	regions, err := w.privateRegions(asked)
	if err := cmp.Or(w.checkParty(asked.Search, players), err); err != nil {
		return nil, err
	}
	for i, player := range players {
		if err := w.checkFree(asked.Players[i].Id, player); err != nil {
			return nil, err
		}
	}

	secret := w.newID()
	m := w.Match(matchIDOf(secret))
	tickets := w.privateTickets(asked, players)
	m.Id, m.Secret, m.Private = matchIDOf(secret), secret, &record.Private{Rated: asked.Rated, Request: asked.Request}
	m.State, m.Playlist, m.CreatedAt = lineupv1.Match_ACCEPTING, p.ID, w.now
	m.Rules, m.Region, m.OtherRegions = privateRules(asked), regions[0], regions[1:]
	m.Map = cmp.Or(asked.Map, w.drawMap(p.Maps, tickets))
	m.MatchOn = sharedAttributes(p, ViewRated(asked.Players[:1], asked.Entries[0].Ratings[:1]))
	offer := &record.Offer{FoundAt: w.now}
	m.Offers = []*record.Offer{offer}
	for _, t := range tickets {
		offer.TicketIds = append(offer.TicketIds, t.Id)
		w.seatTicket(m, t, "", nil, false)
	}
	w.takeSides(m, p, asked.Sides)
	m.Quality = seating.Quality(p, viewSeats(m, m.Seats))
	m.InitialQuality = m.Quality
	if m.Rules.AcceptTimeout == 0 {
		w.everybodyReady(m, offer)
	} else {
		w.joinLineIfShort(m)
		w.ask(m, offer, lineupv1.Reason_PRIVATE_MATCH)
	}
	return m, nil
}

func privateRules(asked PrivateMatch) *record.Rules {
	own := rulesOf(asked.Entries[0].Playlist, asked.Allocator)
	if !asked.Rated {
		own.Ranked, own.Cooldowns, own.NoRematch = false, nil, 0
	}
	if asked.SkipReadyCheck {
		own.AcceptTimeout = 0
	}
	return own
}

// privateRegions returns where a match may be played, best first. Friends may play however far apart they are, so the
// latency limit bounds only the regions that it falls back on.
func (w *World) privateRegions(asked PrivateMatch) (regions []string, err error) {
	reporters := slices.DeleteFunc(slices.Clone(asked.Players), func(p *lineupv1.Player) bool { return len(p.Latency) == 0 })
	shared := []mmf.Ping{{Region: asked.Region}}
	if asked.Region == "" && len(reporters) > 0 {
		shared = rules.AppendRegions(nil, ViewPlayers(reporters), math.Inf(1))
	}
	drained := w.Controls().Drained
	for _, ping := range shared {
		if drained[ping.Region] == "" && (len(regions) == 0 || ping.Millis <= asked.Entries[0].Playlist.Latency.Limit) {
			regions = append(regions, ping.Region)
		}
	}
	switch {
	case len(shared) == 0:
		return nil, NoRegion.Errorf("region: there is none to which every player reported a latency; name one").With("field", "region")
	case len(regions) == 0:
		return nil, RegionDrained.Errorf("%s", drained[shared[0].Region])
	}
	return regions, nil
}

func (w *World) privateTickets(asked PrivateMatch, players []*record.Player) (tickets []*record.Ticket) {
	entry := asked.Entries[0]
	size := 1
	if asked.PartyID != "" {
		size, w.Party(asked.PartyID).TicketId = len(players), asked.TicketID
	}
	for from, id := 0, asked.TicketID; from < len(players); from, id = from+size, w.newID() {
		t, own := w.Ticket(id), players[from:from+size]
		t.Id, t.QueuedAt, t.Private = id, w.now, true
		t.Players, t.PartyId, t.Payload = asked.Players[from:from+size], asked.PartyID, asked.Payload
		t.Queues = []*record.Queue{w.newQueue(Entry{Playlist: entry.Playlist, Ratings: entry.Ratings[from : from+size]}, own)}
		t.TimeoutAt = w.after(cmp.Or(entry.Playlist.Timeout, privateTimeout))
		if !asked.Unwatched {
			t.AbandonAfter, t.WatchedUntil = entry.Playlist.AbandonAfter.Microseconds(), w.now
		}
		for i, player := range own {
			if player.MatchId != "" {
				w.moveOn(w.Match(player.MatchId), t.Players[i].Id, lineupv1.Reason_PLAYER_REQUEUED)
			}
			player.TicketId = id
		}
		tickets = append(tickets, t)
	}
	return tickets
}

// takeSides gives a match its teams, and each seat its side and role.
func (w *World) takeSides(m *record.Match, p *playlist.Playlist, chosen []*lineupv1.CreateMatchRequest_Side) {
	m.Sides = teamsOf(p)
	for _, side := range chosen {
		m.Sides[sideIndex(m, side.Name)].Bots = side.Bots
		for _, id := range side.PlayerIds {
			SeatOf(m, id).Side = side.Name
		}
	}
	roles := map[string]string{}
	for _, side := range viewSeats(m, m.Seats) {
		alone := mmf.Proposal{Sides: []mmf.Side{side}}
		given, err := rules.Roles(p, alone, w.inputs.Now.Add(p.AutofillAfter))
		if err != nil {
			// No wait will bring other players, so these share out the roles whatever they wished for.
			for _, t := range side.Tickets {
				for i := range t.Players {
					t.Players[i].Roles = nil
				}
			}
			given, _ = rules.Roles(p, alone, w.inputs.Now) // Those who accept any role fit any side that has room.
		}
		maps.Copy(roles, given)
	}
	for _, seat := range m.Seats {
		seat.Role = roles[seat.PlayerId]
	}
}

// endPrivateTicket stands in for a requeue.
func (w *World) endPrivateTicket(t *record.Ticket, reason lineupv1.Reason) {
	state := lineupv1.Ticket_CANCELLED
	if reason == lineupv1.Reason_NO_SERVER || reason == lineupv1.Reason_NO_HOST || reason == lineupv1.Reason_OUTAGE {
		state = lineupv1.Ticket_FAILED
	}
	w.endTicket(t, state, &lineupv1.TicketEvent{Reason: reason})
}

// endDesertedFriendly keeps a player who starts one match after another from holding a server for each.
func (w *World) endDesertedFriendly(m *record.Match) {
	if Friendly(m) && m.State == lineupv1.Match_RUNNING && !slices.ContainsFunc(m.Seats, Occupied) {
		w.end(m, lineupv1.Reason_EVERYBODY_LEFT)
	}
}

// splitSides returns the side of each of a ticket's players, or nil if they share one.
func splitSides(m *record.Match, seat *record.Seat) map[string]string {
	if m.Private == nil {
		return nil
	}
	sides, split := map[string]string{}, false
	for _, own := range seatsOf(m, seat.TicketId) {
		sides[own.PlayerId], split = own.Side, split || own.Side != seat.Side
	}
	if !split {
		return nil
	}
	return sides
}

// TakeOwnSide turns the assignment of a ticket that is on several sides into that of one of its players.
func TakeOwnSide(assignment *lineupv1.Assignment, playerID string) {
	side, split := assignment.GetSides()[playerID]
	if !split {
		return
	}
	assignment.Side, assignment.Teammates = side, nil
	for _, id := range slices.Sorted(maps.Keys(assignment.Sides)) {
		if id != playerID && assignment.Sides[id] == side {
			assignment.Teammates = append(assignment.Teammates, id)
		}
	}
}

// ticketsAssignment is AssignmentOf for a whole ticket, which may have no one side.
func ticketsAssignment(m *record.Match, seat *record.Seat) *lineupv1.Assignment {
	assignment := AssignmentOf(m, seat)
	if assignment.Sides != nil {
		assignment.Side, assignment.Teammates = "", nil
	}
	return assignment
}
