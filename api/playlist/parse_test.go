package playlist_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/api/playlist"
)

const day = 24 * time.Hour

var fives = playlist.TeamGroup{Count: 2, Size: 5}

// withKeys returns a config of one five-a-side playlist, whose further keys start on line 4.
func withKeys(lines ...string) string {
	return "playlists:\n  - id: p\n    teams: {count: 2, size: 5}\n    " + strings.Join(lines, "\n    ") + "\n"
}

// withTeams is withKeys with other teams, on line 3.
func withTeams(teams string, lines ...string) string {
	return strings.Replace(withKeys(lines...), "{count: 2, size: 5}", teams, 1)
}

func mustParse(t *testing.T, text string) *playlist.Config {
	t.Helper()
	config, err := playlist.Parse("c.yaml", []byte(text), playlist.WithFunctions("widening", "fifo"))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func wantEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("name", (*time.Location).String)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestDefaults(t *testing.T) {
	wantEqual(t, &playlist.Config{
		Allocator: playlist.Allocator{Type: "none", Timeout: 10 * time.Second},
		Playlists: []*playlist.Playlist{{
			ID:           "p",
			Function:     "widening",
			Teams:        []playlist.TeamGroup{{Name: "team", Count: 2, Size: 5, MinCount: 2, MinSize: 5}},
			ShortHanded:  playlist.ShortHanded{Mode: "wait", After: time.Minute},
			Skill:        playlist.Skill{Ramp: playlist.Ramp{Start: 100, PerSecond: 5, Limit: math.Inf(1)}, Policy: "anchor"},
			Latency:      playlist.Ramp{Start: 80, PerSecond: 2, Limit: 180},
			Quality:      playlist.Ramp{Start: 0.6, PerSecond: 0.004},
			Party:        playlist.Party{MaxSize: 5, Lean: 0.5, Bonus: 20},
			Accept:       playlist.Accept{Timeout: 20 * time.Second, Cooldowns: []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute}, ForgiveAfter: time.Hour},
			AbandonAfter: 2 * time.Minute,
			Backfill:     "manual",
			Server:       playlist.Server{SilentAfter: 2 * time.Minute, MaxDuration: 2 * time.Hour},
			Rating:       playlist.Rating{Ranked: true, Tau: 0.5, Period: 14 * day, PlacementGames: 10},
		}},
	}, mustParse(t, withKeys()))
}

