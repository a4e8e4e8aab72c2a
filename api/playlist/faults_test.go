package playlist_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

func faultsOf(t *testing.T, text string) []string {
	t.Helper()
	config, err := playlist.Parse("c.yaml", []byte(text), playlist.WithFunctions("widening", "fifo"))
	if err == nil || config != nil {
		t.Fatalf("accepted:\n%.300s", text)
	}
	return strings.Split(err.Error(), "\n")
}

func TestOneMistakeIsOneFault(t *testing.T) {
	const one = "playlists:\n  - {id: a, teams: {size: 1}}\n"
	static := func(servers string) string { return "allocator: {type: static, servers: [" + servers + "]}" }
	for _, c := range []struct{ text, want string }{
		{"", `1: the file is empty`},
		{"# nothing\n---\n", `1: the file is empty`},
		{"- id: a", `1: is a list; it must be a block of keys: playlists, regions, attributes, allocator or push`},
		{"regions: []", `1: playlists: is missing`},
		{"playlists: []", `1: playlists: is empty; it needs at least one playlist`},
		{"playlists: {id: a}", `1: playlists: is a block of keys; it must be a list`},
		{"playlists: [duel]", `1: playlists[0]: is "duel"; it must be a block of keys: id, `},
		{"playlist: []", `1: playlist: unknown key (did you mean playlists?)`},
		{one + "---\n" + one, `4: a second YAML document`},
		{one + "---\n---\n" + one, `5: a second YAML document`},
		{"playlists:\n\t- id: a", `2: not valid YAML`},
		{withKeys("description: caf\xe9"), `4: this line is not UTF-8`},
		{withKeys("skill: {target_wait: 45s, start: 50}"), `4: playlists[0].skill.start: cannot stand beside target_wait`},
		{withKeys("skill: {per_second: 5, target_wait: 45s}"), `4: playlists[0].skill.per_second: cannot stand beside target_wait`},
		{withKeys("skill: {target_wait: 45}"), `4: playlists[0].skill.target_wait: 45 needs a unit`},
		{withKeys("skill: {target_wait: 0s}"), `4: playlists[0].skill.target_wait: is "0s"; it must be a duration `},
		{withKeys("skill: *nope"), `4: no anchor "&nope"`},
		{withKeys("skill: &s {start: *s}"), `4: no anchor "&s"`},
		{withKeys("<<: 3"), `4: << takes a block of keys`},
		{withKeys("maps: !include maps.yaml"), `4: the tag "!include" means nothing here`},
		{withKeys("timeout: 1s", "timeout: 2s"), `5: playlists[0].timeout: is given twice, first on line 4`},
		{"{\"playlists\": [{\n\"id\": \"a\",\n\"id\": \"b\", \"teams\": {\"size\": 1}}]}", `3: playlists[0].id: is given twice, first on line 2`},
		{withKeys("Skill: {}"), `4: playlists[0].Skill: unknown key (did you mean skill?)`},
		{withKeys("zzz: 1"), `4: playlists[0].zzz: unknown key; it must be id, description, `},
		{withKeys(`"a\nb": 1`), `4: playlists[0]."a\nb": unknown key`},
		{"playlists:\n  - teams: {size: 1}", `2: playlists[0].id: is missing`},
		{"playlists:\n  - id: a", `2: playlists[0].teams: is missing`},
		{one + "  - {id: a, teams: {size: 1}}", `3: playlists[1].id: "a" is a duplicate of the one on line 2`},
		{"playlists: [{id: a/b, teams: {size: 1}}]", `1: playlists[0].id: is "a/b"; it must be 1 to 64 letters`},
		{"playlists: [{id: .., teams: {size: 1}}]", `1: playlists[0].id: is ".."`},
		{"playlists: [{id: " + strings.Repeat("a", 65) + ", teams: {size: 1}}]", `1: playlists[0].id: is "aaa`},
		{withKeys("function: widenning"), `4: playlists[0].function: unknown function "widenning" (did you mean widening?); it must be fifo or widening, or host:port`},
		{withKeys("function: mmf:99999"), `4: playlists[0].function: is "mmf:99999"`},
		{withTeams("5"), `3: playlists[0].teams: is "5"; it must be a block of keys: name, count, size`},
		{withTeams("{count: null, size: 5}"), `3: playlists[0].teams.count: is empty; it must be a whole number`},
		{withKeys("timeout:", "backfill: auto"), `4: playlists[0].timeout: is empty; it must be a duration`},
		{"playlists:\n  - id:\u00a0a\n    teams: {size: 1}", `2: not valid YAML: unexpected key name; this line has a no-break space`},
		{withTeams("[]"), `3: playlists[0].teams: is empty`},
		{withTeams("{sise: 5, min_size: 2}", "party: {max_size: 2}"), `3: playlists[0].teams.sise: unknown key (did you mean size?)`},
		{withTeams("{size: 2.5}"), `3: playlists[0].teams.size: is "2.5"; it must be a whole number from 1 to 1000`},
		{withTeams("{count: 0, size: 2, min_count: 2}"), `3: playlists[0].teams.count: is "0"`},
		{withTeams("{size: 2, min_size: 3}"), `3: playlists[0].teams.min_size: is 3; it must be at most size (2)`},
		{withTeams("{size: 2, min_count: 3}"), `3: playlists[0].teams.min_count: is 3; it must be at most count (1)`},
		{withTeams("{count: 3, size: 667}"), `3: playlists[0].teams: makes 2001 seats; the limit is 2000`},
		{withTeams("[{count: 1000, size: 1}, {size: 1}]"), `3: playlists[0].teams: makes 1001 teams; the limit is 1000`},
		{withTeams("[{size: 1}, {size: 4}]"), `3: playlists[0].teams[1].name: the team name "team" is a duplicate`},
		{withTeams("[{name: red, count: 2, size: 1}, {name: red_2, size: 4}]"), `3: playlists[0].teams[1].name: the team name "red_2" is a duplicate`},
		{withTeams("[{name: a, count: 2, size: 1}, {name: a, count: 2, size: 1}]"), `3: playlists[0].teams[1].name: the team name "a_1" is a duplicate`},
		{withKeys("skill: {start: .nan}"), `4: playlists[0].skill.start: is ".nan"; it must be none or a number from 0 to`},
		{withKeys("skill: {limit: .inf}"), `4: playlists[0].skill.limit: is ".inf"; it must be none or a number`},
		{withKeys("skill: {start: 1e999}"), `4: playlists[0].skill.start: is "1e999"`},
		{withKeys("skill: {per_second: -1}"), `4: playlists[0].skill.per_second: is "-1"`},
		{withKeys("skill: {policy: both}"), `4: playlists[0].skill.policy: is "both"; it must be anchor or mutual`},
		{withKeys("skill:", "  start: 200", "  limit: 100"), `6: playlists[0].skill.limit: is "100"; it must be at least start (200)`},
		{withKeys("latency: {start: 300, limit: nine}"), `4: playlists[0].latency.limit: is "nine"; it must be none or a number`},
		{withKeys("quality: {start: 0.2, limit: 0.5}"), `4: playlists[0].quality.limit: is "0.5"; it must be at most start (0.2)`},
		{withKeys("quality: {start: 60}"), `4: playlists[0].quality.start: is "60"; it must be a number from 0 to 1`},
		{withKeys("party: {max_size: 6}"), `4: playlists[0].party.max_size: is 6; it must be at most the largest team's size (5)`},
		{withKeys("party: {max_mismatch: {start: 2, limit: 1}}"), `4: playlists[0].party.max_mismatch.limit: is "1"; it must be at least start (2)`},
		{withKeys("accept: {cooldowns: [1m, 300]}"), `4: playlists[0].accept.cooldowns[1]: 300 needs a unit`},
		{withKeys("timeout: -1s"), `4: playlists[0].timeout: is "-1s"; it must be a duration`},
		{withKeys("timeout: 1d12"), `4: playlists[0].timeout: is "1d12"`},
		{withKeys("timeout: 213504d"), `4: playlists[0].timeout: is "213504d"`},
		{withKeys("rating: {period: 0}"), `4: playlists[0].rating.period: is "0"; it must be a duration such as 30s, 5m, 1h30m or 14d, above 0s`},
		{withKeys("rating: {ranked: 1}"), `4: playlists[0].rating.ranked: is "1"; it must be true or false`},
		{withKeys("description: [a]"), `4: playlists[0].description: is a list; it must be text`},
		{withKeys("maps: a, b"), `4: playlists[0].maps: is "a, b"; it must be a list`},
		{withKeys("maps: [a, null]"), `4: playlists[0].maps[1]: is empty`},
		{withKeys("maps:", "- a", "- a"), `6: playlists[0].maps[1]: "a" is a duplicate of the one on line 5`},
		{withKeys("rating: {from: p}"), `4: playlists[0].rating.from: names this playlist itself`},
		{withKeys("rating: {from: q}"), `4: playlists[0].rating.from: unknown playlist "q"; it must be another playlist's id`},
		{one + "  - {id: b, teams: {size: 1}, rating: {from: a}}\n  - {id: c, teams: {size: 1}, rating: {from: b}}", `4: playlists[2].rating.from: "b" takes its ratings from "a"`},
		{one + "regions: [{id: eu}, {id: eu}]", `3: regions[1].id: "eu" is a duplicate`},
		{one + "allocator: {type: fixed, confirm: true}", `3: allocator.type: is "fixed"; it must be none, static`},
		{one + "allocator: {type: listen, confirm: true}", `3: allocator.confirm: only an allocator of type static has confirm, and this one's type is listen`},
		{one + "allocator: {type: static}", `3: allocator.servers: a static allocator needs at least one server`},
		{one + "allocator: {servers: [{address: a}]}", `3: allocator.servers: only an allocator of type static has servers`},
		{one + static("{address: 'a:77777'}"), `3: allocator.servers[0].address: is "a:77777"`},
		{one + static("{address: a, capacity: 0}"), `3: allocator.servers[0].capacity: is "0"`},
		{one + static("{address: a}, {address: a}"), `3: allocator.servers[1].address: "a" is a duplicate`},
		{one + "regions: [{id: eu}]\n" + static("{address: a, region: us}"), `4: allocator.servers[0].region: is "us"; it must be one of the listed regions: eu`},
		{withKeys(static("{address: a, capacity: 2}")) + static("{address: a}"), `4: playlists[0].allocator.servers[0].capacity: is 2, but "a" has 1 on line 5`},
	} {
		t.Run(c.want, func(t *testing.T) {
			if got := faultsOf(t, c.text); len(got) != 1 || !strings.HasPrefix(got[0], "c.yaml:"+c.want) {
				t.Errorf("got:\n%s\nwant only:\nc.yaml:%s…", strings.Join(got, "\n"), c.want)
			}
		})
	}
}

