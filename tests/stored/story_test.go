package stored

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	ratings "github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// The story is how a new fixture is made. Add to it freely, but keep the cast that carryOn relies on.

const storyConfig = `playlists:
  - {id: duel, teams: {count: 2, size: 1}, skill: {start: 1000}, no_rematch: 1h, maps: [harbour], rating: {placement_games: 1, scores: true}}
  - {id: squad, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, accept: {timeout: 0s}, backfill: auto}
  - id: arena
    accept: {timeout: 0s}
    roles: {tank: 1, healer: 1}
    rating: {from: duel}
    rating_attribute: skill
    ruleset:
      playerAttributes:
        - {name: skill, type: number}
        - {name: level, type: number}
        - {name: mode, type: string}
        - {name: gear, type: string_list}
        - {name: form, type: string_number_map}
      teams: [{name: side, quantity: 2, minPlayers: 1, maxPlayers: 2}]
      rules:
        - {name: SameMode, type: batchDistance, batchAttribute: mode}
        - {name: CloseLevel, type: batchDistance, batchAttribute: level, maxDistance: 2}
        - {name: EqualSides, type: comparison, operation: "=", measurements: "count(teams[*].players)"}
  - id: coop
    teams: {count: 2, size: 4, min_count: 1, min_size: 1}
    short_handed: {mode: bots, after: 0s, max_imbalance: 4}
    server: {reservation: 1h, reconnect: 1h}
    backfill: auto
  - {id: hosted, teams: {count: 2, size: 1}, accept: {timeout: 0s}, allocator: {type: listen}}
  - id: confirmed
    teams: {size: 1}
    accept: {timeout: 0s}
    allocator: {type: static, confirm: true, timeout: 1h, answer_timeout: 1h, servers: [{address: "127.0.0.1:7001"}, {address: "127.0.0.1:7002"}]}
  - {id: scarce, teams: {count: 2, size: 1}, allocator: {type: static, servers: [{address: "127.0.0.1:7003"}]}}
  - {id: brief, teams: {count: 2, size: 1}, timeout: 4s, accept: {timeout: 4s}, server: {reservation: 4s, silent_after: 4s}, backfill: auto}
  - {id: aimed, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, match_on: [mode], skill: {target_wait: 1s}}
  - {id: over, teams: {count: 2, size: 1}, schedule: {zone: UTC, dates: [{until: "2020-01-01 00:00"}]}}
  - {id: ladder, teams: {count: 2, size: 2}, rating: {placement_games: 1, scores: true, tiers: [{name: Low}, {name: High, from: 1100, top: 1}]}}
  - {id: rungs, teams: {count: 2, size: 2}, rating: {shares: ladder}}
  - {id: closed, teams: {count: 2, size: 1}}
regions: [{id: eu}, {id: us}, {id: ap}]
attributes: [{name: conduct, type: string, from: backend}]
allocator: {type: static, servers: [{address: "127.0.0.1:7777", region: eu, capacity: 20}]}
`

var storyBegins = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// story notes what it has made, so that all of it can be read back.
type story struct {
	*site
	data                      store.Store
	tickets, matches, parties []string
}

// tell plays the story, and returns the reads that show how it ended.
func (s *site) tell(data store.Store) []call {
	st := &story{site: s, data: data}
	stop := s.run()
	st.seasons()
	st.private()
	st.readyChecks()
	st.squads()
	st.ruleSet()
	st.bots()
	st.schedules()
	st.past()
	st.dieWithWorkInHand(stop)
	st.push()
	return st.reads()
}

func (s *story) enter(playlistID string, players ...*lineupv1.Player) (ticketID string) {
	s.t.Helper()
	for _, p := range players {
		ticketID = s.queue(playlistID, p)
		s.tickets = append(s.tickets, ticketID)
	}
	return ticketID
}

// gather queues each player alone, and returns their match once the last has reached a state.
func (s *story) gather(playlistID string, state lineupv1.Ticket_State, players ...*lineupv1.Player) (matchID string) {
	s.t.Helper()
	matchID = s.await(s.enter(playlistID, players...), state).MatchId
	s.matches = append(s.matches, matchID)
	return matchID
}

