package servers

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// pgosThrees is upToThrees as PGOS writes it.
const pgosThrees = `ruleset: {"version": "v1.0", "playerAttributes": [], "expansions": [], "teams": [` +
	`{"name": "red", "minPlayers": 1, "maxPlayers": 3, "minQuantity": 1, "maxQuantity": 1}, ` +
	`{"name": "blue", "minPlayers": 1, "maxPlayers": 3, "minQuantity": 1, "maxQuantity": 1}], "rules": [` +
	`{"name": "EqualTeams", "type": "comparisonRule", "description": "", "measurements": ["count(teams[*].players)"], "operation": "="}]}`

const closeInOneMode = `rating_attribute: skill, ruleset: {ruleLanguageVersion: "1.0", ` +
	`playerAttributes: [{name: skill, type: number}, {name: mode, type: string, default: ctf}], ` +
	`teams: [{name: side, minPlayers: 1, maxPlayers: 1, quantity: 2}], rules: [` +
	`{name: SameMode, type: batchDistance, batchAttribute: mode}, {name: Close, type: batchDistance, batchAttribute: skill, maxDistance: 50}]}`

var ruleScenarios = []scenario{
	{"roles", twos + ", roles: {tank: 1, support: 1}" + auto, theRoleThatLeftIsRefilled},
	{"rating-attribute", closeInOneMode + auto, aRuleReadsTheStoredRating},
	{"emptied", closeInOneMode + auto, anEmptiedMatchKeepsItsMode},
}

func (s *scene) playing(name string, roles ...string) *rig.Ticket {
	s.Helper()
	player := s.Player(name)
	player.Roles = roles
	return s.QueueWith(s.Request(player))
}

func theRoleThatLeftIsRefilled(s *scene) {
	ada := s.playing("ada", "tank", "support")
	match := rig.Sent(ada, s.playing("bob", "tank"), s.playing("cat", "tank"), s.playing("dan", "support"))
	rig.Equal(s, "the assignment's roles", ada.Get().LastEvent.Assignment.Roles, map[string]string{s.ID("ada"): "support"})
	shown, asked := map[string]string{}, map[string]string{}
	for _, side := range s.fleet.log().requests[0].Sides {
		for _, player := range side.Players {
			name := s.name(player.ID)
			shown[name], asked[name] = s.seat(match, name).Role, player.Role
		}
	}
	want := map[string]string{"ada": "support", "bob": "tank", "cat": "tank", "dan": "support"}
	rig.Equal(s, "the match's roles", shown, want)
	rig.Equal(s, "the allocator's roles", asked, want)

	// What is wanted is the role that ada played, and not her first choice.
	s.leave(match, "ada")
	s.awaitBackfillObjects(1)
	s.passedOver(s.playing("eve", "tank"))
	s.sentTo(match, s.playing("fox", "tank", "support"))
	added := s.watch(match.Id).expect(lineupv1.MatchEvent_PLAYERS_ADDED, lineupv1.Reason_BACKFILLED, "fox").Players[0]
	rig.Equal(s, "the joiner's seat", []string{added.Side, added.Role}, []string{s.seat(match, "ada").Side, "support"})
	rig.Equal(s, "the joiner's own view", s.Status(s.ID("fox")).Assignment.Roles, map[string]string{s.ID("fox"): "support"})
}

func (s *scene) rated(name string, rating float64) *rig.Ticket {
	s.Helper()
	rig.Call(s, s.SetRating, &lineupv1.SetRatingRequest{Playlist: s.Playlist, PlayerId: s.ID(name), Rating: &rating})
	return s.Ticket(name)
}

func aRuleReadsTheStoredRating(s *scene) {
	cheat := s.Player("owl")
	cheat.Attributes = map[string]*structpb.Value{"skill": structpb.NewNumberValue(2000)}
	_, err := s.CreateTicket(s.Context(), s.Request(cheat))
	s.Refused(err, codes.InvalidArgument, "INVALID_FIELD")

	ada, bob := s.rated("ada", 2000), s.rated("bob", 2051)
	s.awaitCopies(2)
	breach := ada.Explain()[0].Breach
	rig.Equal(s, "the breach", breach, &lineupv1.PlaylistExplanation_Breach{Rule: "Close", Measured: "a distance of 51", Allowed: "at most 50"})
	match := rig.Sent(ada, s.rated("cat", 1950))

	s.leave(match, "cat")
	s.awaitBackfillObjects(1)
	s.passedOver(bob)
	bob.Cancel()
	s.sentTo(match, s.rated("dan", 2050))
}

func anEmptiedMatchKeepsItsMode(s *scene) {
	match := rig.Sent(s.sharing("mode", "siege", "ada", "bob")...)
	rig.Equal(s, "what the match shares", match.MatchOn, map[string]string{"mode": "siege"})
	s.leave(match, "ada")
	s.leave(match, "bob")
	s.awaitBackfillObjects(1)
	s.passedOver(s.Ticket("cat"))
	s.sentTo(match, s.sharing("mode", "siege", "dan")...)
}
