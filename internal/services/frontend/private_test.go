package frontend

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

func sidesOf(sides ...string) (chosen []*lineupv1.CreateMatchRequest_Side) {
	for _, side := range sides {
		chosen = append(chosen, &lineupv1.CreateMatchRequest_Side{PlayerIds: strings.Fields(side)})
	}
	return chosen
}

func (r *rig) joinCode(partyID string) string {
	r.Helper()
	return call[*lineupv1.Party](r, r.grpc, backendKey, &lineupv1.CreateJoinCodeRequest{Id: partyID}).JoinCode
}

func TestAJoinCodeIsReadAsTypedAndShownOnlyToMembers(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		id := r.invite(r.party("a"), "invitee")
		code := r.joinCode(id)
		typed := strings.NewReplacer("0", "o", "1", "l").Replace(strings.ToLower(" " + code[:4] + "-" + code[4:] + "\n"))
		joined := call[*lineupv1.Party](r, via, r.token("b"), &lineupv1.JoinPartyByCodeRequest{Code: typed})
		same(r, "the party and its code", []string{joined.Id, joined.JoinCode}, []string{id, code})
		for _, credential := range []string{viewerKey, r.token("invitee")} {
			same(r, "an outsider's code", call[*lineupv1.Party](r, via, credential, &lineupv1.GetPartyRequest{Id: id}).JoinCode, "")
		}
		for range playerCallBurst / joinCodeCalls {
			r.refused(via, r.token("c"), &lineupv1.JoinPartyByCodeRequest{Code: "wrong"}, "UNKNOWN_JOIN_CODE")
		}
		r.refused(via, r.token("c"), &lineupv1.JoinPartyByCodeRequest{Code: code}, "RATE_LIMITED")
	})
}

func TestEachMemberOfASplitPartyIsToldTheirOwnSide(t *testing.T) {
	r := newRig(t)
	party := r.party("a", "b", "c")
	m := call[*lineupv1.Match](r, r.http, r.token("a"), &lineupv1.CreateMatchRequest{Playlist: "pairs", PartyId: party, Sides: sidesOf("a c", "b")})
	same(r, "private and friendly", []bool{m.Private, m.Friendly}, []bool{true, true})
	ticket := call[*lineupv1.Party](r, r.grpc, r.token("b"), &lineupv1.GetPartyRequest{Id: party}).TicketId
	r.begin(m.Id)
	for id, want := range map[string]string{"a": "team_1 c", "b": "team_2 ", "c": "team_1 a"} {
		for _, got := range []*lineupv1.Assignment{
			call[*lineupv1.Ticket](r, r.grpc, r.token(id), &lineupv1.GetTicketRequest{Id: ticket}).LastEvent.Assignment,
			call[*lineupv1.PlayerStatus](r, r.grpc, backendKey, &lineupv1.GetPlayerStatusRequest{PlayerId: id}).Assignment,
		} {
			same(r, id+"'s side and team-mates", got.Side+" "+strings.Join(got.Teammates, " "), want)
		}
	}
	whole := call[*lineupv1.Ticket](r, r.grpc, backendKey, &lineupv1.GetTicketRequest{Id: ticket}).LastEvent.Assignment
	same(r, "the ticket's side", whole.Side, "")
	same(r, "its players' sides", whole.Sides, map[string]string{"a": "team_1", "b": "team_2", "c": "team_1"})
}

