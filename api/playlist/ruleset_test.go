package playlist_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/api/playlist"
)

// arena has one thing on each line, so that a fault's line says where it is.
const arena = `{"ruleLanguageVersion": "1.0", // two against two
"playerAttributes": [
  {"name": "skill", "type": "number", "default": "10"},
  {"name": "mode", "type": "string"},
  {"name": "maps", "type": "string_list", "default": ["dock"]},
  {"name": "likes", "type": "string_number_map", "default": {"dock": 1}}],
"teams": [
  {"name": "red", "minPlayers": 2, "maxPlayers": 3},
  {"name": "blue", "minPlayers": "2", "maxPlayers": "3", "quantity": 1}],
"rules": [
  {"name": "Fair", "type": "distance", "maxDistance": 5,
   "measurements": ["avg(teams[*].players.attributes[skill])"],
   "referenceValue": "max(teams[red].players.attributes[skill])"},
  {"name": "Mode", "type": "comparison", "operation": "=", "measurements": "flatten(teams[*].players.attributes[mode])"},
  {"name": "Map", "type": "collection", "operation": "intersection", "minCount": 1, "measurements": "flatten(teams[*].players.attributes[maps])"},
  {"name": "Ping", "type": "latency", "maxLatency": 80},
  {"name": "Band", "type": "batchDistance", "batchAttribute": "skill", "maxDistance": 50},
  {"name": "Liked", "type": "absoluteSort", "sortDirection": "descending", "sortAttribute": "likes", "mapKey": "maxValue"},
  {"name": "Either", "type": "compound", "statement": "or(Mode, Map)"}],
"algorithm": {"strategy": "exhaustiveSearch"},
"expansions": [
  {"target": "rules[Fair].maxDistance",
   "steps": [{"waitTimeSeconds": 10, "value": 20}, {"waitTimeSeconds": 30, "value": 40}]},
  {"target": "teams[*].minPlayers", "steps": [{"waitTimeSeconds": 60, "value": 1}]}]}
`

