package backfill_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/mmftest"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func ExampleFill() {
	solo := func(id string, rating float64) *mmf.Ticket {
		return &mmf.Ticket{ID: id, Players: []mmf.Player{{ID: id, Rating: rating, Deviation: 50}}}
	}
	pass := mmf.Pass{
		Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}),
		Tickets:  []*mmf.Ticket{solo("expert", 2100), solo("peer", 1540)},
		Open: []*mmf.OpenMatch{{ID: "running", Sides: []mmf.OpenSide{
			{Name: "team_1", Size: 1, Tickets: []*mmf.Ticket{solo("stayer", 1500)}},
			{Name: "team_2", Size: 1, Wanted: 1},
		}}},
	}
	joins, rest := backfill.Fill(context.Background(), pass, pass.Playlist.Skill.At)
	fmt.Println(joins[0].Anchor.ID, "joins", joins[0].Sides[0].Name, "and", rest[0].ID, "waits")
	// Output: peer joins team_2 and expert waits
}

func run(t *testing.T, function mmf.Function, pass mmf.Pass) []mmf.Proposal {
	t.Helper()
	proposals, err := function.Match(t.Context(), pass)
	if err == nil {
		err = mmftest.Verify(pass, proposals)
	}
	if err != nil {
		t.Fatal(err)
	}
	return proposals
}

func fixturePass(t *testing.T, keys, open, tickets string) mmf.Pass {
	t.Helper()
	pass := fixture.Pass(t, keys, tickets)
	for text := range strings.SplitSeq(open, " | ") {
		pass.Open = append(pass.Open, fixture.Open(t, pass, text))
	}
	return pass
}

// play runs a pass, moves its joiners from the pool to its one open match, and describes that match.
func play(t *testing.T, function mmf.Function, pass *mmf.Pass) string {
	t.Helper()
	open := pass.Open[0]
	for _, join := range run(t, function, *pass) {
		for i, side := range rules.Together(open, join.Sides) {
			open.Sides[i].Wanted -= len(side.Tickets) - len(open.Sides[i].Tickets)
			open.Sides[i].Tickets = side.Tickets
			pass.Tickets = slices.DeleteFunc(pass.Tickets, func(t *mmf.Ticket) bool { return slices.Contains(side.Tickets, t) })
		}
	}
	heads := fmt.Sprintf("%dv%d", rules.Headcount(open.Sides[0]), rules.Headcount(open.Sides[1]))
	if !rules.CanGrow(open) {
		return heads + " done"
	}
	return heads
}

// Each step is some players arriving, or a leave, and then the head counts after a pass.
func TestAMatchThatStartedOneAgainstOneGrowsOnlyEvenly(t *testing.T) {
	const keys = "teams: [{name: red, count: 1, size: 3, min_size: 1}, {name: blue, count: 1, size: 3, min_size: 1}], short_handed: {mode: partial}"
	for _, c := range []struct {
		name, open  string
		maxPossible bool
		steps       []string
	}{
		{"as many as possible", "m: R v B", true, []string{"1 1v1", "1 2v2", "2 3v3 done", "leave 2v3", "2 3v3 done"}},
		{"one for each side", "m: R; wants 1 v B; wants 1", false, []string{"3 2v2 done", "leave 1v2 done"}},
		{"two for each side", "m: R; wants 2 v B; wants 2", false, []string{"3 2v2", "1 3v3 done"}},
		{"one for red", "m: R; wants 1 v B; wants 0", false, []string{"1 1v1 done", "2 1v1 done"}},
	} {
		for name, function := range map[string]mmf.Function{"widening": widening.New(), "fifo": fifo.New()} {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				pass := fixturePass(t, keys, c.open, "")
				open := pass.Open[0]
				for n, step := range c.steps {
					event, want, _ := strings.Cut(step, " ")
					if arrivals, err := strconv.Atoi(event); err == nil {
						pass.Tickets = append(pass.Tickets, fixture.Pass(t, keys, fixture.Many(arrivals, "t"+strconv.Itoa(n)+"-", "")).Tickets...)
					} else if open.Sides[0].Tickets = open.Sides[0].Tickets[1:]; c.maxPossible {
						open.Sides[0].Wanted++
					}
					if got := play(t, function, &pass); got != want {
						t.Fatalf("after step %d the match is %q, want %q", n+1, got, want)
					}
				}
			})
		}
	}
}