// start has the players accept, and waits until the latest ticket is sent to its server.
func (s *story) start(matchID string, playerIDs ...string) {
	s.t.Helper()
	for _, id := range playerIDs {
		s.accept(matchID, id)
	}
	s.await(s.tickets[len(s.tickets)-1], lineupv1.Ticket_ASSIGNED)
}

func (s *story) play(playlistID string, players ...*lineupv1.Player) (matchID string) {
	s.t.Helper()
	matchID = s.gather(playlistID, lineupv1.Ticket_ACCEPTING, players...)
	s.start(matchID, lifecycle.PlayerIDs(players)...)
	return matchID
}

func (s *story) join(matchID string, playerIDs ...string) {
	s.t.Helper()
	for _, id := range playerIDs {
		rig.Call(s.t, s.JoinMatch, rig.Joining(rig.Call(s.t, s.GetMatch, &lineupv1.GetMatchRequest{Id: matchID}), id))
	}
}

// seasons has Ada win a duel in each of two. Bob stays on as a party, and Cy walks out halfway.
func (s *story) seasons() {
	s.enter("duel", player("ada"))
	s.clock.Advance(time.Second)
	first := s.gather("duel", lineupv1.Ticket_ACCEPTING, player("bob"))
	s.start(first, "ada", "bob")
	s.clock.Advance(time.Minute)
	rig.Call(s.t, s.RateResult, duelResult(first, "ada", "bob"))
	s.parties = append(s.parties, rig.Call(s.t, s.StayAsParty, &lineupv1.StayAsPartyRequest{MatchId: first, Player: traveller("bob")}).Id)

	rig.Call(s.t, s.StartSeason, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2})
	second := s.play("duel", player("ada"), player("cy"))
	s.clock.Advance(time.Minute)
	rig.Call(s.t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: s.enter("closed", player("cy"))})
	walkover := duelResult(second, "ada", "cy")
	walkover.Sides[1].Players[0].Leaver = true
	rig.Call(s.t, s.RateResult, walkover)

	elsewhere := duelResult("a-match-made-elsewhere", "bob", "cy")
	elsewhere.Sides[0].Players[0].Participation = new(0.5)
	rig.Call(s.t, s.RateResult, elsewhere)
	// Ina is expected to lose, so her shown rating is held.
	rig.Call(s.t, s.SetRating, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "gil", Rating: new(2400.0), Deviation: new(50.0)})
	scored := rig.Result("duel", "a-match-with-scores", []string{"gil", "hob"}, []string{"ina", "jed"})
	for i, score := range []float64{9, 7, 4, 1} {
		scored.Sides[i/2].Players[i%2].Score = &score
	}
	rig.Call(s.t, s.RateResult, scored)
	for _, id := range []string{"duel", "arena"} {
		check(s.t, ratings.Open(s.data, id, s.config.Playlist(id).Rating).Upkeep(s.t.Context(), s.clock))
	}
	s.season()
}

// readyChecks leaves Fay waiting for Gus to accept. Dee declines, which leaves Eve searching.
func (s *story) readyChecks() {
	s.accept(s.gather("duel", lineupv1.Ticket_ACCEPTING, traveller("fay"), traveller("gus")), "fay")
	eve := player("eve")
	eve.Avoid, eve.MapVetoes = []string{"bob"}, []string{"harbour"}
	declined := s.gather("duel", lineupv1.Ticket_ACCEPTING, player("dee"), eve)
	rig.Call(s.t, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: declined, PlayerId: "dee"})
}

// squads has Hal's party play Kim and Lee. Lee leaves, so that match looks for a healer.
func (s *story) squads() {
	party := rig.Call(s.t, s.CreateParty, &lineupv1.CreatePartyRequest{Player: player("hal", "tank")}).Id
	for _, invitee := range []string{"ivy", "jo"} {
		rig.Call(s.t, s.InviteToParty, &lineupv1.InviteToPartyRequest{Id: party, PlayerId: "hal", InviteeId: invitee})
	}
	ivy := player("ivy", "healer")
	ivy.Attributes = map[string]*structpb.Value{"conduct": structpb.NewStringValue("good")}
	rig.Call(s.t, s.JoinParty, &lineupv1.JoinPartyRequest{Id: party, Player: ivy})
	s.step(func(w *lifecycle.World) {
		if vouched := w.Party(party).Provenance["hal"]; vouched != nil {
			vouched.ClaimsUntil = s.clock.Now().Add(time.Hour).UnixMicro()
		}
	})
	together := rig.Call(s.t, s.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{"squad"}, PartyId: party, Payload: "blue skins"}).Id
	s.parties, s.tickets = append(s.parties, party), append(s.tickets, together)
	match := s.gather("squad", lineupv1.Ticket_ASSIGNED, player("kim", "tank"), player("lee", "healer"))
	s.join(match, "hal", "ivy", "kim", "lee")
	s.step(func(w *lifecycle.World) { _, _ = w.Quit(match, "lee") })
}

