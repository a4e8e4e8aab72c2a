package frontend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
)

const ruledConfig = `
playlists:
  - {id: plain, teams: {count: 2, size: 2}}
  - {id: raid, teams: {size: 4}, roles: {tank: 1, damage: 2, support: 1}}
  - {id: race, teams: {size: 2}, roles: {driver: 1, support: 1}, autofill_after: 90s}
  - id: ruled
    rating_attribute: skill
    rating: {ranked: false}
    match_on: [build]
    ruleset:
      version: v1.0
      playerAttributes: [{name: skill, type: number, key: mmr}, {name: mode, type: string, key: m}, {name: level, type: number, default: 7}]
      teams: [{name: all, minPlayers: 2, maxPlayers: 2}]
      rules:
        - {name: Close, type: batchDistance, batchAttribute: skill, maxDistance: 100}
        - {name: SameMode, type: batchDistance, batchAttribute: mode}
        - {name: Seasoned, type: comparison, measurements: ["teams[all].players.attributes[level]"], operation: ">=", referenceValue: 5}
        - {name: Able, type: comparison, measurements: ["teams[all].players.attributes[skill]"], operation: ">=", referenceValue: 1000}
        - {name: Fast, type: latency, maxLatency: 50}
      expansions:
        - {target: "rules[Fast].maxLatency", steps: [{waitTimeSeconds: 60, value: 300}]}
        - {target: "rules[Close].maxDistance", steps: [{waitTimeSeconds: 60, value: 200}]}
  - id: either
    ruleset:
      ruleLanguageVersion: "1.0"
      teams: [{name: all, minPlayers: 2, maxPlayers: 2}]
      rules:
        - {name: Fast, type: latency, maxLatency: 50}
        - {name: Two, type: comparison, measurements: ["count(teams[all].players)"], operation: "=", referenceValue: 2}
        - {name: Both, type: compound, statement: "and(Fast, Two)"}
`

// asking makes a request from players in JSON, with ' for ". They are given ids, and a latency if they have none.
func (r *rig) asking(playlists string, players ...string) *ticketRequest {
	r.Helper()
	request := &ticketRequest{Playlists: strings.Fields(playlists)}
	for i, keys := range players {
		p := &lineupv1.Player{}
		r.check(protojson.Unmarshal([]byte("{"+strings.ReplaceAll(keys, "'", `"`)+"}"), p))
		if p.Id == "" {
			p.Id = fmt.Sprint("p", i)
		}
		if p.Latency == nil {
			p.Latency = player("").Latency
		}
		request.Players = append(request.Players, p)
	}
	return request
}

