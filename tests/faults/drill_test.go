package faults

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const (
	// downTime is how long a service that has no replica stays dead.
	downTime = 300 * time.Millisecond
	// outageTime outlasts every ready check that is open when it begins.
	outageTime = acceptTimeout + 200*time.Millisecond
)

// drill does harm to a deployment, and times its recovery.
type drill struct {
	*traffic
	d          *rig.Deployment
	recoveries map[string][]time.Duration
}

// fault does its harm, and calls recovered from the instant at which Lineup has what it needs to carry on.
type fault struct {
	name   string
	strike func(dr *drill, recovered func(since time.Time))
}

var (
	everyRound = []fault{
		{"one of two frontends killed", func(dr *drill, recovered func(time.Time)) {
			killReplica(dr.d.Process([]string{"frontend", "frontend2"}[len(dr.recoveries["one of two frontends killed"])%2]), recovered)
		}},
		{"the leading director killed", func(dr *drill, recovered func(time.Time)) { killReplica(dr.leader(), recovered) }},
		{"the leading director paused", (*drill).pauseLeader},
		{"the function restarted", restart("mmf")},
		{"the rating service restarted", restart("ratingsvc")},
		{"Redis restarted", func(dr *drill, recovered func(time.Time)) { dr.outage(recovered, dr.d.Redis) }},
	}
	deadEvaluator = fault{"the evaluator restarted", restart("evaluator")}
	emptyCore     = fault{"the core restarted empty", restart("core")}
	// laterRounds are left out of the first, to keep it short.
	laterRounds = []fault{
		{"both frontends restarted", func(dr *drill, recovered func(time.Time)) {
			dr.outage(recovered, dr.d.Process("frontend"), dr.d.Process("frontend2"))
		}},
	}
)

func killReplica(p *rig.Process, recovered func(time.Time)) {
	p.Kill()
	recovered(time.Now())
	p.Restart()
}

func restart(service string) func(*drill, func(time.Time)) {
	return func(dr *drill, recovered func(time.Time)) {
		p := dr.d.Process(service)
		p.Kill()
		pause(dr.ctx, downTime)
		back := time.Now()
		p.Restart()
		recovered(back)
	}
}

type mortal interface {
	Kill()
	Restart()
}

// outage kills what no player can be heard without.
func (dr *drill) outage(recovered func(time.Time), victims ...mortal) {
	for _, victim := range victims {
		victim.Kill()
	}
	from := time.Now()
	pause(dr.ctx, outageTime)
	back := time.Now()
	dr.outages = append(dr.outages, span{from, back})
	for _, victim := range victims {
		victim.Restart()
	}
	recovered(back)
}

// pauseLeader has it wake up with its work in hand, after the other has taken over.
func (dr *drill) pauseLeader(recovered func(time.Time)) {
	leader := dr.leader()
	leader.Pause()
	paused := time.Now()
	recovered(paused)
	pause(dr.ctx, time.Until(paused.Add(lifecycle.LeaseTime+downTime)))
	leader.Resume()
}

var tookTheLead = regexp.MustCompile(`"leading":true.*"time":"([^"]+)"`)

// leader returns the director that took the lead last.
func (dr *drill) leader() (leader *rig.Process) {
	var latest time.Time
	for _, p := range dr.d.Processes {
		for _, line := range tookTheLead.FindAllStringSubmatch(p.Log(), -1) {
			if at, _ := time.Parse(time.RFC3339Nano, line[1]); at.After(latest) {
				leader, latest = p, at
			}
		}
	}
	if leader == nil {
		dr.t.Fatal("no director has logged that it leads")
	}
	return leader
}

// run has one canary wait in the pool through the fault, and a second join it afterwards.
// Lineup has recovered when they have played and their result is acknowledged.
func (dr *drill) run(f fault) {
	dr.t.Helper()
	var pair sync.WaitGroup
	send := func() {
		g := dr.newGroup(nil, fmt.Sprint("canary", len(dr.groups)))
		s := g.queue([]string{canary})
		if s == nil {
			dr.t.FailNow()
		}
		pair.Add(1)
		dr.playing.Go(func() {
			defer pair.Done()
			if !g.follow(s, plan{actor: g.players[0]}) {
				dr.surprise("a canary got no match", fmt.Errorf("with %s: %v", f.name, s.events))
			}
		})
	}
	send()
	pause(dr.ctx, 100*time.Millisecond)
	f.strike(dr, func(since time.Time) {
		send()
		awaitGroup(dr.t, "a match with "+f.name, &pair)
		dr.recoveries[f.name] = append(dr.recoveries[f.name], time.Since(since).Round(10*time.Millisecond))
	})
}

func (dr *drill) logRecoveries() {
	dr.t.Helper()
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(dr.recoveries)) {
		times := slices.Sorted(slices.Values(dr.recoveries[name]))
		fmt.Fprintf(&table, "\n%-35s %2d times, median %-6v longest %v", name, len(times), times[len(times)/2], times[len(times)-1])
	}
	dr.t.Logf("time to the next match and result:%s", &table)
}

func newDrill(t *testing.T, options rig.Options, flags map[string]string) *drill {
	t.Helper()
	options.Setup, options.Config = rig.Services, config
	options.Flags = map[string]string{"retention": "3s", "cycle": "100ms"}
	maps.Copy(options.Flags, flags)
	d := rig.Start(t, options)
	return &drill{traffic: newTraffic(t, d), d: d, recoveries: map[string][]time.Duration{}}
}

// awaitGames waits until so many more results have been acknowledged.
func (dr *drill) awaitGames(more int) {
	dr.t.Helper()
	count := func() (games int) {
		dr.note(func() { games = len(dr.games) })
		return games
	}
	before := count()
	rig.Await(dr.t, "more matches to be played", func() bool { return count() >= before+more })
}

// judge ends the traffic, and holds what it saw to all the promises.
func (dr *drill) judge() {
	dr.t.Helper()
	dr.finish()
	dr.awaitFeed()
	dr.note(func() {
		dr.fail(observe(dr.history))
		steps := map[string]int{}
		for _, event := range dr.feed {
			if ticket := event.GetTicket(); ticket != nil {
				steps[fmt.Sprint(ticket.Step, "/", ticket.Reason)]++
			}
		}
		dr.t.Logf("%d tickets, %d matches played, %d events: %v", len(dr.searches), len(dr.games), len(dr.feed), steps)
	})
}

func (dr *drill) fail(breaches []breach) {
	dr.t.Helper()
	for _, b := range breaches[:min(len(breaches), 20)] {
		dr.t.Errorf("promise %d is broken: %s", b.promise, b.what)
	}
}
