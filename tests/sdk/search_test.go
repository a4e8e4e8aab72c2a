package sdk

import (
	"maps"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var searchScenarios = []scenario{
	{id: "whole-match", run: fromMeasureToResult},
	{id: "decline", run: declineRequeuesTheOther},
}

func fromMeasureToResult(s *scene) {
	ada := s.player("ada")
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
