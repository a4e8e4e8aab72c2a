package playlist_test

import (
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

func withRatings(blocks ...string) (text string) {
	for i, block := range blocks {
		text += "\n- {id: " + string(rune('a'+i)) + ", teams: {count: 2, size: 1}, rating: {" + block + "}}"
	}
	return "playlists:" + text
}

func TestTiersAreReadAndShared(t *testing.T) {
	config := mustParse(t, withRatings("shares: b", "tau: 1, tiers: [{name: Bronze}, {name: Silver, from: 1100}, {name: Master, from: 1800, top: 500}, {name: Champion, top: 10}]"))
	want := playlist.New("b").Rating
	want.Tau, want.Ladder = 1, &playlist.Ladder{Margin: 25, Tiers: []playlist.Tier{
		{Name: "Bronze"}, {Name: "Silver", From: 1100}, {Name: "Master", From: 1800, Top: 500}, {Name: "Champion", From: 1800, Top: 10},
	}}
	wantEqual(t, want, config.Playlist("b").Rating)
	want.Shares = "b"
	wantEqual(t, want, config.Playlist("a").Rating)
	wantEqual(t, 0, mustParse(t, withRatings("tier_margin: 0, tiers: [{name: a}, {name: b, from: 1}]")).Playlists[0].Rating.Ladder.Margin)
}

func TestAFaultInTiersOrSharingIsOneFault(t *testing.T) {
	for want, text := range map[string]string{
		"tiers: needs at least two":                    withRatings("tiers: []"),
		"tiers: is":                                    withRatings("tiers: Bronze"),
		"tiers[0].name: is missing":                    withRatings("tiers: [{from: 1}, {name: b, from: 2}]"),
		"tiers[1].name: \"a\" is a duplicate":          withRatings("tiers: [{name: a}, {name: a, from: 2}]"),
		"tiers[1].from: is missing":                    withRatings("tiers: [{name: a}, {name: b}]"),
		"tiers[1].from: is \"high\"":                   withRatings("tiers: [{name: a}, {name: b, from: high}]"),
		"tiers[2].from: is 900; it must be above that": withRatings("tiers: [{name: a}, {name: b, from: 1000}, {name: c, from: 900}]"),
		"tiers[0].top: cannot be given":                withRatings("tiers: [{name: a, top: 5}, {name: b, from: 1}]"),
		"tiers[1].top: is":                             withRatings("tiers: [{name: a}, {name: b, top: 5000}]"),
		"tiers[2].top: must be given":                  withRatings("tiers: [{name: a}, {name: b, top: 5}, {name: c, from: 9}]"),
		"tier_margin: needs rating.tiers":              withRatings("tier_margin: 10"),
		"shares: names this playlist itself":           withRatings("shares: a"),
		"shares: unknown playlist":                     withRatings("shares: z"),
		"shares: cannot be given with from":            withRatings("shares: b, from: b", ""),
		"shares: \"b\" takes its ratings from \"c\"":   withRatings("shares: b", "shares: c", ""),
		"from: \"b\" takes its ratings from \"c\"":     withRatings("from: b", "shares: c", ""),
	} {
		if faults := faultsOf(t, text); len(faults) != 1 || !strings.Contains(faults[0], "rating."+want) {
			t.Errorf("%s\ngives %q, want %s", text, faults, want)
		}
	}
}

func TestTiersAndSettingsThatCannotApplyGetAWarning(t *testing.T) {
	const tiers = "tiers: [{name: a}, {name: b, from: 1}]"
	for block, want := range map[string]string{"shares: b, ranked: false": "ranked", "from: b, " + tiers: "tiers", "ranked: false, " + tiers: "tiers"} {
		if warnings := warningsOf(t, withRatings(block, "")); len(warnings) != 1 || !strings.Contains(warnings[0], "rating."+want+": has no effect") {
			t.Errorf("%s gives %q", block, warnings)
		}
	}
}
