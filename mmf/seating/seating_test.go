package seating_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/seating"
)

func ExampleArrange() {
	var tickets []*mmf.Ticket
	for _, rating := range []float64{1300, 1400, 1600, 1720} {
		id := fmt.Sprint(rating)
		tickets = append(tickets, &mmf.Ticket{ID: id, Players: []mmf.Player{{ID: id, Rating: rating, Deviation: 80}}})
	}
	proposal, _ := seating.Arrange(playlist.New("twos", playlist.TeamGroup{Count: 2, Size: 2}), tickets, time.Now())
	for _, side := range proposal.Sides {
		fmt.Println(side.Name, side.Tickets[0].ID, side.Tickets[1].ID)
	}
	fmt.Printf("quality %.2f\n", proposal.Quality)
	// Output:
	// team_1 1300 1720
	// team_2 1400 1600
	// quality 0.97
}

func TestArrange(t *testing.T) {
	const duel, twos = "teams: {count: 2, size: 1}", "teams: {count: 2, size: 2}"
	for _, c := range []struct{ playlist, tickets, want string }{
		{duel, "A 100; B 3000 1s", "B v A"},
		{duel, "A 1s eu:10 na:60; B eu:170 na:70", "A v B @na"},
		{twos, "A 1000 avoid=D; B 1400; C 1600; D 2000", "A C v B D"},
		{twos + ", party: {max_mismatch: {start: 0, per_second: 0.1, limit: 1}}", "A x2; B; C", "A v B C"},
		{"teams: {count: 2, size: 2, min_size: 1}, short_handed: {mode: bots, after: 5s}", "A 5s; B", "A +1 v B +1"},

		{duel, "", "no players"},
		{duel, "A; B; C", "2 seats, and its players number 3"},
		{duel, "A", "2 seats, and its players number 1"},
		{duel, "A; A", "twice"},
		{duel, "A eu:20; B na:20", "no region that all"},
		{duel, "A eu:20; B eu:200", "the limit is 180 ms"},
		{"teams: {count: 2, size: 3}", "A x2; B x2; C x2", "parties of these sizes"},
		{twos + ", party: {max_mismatch: 0}", "A x2; B; C", "largest party"},
		{duel + ", no_rematch: 1m", "A met=B; B", "have met within the last 1m"},
		{"teams: {count: 2, size: 2, min_size: 1}, short_handed: {mode: bots, after: 5s}", "A 4s; B", "has waited 5s yet"},
	} {
		pass := fixture.Pass(t, c.playlist, c.tickets)
		proposal, err := seating.Arrange(pass.Playlist, pass.Tickets, pass.Now)
		if got := fixture.Matches(proposal); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q and %v, want %q", c.tickets, got, err, c.want)
		}
	}
}

// Each pool is made by cutting full teams into parties, so a seating exists however awkward their sizes are.
func TestArrangeSeatsWhateverCanBeSeated(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		count, size := 2+rng.IntN(24), 3+rng.IntN(10)
		var tickets []string
		for range count {
			for room := size; room > 0; {
				party := min(room, 2+rng.IntN(size/2+1))
				tickets, room = append(tickets, fmt.Sprintf("t%d_ x%d %d", len(tickets), party, 1200+rng.IntN(600))), room-party
			}
		}
		pass := fixture.Pass(t, fmt.Sprintf("teams: {count: %d, size: %d}", count, size), strings.Join(tickets, ";"))
		proposal, err := seating.Arrange(pass.Playlist, pass.Tickets, pass.Now)
		if err != nil {
			t.Fatalf("%d teams of %d from %v: %v", count, size, tickets, err)
		}
		if quality := seating.Quality(pass.Playlist, proposal.Sides); math.Abs(quality-proposal.Quality) > 1e-9 {
			t.Fatalf("the proposal's quality is %g, and its sides' is %g", proposal.Quality, quality)
		}
	}
}

func TestLargeMatchesAreEven(t *testing.T) {
	for _, teams := range []playlist.TeamGroup{{Count: 2, Size: 20}, {Count: 4, Size: 10}, {Count: 10, Size: 6}} {
		pass := poolgen.Shape{Teams: teams}.Pass(teams.Count*teams.Size, 1)
		if proposal, err := seating.Arrange(pass.Playlist, pass.Tickets, pass.Now); err != nil || proposal.Quality < 0.97 {
			t.Errorf("%+v: the quality is %g, with error %v", teams, proposal.Quality, err)
		}
	}
}

func TestLargePartiesAreSpreadOverTheSides(t *testing.T) {
	pass := fixture.Pass(t, "teams: {count: 2, size: 20}", fixture.Many(4, "stack", "x5")+fixture.Many(20, "solo", ""))
	proposal, err := seating.Arrange(pass.Playlist, pass.Tickets, pass.Now)
	if err != nil || slices.ContainsFunc(proposal.Sides, func(side mmf.Side) bool { return len(side.Tickets) != 12 }) {
		t.Errorf("got %q and %v, want two stacks a side", fixture.Matches(proposal), err)
	}
}
