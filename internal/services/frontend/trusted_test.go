package frontend

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

const trustConfig = `
playlists:
  - {id: duel, teams: {count: 2, size: 1}}
  - {id: open, teams: {count: 2, size: 2}}
  - {id: gated, teams: {count: 2, size: 2}, entry: [{attribute: level, min: 20}, {attribute: lineup.rating, max_party_spread: 400}]}
  - {id: polite, teams: {count: 2, size: 2}, entry: [{attribute: conduct, one_of: [good]}]}
  - {id: cup, teams: {count: 2, size: 2}, backend_only: true}
  - {id: nursery, teams: {count: 2, size: 1}, rating: {ranked: false}, entry: [{attribute: lineup.rating, max: 1600}]}
  - id: ruled
    ruleset:
      playerAttributes:
        - {name: rank, key: level, type: number, default: 1}
        - {name: games, key: lineup.games, type: number}
        - {name: lineup.party_size, type: number}
      teams: [{name: side, quantity: 2, minPlayers: 2, maxPlayers: 2}]
      rules: [{name: Solo, type: comparison, operation: "=", referenceValue: 1, measurements: "flatten(teams[*].players.attributes[lineup.party_size])"}]
attributes:
  - {name: level, type: number, from: token, claim: vrs.level}
  - {name: owns, type: string_list, from: token}
  - {name: conduct, type: string, from: backend}
regions: [{id: eu}]
`

func trustRig(t *testing.T) (*rig, *hookedRatings) {
	t.Helper()
	r, hooked := rigWithHookedRatings(t)
	r.configure(trustConfig)
	return r, hooked
}

func (r *rig) tokenWith(player, claims string) string {
	r.Helper()
	var more auth.Claims
	r.check(json.Unmarshal([]byte(claims), &more))
	token, err := auth.Mint(auth.Options{JWTSecrets: auth.Secrets{Values: []string{jwtSecret}}, Clock: r.clock}, player, time.Hour, more)
	r.check(err)
	return token
}

func (r *rig) atLevel(player, level string) string {
	r.Helper()
	return r.tokenWith(player, `{"vrs": {"level": `+level+`}}`)
}

func (r *rig) carrying(id, attributes string) *lineupv1.Player {
	r.Helper()
	var values structpb.Struct
	r.check(values.UnmarshalJSON([]byte(attributes)))
	p := player(id)
	p.Attributes = values.Fields
	return p
}

// pair has ada make a party and bo join it, each with their own credential.
func (r *rig) pair(ada, bo string, details *lineupv1.Player) (partyID string) {
	r.Helper()
	partyID = call[*lineupv1.Party](r, r.grpc, ada, &lineupv1.CreatePartyRequest{Player: player("ada")}).Id
	r.do(ada, &lineupv1.InviteToPartyRequest{Id: partyID, InviteeId: "bo"})
	r.do(bo, &lineupv1.JoinPartyRequest{Id: partyID, Player: details})
	return partyID
}

func alone(playlist string, p *lineupv1.Player) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: []string{playlist}, Players: []*lineupv1.Player{p}}
}

func together(playlist, partyID string) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: []string{playlist}, PartyId: partyID}
}

func (r *rig) listed(credential, playlist string) *lineupv1.Playlist {
	r.Helper()
	for _, p := range call[*lineupv1.ListPlaylistsResponse](r, r.http, credential, &lineupv1.ListPlaylistsRequest{}).Playlists {
		if p.Id == playlist {
			return p
		}
	}
	r.Fatalf("there is no playlist %q", playlist)
	return nil
}

// barred checks that the listing and the queue give one reason.
func (r *rig) barred(credential string, request *lineupv1.CreateTicketRequest, condition int, because string) {
	r.Helper()
	listed := r.listed(credential, request.Playlists[0]).Entry[condition]
	same(r, "met", listed.Met, new(false))
	same(r, "the listing's reason", listed.UnmetBecause, because)
	refused := r.refused(r.grpc, credential, request, "NOT_ELIGIBLE")
	same(r, "the queue's reason", refused.Message, because)
	same(r, "its attribute", refused.Metadata["attribute"], listed.Attribute)
}

