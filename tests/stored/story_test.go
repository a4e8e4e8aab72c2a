package stored

import (
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	ratings "github.com/lineup-mm/lineup/internal/ratings/ledger"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/trend"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// The story is how a new fixture is made. Add to it freely, but keep the cast that carryOn relies on.

const storyConfig = `playlists:
  - {id: duel, teams: {count: 2, size: 1}, skill: {start: 1000}, no_rematch: 1h, maps: [harbour], rating: {placement_games: 1}}
  - {id: squad, teams: {count: 2, size: 2}, roles: {tank: 1, healer: 1}, accept: {timeout: 0s}, backfill: auto}
  - {id: hosted, teams: {count: 2, size: 1}, accept: {timeout: 0s}, allocator: {type: listen}}
  - {id: closed, teams: {count: 2, size: 1}}
regions: [{id: eu}, {id: us}]
allocator: {type: static, servers: [{address: "127.0.0.1:7777", region: eu, capacity: 10}]}
`

var storyBegins = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// tell plays the story, and returns the reads that show how it ended.
func (s *site) tell(data store.Store) []call {
	t, ctx, l := s.t, s.t.Context(), s.director.Ledger
	stop := s.run()
	var tickets, matches []string
	pair := func(playlistID, first, second string, state lineupv1.Ticket_State) (matchID string) {
		tickets = append(tickets, s.queue(playlistID, player(first)), s.queue(playlistID, player(second)))
		matches = append(matches, s.await(tickets[len(tickets)-1], state).MatchId)
		return matches[len(matches)-1]
	}
	duel := func(winner, loser string) {
		id := pair("duel", winner, loser, lineupv1.Ticket_ACCEPTING)
		s.accept(id, winner)
		s.accept(id, loser)
		s.await(tickets[len(tickets)-1], lineupv1.Ticket_ASSIGNED)
		s.clock.Advance(time.Minute)
		rig.Call(t, s.RateResult, duelResult(id, winner, loser))
	}

	// Ada wins a duel in each of two seasons.
	duel("ada", "bob")
	rig.Call(t, s.StartSeason, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2})
	duel("ada", "cy")
	check(t, ratings.Open(data, "duel", s.config.Playlist("duel").Rating).Upkeep(ctx, s.clock))

	// Fay has accepted, and Gus has yet to. Dee declines, which leaves Eve searching. Max or Ned is asked to host.
	s.accept(pair("duel", "fay", "gus", lineupv1.Ticket_ACCEPTING), "fay")
	rig.Call(t, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: pair("duel", "dee", "eve", lineupv1.Ticket_ACCEPTING), PlayerId: "dee"})
	pair("hosted", "max", "ned", lineupv1.Ticket_ALLOCATING)

	// Hal's party plays Kim and Lee. Lee walks out, so that match looks for a healer.
	party := rig.Call(t, s.CreateParty, &lineupv1.CreatePartyRequest{Player: player("hal", "tank")}).Id
	for _, invitee := range []string{"ivy", "jo"} {
		rig.Call(t, s.InviteToParty, &lineupv1.InviteToPartyRequest{Id: party, PlayerId: "hal", InviteeId: invitee})
	}
	rig.Call(t, s.JoinParty, &lineupv1.JoinPartyRequest{Id: party, Player: player("ivy", "healer")})
	together := rig.Call(t, s.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{"squad"}, PartyId: party, Payload: "blue skins"}).Id
	tickets = append(tickets, together, s.queue("squad", player("kim", "tank")), s.queue("squad", player("lee", "healer")))
	squad := s.await(together, lineupv1.Ticket_ASSIGNED).MatchId
	matches = append(matches, squad)
	for _, id := range []string{"hal", "ivy", "kim", "lee"} {
		rig.Call(t, s.JoinMatch, &lineupv1.JoinMatchRequest{Id: squad, PlayerId: id})
	}
	rig.Call(t, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: squad, PlayerId: "lee", Final: true})

	rig.Call(t, s.PausePlaylist, &lineupv1.PausePlaylistRequest{Id: "closed", Reason: "out of season"})
	rig.Call(t, s.DrainRegion, &lineupv1.DrainRegionRequest{Id: "us", Reason: "moving house"})
	rig.Await(t, "Eve and the open seat to be in Open Match", func() bool {
		return must(l.Size(ctx, lifecycle.CopyIndex)) == 1 && must(l.Size(ctx, lifecycle.AdvertIndex)) == 1
	})

	// The last thing that a director does before it dies is to sample the queues.
	stop()
	s.clock.Advance(trend.Interval)
	for _, p := range s.config.Playlists {
		check(t, trend.Record(ctx, l, p.ID))
	}
	check(t, l.Apply(ctx, func(w *lifecycle.World) {
		w.Beat(false)
		w.RemovedPlaylists(s.config)
		w.Lead("a director that died")
	}))
	return readsOf(tickets, matches, party)
}

func readsOf(tickets, matches []string, party string) []call {
	reads := []call{
		read("MatchmakingService.ListPlaylists", &lineupv1.ListPlaylistsRequest{}),
		read("MatchmakingService.ListRegions", &lineupv1.ListRegionsRequest{}),
		read("PartyService.GetParty", &lineupv1.GetPartyRequest{Id: party}),
		read("ConsoleService.GetQueue", &lineupv1.GetQueueRequest{Playlist: "duel"}),
		read("RatingService.GetRatings", &lineupv1.GetRatingsRequest{Playlist: "duel", PlayerIds: []string{"ada", "bob", "cy"}}),
		read("RatingService.GetHistory", &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: "ada"}),
		read("RatingService.GetLeaderboard", &lineupv1.GetLeaderboardRequest{Playlist: "duel", Season: 1}),
		read("RatingService.GetLeaderboard", &lineupv1.GetLeaderboardRequest{Playlist: "duel", Season: 2}),
	}
	for _, id := range []string{"dee", "hal", "jo"} {
		reads = append(reads, read("MatchmakingService.GetPlayerStatus", &lineupv1.GetPlayerStatusRequest{PlayerId: id}))
	}
	for _, id := range tickets {
		reads = append(reads, read("MatchmakingService.GetTicket", &lineupv1.GetTicketRequest{Id: id}))
	}
	for _, id := range matches {
		reads = append(reads, read("MatchmakingService.GetMatch", &lineupv1.GetMatchRequest{Id: id}))
	}
	return reads
}
