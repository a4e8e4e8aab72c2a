package lifecycle_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// privateCommands are the scripts' for private matches, join codes and results by side.
func (s *script) privateCommands(c command) map[string]func() {
	by := c.options["by"]
	onParty := func(act func(w *lifecycle.World, partyID string) (*record.Party, error)) func() {
		return func() {
			s.try(refusable(func(w *lifecycle.World) (*record.Party, error) { return act(w, s.player(by).PartyId) }))
			if code := decode[record.Party](s.sim, s.records[lifecycle.PartyKey(s.player(by).PartyId)].Value).JoinCode; code != "" {
				s.names[c.options["as"]] = code
			}
		}
	}
	return map[string]func(){
		"private": func() { s.private(c) },
		"places":  func() { s.places(c) },
		// as= names the code, for use-code.
		"code": onParty(func(w *lifecycle.World, id string) (*record.Party, error) {
			return w.CreateJoinCode(id, by, c.options["renew"] != "")
		}),
		"no-code": onParty(func(w *lifecycle.World, id string) (*record.Party, error) { return w.DeleteJoinCode(id, by) }),
		"use-code": func() {
			s.try(refusable(func(w *lifecycle.World) (*record.Party, error) {
				return w.JoinPartyByCode(s.names[c.words[0]], &lineupv1.Player{Id: by})
			}))
		},
		"waits": func() { s.say("%d entries in the logs of waits and traffic", s.logged) },
	}
}

func (s *sim) privateMatch(ticketID string, p *playlist.Playlist, sides ...[]*lineupv1.Player) lifecycle.PrivateMatch {
	asked := lifecycle.PrivateMatch{Search: s.search(ticketID, slices.Concat(sides...), []string{p.ID}), Allocator: s.config.AllocatorOf(p.ID)}
	for i, side := range sides {
		asked.Sides = append(asked.Sides, &lineupv1.CreateMatchRequest_Side{Name: p.Sides()[i].Name, PlayerIds: lifecycle.PlayerIDs(side)})
	}
	return asked
}

// private takes sides such as A+B, and by=LEADER, id=REQUEST, map=, region=, roles=, rated=yes, skip=yes and latencies.
func (s *script) private(c command) {
	sides := make([][]*lineupv1.Player, len(c.words))
	for i, word := range c.words {
		for id := range strings.SplitSeq(word, "+") {
			player := &lineupv1.Player{Id: id, Latency: map[string]float64{}, Roles: strings.Fields(c.options["roles"])}
			for _, region := range []string{"eu", "us"} {
				if millis, err := strconv.ParseFloat(cmp.Or(c.options[id+"."+region], c.options[region]), 64); err == nil {
					player.Latency[region] = millis
				}
			}
			sides[i] = append(sides[i], player)
		}
	}
	asked := s.privateMatch(cmp.Or(c.options["id"], s.newID("ticket")), s.config.Playlists[0], sides...)
	asked.Map, asked.Region, asked.Request = c.options["map"], c.options["region"], fmt.Append(nil, c.words)
	asked.Rated, asked.SkipReadyCheck = c.options["rated"] != "", c.options["skip"] != ""
	asked.By, asked.PartyID = c.options["by"], s.player(c.options["by"]).PartyId
	s.try(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.CreateMatch(asked) }))
}

// places takes sides' names, best first, each with any players of whom more is said: red:A! is a leaver, and red:A@0.5
// played half. It prints the filled-in result, and goes no further, as if the rating service's answer were lost.
func (s *script) places(c command) {
	result := &lineupv1.RateResultRequest{Playlist: s.config.Playlists[0].ID, MatchId: s.matchID(c), PlayersMoved: c.options["moved"] != ""}
	for i, word := range c.words {
		name, text, _ := strings.Cut(word, ":")
		side := &lineupv1.ResultSide{Name: name, Place: int32(i + 1)}
		if text != "" {
			side.Players = []*lineupv1.ResultPlayer{{Id: text[:1], Leaver: strings.Contains(text, "!")}}
			if _, share, given := strings.Cut(text, "@"); given {
				parsed, _ := strconv.ParseFloat(share, 64)
				side.Players[0].Participation = &parsed
			}
		}
		result.Sides = append(result.Sides, side)
	}
	filled, err := s.fill(result)
	if err != nil {
		s.say("refused: %s: %s", apierror.From(err).Reason, strings.ReplaceAll(apierror.From(err).Message, result.MatchId, "m"))
		return
	}
	var words []string
	for _, side := range filled.Sides {
		var players []string
		for _, player := range side.Players {
			text := player.Id + map[bool]string{true: "!"}[player.Leaver]
			if player.Participation != nil {
				text += fmt.Sprint("@", *player.Participation)
			}
			players = append(players, text)
		}
		words = append(words, strings.Join(players, "+"))
	}
	s.say("%s: %s", strings.Join(words, " "), describeFacts(filled.Facts))
}

