package sdk

import (
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var partyScenarios = []scenario{
	{id: "party", keys: "teams: {count: 2, size: 2}", run: memberFollowsTheLeadersTicket},
	{id: "late-measure", keys: "teams: {count: 2, size: 2}", run: measuringChangesOnlyAMembersLatency},
	{id: "no-prompt", keys: "teams: {count: 2, size: 2}", run: thoseWhoCannotBeAskedAccept},
	{id: "private-match", keys: "teams: {count: 2, size: 2}, maps: [dock, dune, moor]", run: friendsPlayEachOther},
	{id: "party-lost-replies", keys: "teams: {count: 2, size: 2}", run: partyCallsSurviveLostReplies},
}

func hasMembers(count int) func(facts) bool {
	return func(f facts) bool { return len(f.Members) == count }
}

func memberFollowsTheLeadersTicket(s *scene) {
	ada, bob := s.player("ada"), s.player("bob")
	hers, his := ada.start("measure_regions"), bob.start("measure_regions")
	hers.ok()
	latency := his.ok().Latency
	party := ada.do("create_party").PartyID
	ada.do("invite", with{"player_id": bob.id})
	rig.Equal(s, "his invitations", bob.next("invitations").Invitations, []invitation{{party, ada.id}})
	bob.do("join_party", with{"party_id": party})
	rig.Equal(s, "his invitations once he has joined", len(bob.next("invitations").Invitations), 0)
	rig.Equal(s, "his party", bob.next("party"), facts{PartyID: party, Members: s.IDs("ada", "bob")})
	rig.Equal(s, "his latencies in it", s.Status(bob.id).Party.Members[1].Latency, latency)
	bob.start("invite", with{"player_id": s.ID("eve")}).fails("NOT_LEADER")

	search := ada.start("find_match", with{"playlists": []string{s.Playlist}})
	rig.Equal(s, "his ticket", bob.reaches("SEARCHING"), ada.reaches("SEARCHING"))
	s.Ticket("cat", "dan")
	match := bob.next("ready_check").MatchID
	s.Accept(match, s.IDs("cat", "dan")...)
	bob.do("accept")
	ada.next("ready_check")
	ada.do("accept")
	s.sent(ada, search.ok(), match)
	s.sent(bob, bob.next("assignment"), match)
	bob.saw("ready_check", 1)

	bob.do("leave_party")
	bob.until("party", func(f facts) bool { return f.PartyID == "" })
	bob.do("leave_party") // He has none.
	// His client must not queue the party that he has left.
	s.search(bob)
	rig.Await(s, "his own ticket", s.queued(bob))
	rig.Equal(s, "its party", s.Status(bob.id).Ticket.PartyId, "")
}

func measuringChangesOnlyAMembersLatency(s *scene) {
	// Her client is new, so it knows what she gave only from the party.
	before := &lineupv1.Player{
		Id: s.ID("ada"), Latency: map[string]float64{"eu": 8000}, Avoid: s.IDs("eve"),
		Attributes: map[string]*structpb.Value{"mode": structpb.NewStringValue("ctf")},
	}
	rig.Call(s, s.CreateParty, &lineupv1.CreatePartyRequest{Player: before})
	ada, bob := s.player("ada"), s.player("bob")
	bob.do("join_party_by_code", with{"code": ada.do("create_join_code").Code})
	hers, his := ada.start("measure_regions"), bob.start("measure_regions")
	before.Latency = hers.ok().Latency
	// The party's record of them has their tokens' level, which a client may not set.
	level := structpb.NewNumberValue(20)
	before.Attributes["level"] = level
	want := []*lineupv1.Player{before, {Id: bob.id, Latency: his.ok().Latency, Attributes: map[string]*structpb.Value{"level": level}}}

	ada.start("find_match", with{"playlists": []string{s.Playlist}})
	ada.reaches("SEARCHING")
	rig.Equal(s, "the players on their ticket", s.Status(ada.id).Ticket.Players, want)
}

func thoseWhoCannotBeAskedAccept(s *scene) {
	ada, bob := s.player("ada", with{"no_prompt": true}), s.player("bob", with{"no_prompt": true})
	hers, his := ada.start("measure_regions"), bob.start("measure_regions")
	hers.ok()
	his.ok()
	ada.do("create_party")
	bob.do("join_party_by_code", with{"code": ada.do("create_join_code").Code})
	search := ada.start("find_match", with{"playlists": []string{s.Playlist}})
	match := rig.Found(s.Ticket("cat", "dan"))
	s.Accept(match, s.IDs("cat", "dan")...)
	s.sent(ada, search.ok(), match)
	s.sent(bob, bob.next("assignment"), match)
	s.End(match)

	sides := []with{{"name": "team_1", "player_ids": []string{ada.id}}, {"name": "team_2", "player_ids": []string{bob.id}}}
	match = ada.do("start_private_match", with{"playlist": s.Playlist, "sides": sides, "map": ""}).MatchID
	s.sent(bob, bob.next("assignment"), match)
	ada.saw("ready_check", 0)
	bob.saw("ready_check", 0)
}

func friendsPlayEachOther(s *scene) {
	ada, bob := s.player("ada"), s.player("bob")
	party := ada.do("create_party").PartyID
	code := ada.do("create_join_code").Code
	bob.start("join_party_by_code", with{"code": "00000000"}).fails("UNKNOWN_JOIN_CODE")
	rig.Equal(s, "the party that he joins", bob.do("join_party_by_code", with{"code": strings.ToLower(code)}).PartyID, party)
	ada.until("party", hasMembers(2))

	sides := []with{{"name": "team_2", "player_ids": []string{ada.id}}, {"name": "team_1", "player_ids": []string{bob.id}}}
	match := ada.do("start_private_match", with{"playlist": s.Playlist, "sides": sides, "map": "dune"}).MatchID
	for _, d := range []*driver{ada, bob} {
		rig.Equal(s, "the match to accept", d.next("ready_check").MatchID, match)
		d.do("accept")
	}
	for side, d := range map[string]*driver{"team_2": ada, "team_1": bob} {
		sent := d.next("assignment")
		s.sent(d, sent, match)
		rig.Equal(s, "the side of "+d.id, sent.Side, side)
	}
	rig.Equal(s, "the map", s.Match(match).Map, "dune")
	s.finish(match)
	rig.Equal(s, "the result of a friendly", ada.next("result"), facts{MatchID: match, Outcome: "LOST"})
}

func partyCallsSurviveLostReplies(s *scene) {
	ada, bob := s.player("ada"), s.player("bob")
	party := s.loseReply(ada, "create_party", nil, func() bool { return s.Status(ada.id).PartyId != "" }).PartyID
	s.loseReply(ada, "invite", with{"player_id": bob.id}, func() bool { return len(s.Status(bob.id).Invitations) > 0 })
	joined := s.loseReply(bob, "join_party", with{"party_id": party}, func() bool { return s.Status(bob.id).PartyId != "" })
	rig.Equal(s, "the party that he joins", joined.PartyID, party)
	ada.until("party", hasMembers(2))

	sides := []with{{"name": "team_1", "player_ids": []string{ada.id}}, {"name": "team_2", "player_ids": []string{bob.id}}}
	match := s.loseReply(ada, "start_private_match", with{"playlist": s.Playlist, "sides": sides, "map": ""}, s.queued(ada)).MatchID
	rig.Equal(s, "the match that he is asked to accept", bob.next("ready_check").MatchID, match)
	s.loseReply(bob, "decline", nil, func() bool { return s.Match(match).State == lineupv1.Match_ABANDONED })
	s.loseReply(bob, "leave_party", nil, func() bool { return s.Status(bob.id).PartyId == "" })
	ada.until("party", hasMembers(1))
}