func TestATicketThatTheRulesCouldNeverServeIsRefused(t *testing.T) {
	const ctf = `'attributes': {'mode': 'ctf'}`
	eachTransport(t, func(r *rig, via transport) {
		r.configure(ruledConfig)
		for _, c := range []struct {
			request         *ticketRequest
			reason, message string
		}{
			{r.asking("ruled", ``), "INVALID_FIELD", `players[0].attributes: the attribute "mode" is missing; playlist "ruled" needs a string`},
			{r.asking("ruled", ctf, `'attributes': {'mode': 1}`), "INVALID_FIELD", `players[1].attributes: the attribute "mode" is a number`},
			{r.asking("ruled", `'attributes': {'mdoe': 'ctf'}`), "INVALID_FIELD", `unknown attribute "mdoe" (did you mean "mode"?)`},
			{r.asking("ruled", `'attributes': {'mode': 'ctf', 'm': 'siege'}`), "INVALID_FIELD", `"mode" and "m" are one attribute`},
			{r.asking("plain ruled", `'attributes': {'mode': 'ctf', 'skill': 9}`), "INVALID_FIELD", `"skill" cannot be given`},
			{r.asking("ruled", `'attributes': {'mode': 'ctf', 'mmr': 9}`), "INVALID_FIELD", `"mmr" cannot be given`},
			{r.asking("raid", `'roles': ['tank', 'supqort']`), "INVALID_FIELD", `players[0].roles: unknown role "supqort" (did you mean "support"?)`},
			{r.asking("raid race", `'roles': ['tank']`), "INVALID_FIELD", `none is a role of playlist "race"`},
			{r.asking("raid", `'roles': ['tank']`, `'roles': ['tank']`), "NOT_ELIGIBLE", "cannot all have a role"},
			{r.asking("ruled", `'attributes': {'mode': 'ctf', 'level': 4}`), "NOT_ELIGIBLE", "the rule Seasoned finds 4"},
			{r.asking("ruled", ctf, `'attributes': {'mode': 'siege'}`), "NOT_ELIGIBLE", "the rule SameMode"},
			{r.asking("ruled", ctf+`, 'latency': {'eu': 301, 'us': 400}`), "NO_REGION", "the rule Fast finds 301 ms, and allows at most 300 ms"},
			{r.asking("ruled", ctf, ctf+`, 'latency': {'us': 1}`), "NO_REGION", "no region to which every player reported a latency"},

			{r.asking("ruled", `'attributes': {'m': 'ctf', 'build': 3}, 'latency': {'eu': 300}, 'roles': ['any']`), "", ""},
			{r.asking("ruled plain", `'attributes': {'mode': 'ctf', 'hat': 'red'}`), "", ""},
			{r.asking("raid race", `'roles': ['tank', 'driver']`), "", ""},
			{r.asking("race", `'roles': ['driver']`, `'roles': ['driver']`), "", ""},
			{r.asking("either", ``), "", ""},
		} {
			if c.reason == "" {
				r.do(backendKey, &lineupv1.CancelTicketRequest{Id: call[*lineupv1.Ticket](r, via, backendKey, c.request).Id})
			} else if got := r.refused(via, backendKey, c.request, c.reason).Message; !strings.Contains(got, c.message) {
				r.Errorf("{%v} was refused with %q, want %q", c.request, got, c.message)
			}
		}
	})
}

func TestAPartysMembersAreCheckedWhenItQueues(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.configure(ruledConfig)
	request := &ticketRequest{Playlists: []string{"raid"}, PartyId: r.invite(r.party("ada"), "bo")}
	join := func(role string) {
		r.do(backendKey, &lineupv1.JoinPartyRequest{Id: request.PartyId, Player: r.asking("", `'id': 'bo', 'roles': ['`+role+`']`).Players[0]})
	}
	join("healer")
	same(r, "who is at fault", r.refused(r.grpc, backendKey, request, "INVALID_FIELD").Metadata, map[string]string{"field": "party_id", "player_id": "bo"})
	join("support")
	r.do(backendKey, request)
}

func TestARuleIsExplainedWithoutInfinitiesOrHiddenRatings(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		r.configure(ruledConfig)
		rated := func(id string, rating float64) *ticketRequest {
			r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "ruled", PlayerId: id, Rating: &rating})
			return r.asking("ruled", `'id': '`+id+`', 'attributes': {'mode': 'ctf'}`)
		}
		low := rated("cy", 987)
		same(r, "the backend is told the rating", strings.Contains(r.refused(via, backendKey, low, "NOT_ELIGIBLE").Message, "987"), true)
		same(r, "the player is told it", strings.Contains(r.refused(via, r.token("cy"), low, "NOT_ELIGIBLE").Message, "987"), false)

		r.copyToPool("ruled", call[*lineupv1.Ticket](r, via, backendKey, rated("bo", 1637)).Id)
		r.clock.Advance(time.Second)
		ticket := call[*lineupv1.Ticket](r, via, backendKey, rated("ada", 1500))
		same(r, "the search's window", ticket.LastEvent.Searches[0].Window, nil)
		r.clock.Advance(2 * time.Second)
		request := &lineupv1.ExplainTicketRequest{Id: ticket.Id}
		found := call[*lineupv1.Explanation](r, via, viewerKey, request).Playlists[0]
		same(r, "the limits", []*float64{found.Window, found.Ceiling}, []*float64{nil, nil})
		b := found.Breach
		same(r, "the breach", fmt.Sprintln(found.Blocker, b.GetRule(), b.GetMeasured(), b.GetAllowed(), b.GetSetBy(), b.GetWaited().AsDuration()),
			"rule_set Close a distance of 137 at most 100 OWN 2s\n")
		own := call[*lineupv1.Explanation](r, via, r.token("ada"), request).Playlists[0]
		same(r, "the rule that the player is told", own.Breach.GetRule(), "Close")
		r.shows("a player's explanation", own, "137", false)

		far := rated("di", 1637)
		far.Players[0].Latency = map[string]float64{"us": 10}
		request.Id = call[*lineupv1.Ticket](r, via, backendKey, far).Id
		summary := call[*lineupv1.Explanation](r, via, viewerKey, request).Playlists[0].Summary
		same(r, "the summary with no ceiling", strings.HasPrefix(summary, "Too few players share a region with it. "), true)
	})
}

