package windows_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/windows"
	"github.com/lineup-mm/lineup/internal/windows/record"
	"github.com/lineup-mm/lineup/mmf"
)

const (
	target = 45 * time.Second
	fives  = "teams: {count: 2, size: 5}, skill: {target_wait: 45s}"
)

// queue feeds a model by hand.
type queue struct {
	*playlist.Playlist
	model  *record.Model
	now    time.Time
	random *rand.Rand
}

func newQueue(t *testing.T, keys string) *queue {
	t.Helper()
	p, err := playlist.Decode([]byte("{id: p, " + keys + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return &queue{p, &record.Model{}, time.Unix(1e9, 0), rand.New(rand.NewPCG(1, 2))}
}

func (q *queue) ticket(rating float64) *mmf.Ticket {
	return &mmf.Ticket{QueuedAt: q.now, Players: []mmf.Player{{Rating: rating, Latency: []mmf.Ping{{Region: "eu", Millis: 20}}}}}
}

// spell is some time in which so many tickets come a second to eu, evenly from 1000 to 2000.
type spell struct {
	lasts      time.Duration
	rate, late float64
	windows.Obstacles
	change   func(*mmf.Ticket)
	settings uint64
}

func (q *queue) live(s spell) {
	step, owed := windows.Interval(q.Playlist), 0.0
	for end := q.now.Add(s.lasts); q.now.Before(end); {
		seen := windows.Observation{Now: q.now.Add(step), Obstacles: s.Obstacles, Settings: s.settings}
		for owed += s.rate * step.Seconds(); owed >= 1; owed-- {
			t := q.ticket(1000 + 1000*q.random.Float64())
			if s.change != nil {
				s.change(t)
			}
			if seen.Sightings = append(seen.Sightings, windows.Arrival(q.Playlist, t)); q.random.Float64() < s.late {
				t.QueuedAt = t.QueuedAt.Add(-target)
				seen.Sightings = append(seen.Sightings, windows.Late(q.Playlist, t))
			}
		}
		q.now = seen.Now
		windows.Learn(q.Playlist, q.model, seen)
	}
}

func (q *queue) forecast() *windows.Forecast { return windows.NewForecast(q.Playlist, q.model) }

func (q *queue) middling() float64 { return q.forecast().Window(q.ticket(1500), target) }

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s is %.4g, want %.4g to within %g%%", what, got, want, 100*share)
	}
}

func TestAWindowHoldsTheArrivalsThatItsScheduleAsksFor(t *testing.T) {
	q := newQueue(t, fives)
	q.live(spell{lasts: 5 * time.Minute, rate: 2, late: 0.045})
	// Nine others take 1.2·9 + 3.3·√9 arrivals, of the 90 that come across 1,000 points. The window reaches both ways.
	near(t, "the window", q.forecast().Window(q.ticket(1500), windows.Deadline(q.Playlist)), 20.7/90*1000/2, 0.25)
	near(t, "the rate", q.forecast().Statuses()[0].Rate, 2, 0.03)
}

func TestATenfoldChangeIsFollowed(t *testing.T) {
	for _, rates := range [][2]float64{{0.7, 7}, {7, 0.7}} {
		q := newQueue(t, fives)
		q.live(spell{lasts: time.Hour, rate: rates[0], late: 0.045})
		q.live(spell{lasts: 3 * target, rate: rates[1], late: 0.045})
		near(t, fmt.Sprint("the rate after ", rates), q.forecast().Statuses()[0].Rate, rates[1], 0.55)
		if _, changing := q.forecast().Estimate(q.ticket(1500)); !changing {
			t.Errorf("%v is not seen as a change", rates)
		}
	}
}

