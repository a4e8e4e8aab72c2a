package widening_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	duel    = "teams: {count: 2, size: 1}"
	twos    = "teams: {count: 2, size: 2}"
	threes  = "teams: {count: 2, size: 3}"
	fives   = "teams: {count: 2, size: 5}"
	partial = ", short_handed: {mode: partial, after: 0s}"
)

func TestScenarios(t *testing.T) {
	const (
		twoToThree = "teams: {count: 2, size: 3, min_size: 2}" + partial
		bots       = "teams: {count: 2, size: 5, min_size: 1}, short_handed: {mode: bots, after: 20s, max_imbalance: 1}"
	)
	for _, c := range []struct{ name, playlist, tickets, want string }{
		{"an equal arrives ten minutes later", duel, "A 10m; B", "A v B"},
		{"an empty pool", duel, "", ""},
		{"nobody can match", duel, "A 1000; B 2000", ""},
		{"the longer waiter gets the one who suits both", duel, "A 1400 1s; C 1600 2s; B 1500", "C v B"},
		{"the older wins a tie in distance", duel, "A 9s; B 1510 1s; C 1490 2s; D 1490 3s", "A v D; C v B"},
		{"the id breaks a tie in age", duel, "a-long-prefix-3; a-long-prefix-2; a-long-prefix-1", "a-long-prefix-1 v a-long-prefix-2"},
		{"a window grows until it reaches somebody", duel, "A 100 1h; B 3000", "A v B"},
		{"a limit caps it", duel + ", skill: {limit: 400}", "A 100 1h; B 3000", ""},
		{"mutual needs both windows", duel + ", skill: {policy: mutual}", "A 1m; B 1650", ""},
		{"mutual passes over a nearer ticket whose window is too narrow", duel + ", skill: {policy: mutual}", "A 1m; B 1650; C 1700 30s", "A v C"},

		{"parties of 3 and 2 for a match of 4", "teams: {size: 4, min_size: 4}" + partial, "A x3; B x2", ""},
		{"a party is never split", "teams: {size: 4, min_size: 1}" + partial, "A x3 1s; B x2", "A; B"},
		{"an oversized party is left alone", threes + ", party: {max_size: 2}", "A x3; B x3", ""},
		{"strong friends wait for the floor", twos + ", skill: {start: 1000}", "A x2 2000 1s; B 1400; C 1400", ""},
		{"strong friends share a side", twos, "A x2 2000 150s; B 1400; C 1400", "A v B C"},
		{"duos that cannot make fives are passed by", fives, "A x2 9s; B x2 1495; C x2 1490; D x2 1490; E x2 1490; F x3 1550; G x3 1540", "A G v B F"},
		{"like parties", threes + ", party: {max_mismatch: 0}", "A x3 1s; B; C; D; E x3 1550", "A v E"},
		{"any parties, in time", threes + ", party: {max_mismatch: {start: 0, per_second: 0.1, limit: 2}}", "A x3 20s; B; C; D", "A v B C D"},

		{"one player is a match", "teams: {size: 1}", "A", "A"},
		{"one player is the smallest match", "teams: {size: 100, min_size: 1}" + partial, "A", "A"},
		{"a trio gets its three solos", twoToThree, "T x3 1m; D x2 1400; A 3s; B 2s; C 1s", "T v A B C"},
		{"a trio takes a duo and a solo", twoToThree, "T x3 1m; D x2; A", "T v A D"},
		{"three duos never make a 3v3", twoToThree, "A x2 2s; B x2 1s; C x2", "A v B"},
		{"no bots before their time", bots, "A 19s; B 1490; C 1510", ""},
		{"bots at their time", bots, "A 20s; B 1490; C 1510", "A +4 v B C +3"},
		{"whole teams of bots", "teams: {count: 3, size: 1, min_count: 2}, short_handed: {mode: bots, after: 0s}", "A 1s; B", "A v B v +1"},
		{"wait never starts short", "teams: {count: 2, size: 2, min_size: 1}", "A 1h; B 1h", ""},
		{
			"even head counts before even strength", "teams: {count: 2, size: 5, min_size: 1}, short_handed: {mode: partial, after: 0s, max_imbalance: 4}",
			"A 1s; B 1480; C 1490; D 1530", "A C v B D",
		},
		{"one against four", "teams: [{name: monster, size: 1}, {name: hunters, size: 4}]", "A 1s 1450; B 1520; C 1500; D 1510; E 1520", "C v A B D E"},

		{"the nearest region first", duel, "A 1s eu:20 na:60; B 1501 na:20; C 1590 eu:70", "A v C @eu"},
		{"each within their own ceiling", duel, "A 1m eu:150; B eu:150", ""},
		{"a full match afar before a short one near", "teams: {size: 3, min_size: 2}" + partial, "A 1s eu:20 na:60; B eu:20; C na:20; D na:20", "A C D @na"},
		{"no latencies meet no latencies", duel, "A 2s; B 1s eu:20; C 1550", "A v C"},
		{"a missing attribute is a value", duel + ", match_on: [build]", "A 3s; B 2s build=7; C 1s build=8; D 1550; E 1550 build=7", "A v D; B v E"},

		{"no rematch", duel + ", no_rematch: 1m", "A 2s met=B; B 1s; C 1550", "A v C"},
		{"a rematch once the time is up", duel + ", no_rematch: 10s", "A 2s met=B; B 1s met=A; C 1550", "A v B"},
		{"old opponents may be team-mates", twos + ", no_rematch: 1m", "A 1s met=B; B; C 1510; D 1510", "A B v C D"},
		{"avoid", threes, "A 1s 1450 avoid=B; B 1550; C 1540; D 1460; E 1500; F 1501", "A C F v B D E"},
		{"avoid never applies inside a party", twos, "A x2 1s avoid=A2; B x2", "A v B"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fixture.Matches(run(t, fixture.Pass(t, c.playlist, c.tickets))...); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAShortStartTakesTheLargestMatchOnTheFewestTeams(t *testing.T) {
	const squads = "teams: {count: 25, size: 4, min_count: 5, min_size: 1}, short_handed: {mode: bots, after: 0s, max_imbalance: "
	for _, c := range []struct {
		playlist, tickets string
		want              []int
	}{
		{"teams: {size: 25, min_size: 6}" + partial, fixture.Many(25, "s", ""), []int{25}},
		{"teams: {size: 25, min_size: 6}" + partial, fixture.Many(19, "s", ""), []int{19}},
		{"teams: {count: 2, size: 5, min_size: 2}" + partial, "D x2" + fixture.Many(8, "s", ""), []int{5, 5}},
		{"teams: {count: 25, size: 4, min_count: 10}" + partial, fixture.Many(11, "t", "x3") + fixture.Many(13, "s", ""), slices.Repeat([]int{4}, 11)},
		{squads + "3}", fixture.Many(23, "s", ""), []int{3, 4, 4, 4, 4, 4}},
		{squads + "3}", fixture.Many(21, "s", ""), []int{3, 3, 3, 4, 4, 4}},
		{squads + "3}", fixture.Many(10, "s", ""), []int{2, 2, 2, 2, 2}},
		{squads + "3}", fixture.Many(11, "d", "x2"), []int{2, 4, 4, 4, 4, 4}},
		{squads + "3}", fixture.Many(8, "t", "x3"), slices.Repeat([]int{3}, 8)},
		{squads + "1}", fixture.Many(11, "d", "x2"), slices.Repeat([]int{2}, 11)},
		{squads + "0}", fixture.Many(23, "s", ""), slices.Repeat([]int{1}, 23)},
	} {
		proposals := run(t, fixture.Pass(t, c.playlist, c.tickets))
		if len(proposals) != 1 || !slices.Equal(headCounts(proposals[0].Sides), c.want) {
			t.Errorf("%s: got %q, want one match of %v", c.playlist, fixture.Matches(proposals...), c.want)
		}
	}
}

func TestTheNextPassUsesAChangedWindow(t *testing.T) {
	pass := poolgen.Named("duel").Pass(100, 1)
	pass.Playlist.Skill.Ramp = playlist.Ramp{Start: 0.01, Limit: 0.01}
	narrow := matchedShare(pass, run(t, pass))
	pass.Playlist.Skill.Ramp, pass.Playlist.Quality = playlist.Ramp{Start: 5000, Limit: 5000}, playlist.Ramp{}
	if wide := matchedShare(pass, run(t, pass)); narrow > 0.1 || wide != 1 {
		t.Errorf("matched %g with a narrow window and %g with a wide one", narrow, wide)
	}
}

func TestRecentOpponentsShareASquad(t *testing.T) {
	var tickets string
	for pair := range strings.FieldsSeq("a b c d e f g h i j") {
		tickets += ";" + pair + "_1 1490 1s met=" + pair + "_2;" + pair + "_2 1510"
	}
	pass := fixture.Pass(t, "teams: {count: 25, size: 4}, no_rematch: 1m", tickets+fixture.Many(20, "t", "x3")+fixture.Many(20, "s", ""))
	if got := matchedShare(pass, run(t, pass)); got != 1 {
		t.Errorf("matched %g of the tickets, want all", got)
	}
}

func TestAnAnchorLooksPastACrowdThatWillNotDo(t *testing.T) {
	for name, pass := range map[string]mmf.Pass{
		"avoided":        fixture.Pass(t, twos, "A 1m; Z 1700"+fixture.Many(500, "s", "avoid=A")),
		"met":            fixture.Pass(t, duel+", no_rematch: 1m", "A 1m; Z 1700"+fixture.Many(500, "s", "met=A")),
		"narrow windows": fixture.Pass(t, duel+", skill: {policy: mutual}", "A 1m; Z 1700 50s"+fixture.Many(500, "s", "1650")),
		"wrong sizes":    fixture.Pass(t, fives, "A x3 1m; Z x3 1700"+fixture.Many(500, "d", "x2")),
		"two outcasts":   fixture.Pass(t, threes, "A 1m; P avoid=A; Q avoid=A avoid=P; Z 1501 1s"+fixture.Many(500, "s", "1502 avoid=P avoid=Q")),
	} {
		proposals := run(t, pass)
		if len(proposals) == 0 || proposals[0].Anchor.ID != "A" || !strings.Contains(fixture.Matches(proposals[0]), "Z") {
			t.Errorf("%s: the first match is %q, want A's with Z", name, fixture.Matches(proposals[:min(len(proposals), 1)]...))
		}
	}
}

// Nobody in the crowd will play the anchor, or can play anybody else, and hopeless older tickets use up the reserve.
func TestABoundedSearchStarvesNobody(t *testing.T) {
	pass := fixture.Pass(t, duel+", skill: {start: 1, per_second: 0.01, policy: mutual}",
		"A 1000 100h; Z 1600 100h"+fixture.Many(40, "old", "200h")+fixture.Many(1500, "s", ""))
	for n, ticket := range pass.Tickets[2:] {
		if ticket.Players[0].Rating = 1100 + float64(n)/4; n < 40 {
			ticket.Players[0].Rating = 2000
		}
	}
	pass.Playlist.Skill.Start, pass.Playlist.Quality, pass.Playlist.NoRematch = 0, playlist.Ramp{}, 1000*time.Hour
	for _, old := range pass.Tickets[2:42] {
		for _, other := range pass.Tickets[:42] {
			old.Players[0].Opponents = append(old.Players[0].Opponents, mmf.Opponent{ID: other.ID, MetAt: pass.Now})
		}
	}
	passes := 1
	for ; fixture.Matches(run(t, pass)...) == ""; passes++ {
		if pass.Now = pass.Now.Add(time.Millisecond); passes == 200 {
			t.Fatal("A and Z are still waiting after 200 passes")
		}
	}
	if passes == 1 {
		t.Error("the first pass found the match, so this pool no longer tests the lots")
	}
}

func TestADeadlineEndsAnExhaustiveSearch(t *testing.T) {
	pass := poolgen.Named("perfect-squads").Pass(15, 1)
	pass.Playlist.Teams = []playlist.TeamGroup{{Name: "team", Count: 3, Size: 5, MinCount: 3, MinSize: 1}}
	pass.Playlist.ShortHanded, pass.Playlist.Skill.Start = playlist.ShortHanded{Mode: playlist.Partial, MaxImbalance: 2}, 5000
	ctx := countdown{context.Background(), new(3)}
	if _, err := widening.New().Match(ctx, pass); err != nil {
		t.Fatal(err)
	}
	// Left to run, the search would ask hundreds of times.
	if asked := 3 - *ctx.left; asked < 4 || asked > 10 {
		t.Errorf("the context was asked %d times, want it to end the search on the fourth or soon after", asked)
	}
}