func TestNoRouteTakesATrustedAttributeFromAPlayer(t *testing.T) {
	r, _ := trustRig(t)
	match, ada := r.running("ada", "cy"), r.atLevel("ada", "3")
	party := call[*lineupv1.Party](r, r.grpc, r.token("bo"), &lineupv1.CreatePartyRequest{}).Id
	r.do(r.token("bo"), &lineupv1.InviteToPartyRequest{Id: party, InviteeId: "ada"})
	for _, lie := range []string{`{"level": 99}`, `{"rank": 99}`, `{"conduct": "good"}`} {
		liar := r.carrying("ada", lie)
		for _, request := range []proto.Message{
			alone("open", liar), &lineupv1.CreatePartyRequest{Player: liar},
			&lineupv1.JoinPartyRequest{Id: party, Player: liar}, &lineupv1.StayAsPartyRequest{MatchId: match, Player: liar},
		} {
			r.changesNothing(lie, func() { r.refused(r.http, ada, request, "FORBIDDEN") })
		}
	}
	for _, credential := range []string{ada, backendKey} {
		r.refused(r.grpc, credential, alone("ruled", r.carrying("ada", `{"games": 0}`)), "INVALID_FIELD")
		r.refused(r.grpc, credential, alone("open", r.carrying("ada", `{"lineup.games": 0}`)), "INVALID_FIELD")
	}
	r.refused(r.grpc, backendKey, alone("open", r.carrying("di", `{"level": "high"}`)), "INVALID_FIELD")
	r.do(backendKey, alone("gated", r.carrying("di", `{"level": 20}`)))
	// Where nothing binds it, a game's own "games" is the client's as ever.
	r.do(r.token("eve"), alone("open", r.carrying("eve", `{"games": 0}`)))
	shown := r.listed(ada, "ruled").Attributes
	same(r, "the attributes in the listing", len(shown) == 1 && shown[0].Name == "rank" && shown[0].Trusted, true)
}

func TestClaimsBecomeAttributes(t *testing.T) {
	r, _ := trustRig(t)
	for claims, want := range map[string]string{
		`{}`: `{}`,
		`{"vrs": {"level": 7}, "conduct": "good"}`:     `{"level": 7}`,
		`{"vrs": {"level": "7"}, "owns": "north"}`:     `{"level": 7, "owns": ["north"]}`,
		`{"vrs": {"level": true}, "owns": ["a", "b"]}`: `{"level": 1, "owns": ["a", "b"]}`,
		`{"vrs": {"level": null}}`:                     `{}`,
	} {
		token := r.tokenWith("ada", claims)
		ticket := call[*lineupv1.Ticket](r, r.grpc, token, ticketFor("ruled", "ada"))
		if got := r.stored(ticket.Id).Players[0]; !proto.Equal(got, r.carrying("ada", want)) {
			r.Errorf("%s gave %v", claims, got)
		}
		r.do(token, &lineupv1.CancelTicketRequest{Id: ticket.Id})
	}
	for _, level := range []string{`"high"`, `"NaN"`, `"1e999"`, `[7]`} {
		refused := r.refused(r.grpc, r.atLevel("ada", level), ticketFor("open", "ada"), "INVALID_FIELD")
		same(r, refused.Message, strings.Contains(refused.Message, "claim vrs.level must be a number"), true)
		same(r, "met", r.listed(r.atLevel("ada", level), "gated").Entry[0].Met, new(false))
	}
}

func TestTheListingAndTheQueueAgreeOnEntry(t *testing.T) {
	r, hooked := trustRig(t)
	r.barred(r.atLevel("ada", "19"), ticketFor("gated", "ada"), 0, `playlist "gated" needs level at least 20, and player "ada" has 19`)
	r.barred(r.token("ada"), ticketFor("gated", "ada"), 0, `playlist "gated" needs level at least 20, and player "ada" has no such number`)
	r.refused(r.grpc, backendKey, ticketFor("gated", "ada"), "NOT_ELIGIBLE")
	same(r, "met, for the backend", r.listed(backendKey, "gated").Entry[0].Met, nil)

	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "nursery", PlayerId: "ada", Rating: new(1777.0)})
	r.barred(r.token("ada"), ticketFor("nursery", "ada"), 0, `playlist "nursery" needs lineup.rating at most 1600`)
	hooked.afterRead.Store(new(func() error { return errors.New("down") }))
	r.refused(r.grpc, r.token("ada"), ticketFor("nursery", "ada"), "UNAVAILABLE")
	entry := r.listed(r.atLevel("ada", "20"), "gated").Entry
	same(r, "met, with no ratings", []*bool{entry[0].Met, entry[1].Met}, []*bool{new(true), nil})
	hooked.afterRead.Store(nil)

	same(r, "backend_only", r.listed(r.token("ada"), "cup").BackendOnly, true)
	r.refused(r.grpc, r.token("ada"), &lineupv1.CreateTicketRequest{Playlists: []string{"open", "cup"}}, "FORBIDDEN")
	r.queue("cup", "ada")
}

