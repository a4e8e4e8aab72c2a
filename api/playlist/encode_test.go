package playlist_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

func wantRoundTrip(t *testing.T, p *playlist.Playlist) {
	t.Helper()
	encoded := p.Encode()
	got, err := playlist.Decode(encoded)
	if err != nil || !json.Valid(encoded) {
		t.Fatalf("%s\n%v", encoded, err)
	}
	want := *p
	want.Allocator = nil
	wantEqual(t, &want, got)
}

// fill sets every field that reflection finds, so a new field joins the round trip without anybody's help.
func fill(t *testing.T, random *rand.Rand, v reflect.Value) {
	t.Helper()
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Duration]():
		v.SetInt(1 + random.Int64N(int64(3650*day)))
	case v.Type() == reflect.TypeFor[*playlist.RuleSet](): // only reading one makes one
	case v.Type() == reflect.TypeFor[*time.Location]():
		v.Set(reflect.ValueOf(time.FixedZone(pick(random, "UTC", "Europe/Berlin"), 0))) // It travels by name.
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(random.Int64N(1<<32), 0).UTC()))
	case kind == reflect.String:
		v.SetString(strconv.FormatUint(random.Uint64(), 36))
	case kind == reflect.Int:
		v.SetInt(1 + random.Int64N(9))
	case kind == reflect.Float64:
		v.SetFloat(0.1 + 0.9*random.Float64())
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, random, v.Elem())
	case kind == reflect.Slice:
		length := 1 + random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			fill(t, random, v.Index(i))
		}
	case kind == reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, random, key)
		fill(t, random, element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, random, field)
		}
	default:
		t.Fatalf("teach fill to make a %s", v.Type())
	}
}

func pick[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

// makeValid mends the fields that cannot take just any value.
func makeValid(random *rand.Rand, p *playlist.Playlist) {
	p.Description += pick(random, "", "\n\t\"é😀\\ <&> \u2028 # : \x00")
	p.Function = pick(random, p.Function, "[::1]:50502")
	p.ShortHanded.Mode = pick(random, playlist.Wait, playlist.Partial, playlist.Bots)
	p.Skill.Policy = pick(random, playlist.Anchor, playlist.Mutual)
	p.Backfill = pick(random, playlist.ManualBackfill, playlist.AutoBackfill)
	for i, g := range p.Teams {
		p.Teams[i].MinSize, p.Teams[i].MinCount = min(g.MinSize, g.Size), min(g.MinCount, g.Count)
	}
	p.Party.MaxSize, p.RatingAttribute = min(p.Party.MaxSize, p.Teams[0].Size), ""
	if p.Roles = []playlist.Role{{Name: p.Roles[0].Name, Count: p.Teams[0].Size}}; len(p.Teams) > 1 {
		p.Roles, p.AutofillAfter = nil, 0
	}
	for i, c := range p.Entry {
		*c.Max += *c.Min
		p.Entry[i] = pick(random, playlist.Condition{Attribute: c.Attribute, OneOf: c.OneOf}, playlist.Condition{Attribute: c.Attribute, Min: c.Min, Max: c.Max, MaxPartySpread: c.MaxPartySpread})
	}
	for i, w := range p.Schedule.Weekly {
		p.Schedule.Weekly[i] = playlist.WeeklyWindow{Days: []time.Weekday{w.Days[0] % 7}, From: (w.From % day).Truncate(time.Minute), Until: (w.Until % day).Truncate(time.Minute)}
	}
	for i, w := range p.Schedule.Dates {
		p.Schedule.Dates[i].Until = pick(random, w.From.Add(time.Hour), time.Time{})
	}
	p.Skill.Limit = pick(random, p.Skill.Start+p.Skill.Limit, math.Inf(1))
	if p.Skill.TargetWait = pick(random, 0, 45*time.Second); p.Skill.TargetWait > 0 {
		p.Skill.Start, p.Skill.PerSecond = min(100, p.Skill.Limit), 5 // Only a target's stand-in can travel with it.
	}
	p.Rating.From, p.Rating.Shares = pick(random, p.Rating.From, ""), pick(random, p.Rating.Shares, "")
	if p.Rating.From != "" {
		p.Rating.Shares = ""
	}
	p.Rating.Ladder.Tiers = append([]playlist.Tier{{Name: "lowest"}}, p.Rating.Ladder.Tiers[0])
	p.Rating.Ladder = pick(random, p.Rating.Ladder, nil)
	p.Latency.Limit += p.Latency.Start
	p.Quality.Limit *= p.Quality.Start
	p.Party.MaxMismatch.Limit += p.Party.MaxMismatch.Start
	p.Party.MaxMismatch = pick(random, p.Party.MaxMismatch, nil)
	// These have defaults that an empty value must not fall back to.
	p.Accept.Cooldowns = pick(random, p.Accept.Cooldowns, nil)
	p.Accept.Timeout = pick(random, p.Accept.Timeout, 0)
}

func TestEveryFieldSurvivesEncodeAndDecode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < 200 && !t.Failed(); i++ {
		p := new(playlist.Playlist)
		fill(t, random, reflect.ValueOf(p).Elem())
		makeValid(random, p)
		wantRoundTrip(t, p)
		if encoded := string(p.Encode()); strings.Contains(encoded, p.Allocator.Servers[0].Address) {
			t.Fatalf("the allocator travels too: %s", encoded)
		}
	}
}

func TestDecodeFillsDefaultsAndIgnoresWhatItDoesNotKnow(t *testing.T) {
	got, err := playlist.Decode([]byte(`{"id": "p", "teams": {"count": 2, "size": 5, "new": 1}, "rating": {"from": "elsewhere"},
		"allocator": {"type": "new"}, "new": {"deep": [1]}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := playlist.New("p", fives)
	want.Rating.From = "elsewhere"
	wantEqual(t, want, got)
}

func TestDecodeRefusesABadPlaylist(t *testing.T) {
	notANumber := playlist.New("p", fives)
	notANumber.Party.Lean = math.NaN()
	for text, want := range map[string]string{
		"":                          "is empty",
		`{"id": "p"}`:               "teams: is missing",
		string(notANumber.Encode()): `party.lean: is "NaN"`,
		`{"id": "p", "teams": {"size": 1}, "party": {"max_size": 2}}`: "party.max_size: is 2",
	} {
		if _, err := playlist.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
