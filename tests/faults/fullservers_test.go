package faults

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var waiting = flag.Int("faults.waiting", 600, "how many players wait for the five servers of TestFullServers")

const (
	servers, freed = 5, 32
	fullConfig     = `
playlists:
  - &any {id: full, teams: {count: 2, size: 1}, timeout: 1h, abandon_after: 1h, accept: {timeout: 1m},
          allocator: {type: static, servers: [{address: "one.invalid:7777", capacity: 5}]}}
  - {<<: *any, id: roomy, accept: {timeout: 0s}, allocator: {type: none}}
`
)

// crowd follows the feed for everybody in the full playlist, and accepts whatever they are offered.
type crowd struct {
	*client.Client
	t *testing.T

	mu      sync.Mutex
	tickets []*lineupv1.Ticket
	// asked counts each ticket's ready checks, and seated has how many matches had started once its own did.
	asked, seated map[string]int
	started       []string
}

func TestFullServers(t *testing.T) {
	redistest.RequireReal(t)
	rig.Parallel(t)
	d := rig.Start(t, rig.Options{Setup: rig.Services, Config: fullConfig, Directors: 2})
	c := newCrowd(t, d)
	c.queue(*waiting)
	c.awaitStarted(servers)
	slices.SortFunc(c.tickets, func(a, b *lineupv1.Ticket) int { return a.QueuedAt.AsTime().Compare(b.QueuedAt.AsTime()) })

	newest := c.tickets[len(c.tickets)-1].Id
	var told *lineupv1.PlaylistExplanation
	rig.Await(t, "the newest ticket to be told of the line", func() bool {
		reply, _ := c.Matchmaking.ExplainTicket(t.Context(), &lineupv1.ExplainTicketRequest{Id: newest})
		told = last(reply.GetPlaylists())
		return told.GetBlocker() == "no_server" && int(told.ServerWait.Place) > *waiting/2*9/10
	})
	if place := int(told.ServerWait.Place); place > *waiting/2*11/10 {
		t.Errorf("the last of %d matches is told that it is number %d", *waiting/2, place)
	}
	rig.Await(t, "the unmet demand to be reported", func() bool {
		return int(sumOver(d, "lineup_servers_wanted")) == *waiting/2-servers
	})

	before, began := changes(t, d), time.Now()
	cycles := sumOver(d, "lineup_proposals_total", `verdict="no_server"`) + float64(*waiting)
	rig.Await(t, "two more cycles", func() bool { return sumOver(d, "lineup_proposals_total", `verdict="no_server"`) >= cycles })
	idle := float64(changes(t, d)-before) / time.Since(began).Seconds()

	before = changes(t, d)
	var delays []time.Duration
	for n := range freed {
		if n == freed/2 {
			(&drill{traffic: &traffic{t: t}, d: d}).leader().Kill()
		}
		ended := time.Now()
		rig.Call(t, c.Matchmaking.EndMatch, &lineupv1.EndMatchRequest{Id: c.awaitStarted(servers + n)[n]})
		c.awaitStarted(servers + n + 1)
		delays = append(delays, time.Since(ended).Round(time.Millisecond))
	}
	perServer := (changes(t, d) - before) / freed
	for n := range 250 {
		rig.Call(t, c.Matchmaking.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{"roomy"}, Players: rig.Players(fmt.Sprint("elsewhere", n))})
	}

	fair := c.judge()
	afterDeath := delays[freed/2]
	slices.Sort(delays)
	t.Logf("%d waiting: %d of %d freed seats went to the longest waiters; a freed server was used after %v (median), %v (second longest), %v (as the leader died); "+
		"%.0f store changes a second while none came free, and %d for each that did",
		*waiting, fair, 2*freed, delays[freed/2], delays[freed-2], afterDeath, idle, perServer)
}

// judge returns how many of the freed seats went to those who had waited longest.
func (c *crowd) judge() (fair int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	behind := slices.DeleteFunc(c.tickets, func(t *lineupv1.Ticket) bool { return c.seated[t.Id] > 0 && c.seated[t.Id] <= servers })
	for _, ticket := range behind[:2*freed] {
		fair += min(c.seated[ticket.Id], 1)
	}
	if fair < 2*freed*9/10 {
		c.t.Errorf("only %d of %d freed seats went to the longest waiters", fair, 2*freed)
	}
	for id, times := range c.asked {
		if times > 1 {
			c.t.Errorf("ticket %s had %d ready checks", id, times)
		}
	}
	// Before the shortage shows, a batch or two of matches is made. After that each server that comes free makes room for two.
	if most := 2 * (200 + 2*freed); len(c.asked) > most {
		c.t.Errorf("%d tickets were put in matches, want at most %d", len(c.asked), most)
	}
	return fair
}

func newCrowd(t *testing.T, d *rig.Deployment) *crowd {
	t.Helper()
	c := &crowd{Client: newTraffic(t, d).Client, t: t, asked: map[string]int{}, seated: map[string]int{}}
	var following sync.WaitGroup
	t.Cleanup(following.Wait)
	following.Go(func() {
		for event, err := range c.WatchFeed(t.Context(), 0) {
			if err == nil && c.hear(event) {
				following.Go(func() {
					_, _ = insist(t.Context(), c.Matchmaking.AcceptMatch, &lineupv1.AcceptMatchRequest{Id: event.GetTicket().MatchId, PlayerId: event.PlayerIds[0]})
				})
			}
		}
	})
	return c
}

// hear reports whether the event is a ready check.
func (c *crowd) hear(event *lineupv1.FeedEvent) (asked bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch ticket := event.GetTicket(); {
	case ticket.GetReason() == lineupv1.Reason_PROPOSED:
		c.asked[ticket.TicketId]++
		return true
	case ticket.GetAssignment().GetPlaylist() == "full":
		if !slices.Contains(c.started, ticket.MatchId) {
			c.started = append(c.started, ticket.MatchId)
		}
		c.seated[ticket.TicketId] = len(c.started)
	}
	return false
}

// queue tries again when it is told to slow down, as the manual tells clients to.
func (c *crowd) queue(players int) {
	c.tickets = make([]*lineupv1.Ticket, players)
	var burst errgroup.Group
	burst.SetLimit(16)
	for n := range players {
		request := &lineupv1.CreateTicketRequest{Playlists: []string{"full"}, Players: rig.Players(fmt.Sprint("player", n))}
		burst.Go(func() (err error) {
			for {
				c.tickets[n], err = insist(c.t.Context(), c.Matchmaking.CreateTicket, request)
				if status.Code(err) != codes.ResourceExhausted || !pause(c.t.Context(), 200*time.Millisecond) {
					return err
				}
			}
		})
	}
	if err := burst.Wait(); err != nil {
		c.t.Fatal(err)
	}
}

func (c *crowd) awaitStarted(matches int) (started []string) {
	c.t.Helper()
	rig.Await(c.t, fmt.Sprint("match ", matches, " to start"), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		started = slices.Clone(c.started)
		return len(started) >= matches
	})
	return started
}

func sumOver(d *rig.Deployment, metric string, labels ...string) float64 {
	return d.Process("director").Metric(metric, labels...) + d.Process("director2").Metric(metric, labels...)
}

// changes counts what has been written to Redis, which never saves.
func changes(t *testing.T, d *rig.Deployment) int {
	t.Helper()
	count, err := strconv.Atoi(d.Redis.Client().InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_changes_since_last_save"))
	if err != nil {
		t.Fatal(err)
	}
	return count
}