func TestTheListingShowsAttributesAndScarceRoles(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		r.configure(ruledConfig)
		list := func() []*lineupv1.Playlist {
			r.clock.Advance(staleWishes)
			return call[*lineupv1.ListPlaylistsResponse](r, via, backendKey, &lineupv1.ListPlaylistsRequest{}).Playlists
		}
		raid := func() (roles []string) {
			for _, role := range list()[1].Roles {
				roles = append(roles, fmt.Sprint(role.Name, " ", role.Seats, role.PlayersWilling, role.Scarce))
			}
			return roles
		}
		same(r, "an empty queue", raid(), []string{"tank 1 0 false", "damage 2 0 false", "support 1 0 false"})
		var last string
		for i, roles := range []string{`'damage'`, `'damage'`, `'damage', 'support'`, `'support'`} {
			last = call[*lineupv1.Ticket](r, via, backendKey, r.asking("raid", fmt.Sprintf(`'id': '%d', 'roles': [%s]`, i, roles))).Id
			r.copyToPool("raid", last)
		}
		same(r, "a queue with no tank", raid(), []string{"tank 1 0 true", "damage 2 3 false", "support 1 2 false"})
		explained := call[*lineupv1.Explanation](r, via, backendKey, &lineupv1.ExplainTicketRequest{Id: last}).Playlists[0]
		same(r, "the lacking roles", explained.LackingRoles, []string{"tank"})

		same(r, "autofill_after", list()[2].AutofillAfter.AsDuration(), 90*time.Second)
		var attributes []string
		for _, a := range list()[3].Attributes {
			attributes = append(attributes, fmt.Sprint(a.Name, " ", a.Type, " ", a.DefaultValue.AsInterface()))
		}
		same(r, "the attributes", attributes, []string{"mode string <nil>", "level number 7"})
	})
}

func TestALongQueuesSampleIsScaledUp(t *testing.T) {
	r := &rig{TB: t}
	roles := supplyOf([]playlist.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}, []roleSet{nil, {"damage"}, {"damage"}, {"damage"}}, 1000)
	same(r, "the supply", fmt.Sprint(roles[0].PlayersWilling, roles[0].Scarce, roles[1].PlayersWilling, roles[1].Scarce), "250 true 1000 false")
}

func TestRolesCanBeScarceTogether(t *testing.T) {
	r := &rig{TB: t}
	roles := []playlist.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 2}, {Name: "support", Count: 1}}
	for queue, want := range map[string]string{
		"tank,support damage damage damage":       "tank support",
		"tank,support tank,support damage damage": "",
		"support damage damage damage":            "tank",
		"tank tank tank damage,support":           "damage support",
		"tank support damage damage gone":         "",
	} {
		var sample []roleSet
		for accepted := range strings.FieldsSeq(queue) {
			sample = append(sample, strings.Split(accepted, ","))
		}
		var scarce []string
		for _, role := range supplyOf(roles, sample, len(sample)) {
			if role.Scarce {
				scarce = append(scarce, role.Name)
			}
		}
		same(r, "the scarce roles of "+queue, strings.Join(scarce, " "), want)
	}
}