func TestAKeyChangesItsOwnSettingAndNoOther(t *testing.T) {
	type P = playlist.Playlist
	for line, change := range map[string]func(*P){
		"skill:":               func(*P) {},
		"skill: {limit: none}": func(*P) {},
		"description: null":    func(*P) {},
		"description: >-\n      two\n      lines": func(p *P) { p.Description = "two lines" },
		"function: fifo":                              func(p *P) { p.Function = "fifo" },
		"function: '[::1]:50502'":                     func(p *P) { p.Function = "[::1]:50502" },
		"short_handed: {after: 1s, max_imbalance: 2}": func(p *P) { p.ShortHanded.After, p.ShortHanded.MaxImbalance = time.Second, 2 },
		"skill: {policy: mutual}":                     func(p *P) { p.Skill.Policy = playlist.Mutual },
		"skill: {per_second: 1e1, limit: 400}":        func(p *P) { p.Skill.PerSecond, p.Skill.Limit = 10, 400 },
		"skill: {limit: 50}":                          func(p *P) { p.Skill.Start, p.Skill.Limit = 50, 50 },
		"latency: {start: 100}":                       func(p *P) { p.Latency.Start = 100 },
		"latency: {start: 250}":                       func(p *P) { p.Latency.Start, p.Latency.Limit = 250, 250 },
		"latency: {limit: 60}":                        func(p *P) { p.Latency.Start, p.Latency.Limit = 60, 60 },
		"quality: {limit: .8}":                        func(p *P) { p.Quality.Start, p.Quality.Limit = 0.8, 0.8 },
		"quality: {start: 0}":                         func(p *P) { p.Quality.Start = 0 },
		"party: {max_size: 3.0, lean: '1', bonus: 0}": func(p *P) { p.Party = playlist.Party{MaxSize: 3, Lean: 1} },
		"party: {max_mismatch: 0}":                    func(p *P) { p.Party.MaxMismatch = &playlist.Ramp{} },
		"party: {max_mismatch: 2}":                    func(p *P) { p.Party.MaxMismatch = &playlist.Ramp{Start: 2, Limit: 2} },
		"party: {max_mismatch: {per_second: 0.1}}":    func(p *P) { p.Party.MaxMismatch = &playlist.Ramp{PerSecond: 0.1, Limit: 5} },
		"accept: {timeout: 0, forgive_after: 1d}":     func(p *P) { p.Accept.Timeout, p.Accept.ForgiveAfter = 0, day },
		"accept: {cooldowns: [0s, 500ms]}":            func(p *P) { p.Accept.Cooldowns = []time.Duration{0, time.Second / 2} },
		"accept: {cooldowns: []}":                     func(p *P) { p.Accept.Cooldowns = nil },
		"timeout: 1d12h":                              func(p *P) { p.Timeout = 36 * time.Hour },
		"abandon_after: 0.5d":                         func(p *P) { p.AbandonAfter = 12 * time.Hour },
		"no_rematch: 1h30m":                           func(p *P) { p.NoRematch = 90 * time.Minute },
		"match_on: [build, platform]":                 func(p *P) { p.MatchOn = []string{"build", "platform"} },
		"maps: [007, no, True, 1.10, 0x1F, 1_000, .inf, 'null', !!str 5, Île Verte]": func(p *P) {
			p.Maps = []string{"007", "no", "True", "1.10", "0x1F", "1_000", ".inf", "null", "5", "Île Verte"}
		},
		"backfill: auto": func(p *P) { p.Backfill = playlist.AutoBackfill },
		"server: {reservation: 1s, reconnect: 2s}":     func(p *P) { p.Server.Reservation, p.Server.Reconnect = time.Second, 2*time.Second },
		"server: {silent_after: 1s, max_duration: 2s}": func(p *P) { p.Server.SilentAfter, p.Server.MaxDuration = time.Second, 2*time.Second },
		"rating: {ranked: no, tau: 0.3}":               func(p *P) { p.Rating.Ranked, p.Rating.Tau = false, 0.3 },
		"rating: {period: 7d, placement_games: 012}":   func(p *P) { p.Rating.Period, p.Rating.PlacementGames = 7*day, 12 },
		"allocator: {}": func(p *P) { p.Allocator = &playlist.Allocator{Type: playlist.NoAllocator, Timeout: 10 * time.Second} },
	} {
		t.Run(line, func(t *testing.T) {
			want := playlist.New("p", fives)
			change(want)
			wantEqual(t, want, mustParse(t, withKeys(line)).Playlists[0])
		})
	}
}

func TestTeams(t *testing.T) {
	group := func(name string, count, size, minCount, minSize int) playlist.TeamGroup {
		return playlist.TeamGroup{Name: name, Count: count, Size: size, MinCount: minCount, MinSize: minSize}
	}
	type groups = []playlist.TeamGroup
	for _, c := range []struct {
		teams, mode string
		want        groups
	}{
		{"{size: 1000}", "wait", groups{group("team", 1, 1000, 1, 1000)}},
		{"{count: 25, size: 4}", "bots", groups{group("team", 25, 4, 25, 1)}},
		{"{count: 25, size: 4, min_count: 9}", "bots", groups{group("team", 25, 4, 9, 4)}},
		{"[{name: a, size: 2}, {name: b, size: 4}]", "partial", groups{group("a", 1, 2, 1, 1), group("b", 1, 4, 1, 1)}},
		{"[{name: a, size: 2}, {name: b, size: 4, min_size: 3}]", "partial", groups{group("a", 1, 2, 1, 2), group("b", 1, 4, 1, 3)}},
	} {
		t.Run(c.teams, func(t *testing.T) {
			got := mustParse(t, withTeams(c.teams, "short_handed: {mode: "+c.mode+"}")).Playlists[0]
			wantEqual(t, c.want, got.Teams)
			wantEqual(t, c.want[len(c.want)-1].Size, got.Party.MaxSize)
		})
	}
}

