package report

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/internal/sim/page"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	tight = "skill: {start: 5, per_second: 1}"
	// With these, nearly all tickets time out, or all of them.
	rare  = "timeout: 5s, skill: {start: 2, per_second: 0}"
	never = "timeout: 5s, skill: {start: 0, per_second: 0}"
)

func arrivals(t *testing.T, population string, duration time.Duration) traffic.Traffic {
	t.Helper()
	players, err := traffic.ReadPopulation("players.yaml", strings.NewReader(population), &playlist.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return traffic.Traffic{Population: players, Rate: 1, Duration: duration, Seed: 1}
}

// duel runs a playlist of one against one that has these keys as well.
func duel(t *testing.T, on traffic.Traffic, name, keys string) Run {
	t.Helper()
	p, err := playlist.Decode([]byte("{id: duel, teams: {count: 2, size: 1}, " + keys + "}"))
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(t.Context(), sim.Scenario{
		Queue: sim.Queue{Playlist: p, Function: widening.New()}, Traffic: on, Interval: time.Second,
		Evaluate: func(proposals []mmf.Proposal) (all []int) {
			for i := range proposals {
				all = append(all, i)
			}
			return all
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return Run{Name: name, Playlist: p.ID, Settings: p, Result: result}
}

// pageOf compares playlists that are named a, b and so on.
func pageOf(t *testing.T, on traffic.Traffic, keys ...string) *page.Page {
	t.Helper()
	var runs []Run
	for i, own := range keys {
		runs = append(runs, duel(t, on, string(rune('a'+i)), own))
	}
	return Page(on, time.Second, runs)
}

func section(t *testing.T, p *page.Page, heading string) page.Section {
	t.Helper()
	i := slices.IndexFunc(p.Sections, func(s page.Section) bool { return s.Heading == heading })
	if i < 0 {
		t.Fatalf("there is no section %q", heading)
	}
	return p.Sections[i]
}

func TestTheVerdictSaysWhichIsBetterAtWhatAndWhoPays(t *testing.T) {
	const far = "regions: [{id: near, share: 9, latency: {eu: 20}}, {id: far, share: 1, latency: {eu: 100}}]"
	for name, c := range map[string]struct {
		population string
		duration   time.Duration
		keys, want []string
	}{
		"one run":       {"{}", time.Minute, []string{""}, nil},
		"a trade":       {"{}", 3 * time.Hour, []string{"", tight}, []string{"Against a, b has closer matches", "but longer waits", "Those who clearly pay more than the average, with longer waits, are players rated", "under 1000"}},
		"the other way": {"{}", time.Hour, []string{tight, ""}, []string{"Against a, b has shorter waits", "but wider matches"}},
		"a region":      {far, time.Hour, []string{"", "latency: {start: 40}"}, []string{"longer waits", "players in far (mean wait"}},
		"the same":      {"{}", time.Hour, []string{"", "description: other"}, []string{"b and a do not clearly differ in mean wait, p95 wait, mean spread"}},
		"too short":     {"{}", 20 * time.Second, []string{"", tight}, []string{"too short to tell b from a"}},
		"no match":      {"{}", 10 * time.Minute, []string{never, ""}, []string{"a made no match, and b did."}},
		"three":         {"{}", time.Hour, []string{"", tight, "skill: {start: 1e6}, quality: {start: 0}"}, []string{"b has the best mean spread", "c has the best mean wait", "Against a, b", "Against a, c"}},
		"a tie at best": {"{}", time.Hour, []string{"", "", ""}, []string{"No run is clearly better than all the others"}},
	} {
		got := strings.Join(pageOf(t, arrivals(t, c.population, c.duration), c.keys...).Verdict, "\n")
		if (got == "") != (c.want == nil) || strings.Contains(got, "players in near") || slices.ContainsFunc(c.want, func(want string) bool { return !strings.Contains(got, want) }) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// One playlist on two seeds differs by chance alone, and by more than on the same arrivals.
func TestTheVerdictClaimsNoDifferenceThatIsChance(t *testing.T) {
	pairs := 100
	if testing.Short() {
		pairs = 10
	}
	var claims []string
	for i := range pairs {
		on := arrivals(t, "patience: {median: 30s}", []time.Duration{5 * time.Minute, 30 * time.Minute}[i%2])
		on.Seed = uint64(2 * i)
		a := duel(t, on, "a", "")
		on.Seed++
		if got := verdict([]Run{a, duel(t, on, "b", "")}, on.Duration)[0]; strings.Contains(got, "against") {
			claims = append(claims, got)
		}
	}
	t.Logf("%d claims in %d pairs", len(claims), pairs)
	if len(claims) > max(pairs/25, 1) {
		t.Errorf("of %d verdicts, these claim a difference: %q", pairs, claims)
	}
}

func TestTheKeysThatDifferAndTheRampsAreShown(t *testing.T) {
	p := pageOf(t, arrivals(t, "{}", 5*time.Minute), "skill: {start: 10, per_second: 10, limit: 30}", "skill: {start: 20, per_second: 10, limit: 30}, maps: [dust]")
	want := [][]string{{"maps", "a", "–"}, {"", "b", `["dust"]`}, {"skill.start", "a", "10"}, {"", "b", "20"}}
	if diff := cmp.Diff(want, section(t, p, "What differs").Tables[0].Rows); diff != "" {
		t.Error(diff)
	}
	line := section(t, p, "Ramps").Charts[0].Series[0].Points
	if diff := cmp.Diff([]page.Point{{Y: 10}, {X: 2, Y: 30}, {X: line[2].X, Y: 30}}, line); diff != "" {
		t.Error(diff)
	}
}

func TestWaitsThatEndTogetherAreAStep(t *testing.T) {
	chart := section(t, pageOf(t, arrivals(t, "{}", time.Hour), rare, never), "Distributions").Charts[0]
	for _, s := range chart.Series {
		foot, top := s.Points[len(s.Points)-2], s.Points[len(s.Points)-1]
		if foot.X != 5 || foot.Y > 10 || top != (page.Point{X: 5, Y: 99}) || chart.X.Max <= 5 {
			t.Errorf("%s ends with %v and %v, on an axis to %v", s.Name, foot, top, chart.X.Max)
		}
	}
	placed := placedByGames(Run{Result: &sim.Result{Smurfs: &sim.Placement{Players: 4, Games: []float64{3, 3, 9}}}})
	if diff := cmp.Diff([]page.Point{{}, {X: 3}, {X: 3, Y: 50}, {X: 9, Y: 50}, {X: 9, Y: 75}}, placed); diff != "" {
		t.Error(diff)
	}
}

func TestEveryChartKeepsItsLegendWhenARunMakesNoMatch(t *testing.T) {
	var html strings.Builder
	if err := pageOf(t, arrivals(t, "{}", 10*time.Minute), rare, never).WriteHTML(&html); err != nil {
		t.Fatal(err)
	}
	for _, figure := range strings.Split(html.String(), "<figcaption>")[1:] {
		title, _, _ := strings.Cut(figure, "<")
		if title != "Arrivals" && (!strings.Contains(figure, "</i><span>a<") || !strings.Contains(figure, "</i><span>b")) {
			t.Errorf("%s does not name both runs", title)
		}
	}
	if !strings.Contains(html.String(), "</i><span>b (nothing to measure)") {
		t.Error("no legend says why b has no line")
	}
}

func TestNoTableHasAHeadingTwice(t *testing.T) {
	on := arrivals(t, "returning: {players: 50, game: 10s, smurfs: {players: 4}}", 5*time.Minute)
	for _, keys := range [][]string{{""}, {"", tight}, {"", tight, "skill: {target_wait: 20s}"}} {
		for _, s := range pageOf(t, on, keys...).Sections {
			for _, table := range s.Tables {
				if distinct := slices.Compact(slices.Sorted(slices.Values(table.Header))); len(distinct) < len(table.Header) || slices.Contains(distinct, "p95") {
					t.Errorf("%s has the headings %q", s.Heading, table.Header)
				}
			}
		}
	}
}

func TestARunsNameStaysText(t *testing.T) {
	on := arrivals(t, "{}", 10*time.Minute)
	p := Page(on, time.Second, []Run{duel(t, on, "<img src=x>%d\x1b[2J", ""), duel(t, on, "\u202eb/<img>", tight)})
	var html, text strings.Builder
	if err := errors.Join(p.WriteHTML(&html), p.WriteText(&text)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(html.String(), "<img") || strings.ContainsAny(html.String()+text.String(), "\x1b\u202e") || !strings.Contains(p.Verdict[0], `<img src=x>%d\x1b[2J`) {
		t.Errorf("got %s", text.String())
	}
}