func TestEachMemberOfAPartyHasTheClaimsOfTheirOwnToken(t *testing.T) {
	r, _ := trustRig(t)
	party := r.pair(r.atLevel("ada", "19"), r.atLevel("bo", "5"), player("bo"))
	ada := r.atLevel("ada", "50")
	r.barred(ada, together("gated", party), 0, `playlist "gated" needs level at least 20, and player "bo" has 5`)
	same(r, "the rule on a party's size", r.refused(r.grpc, ada, together("ruled", party), "NOT_ELIGIBLE").Metadata["rule"], "Solo")
	r.do(r.atLevel("bo", "20"), &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})

	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "gated", PlayerId: "bo", Rating: new(1901.0)})
	r.barred(ada, together("gated", party), 1, `playlist "gated" needs lineup.rating within 400 across a party, and the party is 401 apart`)
	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "gated", PlayerId: "bo", Rating: new(1900.0)})
	r.do(ada, together("gated", party))
}

func TestAMembersClaimsFollowTheirTokenAndEndWithIt(t *testing.T) {
	r, _ := trustRig(t)
	stale := r.atLevel("bo", "19")
	party := r.pair(r.atLevel("ada", "30"), stale, player("bo"))
	r.clock.Advance(time.Minute)
	r.do(r.atLevel("bo", "20"), &lineupv1.ListPlaylistsRequest{})
	r.do(stale, &lineupv1.GetPartyRequest{Id: party})
	queue := func() {
		t := call[*lineupv1.Ticket](r, r.grpc, r.atLevel("ada", "30"), together("gated", party))
		r.do(backendKey, &lineupv1.CancelTicketRequest{Id: t.Id})
	}
	queue()
	r.clock.Advance(time.Hour + claimsGrace)
	same(r, "whose token expired", r.refused(r.grpc, r.atLevel("ada", "30"), together("gated", party), "NOT_ELIGIBLE").Metadata["player_id"], "bo")
	r.do(r.atLevel("bo", "20"), &lineupv1.WatchPartyRequest{Id: party})
	queue()
}

func TestStayingAgainKeepsTheBackendsWord(t *testing.T) {
	r, _ := trustRig(t)
	match := r.running("ada", "bo")
	r.refused(r.grpc, backendKey, &lineupv1.StayAsPartyRequest{MatchId: match, Player: r.carrying("ada", `{"lineup.games": 0}`)}, "INVALID_FIELD")
	r.do(backendKey, &lineupv1.StayAsPartyRequest{MatchId: match, Player: r.carrying("ada", `{"conduct": "good"}`)})
	party := call[*lineupv1.Party](r, r.grpc, r.token("ada"), &lineupv1.StayAsPartyRequest{MatchId: match, Player: player("ada")})
	r.do(r.token("ada"), together("polite", party.Id))
}

func TestAMemberMaySendBackOnlyWhatThePartyHasForThem(t *testing.T) {
	r, _ := trustRig(t)
	bo := r.atLevel("bo", "20")
	party := r.pair(r.atLevel("ada", "99"), bo, player("bo"))
	r.do(backendKey, &lineupv1.JoinPartyRequest{Id: party, Player: r.carrying("bo", `{"conduct": "good"}`)})
	r.do(bo, &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})

	echo := r.carrying("bo", `{"level": 20, "conduct": "good", "mode": "ctf"}`)
	echo.Latency["eu"] = 77
	joined := call[*lineupv1.Party](r, r.grpc, r.atLevel("bo", "21"), &lineupv1.JoinPartyRequest{Id: party, Player: echo}).Members[1]
	same(r, "his latency", joined.Latency["eu"], 77)
	same(r, "his attributes, with the level of his new token", fmt.Sprint((&structpb.Struct{Fields: joined.Attributes}).AsMap()), "map[conduct:good level:21 mode:ctf]")
	for _, lie := range []string{`{"level": 99}`, `{"rank": 21}`, `{"conduct": "saintly"}`, `{"owns": ["moor"]}`} {
		r.changesNothing(lie, func() {
			r.refused(r.http, bo, &lineupv1.JoinPartyRequest{Id: party, Player: r.carrying("bo", lie)}, "FORBIDDEN")
		})
	}
}

