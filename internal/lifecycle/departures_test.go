package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

const guildSize = 50

// world is a match that one guild stays in while others pass through.
type world struct {
	*sim
	id string
}

func newWorld(t *testing.T) world {
	t.Helper()
	w := world{sim: newSim(t, 1)}
	w.configure(`playlists: [{id: world, teams: {count: 1, size: 100, min_size: 1}, short_handed: {mode: partial, after: 0s},
  accept: {timeout: 0s}, backfill: auto}]`)
	w.id = w.enter(0)
	return w
}

func member(guild, n int) string { return fmt.Sprintf("guild%d/%d", guild, n) }

// enter queues a guild, and returns the match that it is sent to.
func (w world) enter(guild int) string {
	players := make([]*lineupv1.Player, guildSize)
	for n := range players {
		players[n] = &lineupv1.Player{Id: member(guild, n)}
	}
	search := w.search(w.newID("ticket"), players, []string{"world"})
	search.Payload = "a loadout"
	if err := w.do(refusable(func(w *lifecycle.World) (*record.Ticket, error) { return w.Queue(search) })); err != nil {
		w.t.Fatal(err)
	}
	w.work(w.allocateAtOnce)
	for _, proposal := range w.fetch(w.config.Playlists[0]) {
		w.claim(proposal)
	}
	w.work(w.allocateAtOnce)
	return w.ticket(search.TicketID).MatchId
}

func (w world) leave(guild, members int) {
	w.apply(func(step *lifecycle.World) {
		for n := range members {
			_, _ = step.Leave(w.id, member(guild, n), true) // It is refused until the match is loaded.
		}
	})
	w.work(w.allocateAtOnce)
}

func (w world) passThrough(first, last int) {
	for guild := first; guild <= last; guild++ {
		if sentTo := w.enter(guild); sentTo != w.id {
			w.t.Fatalf("guild %d was sent to match %q, not %q", guild, sentTo, w.id)
		}
		w.leave(guild, guildSize)
	}
}

// judge holds a result that names only some of the first guild against the match.
func (w world) judge() (*lineupv1.MatchFacts, error) {
	return lifecycle.CheckResult(w.match(w.id), &lineupv1.RateResultRequest{
		Playlist: "world", Sides: []*lineupv1.ResultSide{{Place: 1, Players: []*lineupv1.ResultPlayer{{Id: member(0, 1)}}}},
	})
}

func TestAMatchThatPlayersPassThroughStopsGrowingAndStillTakesAResult(t *testing.T) {
	if testing.Short() {
		t.Skip("passes many players through a match")
	}
	w := newWorld(t)
	w.leave(0, 1)
	w.passThrough(1, 19)
	if facts, err := w.judge(); err != nil || facts.UnratedReason != "" || len(facts.Absentees) != guildSize-1 {
		t.Errorf("with 1,000 players, a result that leaves most out got %v, %v", facts, err)
	}
	w.enter(20)
	if facts, err := w.judge(); err != nil || facts.UnratedReason != "TOO_MANY_PLAYERS" {
		t.Errorf("with more players than a result may name, it got %v, %v", facts, err)
	}
	w.leave(20, guildSize)
	w.passThrough(21, 23)

	m := w.match(w.id)
	departed := lifecycle.OpenMatch(m).Departed
	if len(departed) != 951 || len(m.Payloads) != 20 || len(m.Events) != 600 {
		t.Errorf("it keeps %d leavers, %d payloads and %d events, want 951, 20 and 600", len(departed), len(m.Payloads), len(m.Events))
	}
	for id, kept := range map[string]bool{member(0, 0): true, member(4, 49): false, member(5, 0): true, member(23, 49): true} {
		if slices.Contains(departed, id) != kept {
			t.Errorf("%s is remembered: %t, want %t", id, !kept, kept)
		}
	}
	if facts, err := w.judge(); err != nil || facts.UnratedReason != "TOO_MANY_PLAYERS" {
		t.Errorf("once it has forgotten players, a result got %v, %v", facts, err)
	}
}
