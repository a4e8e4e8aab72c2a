package poolfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolfile"
	"github.com/lineup-mm/lineup/mmf"
)

var now = time.Unix(1000, 0)

func read(text string) ([]*mmf.Ticket, error) {
	return poolfile.Read("pool", strings.NewReader(text), poolfile.Options{
		Regions: []playlist.Region{{ID: "eu"}, {ID: "na"}}, Now: now,
	})
}

func TestReadsAFileHoweverItWasSaved(t *testing.T) {
	const clean = `{"id":"t1","waited":12.5,"players":[{"id":"zoë","rating":0,"deviation":80,"games":4.0,"streak":-2,"tier":3,"latency":{"na":90,"eu":31},` +
		`"attributes":{"build":7,"mode":"ctf","langs":["en"],"kd":{"ctf":1.5}},"roles":["tank"],"avoid":["b"],` +
		`"opponents":{"c":30},"map_vetoes":["harbour"],"can_host":true}]}` + "\n" +
		`{"id":"t2","players":[{"id":"b"},{"id":"c","rating":null}]}` + "\n"
	want := []*mmf.Ticket{
		{ID: "t1", QueuedAt: now.Add(-12500 * time.Millisecond), Players: []mmf.Player{{
			ID: "zoë", Deviation: 80, Games: 4, Streak: -2, Tier: 3, Latency: []mmf.Ping{{Region: "eu", Millis: 31}, {Region: "na", Millis: 90}},
			Attributes: map[string]mmf.Attribute{
				"build": {Kind: mmf.NumberAttribute, Number: 7},
				"mode":  {Kind: mmf.StringAttribute, String: "ctf"},
				"langs": {Kind: mmf.StringListAttribute, Strings: []string{"en"}},
				"kd":    {Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{"ctf": 1.5}},
			},
			Roles: []string{"tank"}, Avoid: []string{"b"}, Opponents: []mmf.Opponent{{ID: "c", MetAt: now.Add(-30 * time.Second)}},
		}}},
		{ID: "t2", QueuedAt: now, Players: []mmf.Player{{ID: "b", Rating: 1500, Deviation: 350}, {ID: "c", Rating: 1500, Deviation: 350}}},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":         clean,
		"BOM":           "\uFEFF" + clean,
		"joined files":  strings.ReplaceAll(clean, "\n", "\n\uFEFF"),
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":   "\n" + strings.ReplaceAll(clean, "\n", " \n\t\n"),
		"no final line": strings.TrimSpace(clean),
		"UTF-16":        utf16,
	} {
		got, err := read(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestReportsAFaultWithItsLine(t *testing.T) {
	player := func(keys string) string { return `{"id":"t2","players":[{"id":"b",` + keys + `}]}` }
	for line, want := range map[string]string{
		`ticket,waited`:                   "is not a JSON object",
		`{"id":"t2","players":[`:          "ends in the middle",
		`{"id":"t2",}`:                    "not valid JSON at column 12",
		player(`"rating":1`) + `,`:        "has more after",
		player(`"rating":NaN`):            "rating is NaN; it must be a finite number",
		player(`"deviation": -Infinity`):  "deviation is -Infinity",
		player(`"rating":nan`):            "rating is nan",
		player(`"rating":1e999`):          "players.rating has a JSON number 1e999 where it needs a finite number",
		player(`"rating":"NaN"`):          "players.rating has a JSON string",
		player(`"rating":1e300`):          `player "b": rating is 1e+300`,
		player(`"deviation":-1`):          "deviation is -1",
		player(`"ratng":1`):               `unknown key "ratng"`,
		player(`"latency":{"eu":-3}`):     `region "eu": latency is -3`,
		player(`"latency":{"eu":null}`):   "latency is null",
		player(`"latency":{"moon":3}`):    "not among the config's regions",
		player(`"opponents":{"a":-3}`):    `opponent "a"`,
		player(`"attributes":{"x":true}`): `attribute "x" must be`,
		player(`"attributes":{"x":null}`): `attribute "x" must be`,
		player(`"attributes":{"x":[1]}`):  `attribute "x" must be`,

		`{"players":[{"id":"b"}]}`:                       "a ticket has no id",
		`{"id":"t2","players":[{}]}`:                     "a player has no id",
		`{"id":"t2"}`:                                    "has no players",
		`{"id":"t2","waited":-1,"players":[{"id":"b"}]}`: "waited is -1",
		`{"id":"t1","players":[{"id":"b"}]}`:             `duplicate ticket id "t1", first seen on line 1`,
		`{"id":"t2","players":[{"id":"a"}]}`:             `duplicate player id "a", first seen on line 1`,
		"{\"id\":\"caf\xe9\"}":                           "is not UTF-8",
	} {
		_, err := read(`{"id":"t1","players":[{"id":"a"}]}` + "\r\n\r\n" + line + "\n" + `{"id":"t9","players":[{"id":"z"}]}`)
		if err == nil || !strings.HasPrefix(err.Error(), "pool: line 3") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one fault on line 3 with %q", line, err, want)
		}
	}
}

func TestStopsAfterAFewFaults(t *testing.T) {
	_, err := read(strings.Repeat("nonsense\n", 1000))
	if err == nil || strings.Count(err.Error(), "\n") != 10 || !strings.HasSuffix(err.Error(), "stopped reading after 10 faults") {
		t.Errorf("got %v", err)
	}
}