func TestAllFaultsComeAtOnceInLineOrder(t *testing.T) {
	var places []string
	for _, fault := range faultsOf(t, withKeys("rating: {from: q, tau: 0}", "party: {max_size: 9, lean: 2}", "colour: red")) {
		places = append(places, strings.Join(strings.Fields(fault)[:2], " "))
	}
	wantEqual(t, []string{
		"c.yaml:4: playlists[0].rating.tau:", "c.yaml:4: playlists[0].rating.from:",
		"c.yaml:5: playlists[0].party.lean:", "c.yaml:5: playlists[0].party.max_size:",
		"c.yaml:6: playlists[0].colour:",
	}, places)
}

func TestAFloodOfFaultsIsCutShort(t *testing.T) {
	faults := faultsOf(t, withKeys("maps: ["+strings.Repeat("[], ", 150)+"]"))
	wantEqual(t, []string{"c.yaml: and 50 more faults"}, faults[100:])
}

func aliasBomb(form string) string {
	text := "x-0: &a0 {k: v}\n"
	for level := 1; level < 80; level++ {
		text += fmt.Sprintf("x-%[1]d: &a%[1]d "+form+"\n", level, level-1)
	}
	return text + "playlists: *a79"
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"size":                {withKeys() + strings.Repeat("#", playlist.MaxFileSize), "the limit is 1 MiB"},
		"alias bomb":          {aliasBomb("[*a%[2]d, *a%[2]d]"), "too many values"},
		"merge bomb":          {aliasBomb("{<<: [*a%[2]d, *a%[2]d]}"), "too many values"},
		"aliased text":        {"x-a: &a " + strings.Repeat("a", 100_000) + "\nx-b: [" + strings.Repeat("*a, ", 1000) + "]", "too many values"},
		"JSON values":         {`{"a": [` + strings.Repeat("1,", 200_000) + "1]}", "too many values"},
		"JSON depth":          {`{"a": ` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}", "nested too deeply"},
		"bracket depth":       {strings.Repeat("{a: ", 100), "nested too deeply"},
		"dash depth":          {strings.Repeat("- ", 100) + "a", "nested too deeply"},
		"tag depth":           {strings.Repeat("!!seq ", 100) + "[]", "nested too deeply"},
		"long key":            {strings.Repeat("k", 257) + ": 1", "a key is too long"},
		"many keys":           {strings.Repeat("k: 1\n", 1001), "too many keys"},
		"keys between dashes": {strings.Repeat("k:\n-\n", 1001), "too many keys"},
		"keys in brackets":    {"[\n" + strings.Repeat("k: 1\n", 1001) + "]", "too many keys"},
		"explicit keys":       {strings.Repeat("? k\n", 1001), "too many keys"},
		"merge signs":         {strings.Repeat("<", 256), "too many < in a row"},
		"YAML tokens":         {strings.Repeat("-\n", 150_001), "the YAML is too long"},
		"long list":           {"playlists: [" + strings.Repeat("a,", 1001) + "]", "has 1001 items; the limit is 1000"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := faultsOf(t, c.text); !strings.Contains(got[0], c.want) {
				t.Errorf("got %q, want %q", got[0], c.want)
			}
		})
	}
}