func TestFeedbackWidensOnlyForWaitsThatSkillCauses(t *testing.T) {
	byRegion := func(cause windows.Cause) windows.Obstacles {
		return windows.Obstacles{ByRegion: map[string]windows.Cause{"eu": cause}}
	}
	for cause, trouble := range map[windows.Cause]spell{
		windows.NoServer:      {rate: 2, late: 1, Obstacles: byRegion(windows.NoServer)},
		windows.NoPasses:      {rate: 2, late: 1, Obstacles: windows.Obstacles{Everywhere: windows.NoPasses}},
		windows.Closed:        {Obstacles: windows.Obstacles{Everywhere: windows.Closed}},
		windows.Paused:        {Obstacles: windows.Obstacles{Everywhere: windows.Paused}},
		windows.Outage:        {Obstacles: windows.Obstacles{Everywhere: windows.Outage}},
		windows.RegionDrained: {Obstacles: byRegion(windows.RegionDrained)},
	} {
		q := newQueue(t, fives)
		q.live(spell{lasts: 30 * time.Minute, rate: 2, late: 0.045})
		before, held := q.middling(), q.ticket(1500)
		trouble.lasts = 10 * time.Minute
		q.live(trouble)
		if got := q.forecast().Verdict(); got != cause || cause.InWords() == "" {
			t.Errorf("%s is blamed on %q", cause, got)
		}
		near(t, string(cause)+": the window of a ticket that waited it out", q.forecast().Window(held, trouble.lasts), before, 0.2)
		// Those who were held up now leave, all of them late.
		q.live(spell{lasts: target, rate: 2, late: 1})
		near(t, string(cause)+": the window afterwards", q.middling(), before, 0.2)
		if q.live(spell{lasts: 2 * target, rate: 2}); !math.IsInf(q.forecast().Window(held, q.now.Sub(held.QueuedAt)), 1) {
			t.Errorf("%s: the ticket's window never opens again", cause)
		}
	}

	q := newQueue(t, fives)
	q.live(spell{lasts: 30 * time.Minute, rate: 2, late: 0.045})
	before := q.middling()
	if q.live(spell{lasts: 5 * time.Minute, rate: 2, late: 0.2}); q.middling() < 1.5*before {
		t.Errorf("with a fifth late, the window goes only from %.0f to %.0f", before, q.middling())
	}
}

func TestBriefBlocksNeitherNarrowWindowsNorStarveAnybody(t *testing.T) {
	for _, every := range []time.Duration{target, 2 * time.Minute} {
		q := newQueue(t, fives)
		q.live(spell{lasts: 10 * time.Minute, rate: 2, late: 0.045})
		before, rare := q.middling(), q.ticket(2600)
		for range 30 {
			q.live(spell{lasts: time.Second, rate: 2, late: 0.045, Obstacles: windows.Obstacles{Everywhere: windows.NoPasses}})
			q.live(spell{lasts: every, rate: 2, late: 0.045})
		}
		near(t, fmt.Sprint("the window with a block every ", every), q.middling(), before, 0.25)
		if window := q.forecast().Window(rare, q.now.Sub(rare.QueuedAt)); !math.IsInf(window, 1) {
			t.Errorf("with a block every %v, a rare ticket's window stays at %.0f", every, window)
		}
	}
}

func TestNewSettingsEndACorrection(t *testing.T) {
	q := newQueue(t, fives)
	q.live(spell{lasts: 10 * time.Minute, rate: 2, late: 0.045})
	before := q.middling()
	if q.live(spell{lasts: 5 * time.Minute, rate: 2, late: 0.6}); q.forecast().Verdict() != windows.OtherRules {
		t.Fatalf("the cause is %q", q.forecast().Verdict())
	}
	q.live(spell{lasts: time.Second, rate: 2, settings: 1})
	near(t, "the window", q.middling(), before, 0.25)
}

func TestADrainWhosePlayersGoElsewhereKeepsTheTargetInReach(t *testing.T) {
	q := newQueue(t, fives)
	q.live(spell{lasts: 10 * time.Minute, rate: 2, late: 0.045})
	q.live(spell{
		lasts: 10 * time.Minute, rate: 2, late: 0.045, change: func(t *mmf.Ticket) { t.Players[0].Latency[0].Region = "us" },
		Obstacles: windows.Obstacles{ByRegion: map[string]windows.Cause{"eu": windows.RegionDrained}},
	})
	if cause, eu := q.forecast().Verdict(), q.forecast().Statuses()[1]; cause != "" || eu.Rate != 0 || eu.OutOfReach != windows.RegionDrained {
		t.Errorf("the cause is %q, and eu has %+v", cause, eu)
	}
}

func TestEachKindOfTicketHasItsOwnWindow(t *testing.T) {
	q := newQueue(t, fives+", match_on: [mode], party: {max_mismatch: 0}, roles: {tank: 1, other: 4}")
	kinds := map[string]func(*mmf.Ticket){
		"region": func(t *mmf.Ticket) { t.Players[0].Latency[0].Region = "ap" },
		"match_on": func(t *mmf.Ticket) {
			t.Players[0].Attributes = map[string]mmf.Attribute{"mode": {Kind: mmf.StringAttribute, String: "rare"}}
		},
		"party":  func(t *mmf.Ticket) { t.Players = slices.Repeat(t.Players, 5) },
		"rating": func(t *mmf.Ticket) { t.Players[0].Rating += 1500 },
	}
	count := 0
	q.live(spell{lasts: 20 * time.Minute, rate: 5, late: 0.045, change: func(t *mmf.Ticket) {
		if count++; count%100 < 4 {
			kinds[[]string{"region", "match_on", "party", "rating"}[count%100]](t)
		}
	}})
	for name, change := range kinds {
		rare := q.ticket(1500)
		if change(rare); q.forecast().Window(rare, target) < 2*q.middling() {
			t.Errorf("a rare %s has a window of %.0f, and a common ticket %.0f", name, q.forecast().Window(rare, target), q.middling())
		}
	}
	if !slices.ContainsFunc(q.forecast().Statuses(), func(s windows.Status) bool { return s.MatchOn == "mode=rare" && s.OutOfReach == windows.TooFewPlayers }) {
		t.Errorf("the rare mode is not said to have too few players: %+v", q.forecast().Statuses())
	}
}

