package e2e

import (
	"strings"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var privateScenarios = []scenario{
	{id: "friendly", keys: duel + ", maps: [dock, dune]", run: friendsPlayEachOther},
	{id: "tournament", keys: duel, run: backendsMatchIsRatedBySide},
}

func (s *scene) bySide(matchID string, names ...string) *lineupv1.RateResultResponse {
	s.Helper()
	result := &lineupv1.RateResultRequest{MatchId: matchID}
	for i, name := range names {
		result.Sides = append(result.Sides, &lineupv1.ResultSide{Name: name, Place: int32(i + 1)})
	}
	return rig.Call(s, s.RateResult, result)
}

func (s *scene) awaitAssignment(name string) (assignment *lineupv1.Assignment) {
	s.Helper()
	rig.Await(s, name+"'s assignment", func() bool {
		assignment = s.Status(s.ID(name)).Assignment
		return assignment != nil
	})
	return assignment
}

func friendsPlayEachOther(s *scene) {
	party := rig.Call(s, s.CreateParty, &lineupv1.CreatePartyRequest{Player: s.Player("ada")}).Id
	code := rig.Call(s, s.CreateJoinCode, &lineupv1.CreateJoinCodeRequest{Id: party}).JoinCode
	rig.Call(s, s.JoinPartyByCode, &lineupv1.JoinPartyByCodeRequest{Code: strings.ToLower(code), Player: s.Player("bob")})
	request := &lineupv1.CreateMatchRequest{
		Playlist: s.Playlist, PartyId: party, Map: "dune",
		Sides: []*lineupv1.CreateMatchRequest_Side{{PlayerIds: s.IDs("bob")}, {PlayerIds: s.IDs("ada")}},
	}

	rig.Call(s, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: rig.Call(s, s.CreateMatch, request).Id, PlayerId: s.ID("bob")})
	left := s.Status(s.ID("bob"))
	left.Party, left.EndedTicket = nil, nil
	rig.Equal(s, "what declining leaves", left, &lineupv1.PlayerStatus{PlayerId: s.ID("bob"), PartyId: party})

	id := rig.Call(s, s.CreateMatch, request).Id
	s.Accept(id, s.IDs("ada", "bob")...)
	sent := s.awaitAssignment("ada")
	rig.Equal(s, "where Ada goes", []string{sent.MatchId, sent.Side, sent.Map}, []string{id, "team_2", "dune"})
	rig.Call(s, s.JoinMatch, rig.Joining(s.Match(id), s.ID("ada")))
	rig.Equal(s, "why it is not rated", s.bySide(id, "team_2", "team_1").Reason, "FRIENDLY")
	rig.Equal(s, "the winner's games", s.rating("ada").Games, 0)
}

func backendsMatchIsRatedBySide(s *scene) {
	request := &lineupv1.CreateMatchRequest{
		Playlist: s.Playlist, RequestId: "final", Rated: true, SkipReadyCheck: true,
		Sides: []*lineupv1.CreateMatchRequest_Side{{PlayerIds: s.IDs("ada")}, {PlayerIds: s.IDs("bob")}},
	}
	ids := make([]string, 4)
	s.atOnce(len(ids), func(i int) error {
		match, err := s.CreateMatch(s.Context(), request)
		ids[i] = match.GetId()
		return err
	})
	id := s.awaitAssignment("bob").MatchId
	rig.Equal(s, "the retries' matches", ids, []string{id, id, id, id})

	rig.Call(s, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: s.ID("bob")})
	first := s.bySide(id, "team_2", "team_1")
	rig.Equal(s, "a repeat's answer", s.bySide(id, "team_2", "team_1"), first)
	rig.Equal(s, "the same result by player", rig.Call(s, s.RateResult, s.result(id, "bob", "ada")), first)
	rig.Equal(s, "the winner gained", s.rating("bob").Rating > 1500, true)
}