func TestBadPrivateMatchesAreRefused(t *testing.T) {
	r := newRig(t)
	r.configure(strings.Replace(testConfig, "playlists:\n", "playlists:\n  - {id: cup, backend_only: true, teams: {count: 2, size: 1}, match_on: [build]}\n", 1))
	party, leader := r.party("a", "b", "c"), r.token("a")
	built := player("x")
	built.Attributes = map[string]*structpb.Value{"build": structpb.NewStringValue("2")}
	type asked = lineupv1.CreateMatchRequest
	for _, c := range []struct {
		credential    string
		request       *asked
		reason, field string
	}{
		{r.token("b"), &asked{Playlist: "pairs", PartyId: party}, "NOT_LEADER", ""},
		{leader, &asked{Playlist: "pairs", PartyId: party, Rated: true}, "FORBIDDEN", "rated"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Payload: "gold"}, "FORBIDDEN", "payload"},
		{leader, &asked{Playlist: "pairs", Sides: sidesOf("a", "z")}, "FORBIDDEN", "party_id"},
		{leader, &asked{Playlist: "cup", PartyId: party}, "FORBIDDEN", "playlist"},
		{leader, &asked{Playlist: "duel", PartyId: party}, "PARTY_TOO_LARGE", "players"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Map: "moon"}, "INVALID_FIELD", "map"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Region: "moon"}, "INVALID_FIELD", "region"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Sides: sidesOf("a", "b")}, "INVALID_FIELD", "sides"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Sides: sidesOf("a", "b", "c")}, "INVALID_FIELD", "sides"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Sides: sidesOf("a b c")}, "INVALID_FIELD", "sides[0]"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Sides: sidesOf("a b", "c z")}, "INVALID_FIELD", "sides[1].player_ids[1]"},
		{leader, &asked{Playlist: "pairs", PartyId: party, Sides: sidesOf("a b", "c a")}, "INVALID_FIELD", "sides[1].player_ids[1]"},
		{backendKey, &asked{Playlist: "pairs"}, "INVALID_FIELD", "players"},
		{backendKey, &asked{Playlist: "cup", Players: []*lineupv1.Player{built, player("y")}}, "NOT_ELIGIBLE", ""},
	} {
		r.changesNothing(c.reason, func() {
			same(r, "the field of "+c.reason, r.refused(r.grpc, c.credential, c.request, c.reason).Metadata["field"], c.field)
		})
	}
}

func TestTheBackendsMatchIsEvenAndSafeToRetry(t *testing.T) {
	r := newRig(t)
	request := &lineupv1.CreateMatchRequest{Playlist: "pairs", RequestId: "final", Rated: true}
	for i, id := range []string{"a", "b", "c", "d"} {
		r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "pairs", PlayerId: id, Rating: new(1400 + 100*float64(i))})
		request.Players = append(request.Players, player(id))
	}
	id := call[*lineupv1.Match](r, r.http, backendKey, request).Id
	seats := r.seatsAs(r.token("a"), id)
	same(r, "the sides", []string{seats["a"].Side, seats["b"].Side, seats["c"].Side, seats["d"].Side}, []string{"team_1", "team_2", "team_2", "team_1"})
	r.configure(strings.Replace(testConfig, "id: pairs", "id: renamed", 1))
	same(r, "a retry's match", call[*lineupv1.Match](r, r.grpc, backendKey, request).Id, id)
	request.Rated = false
	r.refused(r.grpc, backendKey, request, "REQUEST_ID_REUSED")
}

func TestAResultBySideNeedsItsMatch(t *testing.T) {
	r := newRig(t)
	bySide := &lineupv1.RateResultRequest{Playlist: "duel", MatchId: "elsewhere", Sides: []*lineupv1.ResultSide{{Name: "team_1", Place: 1}, {Name: "team_2", Place: 2}}}
	r.refused(r.http, backendKey, bySide, "UNKNOWN_MATCH")
}

func TestWhatAPingMeans(t *testing.T) {
	r := &rig{TB: t}
	for ping, want := range map[string][2]string{
		"eu.example.com:7770":          {"eu.example.com:7770", "http://eu.example.com:7770"},
		"[::1]:7770":                   {"[::1]:7770", "http://[::1]:7770"},
		"https://eu.example.com:7770":  {"eu.example.com:7770", "https://eu.example.com:7770"},
		"https://eu.example.com/ping":  {"", "https://eu.example.com/ping"},
		"http://eu.example.com:80/eu":  {"", "http://eu.example.com:80/eu"},
		"udp://eu.example.com:7770":    {"eu.example.com:7770", ""},
		"steam://eu.example.com:27015": {},
		"relay-fra":                    {},
		"":                             {},
	} {
		udp, web := pingTargets(ping)
		same(r, ping, [2]string{udp, web}, want)
	}
}