func TestAPartyKeepsTheBackendsWordAndDropsAPlayers(t *testing.T) {
	r, _ := trustRig(t)
	r.configure(testConfig)
	ada := r.token("ada")
	party := r.pair(ada, r.token("bo"), r.carrying("bo", `{"conduct": "good"}`))
	r.configure(trustConfig)
	r.do(backendKey, &lineupv1.JoinPartyRequest{Id: party, Player: r.carrying("ada", `{"conduct": "good"}`)})
	const because = `playlist "polite" needs conduct among ["good"], and player "bo" has none of those`
	r.barred(ada, together("polite", party), 0, because)
	r.do(r.token("bo"), &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})
	r.barred(ada, together("polite", party), 0, because)

	r.do(backendKey, &lineupv1.JoinPartyRequest{Id: party, Player: r.carrying("bo", `{"conduct": "good"}`)})
	r.do(r.token("bo"), &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})
	r.do(ada, together("polite", party))
}

func TestAPlayersTokenCannotInventARegionInARankedPlaylist(t *testing.T) {
	r, _ := trustRig(t)
	r.configure(`
playlists:
  - {id: ranked, teams: {count: 2, size: 2}}
  - {id: casual, teams: {count: 2, size: 2}, rating: {ranked: false}}
allocator: {type: static, servers: [{address: one, region: eu}, {address: two}]}`)
	inventor := func(id string) *lineupv1.Player {
		return &lineupv1.Player{Id: id, Latency: map[string]float64{"eu": 30, "ours": 1}}
	}
	both := alone("casual", inventor("cy"))
	both.Playlists = append(both.Playlists, "ranked")
	refused := r.refused(r.http, r.token("cy"), both, "INVALID_FIELD")
	same(r, refused.Message, strings.HasSuffix(refused.Message, `give the config regions: [{id: eu}, {id: ours}]`), true)
	r.do(r.token("cy"), alone("casual", inventor("cy")))
	r.do(r.token("di"), ticketFor("ranked", "di"))
	r.do(backendKey, alone("ranked", inventor("eve")))

	party := r.pair(r.token("ada"), r.token("bo"), inventor("bo"))
	for _, credential := range []string{r.token("ada"), backendKey} {
		same(r, "who is at fault", r.refused(r.grpc, credential, together("ranked", party), "INVALID_FIELD").Metadata["player_id"], "bo")
	}
	r.do(backendKey, &lineupv1.JoinPartyRequest{Id: party, Player: inventor("bo")})
	r.do(r.token("ada"), together("ranked", party))

	r.refused(r.http, r.token("flo"), alone("ranked", &lineupv1.Player{}), "INVALID_FIELD")
	r.do(r.token("flo"), alone("casual", &lineupv1.Player{}))
	r.configure("playlists: [{id: ranked, teams: {count: 2, size: 2}}]")
	r.do(r.token("gus"), alone("ranked", &lineupv1.Player{}))

	// The release before kept no provenance, and its backend's parties must still queue.
	old := r.party("hal", "ida")
	r.step(func(w *lifecycle.World) { w.Party(old).Provenance = nil })
	r.do(backendKey, together("ranked", old))
}

func TestAWaitingTicketFollowsItsPlayersGamesAndStreak(t *testing.T) {
	r, _ := rigWithHookedRatings(t)
	match, ticket := r.running("ada", "bo"), r.queue("duel", "bo")
	facts := func() [3]any {
		standing := r.stored(ticket).Queues[0].Standings[0]
		return [3]any{int(standing.Games), int(standing.Streak), standing.Placed}
	}
	same(r, "at first", facts(), [3]any{0, 0, false})
	r.do(serverKey, result("duel", match, "ada", "bo"))
	same(r, "after his loss", facts(), [3]any{1, -1, true})
	epoch := r.stored(ticket).Epoch
	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "bo", Games: new(int32(7))})
	same(r, "games alone void his copy", r.stored(ticket).Epoch > epoch, true)
}
