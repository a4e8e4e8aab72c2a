package sdk

import (
	"maps"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var searchScenarios = []scenario{
	{id: "whole-match", run: fromMeasureToResult},
	{id: "decline", run: declineRequeuesTheOther},
	{id: "restart", run: restartedClientAdoptsItsSearch},
	{id: "second-search", run: secondSearchIsNotFooledByTheFirst},
	{id: "aborted-start", run: searchGoesOnThroughAnAbortedStart},
	{id: "cancel", run: cancellingEndsTheTicket},
	{id: "cancel-too-late", run: lateCancelGivesTheAssignment},
	{id: "cancel-unreachable", run: cancellingNeedsNoLinkWhileThereIsNoTicket},
	{id: "switch-mode", run: searchMayFollowACancelledOneAtOnce},
	{id: "two-searches", run: overlappingSearchesAccept},
	{id: "restart-order", run: restartedClientEndsInItsMatch},
	{id: "timeout", keys: "timeout: 500ms", run: searchTimesOut},
	{id: "host", keys: "allocator: {type: listen, answer_timeout: 10m}", run: playerHosts},
	{id: "no-allocator", keys: "allocator: {type: none}", run: matchNeedsNoConnection},
}

func fromMeasureToResult(s *scene) {
	ada := s.player("ada")
	ada.next("status")
	latency := ada.do("measure_regions").Latency
	rig.Equal(s, "the regions that answered", slices.Collect(maps.Keys(latency)), []string{"eu"})
	search := ada.start("find_match", with{"playlists": []string{s.Playlist}})
	ada.reaches("SEARCHING")
	rig.Equal(s, "the latencies on her ticket", s.Status(ada.id).Ticket.Players[0].Latency, latency)

	match := s.meet(ada, "bob")
	if left := ada.all("ready_check")[0].SecondsLeft; left < 500 || left > 600 {
		s.Errorf("a ready check of 600 s has %v s left", left)
	}
	sent := search.ok()
	s.sent(ada, sent, match)
	s.sent(ada, ada.next("assignment"), match)
	ada.next("ready_check_closed")

	server, bob := s.serve(match), s.seat(match, s.ID("bob"))
	rig.Equal(s, "her side", server.do("check_join", with{"player_id": ada.id, "join_token": sent.JoinToken}).Side, sent.Side)
	server.do("check_join", with{"player_id": bob.Id, "join_token": bob.JoinToken})
	rig.Equal(s, "rated", server.do("file_result", with{"places": with{sent.Side: 1, bob.Side: 2}}).Rated, true)
	result := ada.next("result")
	rig.Equal(s, "her result", []string{result.MatchID, result.Outcome}, []string{match, "WON"})
	rig.Equal(s, "her rating rose", result.RatingAfter > result.RatingBefore, true)
	server.next("match_ended")
	ada.saw("ready_check", 1)
	ada.saw("assignment", 1)
	ada.saw("search_ended", 0)
	ada.saw("token_asked", 1)
}

func declineRequeuesTheOther(s *scene) {
	ada, bob := s.player("ada"), s.player("bob")
	hers, his := s.search(ada), s.search(bob)
	ada.next("ready_check")
	ada.reaches("ACCEPTING")
	bob.next("ready_check")
	bob.do("decline")
	his.fails("PLAYER_DECLINED")
	rig.Equal(s, "the end of his search", bob.next("search_ended"), facts{State: "DECLINED", Reason: "PLAYER_DECLINED"})
	ada.next("ready_check_closed")
	ada.reaches("SEARCHING")

	refusal := s.search(bob).fails("COOLDOWN")
	rig.Equal(s, "who must wait", refusal["player_id"], bob.id)
	rig.Equal(s, "until when", refusal["until"], s.Status(bob.id).CooldownUntil.AsTime().Format(time.RFC3339Nano))

	match := s.meet(ada, "cat")
	s.sent(ada, hers.ok(), match)
	ada.saw("ready_check", 2)
	ada.saw("search_ended", 0)
}

func restartedClientAdoptsItsSearch(s *scene) {
	first := s.player("ada")
	s.search(first)
	ticket := first.reaches("SEARCHING")
	first.close()
	rig.Equal(s, "the ticket after closing", s.Status(first.id).Ticket.GetId(), ticket)

	ada := s.player("ada")
	rig.Equal(s, "the ticket that she is shown", ada.reaches("SEARCHING"), ticket)
	search := s.search(ada)
	match := s.meet(ada, "bob")
	sent := search.ok()
	s.sent(ada, sent, match)
	rig.Equal(s, "the ticket that found the match", s.seat(match, ada.id).TicketId, ticket)
	ada.saw("ready_check", 1)

	ada.close()
	rig.Equal(s, "where she is sent after another restart", s.player("ada").next("assignment"), sent)
}

func secondSearchIsNotFooledByTheFirst(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	first := s.meet(ada, "bob")
	s.sent(ada, search.ok(), first)

	// Over HTTP her stream goes on showing the first match's assignment and ticket, while her calls get through.
	ada.link.holdStreams()
	search = s.search(ada)
	rig.Await(s, "her second ticket", s.queued(ada))
	s.Ticket("cat")
	rig.Await(s, "her second check", func() bool { return s.Status(ada.id).ReadyCheck != nil })
	ada.link.cut(none)
	second := ada.next("ready_check").MatchID
	s.Accept(second, s.ID("cat"))
	ada.do("accept")
	s.sent(ada, search.ok(), second)
}

func searchGoesOnThroughAnAbortedStart(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	s.Ticket("bob")
	first := ada.next("ready_check").MatchID
	ada.link.cut(refusing)
	s.Accept(first, s.IDs("ada", "bob")...)
	s.seat(first, ada.id)
	rig.Call(s, s.AbortMatch, &lineupv1.AbortMatchRequest{Id: first, AtFault: s.IDs("bob")})
	ada.link.set(none)

	second := s.meet(ada, "cat")
	s.sent(ada, search.ok(), second)
	s.sent(ada, ada.next("assignment"), second)
}

func cancellingEndsTheTicket(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	ada.reaches("SEARCHING")
	ada.do("cancel_search")
	search.fails("PLAYER_CANCELLED")
	rig.Equal(s, "the end of her search", ada.next("search_ended"), facts{State: "CANCELLED", Reason: "PLAYER_CANCELLED"})

	// The client does not know the ticket that it must cancel.
	search = ada.link.dropReply(func() call { return s.search(ada) }, s.queued(ada))
	cancel := ada.start("cancel_search")
	ada.link.cut(refusing)
	ada.link.awaitRefusals(1)
	ada.link.set(none)
	cancel.ok()
	search.fails("PLAYER_CANCELLED")
	rig.Equal(s, "her ticket", s.Status(ada.id).Ticket, nil)

	// Nor is the next search ended by those.
	search = s.search(ada)
	match := s.meet(ada, "bob")
	s.sent(ada, search.ok(), match)
}

func lateCancelGivesTheAssignment(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	s.Ticket("bob")
	match := ada.next("ready_check").MatchID
	ada.link.cut(refusing)
	s.Accept(match, s.IDs("ada", "bob")...)
	s.seat(match, ada.id)
	cancel := ada.start("cancel_search")
	ada.link.awaitRefusals(1)
	ada.link.set(none)
	cancel.ok()
	s.sent(ada, search.ok(), match)
}

func cancellingNeedsNoLinkWhileThereIsNoTicket(s *scene) {
	ada := s.driver("ada")
	cancelled := func() {
		ada.link.awaitRefusals(1)
		search := s.search(ada)
		ada.link.awaitRefusals(1)
		ada.do("cancel_search")
		search.fails("PLAYER_CANCELLED")
		ada.link.set(none)
	}
	ada.link.set(badGateway)
	signIn := s.signIn(ada)
	cancelled()
	signIn.ok()
	ada.link.cut(refusing)
	cancelled()
}

func searchMayFollowACancelledOneAtOnce(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	ada.reaches("SEARCHING")
	// The calls race, so one round might pass by luck.
	for ms := 21.0; ms < 29; ms++ {
		last := search
		search = ada.start("find_match", with{"playlists": []string{s.Playlist}, "latency": with{"eu": ms}, "cancel_last": true})
		last.fails("PLAYER_CANCELLED")
		var ticket *lineupv1.Ticket
		rig.Await(s, "her next ticket", func() bool {
			ticket = s.Status(ada.id).Ticket
			return ticket != nil || search.answered()
		})
		if search.answered() {
			s.Fatalf("her new search ended with %+v", search.reply().Error)
		}
		rig.Equal(s, "its latency", ticket.Players[0].Latency["eu"], ms)
		ada.until("progress", func(f facts) bool { return f.TicketID == ticket.Id })
	}
	match := s.meet(ada, "bob")
	s.sent(ada, search.ok(), match)
}

func overlappingSearchesAccept(s *scene) {
	ada := s.player("ada", with{"no_prompt": true})
	first := s.search(ada)
	ada.reaches("SEARCHING")
	second := s.search(ada)
	s.invite(ada, "cat")
	match := rig.Found(s.Ticket("bob"))
	rig.Await(s, "her to accept", func() bool { return !s.Status(ada.id).ReadyCheck.GetMustAnswer() })
	s.Accept(match, s.ID("bob"))
	s.sent(ada, first.ok(), match)
	// C++ refuses a second call, and the others follow the same search.
	if second.reply().OK == nil {
		second.fails("ALREADY_QUEUED")
	} else {
		s.sent(ada, second.ok(), match)
	}
}

func restartedClientEndsInItsMatch(s *scene) {
	s.finish(s.runPrivate("ada"))
	s.runPrivate("ada")
	ada := s.player("ada1")
	ada.next("assignment")
	first := slices.IndexFunc(ada.lines, func(l line) bool { return l.Event == "result" || l.Event == "assignment" })
	rig.Equal(s, "what she hears of first", ada.lines[first].Event, "result")
}

func searchTimesOut(s *scene) {
	ada := s.player("ada")
	ada.start("find_match", with{"playlists": []string{"no-such"}, "latency": with{"eu": 20}}).fails("UNKNOWN_PLAYLIST")
	s.search(ada).fails("SEARCH_TIMEOUT")
	rig.Equal(s, "the end of her search", ada.next("search_ended"), facts{State: "TIMED_OUT", Reason: "SEARCH_TIMEOUT"})
}

func playerHosts(s *scene) {
	ada, bob := s.player("ada"), s.player("bob")
	hers := ada.start("find_match", with{"playlists": []string{s.Playlist}, "latency": with{"eu": 10}})
	his := s.search(bob)
	for _, d := range []*driver{ada, bob} {
		d.next("ready_check")
		d.do("accept")
	}
	match := ada.next("host_request").MatchID
	ada.do("report_host", with{"match_id": match, "connection": "ada's lobby"})
	rig.Equal(s, "where he goes", bob.next("assignment").Connection, "ada's lobby")
	s.sent(ada, hers.ok(), match)
	s.sent(bob, his.ok(), match)

	rig.Call(s, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match, PlayerId: ada.id, Final: true})
	rig.Equal(s, "the match that he is to take over", bob.next("host_request").MatchID, match)
	bob.do("report_host", with{"match_id": match, "connection": "bob's lobby"})
	rig.Equal(s, "where he goes next, with no stop between hosts", bob.next("assignment").Connection, "bob's lobby")
	ada.saw("host_request", 1)
	bob.saw("host_request", 1)
}

func matchNeedsNoConnection(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	match := s.meet(ada, "bob")
	s.sent(ada, search.ok(), match)
}