func TestWhoJoinsAndWhere(t *testing.T) {
	const duel, twos, fives = "teams: {count: 2, size: 1}", "teams: {count: 2, size: 2}", "teams: {count: 2, size: 5}"
	const likeParties = "teams: {count: 2, size: 3}, party: {max_mismatch: {start: 0, per_second: 0.1}}"
	for _, c := range []struct{ name, keys, open, tickets, want string }{
		{"open matches come first", duel, "m: R", "A 9s; B 5s; C", "m: - v A; B v C"},
		{"a match that cannot be filled blocks no new one", duel, "m: R 2500", "A 9s; B", "A v B"},
		{"the longest open picks first", duel, "new 1s: R | old 9s: S", "A", "old: - v A"},
		{"the longest waiter, not the nearest", duel, "m: R", "A 1s; B 2s 1600", "m: - v B"},
		{"within its own window", duel, "m 1m: R", "A 19s 1700; B 20s 1300", "m: - v B"},
		{"within its own latency ramp", duel, "m eu:0: R", "A 9s eu:100 1410; B 8s na:20; C 5s eu:90 1590", "m: - v C"},
		{"an empty match suits anybody", duel, "m 1h: ", "A 900; B 2400", "m: A v B"},
		{"match_on", duel + ", match_on: [build]", "m build=7: R", "A 9s build=8; B build=7", "m: - v B"},
		{"no way back", duel, "m left=A: R", "A 9s; B", "m: - v B"},
		{"nobody twice", duel, "m: A", "A 9s; B", "m: - v B"},
		{"no_rematch", duel + ", no_rematch: 1m", "m: R met=A", "A 9s; B", "m: - v B"},
		{"the stronger joins the weaker side", twos, "m: R 1550 v S 1450", "A 1450; B 1560", "m: A v B"},
		{"an avoid list comes before evenness", twos, "m: R 1550 avoid=A v S 1450", "A 1450; B 1560", "m: B v A"},
		{"a duo alone would upset the balance", fives, "m: R x3 v S x3", "A x2", ""},
		{"a duo and two solos keep it", fives, "m: R x3 1560 v S x3 1500", "A x2 1500; B 1590; C 1590", "m: A v B C"},
		{"more players come before an older one", fives, "m: R x3 v S x3 1520", "A 9s; B x2; C x2 1540", "m: C v B"},
		{"levelling up, one at a time", fives, "m: R x5 v S x2", "A 1550", "m: - v A"},
		{"a trio does not drop in on solos", likeParties, "m 9s: R; S; T v ", "A x3 1h", ""},
		{"until the match has been open long enough", likeParties, "m 20s: R; S; T v ", "A x3", "m: - v A"},
		{"a trio may answer a trio", likeParties, "m: R x3 v ", "A x3", "m: - v A"},
		{"solos may face a trio sooner than nobody", likeParties, "m: R x3 v ", "A", "m: - v A"},
		{"a join that spoils the match waits", twos, "m: R x2 v S 1450", "A 700 1h", ""},
		{"and lets a younger ticket by", twos, "m: R x2 v S 1450", "A 700 1h; B", "m: - v B"},
		{"until the floor has fallen", twos, "m 2m: R x2 v S 1450", "A 700 1h", "m: - v A"},
		{"a join under the floor is welcome if it helps", twos, "m: R x2 1900 v S 1000", "A 1600", "m: - v A"},
		{"an outcast holds nobody up", "teams: {count: 1, size: 3}", "m: R", "A 9s avoid=B avoid=C; B; C", "m: B C"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fixture.Matches(run(t, widening.New(), fixturePass(t, c.keys, c.open, c.tickets))...); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	if got := fixture.Matches(run(t, fifo.New(), fixturePass(t, duel, "m: R 2500", "A 9s; B"))...); got != "m: - v A" {
		t.Errorf("fifo heeds no skill, and gave %q", got)
	}
}

func TestSeatingSaysWhyASetCannotJoin(t *testing.T) {
	for _, c := range []struct{ open, tickets, want string }{
		{"m: R v S", "", "nobody joins"},
		{"m: R v S", "A", "uneven"},
		{"m: R v S", "A x2", "do not fit"},
		{"m left=A: R v S", "A; B", "that they left"},
		{"m: R v S", "A avoid=R avoid=S; B", "avoid list"},
		{"m eu:0: R v S", "A eu:20; B na:20", "no latency"},
	} {
		pass := fixturePass(t, "teams: {count: 2, size: 2}", c.open, c.tickets)
		if _, err := seating.Join(pass.Playlist, pass.Open[0], pass.Tickets, pass.Now); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q into %q: got %v, want an error with %q", c.tickets, c.open, err, c.want)
		}
	}
}

func TestAPartyThatOutmatchesTheMatchIsIllegal(t *testing.T) {
	for limit, legal := range map[string]bool{"1": false, "2": true} {
		pass := fixturePass(t, "teams: {count: 2, size: 3}, party: {max_mismatch: {start: 0, per_second: 0.1, limit: "+limit+"}}", "m: R; S; T v ", "A x3")
		if _, err := seating.Join(pass.Playlist, pass.Open[0], pass.Tickets, pass.Now); (err == nil) != legal || !legal && !strings.Contains(err.Error(), "none above 2") {
			t.Errorf("with a limit of %s: %v", limit, err)
		}
	}
}

func TestAThousandSeatWorldFillsInOnePass(t *testing.T) {
	grudges := func(rng *rand.Rand, _ int, player *mmf.Player) {
		player.Avoid = []string{"p" + strconv.Itoa(rng.IntN(3000)) + "-0", "p" + strconv.Itoa(rng.IntN(3000)) + "-0"}
	}
	for _, teams := range []playlist.TeamGroup{{Count: 1, Size: 1000}, {Count: 2, Size: 500}, {Count: 250, Size: 4}, {Count: 1000, Size: 1}} {
		for name, shape := range map[string]poolgen.Shape{"solos": {}, "parties": {Parties: []int{4, 3, 1, 2}}, "grudges": {Parties: []int{4, 3, 1, 2}, Edit: grudges}} {
			t.Run(fmt.Sprintf("%dx%d/%s", teams.Count, teams.Size, name), func(t *testing.T) {
				shape.Name, shape.Teams = "world", teams
				pass, founders := shape.Pass(6000, 1), 1
				pass.Open = shape.Open(1, 1, func(*rand.Rand) int {
					empty := teams.Size - founders
					founders = 0
					return empty
				})
				pass.Open[0].Sides[0].Tickets[0].Players[0].Rating = 1500
				if teams.Size == 1 {
					pass.Playlist.Quality = playlist.Ramp{} // too few solos are so close that the best and the worst make an even match
				}
				joins, _ := backfill.Fill(t.Context(), pass, pass.Playlist.Skill.At)
				if err := mmftest.Verify(pass, joins); err != nil || len(joins) != 1 {
					t.Fatalf("%d joins, and %v", len(joins), err)
				}
				got := outcomeOf(pass, joins[0])
				if got.players != 999 || teams.Count == 2 && got.gap > 1 {
					t.Errorf("%d players joined, and the sides are %.1f apart", got.players, got.gap)
				}
				if _, err := seating.Join(pass.Playlist, pass.Open[0], got.tickets, pass.Now); err != nil {
					t.Errorf("the same players cannot be seated as a bare set: %v", err)
				}
			})
		}
	}
}

func TestExplainKnowsOfOpenMatches(t *testing.T) {
	for _, c := range []struct{ open, tickets, want string }{
		{"m: R", "A", "matches_now  0s"},
		{"m: R 1700", "A 1m", "matches_later quality 20.421s"},
		{"m 1m: R 1700", "A", "matches_later skill 20s"},
		{"m eu:0: R", "A eu:100", "matches_later latency 10s"},
		{"m left=A: R", "A", "never_matches too_few_players 0s"},
		{"m: R", "A; B 5s", "never_matches too_few_players 0s"},
		{"m: R 1700", "A; B 1900 5s", "never_matches skill 0s"}, // B's window reaches the seat first
	} {
		e, err := widening.Explain(t.Context(), fixturePass(t, "teams: {count: 2, size: 1}", c.open, c.tickets), "A")
		if got := fmt.Sprint(e.Outlook, " ", e.Blocker, " ", e.MatchIn); err != nil || got != c.want {
			t.Errorf("%q beside %q: got %q and %v, want %q", c.tickets, c.open, got, err, c.want)
		}
	}
}

func TestHalfTheTimeIsLeftForNewMatches(t *testing.T) {
	pass := fixturePass(t, "teams: {count: 2, size: 1}", "m: R", "A")
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		joins, rest := backfill.Fill(ctx, pass, func(time.Duration) float64 {
			time.Sleep(600 * time.Millisecond) // on the bubble's own clock
			return 100
		})
		if len(joins) != 0 || len(rest) != 1 || ctx.Err() != nil {
			t.Errorf("%d joins, %d tickets left, and the pass's context says %v", len(joins), len(rest), ctx.Err())
		}
	})
}