func (s *sim) fill(result *lineupv1.RateResultRequest) (filled *lineupv1.RateResultRequest, err error) {
	err = s.do(func(w *lifecycle.World) error {
		filing, err := w.File(w.Match(result.MatchId), result)
		filled = filing.Request
		return err
	})
	return filled, err
}

// startPrivately has a leader start a match for their party, or else the backend for two players.
func (m *model) startPrivately() {
	leader, p := m.anyPlayer(), pick(m, m.config.Playlists)
	players := []*lineupv1.Player{m.details(leader)}
	party := m.observer.parties[m.player(leader).PartyId]
	if other := m.anyPlayer(); party != nil {
		players = party.Members
	} else if other != leader {
		players = append(players, m.details(other))
	}
	// The observer's own rule sets are not a private match's to keep.
	if p.RuleSet != nil || len(players) > 2*p.Teams[0].Size {
		return
	}
	half := (len(players) + 1) / 2
	asked := m.privateMatch(m.newID("ticket"), p, players[:half], players[half:])
	for i, player := range players {
		asked.Entries[0].Ratings[i].Value = ratingOf(player.Id)
	}
	asked.PartyID, asked.Rated, asked.SkipReadyCheck = party.GetId(), party == nil && m.oneIn(2), m.oneIn(2)
	m.call(refusable(func(w *lifecycle.World) (*record.Match, error) { return w.CreateMatch(asked) }))
}

func (m *model) useJoinCode() {
	who, other, renew := m.anyPlayer(), m.details(m.anyPlayer()), m.oneIn(2)
	id := m.player(who).PartyId
	m.call(refusable(func(w *lifecycle.World) (*record.Party, error) { return w.CreateJoinCode(id, who, renew) }))
	code := m.observer.parties[id].GetJoinCode()
	m.call(refusable(func(w *lifecycle.World) (*record.Party, error) { return w.JoinPartyByCode(code, other) }))
	if m.oneIn(4) {
		m.call(refusable(func(w *lifecycle.World) (*record.Party, error) { return w.DeleteJoinCode(id, who) }))
	}
}

// repeatResults files a result by side for some match, and sends each earlier one again. It must be filled in the same.
func (m *model) repeatResults() {
	chosen := m.player(m.anyPlayer()).MatchId
	for _, id := range sortedKeys(m.observer.matches) {
		match, first := m.observer.matches[id], m.observer.filled[id]
		if first == nil && id != chosen || match.Aborted {
			continue
		}
		result := &lineupv1.RateResultRequest{Playlist: match.Playlist, MatchId: id}
		for _, side := range match.Sides {
			result.Sides = append(result.Sides, &lineupv1.ResultSide{Name: side.Name, Place: 1})
		}
		filled, err := m.fill(result)
		if err != nil {
			m.t.Fatalf("a result with every side was refused: %v\n%v", err, match)
		}
		if filled.Facts = nil; first != nil && !proto.Equal(first, filled) {
			m.t.Fatalf("a result was filled in as %v, and then as %v", first, filled)
		}
		m.observer.filled[id] = filled
		if match.EndedAt != 0 {
			m.repeatFromArchive(proto.CloneOf(match), result, filled)
		}
	}
}

func (m *model) repeatFromArchive(archived *record.Match, result, first *lineupv1.RateResultRequest) {
	archived.Secret, archived.Payloads = "", nil
	for _, seat := range archived.Seats {
		seat.JoinToken, seat.Player, seat.Standing = "", nil, nil
	}
	m.apply(func(w *lifecycle.World) {
		filing, err := w.FileArchived(archived, result)
		if err != nil || !proto.Equal(&lineupv1.RateResultRequest{Sides: filing.Request.Sides}, &lineupv1.RateResultRequest{Sides: first.Sides}) {
			m.t.Fatalf("a result was filled in as %v, and from the archive as %v, %v", first, filing.Request, err)
		}
	})
	m.observer.seen["a repeat from the archive"] = true
}

// checkPrivate holds that a private match has no dealings with the queue, and that a code leads to its party.
func (o *observer) checkPrivate() {
	for _, t := range o.tickets {
		if t.Private && (t.State == lineupv1.Ticket_SEARCHING || t.Epoch > 0) {
			o.t.Fatalf("a private ticket has searched: %v", t)
		}
		if t.Private {
			o.seen["a private ticket that is "+t.State.String()] = true
		}
	}
	for _, m := range o.matches {
		if m.Private != nil && (m.Backfill != nil || slices.ContainsFunc(m.Seats, func(seat *record.Seat) bool { return seat.NextTicketId != "" })) {
			o.t.Fatalf("a private match has turned to the queue: %v", m)
		}
		if lifecycle.Friendly(m) && m.State == lineupv1.Match_RUNNING && !slices.ContainsFunc(m.Seats, lifecycle.Occupied) {
			o.t.Fatalf("an empty friendly holds a server: %v", m)
		}
	}
	for id, party := range o.parties {
		if party.JoinCode != "" && decode[record.JoinCode](o.sim, o.records["c/"+party.JoinCode].Value).PartyId != id {
			o.t.Fatalf("a party and its code disagree: %v", party)
		}
	}
}