func TestTheLargestListsFitTheLimits(t *testing.T) {
	var text strings.Builder
	text.WriteString("playlists:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "- id: p%d\n  teams:\n    count: 2\n    size: 5\n", i)
	}
	text.WriteString("allocator:\n  type: static\n  servers:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "  - address: game-%d.example.com:7777\n    region: eu\n    capacity: 4\n", i)
	}
	config := mustParse(t, text.String())
	wantEqual(t, [2]int{1000, 10_000}, [2]int{len(config.Playlists), len(config.Allocator.Servers)})
}

func FuzzParse(f *testing.F) {
	f.Add(withKeys("skill: &s {start: 1, limit: none}", "party: {max_mismatch: 1}", "maps:", "- !!str 007", "description: |", "  text", "timeout: 1d1h"))
	f.Add("---\nx-a: &a\n  teams: [{name: a, size: 1}, {size: 2}]\nplaylists:\n- <<: *a\n  ? id\n  : b\nregions: [{id: eu, ping: 'a:1'}]\n")
	f.Add(`{"playlists":[{"id":"a","teams":{"size":1}}],"allocator":{"type":"static","servers":[{"address":"a:1"}]}}`)
	located := regexp.MustCompile(`^c\.yaml:([1-9]\d*:)? `)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := playlist.Parse("c.yaml", []byte(text))
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("the fault names no place: %v", err)
			}
			return
		}
		for _, p := range config.Playlists {
			wantRoundTrip(t, p)
		}
	})
}
