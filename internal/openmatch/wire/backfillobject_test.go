package wire

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

func TestABackfillObjectKeepsWhatTheRulesReadForLongest(t *testing.T) {
	p, err := playlist.ParseRuleSet("ruled", "rules.json", []byte(`{"ruleLanguageVersion": "1.0",
		"teams": [{"name": "all", "minPlayers": 1, "maxPlayers": 2}], "playerAttributes": [{"name": "mode", "type": "string"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	match := func(mode, note string) *mmf.OpenMatch {
		player := mmf.Player{ID: "ada", Roles: []string{"tank"}}
		for name, text := range map[string]string{"mode": mode, "note": note} {
			if text != "" && player.Attributes == nil {
				player.Attributes = map[string]mmf.Attribute{}
			}
			if text != "" {
				player.Attributes[name] = mmf.Attribute{Kind: mmf.StringAttribute, String: text}
			}
		}
		return &mmf.OpenMatch{ID: "m", OpenedAt: noon, Sides: []mmf.OpenSide{
			{Name: "all", Size: 2, Wanted: 1, Tickets: []*mmf.Ticket{{ID: "t", Players: []mmf.Player{player}}}},
		}}
	}
	huge := strings.Repeat("x", maxBackfillObject)
	for name, c := range map[string]struct{ sent, want *mmf.OpenMatch }{
		"all fits":          {match("ctf", "hello"), match("ctf", "hello")},
		"an unread is huge": {match("ctf", huge), match("ctf", "")},
		"a read is huge":    {match(huge, "hello"), match("", "")},
	} {
		backfill, err := EncodeBackfillObject("game", p, c.sent, 1)
		if err != nil {
			t.Fatal(err)
		}
		got, err := (&noticeBoard{playlist: p, deployment: "game"}).decode(backfill)
		if diff := cmp.Diff(c.want, got.open); err != nil || diff != "" {
			t.Errorf("%s: %v\n%.2000s", name, err, diff)
		}
	}
}
