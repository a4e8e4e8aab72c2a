package sdk

import (
	"fmt"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// oddAddress must be escaped in a path.
const oddAddress = "wss://eu.example.com:7777/rooms/é%31?x=1"

var serverScenarios = []scenario{
	{id: "joins", keys: "server: {reconnect: 10m}", run: serverChecksJoins},
	{id: "order", keys: "server: {reconnect: 10m}", run: reportsKeepTheirOrder},
	{id: "early-server", run: serverWaitsForItsMatchToRun},
	{
		id: "static-server", run: staticServerGetsEachMatchOnce,
		keys: fmt.Sprintf("allocator: {type: static, confirm: true, answer_timeout: 1m, timeout: 5m, servers: [{address: %q, capacity: 9}]}", oddAddress),
	},
	{id: "old-matches", run: staticServerFindsItsOldestMatches},
	{id: "empty-lineup", run: staticServerOutlivesLineupsData},
	{id: "backfill", run: backfillRefillsASeat},
	{id: "result-lost-reply", run: resultCountsOnce},
	{id: "result-outage", run: resultOutlastsPatience},
}

var firstSideWins = with{"places": with{"team_1": 1, "team_2": 2}}

func joining(seat *lineupv1.Seat) with {
	return with{"player_id": seat.Id, "join_token": seat.JoinToken}
}

func serverChecksJoins(s *scene) {
	match := s.running("ada", "bob")
	ada, bob := s.seat(match, s.ID("ada")), s.seat(match, s.ID("bob"))
	credential := s.Match(match).Credential
	server := s.server(credential)
	sides := map[string][]string{ada.Side: {ada.Id}, bob.Side: {bob.Id}}
	rig.Equal(s, "its match", server.do("take_match", with{"credential": credential}), facts{MatchID: match, Sides: sides, Rated: true})

	for _, token := range []string{bob.JoinToken, ""} {
		server.start("check_join", with{"player_id": ada.Id, "join_token": token}).fails("WRONG_JOIN_TOKEN")
	}
	joined := s.loseReply(server, "check_join", joining(ada), func() bool { return s.seat(match, ada.Id).State == lineupv1.Seat_JOINED })
	rig.Equal(s, "her seat", joined, facts{Side: ada.Side, Rated: true})
	server.do("report_leave", with{"player_id": ada.Id, "final": false})
	rig.Equal(s, "her seat", s.seat(match, ada.Id).State, lineupv1.Seat_DROPPED)
	server.do("check_join", joining(ada))
	server.do("report_leave", with{"player_id": ada.Id, "final": true})
	server.start("check_join", joining(ada)).fails("SEAT_GONE")
	hasDeparted := func(count int) func(facts) bool { return func(f facts) bool { return len(f.PlayerIDs) == count } }
	rig.Equal(s, "its match once she has left", server.until("match_changed", hasDeparted(1)), facts{PlayerIDs: []string{ada.Id}, Rated: true})
	// The server has no part in freeing this seat.
	rig.Call(s, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match, PlayerId: bob.Id, Final: true})
	server.until("match_changed", hasDeparted(2))

	s.loseReply(server, "end", nil, func() bool { return s.Match(match).State == lineupv1.Match_ENDED })
	server.next("match_ended")
	server.saw("players_added", 0)
}

func reportsKeepTheirOrder(s *scene) {
	match := s.running("ada", "bob")
	ada, bob := s.seat(match, s.ID("ada")), s.seat(match, s.ID("bob"))
	server := s.serve(match)
	is := func(seat *lineupv1.Seat, state lineupv1.Seat_State) func() bool {
		return func() bool { return s.seat(match, seat.Id).State == state }
	}
	leaves := func(seat *lineupv1.Seat) call {
		return server.start("report_leave", with{"player_id": seat.Id, "final": false})
	}
	server.do("check_join", joining(ada))

	// Once a later call about bob has got through, one that did not wait its turn would have too.
	calls := []call{server.link.dropReply(func() call { return leaves(ada) }, is(ada, lineupv1.Seat_DROPPED))}
	calls = append(calls, server.start("check_join", joining(ada)), server.start("check_join", joining(bob)))
	rig.Await(s, "bob to join", is(bob, lineupv1.Seat_JOINED))
	rig.Equal(s, "her seat while her leave is unanswered", s.seat(match, ada.Id).State, lineupv1.Seat_DROPPED)
	server.link.cut(none)
	for _, c := range calls {
		c.ok()
	}
	rig.Equal(s, "her seat", s.seat(match, ada.Id).State, lineupv1.Seat_JOINED)

	calls = []call{server.link.dropReply(func() call { return leaves(ada) }, is(ada, lineupv1.Seat_DROPPED))}
	calls = append(calls, server.start("file_result", firstSideWins), leaves(bob))
	rig.Await(s, "bob to drop", is(bob, lineupv1.Seat_DROPPED))
	rig.Equal(s, "the match while her leave is unanswered", s.Match(match).State, lineupv1.Match_RUNNING)
	server.link.cut(none)
	for _, c := range calls {
		c.ok()
	}
	leaves(bob).ok() // Players hang up after the end, too.
}