func TestAWindowGrowsFromTheFloorToTheLimit(t *testing.T) {
	for _, function := range []string{"widening", "batch"} {
		for _, rate := range []float64{0, 0.02, 1, 300} {
			q := newQueue(t, "teams: {count: 2, size: 1}, skill: {target_wait: 45s, limit: 400}, function: "+function)
			q.live(spell{lasts: 2 * time.Minute, rate: rate})
			table := q.forecast().Table
			for _, rating := range []float64{-1e12, 0, 1000, 1500, 2003, 1e300} {
				ticket := q.ticket(rating)
				ticket.Players[0].Deviation = 100
				last := 20.0
				for waited := -time.Second; waited < 3*target; waited += time.Second {
					window := table.Window(ticket, waited)
					if !(last-0.01 <= window && window <= 400) {
						t.Fatalf("%s at %g a second: rating %g has %g after %v, and had %g", function, rate, rating, window, waited, last)
					}
					last = window
				}
				near(t, "the last window", last, 400, 0)
			}
		}
	}
}

func TestAModelStaysSmallWhateverPlayersSend(t *testing.T) {
	q := newQueue(t, fives+", match_on: [code]")
	q.live(spell{lasts: time.Minute, rate: 100, change: func(t *mmf.Ticket) {
		if q.random.IntN(10) > 0 {
			t.Players[0].Latency[0].Region = fmt.Sprint(q.random.IntN(1000))
			t.Players[0].Attributes = map[string]mmf.Attribute{"code": {Kind: mmf.StringAttribute, String: fmt.Sprintf("é%0500d", q.random.Int())}}
			t.Players[0].Rating *= 1e300
		}
	}})
	if size := proto.Size(q.model); size > 64<<10 {
		t.Errorf("the model takes %d bytes", size)
	}
	near(t, "the one busy lane's rate", q.forecast().Statuses()[0].Rate, 10, 0.2)
	if _, err := windows.Decode(q.Playlist, q.forecast().Encode()); err != nil {
		t.Error(err)
	}
	if q.live(spell{lasts: 2 * time.Hour}); len(q.model.Lanes) > 0 {
		t.Errorf("%d lanes outlast two silent hours", len(q.model.Lanes))
	}
}

func TestDecodeRefusesATableThatCannotBeRead(t *testing.T) {
	q := newQueue(t, fives)
	q.live(spell{lasts: time.Minute, rate: 1})
	kind := windows.Kind(q.Playlist, q.ticket(1500))
	for name, spoil := range map[string]func(*lineupv1.Windows){
		"no kind 0":       func(w *lineupv1.Windows) { delete(w.Kinds, 0) },
		"an empty curve":  func(w *lineupv1.Windows) { w.Kinds[kind] = nil },
		"a missing wait":  func(w *lineupv1.Windows) { w.Waits = w.Waits[:2] },
		"waits backwards": func(w *lineupv1.Windows) { slices.Reverse(w.Waits) },
		"unsorted":        func(w *lineupv1.Windows) { slices.Reverse(w.Kinds[kind].Ratings) },
		"NaN":             func(w *lineupv1.Windows) { w.Kinds[kind].Windows[3] = float32(math.NaN()) },
	} {
		table := q.forecast().Encode()
		spoil(table)
		if _, err := windows.Decode(q.Playlist, table); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

func TestThePoolsOwnWindowsDoNotDependOnItsOrder(t *testing.T) {
	q := newQueue(t, fives)
	pass := mmf.Pass{Playlist: q.Playlist, Now: q.now}
	for n := range 3000 {
		ticket := q.ticket(1000 + 1000*q.random.Float64())
		ticket.ID, ticket.QueuedAt = fmt.Sprint(n), q.now.Add(-time.Duration(n)*10*time.Millisecond)
		pass.Tickets = append(pass.Tickets, ticket)
	}
	first := windows.FromPool(pass).(*windows.Table)
	slices.Reverse(pass.Tickets)
	if !proto.Equal(first.Encode(), windows.FromPool(pass).(*windows.Table).Encode()) {
		t.Error("the tables differ")
	}
	near(t, "the window at 100 a second", first.Window(q.ticket(1500), windows.Deadline(q.Playlist)), 20.7/4500*1000/2, 0.5)
}