func TestRegionsAndAllocators(t *testing.T) {
	config := mustParse(t, `
regions: [{id: no, ping: "[::1]:7770"}, {id: 1}]
allocator:
  type: static
  servers: [{address: "a:1", region: no}, {address: "wss://b/play", capacity: 3}]
playlists:
  - {id: 1, teams: {size: 1}}
  - {id: 01, teams: {size: 1}, rating: {from: 1}, allocator: {type: static, servers: [{address: "a:1", capacity: 1}]}}
`)
	wantEqual(t, []playlist.Region{{ID: "no", Ping: "[::1]:7770"}, {ID: "1"}}, config.Regions)
	wantEqual(t, []playlist.StaticServer{{Address: "a:1", Region: "no", Capacity: 1}, {Address: "wss://b/play", Capacity: 3}}, config.AllocatorOf("1").Servers)
	wantEqual(t, []playlist.StaticServer{{Address: "a:1", Capacity: 1}}, config.AllocatorOf("01").Servers)
	wantEqual(t, "1", config.Playlist("01").Rating.From)
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	config := mustParse(t, `
x-first: &first {timeout: 1m, teams: &fives {count: 2, size: 5}}
x-second: &second {timeout: 2m, no_rematch: 2m, backfill: auto}
playlists:
  - &a
    id: a
    backfill: manual
    <<: [*first, *second]
  - <<: *a
    id: b
  - {id: c, teams: *fives}
`)
	a := playlist.New("a", fives)
	a.Timeout, a.NoRematch = time.Minute, 2*time.Minute
	b := *a
	b.ID = "b"
	wantEqual(t, []*playlist.Playlist{a, &b, playlist.New("c", fives)}, config.Playlists)
}

func TestEveryWayToSaveAFileReadsTheSame(t *testing.T) {
	yaml := withKeys("maps: [a/é😀]")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(yaml)
	if err != nil {
		t.Fatal(err)
	}
	want := playlist.New("p", fives)
	want.Maps = []string{"a/é😀"}
	for name, text := range map[string]string{
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(yaml, "\n", "\r\n"),
		"UTF-16":       utf16,
		"markers":      "%YAML 1.2\n---\n# a comment\n" + yaml + "...\n---\n# another\n",
		"two markers":  "---\n---\n" + yaml,
		"flush list":   "playlists:\n- id: p\n  teams:\n    count: 2\n    size: 5\n  maps:\n  - a/é😀",
		"JSON":         "{\n\t\"playlists\":[{\"id\":\"p\",\"teams\":{\"count\":2,\"size\":5},\n\t\"maps\":[\"a\\/\\u00e9\\ud83d\\ude00\"]}]}",
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, want, mustParse(t, text).Playlists[0]) })
	}
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.json")
	if _, err := playlist.Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, []byte("{\n\"playlists\": [\n{\"id\": \"a\"} {\"id\": \"b\"}]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := playlist.Load(path); err == nil || !strings.HasPrefix(err.Error(), path+":3: not valid JSON") {
		t.Errorf("a missing comma gave %v", err)
	}
}

func TestFunctionAddress(t *testing.T) {
	type address struct {
		Host string
		Port int
		OK   bool
	}
	for function, want := range map[string]address{
		"mmf.default.svc:50502": {"mmf.default.svc", 50502, true},
		"[::1]:65535":           {"::1", 65535, true},
		"widening":              {},
		"::1:80":                {},
		":80":                   {},
		"mmf:0":                 {},
		"mmf:65536":             {},
		"http://mmf:80":         {},
	} {
		var got address
		got.Host, got.Port, got.OK = (&playlist.Playlist{Function: function}).FunctionAddress()
		if got != want {
			t.Errorf("%s gave %v, want %v", function, got, want)
		}
	}
}