func serverWaitsForItsMatchToRun(s *scene) {
	match := rig.Found(s.Solos("ada", "bob")...)
	credential := s.Match(match).Credential
	server := s.server(credential)
	take := server.start("take_match", with{"credential": credential})
	rig.Await(s, "the server to hear of its match", func() bool { return server.link.passed.Load() > 0 })
	s.Accept(match, s.ID("ada"))
	rig.Equal(s, "the server has a match that is not running", take.answered(), false)
	s.Accept(match, s.ID("bob"))
	rig.Equal(s, "its match", take.ok().MatchID, match)
	server.do("check_join", joining(s.seat(match, s.ID("ada"))))

	server.link.cut(refusing)
	s.End(match)
	server.link.awaitRefusals(1)
	server.link.set(none)
	server.next("match_ended")
	server.saw("players_added", 0)
	server.start("take_match", with{"credential": credential}).fails("WRONG_MATCH_STATE")
}

func staticServerGetsEachMatchOnce(s *scene) {
	key, here := s.site.keyOf(s, oddAddress), with{"address": oddAddress}
	server := s.server(key)
	next := server.start("next_match", here)
	first := s.running("ada", "bob")
	rig.Equal(s, "its first match", next.ok().MatchID, first)
	rig.Equal(s, "it has the sides' chances", next.ok().Rated, true)

	next = server.start("next_match", here)
	server.link.cut(none)
	second := s.running("cat", "dan")
	rig.Equal(s, "its second match", next.ok().MatchID, second)
	server.close()

	s.End(first)
	server = s.server(key)
	rig.Equal(s, "its match after a restart", server.do("next_match", here).MatchID, second)
	// Its own key could not do this.
	rig.Equal(s, "rated", server.do("file_result", firstSideWins).Rated, true)
}

func staticServerFindsItsOldestMatches(s *scene) {
	var want []string
	for i := range 6 {
		want = append(want, s.runPrivate(fmt.Sprint("old", i, "-")))
	}
	// Each has two events, and 200 are kept.
	for range 103 {
		s.End(s.runPrivate("other"))
	}
	want = append(want, s.runPrivate("last"))
	server := s.server(s.site.keyOf(s, addressOf(s.Playlist)))
	for _, match := range want {
		rig.Equal(s, "its next match", server.do("next_match", with{"address": addressOf(s.Playlist)}).MatchID, match)
	}
	// A late release may expire a place once or twice, but each old match must not cost a pass over the stream.
	if expired := s.site.Metric("lineup_calls_total", `call="WatchServer"`, `code="OutOfRange"`); expired > 2 {
		s.Errorf("it had to start afresh %v times", expired)
	}
}

func staticServerOutlivesLineupsData(s *scene) {
	// The other scenarios need their Lineup to stay up.
	s.site = startSite(s.TB, scenario{id: s.Playlist}.playlist())
	s.Client = s.site.Client(s.TB).As(s.site.backendKey)
	server, here := s.server(s.site.keyOf(s, addressOf(s.Playlist))), with{"address": addressOf(s.Playlist)}
	for _, name := range []string{"first", "second"} {
		match := s.runPrivate(name)
		rig.Equal(s, "its match", server.do("next_match", here).MatchID, match)
	}
	next := server.start("next_match", here)
	s.site.SetFlag("data", s.TempDir())
	s.site.Restart()
	s.Client = s.site.Client(s.TB).As(s.site.backendKey)
	match := s.runPrivate("third")
	rig.Equal(s, "its match from the empty Lineup", next.ok().MatchID, match)
}

func backfillRefillsASeat(s *scene) {
	match := s.running("ada", "bob")
	server := s.serve(match)
	server.do("cancel_backfill") // There is none yet.
	server.do("report_leave", with{"player_id": s.ID("bob"), "final": true})
	s.loseReply(server, "start_backfill", nil, func() bool { return s.Match(match).Backfill != nil })

	cat := s.Ticket("cat")
	rig.Equal(s, "the match that is found for cat", rig.Found(cat), match)
	server.link.cut(refusing)
	s.Accept(match, s.ID("cat"))
	seat := s.seat(match, s.ID("cat"))
	server.link.set(none)
	rig.Equal(s, "who was added", server.next("players_added").PlayerIDs, s.IDs("cat"))
	rig.Equal(s, "the joiner's side", server.do("check_join", joining(seat)).Side, seat.Side)

	server.link.cut(none)
	server.do("cancel_backfill")
	rig.Equal(s, "the backfill", s.Match(match).Backfill.State, lineupv1.Backfill_CANCELLED)
	server.do("end")
	server.next("match_ended")
	server.saw("players_added", 1)
}

func resultCountsOnce(s *scene) {
	match := s.running("ada", "bob")
	server := s.serve(match)
	games := func() int32 { return s.Rating(s.Playlist, s.ID("ada")).Games }
	rig.Equal(s, "rated", s.loseReply(server, "file_result", firstSideWins, func() bool { return games() > 0 }).Rated, true)
	server.start("file_result", with{"places": with{"team_1": 2, "team_2": 1}}).fails("RESULT_CONFLICT")
	rig.Equal(s, "her games", games(), 1)
}

func resultOutlastsPatience(s *scene) {
	match := s.running("ada", "bob")
	server := s.serve(match, with{"patience_ms": brief()})
	server.link.cut(badGateway)
	result := server.start("file_result", firstSideWins)
	// A client may give a call up as soon as its next pause would be too long, so one is not proof that the time is up.
	for range 2 {
		server.start("check_join", joining(s.seat(match, s.ID("ada")))).fails("UNREACHABLE")
	}
	server.link.set(none)
	rig.Equal(s, "rated", result.ok().Rated, true)
	rig.Equal(s, "her games", s.Rating(s.Playlist, s.ID("ada")).Games, 1)
}