// fighter has an attribute of each type, for the playlist arena.
func fighter(id, mode string, level float64, roles ...string) *lineupv1.Player {
	p := player(id, roles...)
	p.Attributes = must(structpb.NewStruct(map[string]any{
		"mode": mode, "level": level, "gear": []any{"axe", "rope"}, "form": map[string]any{"harbour": 0.75},
	})).Fields
	return p
}

// ruleSet has Quin play Rex, on a server that asks for a seat which a rule forbids. Uma waits in another mode.
func (s *story) ruleSet() {
	match := s.gather("arena", lineupv1.Ticket_ASSIGNED, fighter("quin", "ctf", 3, "tank"), fighter("rex", "ctf", 4, "healer", "tank"))
	rig.Call(s.t, s.StartBackfill, &lineupv1.StartBackfillRequest{Id: match, Seats: map[string]uint32{"side_1": 1}, RequestId: "one-more"})
	uma := fighter("uma", "siege", 10, "healer")
	for n := range 20 {
		uma.Avoid = append(uma.Avoid, strings.Repeat("long", 15)+strconv.Itoa(n))
	}
	s.enter("arena", uma)
}

// bots has Sam finish a match with bots. In Tom's, Una has taken a bot's seat, Tom has dropped and Vic is asked to join.
func (s *story) bots() {
	rig.Call(s.t, s.RateResult, rig.Result("coop", s.play("coop", player("sam")), []string{"sam"}))
	match := s.play("coop", player("tom"))
	s.play("coop", player("una"))
	s.join(match, "tom")
	rig.Call(s.t, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match, PlayerId: "tom"})
	s.gather("coop", lineupv1.Ticket_ACCEPTING, player("vic"))
}

func (s *story) reads() []call {
	reads := []call{
		read("MatchmakingService.ListPlaylists", &lineupv1.ListPlaylistsRequest{}),
		read("MatchmakingService.ListRegions", &lineupv1.ListRegionsRequest{}),
		read("ConsoleService.GetQueue", &lineupv1.GetQueueRequest{Playlist: "duel"}),
		read("RatingService.GetRatings", &lineupv1.GetRatingsRequest{Playlist: "duel", PlayerIds: []string{"ada", "bob", "cy"}}),
		read("RatingService.GetHistory", &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: "ada"}),
		read("RatingService.GetHistory", &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: "cy"}),
		read("RatingService.GetHistory", &lineupv1.GetHistoryRequest{Playlist: "ladder", PlayerId: "lou", Limit: 5}),
		read("RatingService.GetLeaderboard", &lineupv1.GetLeaderboardRequest{Playlist: "rungs"}),
		read("RatingService.ListSeasons", &lineupv1.ListSeasonsRequest{Playlist: "ladder"}),
		read("RatingService.GetLeaderboard", &lineupv1.GetLeaderboardRequest{Playlist: "duel", Season: 1}),
		read("RatingService.GetLeaderboard", &lineupv1.GetLeaderboardRequest{Playlist: "duel", Season: 2}),
	}
	for _, id := range []string{"dee", "hal", "jo", "rex"} {
		reads = append(reads, read("MatchmakingService.GetPlayerStatus", &lineupv1.GetPlayerStatusRequest{PlayerId: id}))
	}
	for _, id := range s.parties {
		reads = append(reads, read("PartyService.GetParty", &lineupv1.GetPartyRequest{Id: id}))
	}
	for _, id := range s.tickets {
		reads = append(reads, read("MatchmakingService.GetTicket", &lineupv1.GetTicketRequest{Id: id}))
	}
	for _, id := range slices.Compact(s.matches) {
		reads = append(reads, read("MatchmakingService.GetMatch", &lineupv1.GetMatchRequest{Id: id}))
	}
	return reads
}