func mustParseRuleSet(t *testing.T, text string) *playlist.Playlist {
	t.Helper()
	p, err := playlist.ParseRuleSet("p", "r.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// folderWith writes each name and text that follows it, and returns the folder.
func folderWith(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, namesAndTexts[i]), []byte(namesAndTexts[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// withRuleSet returns a config of one playlist with arena inline on line 3, whose further keys start on line 4.
func withRuleSet(lines ...string) string {
	inline := strings.NewReplacer("// two against two", "", "\n", " ").Replace(arena)
	return strings.Replace(withKeys(lines...), "teams: {count: 2, size: 5}", "ruleset: "+inline, 1)
}

func TestARuleSetGivesTheTeamsAndLiftsTheRamps(t *testing.T) {
	p := mustParseRuleSet(t, arena)
	wantEqual(t, []playlist.TeamGroup{{Name: "red", Count: 1, Size: 3, MinCount: 1, MinSize: 1}, {Name: "blue", Count: 1, Size: 3, MinCount: 1, MinSize: 1}}, p.Teams)
	wantEqual(t, playlist.ShortHanded{Mode: playlist.Partial, MaxImbalance: 3}, p.ShortHanded)
	wantEqual(t, [3]float64{math.Inf(1), math.Inf(1), 0}, [3]float64{p.Skill.At(0), p.Latency.At(0), p.Quality.At(0)})

	named := mustParse(t, withRuleSet("latency: {start: 50}")).Playlists[0]
	wantEqual(t, [3]float64{math.Inf(1), 50, 0}, [3]float64{named.Skill.At(0), named.Latency.At(0), named.Quality.At(0)})
}

func TestEachDialectNamesATeamsCopiesInItsOwnWay(t *testing.T) {
	for quantity, want := range map[string]string{
		`"quantity": 2`:                      "red_1 red_2",
		`"minQuantity": 1, "maxQuantity": 2`: "red_001 red_002",
		`"minQuantity": 1, "maxQuantity": 1`: "red",
	} {
		var names []string
		for _, side := range mustParseRuleSet(t, `{"teams": [{"name": "red", "minPlayers": 1, "maxPlayers": 1, `+quantity+`}]}`).Sides() {
			names = append(names, side.Name)
		}
		wantEqual(t, want, strings.Join(names, " "))
	}
}

func TestARuleSetReadsTheSameInlineAndFromAnyFile(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(arena)
	if err != nil {
		t.Fatal(err)
	}
	want := mustParse(t, withRuleSet()).Playlists[0]
	wantEqual(t, want, mustParseRuleSet(t, arena))
	for name, text := range map[string]string{
		"plain":           arena,
		"BOM and CRLF":    "\uFEFF" + strings.ReplaceAll(arena, "\n", "\r\n"),
		"UTF-16":          utf16,
		"trailing commas": strings.ReplaceAll(strings.TrimSpace(arena), "}]", "},]"),
		"block comment":   "/* the\narena */" + arena + "// no last newline",
	} {
		t.Run(name, func(t *testing.T) {
			config, err := playlist.Load(filepath.Join(folderWith(t, "c.yaml", "playlists: [{id: p, ruleset: r.json}]", "r.json", text), "c.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			wantEqual(t, want, config.Playlists[0])
		})
	}
}

func TestAFaultInASharedFileIsReportedOnceAndInThatFile(t *testing.T) {
	folder := folderWith(t, "c.yaml", "playlists:\n- {id: a, ruleset: r.json, rating_attribute: skill}\n- {id: b, ruleset: r.json, roles: {tank: 1}}",
		"r.json", strings.Replace(arena, `"maxLatency": 80`, `"maxLatency": "fast"`, 1))
	_, err := playlist.Load(filepath.Join(folder, "c.yaml"))
	if want := filepath.Join(folder, "r.json") + `:16: rules[Ping].maxLatency: is "fast"`; err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got:\n%v\nwant only:\n%s…", err, want)
	}
}

func TestRuleSetsAndRolesSurviveEncodeAndDecode(t *testing.T) {
	twoInOne := strings.Replace(arena, "40}]},\n  {", "40}],\n  ", 1)
	for _, p := range []*playlist.Playlist{
		mustParseRuleSet(t, arena),
		mustParseRuleSet(t, twoInOne),
		mustParse(t, withRuleSet("rating_attribute: skill", "skill: {start: 40}", "roles: {tank: 1, damage: 2}", "autofill_after: 90s")).Playlists[0],
		mustParse(t, withRuleSet("short_handed: {mode: bots, after: 5s, max_imbalance: 0}", "party: {max_size: 2}")).Playlists[0],
		mustParse(t, withKeys(`roles: {zed: 1, "a \"b\"": 3, é: 1}`)).Playlists[0],
	} {
		wantRoundTrip(t, p)
	}
	wantEqual(t, mustParseRuleSet(t, arena).Teams, mustParseRuleSet(t, twoInOne).Teams)
}

func TestAProfileNeverReadsAFile(t *testing.T) {
	folder := folderWith(t, "c.yaml", "playlists: [{id: p, ruleset: r.json}]", "r.json", arena)
	t.Chdir(folder)
	for _, path := range []string{"r.json", filepath.Join(folder, "r.json")} {
		_, err := playlist.Decode(fmt.Appendf(nil, `{"id": "p", "ruleset": %q}`, path))
		if err == nil || !strings.Contains(err.Error(), "a profile names no files") {
			t.Errorf("for %s got %v", path, err)
		}
	}
	config, err := playlist.Load("c.yaml")
	if err == nil {
		err = os.Remove("r.json")
	}
	if err != nil {
		t.Fatal(err)
	}
	wantRoundTrip(t, config.Playlists[0])
}

// wantReadOrPlaced wants a rule set to travel in a profile, or else each of its faults to have a place.
func wantReadOrPlaced(t *testing.T, text string) {
	t.Helper()
	p, err := playlist.ParseRuleSet("p", "r.json", []byte(text))
	if err == nil {
		wantRoundTrip(t, p)
		return
	}
	for fault := range strings.Lines(err.Error()) {
		if !placed.MatchString(fault) {
			t.Fatalf("the fault names no place: %s\n%s", fault, text)
		}
	}
}

var placed = regexp.MustCompile(`^r\.json:([1-9]\d*:)? `)

func TestAnyValueInAnyPlaceIsReadOrRefused(t *testing.T) {
	for _, at := range regexp.MustCompile(`"[^"]*"|\d+`).FindAllStringIndex(arena, -1) {
		for _, other := range []string{`null`, `""`, `"x"`, `[]`, `{}`} {
			wantReadOrPlaced(t, arena[:at[0]]+other+arena[at[1]:])
		}
	}
}

func FuzzParseRuleSet(f *testing.F) {
	f.Add(arena)
	f.Add("version: v1.0\nteams: [{name: a, minPlayers: 1, maxPlayers: 3, minQuantity: 1, maxQuantity: 2}]\n" +
		"rules: [{name: r, type: comparisonRule, operation: '=', referenceValue: '', measurements: 'count(teams[*].players)'}]")
	f.Fuzz(wantReadOrPlaced)
}
