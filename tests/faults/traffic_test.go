package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const (
	// canary is a playlist with no ready check, which only the measuring of recovery uses.
	canary = "canary"
	// acceptTimeout is shorter than an outage, so that deadlines pass during it.
	acceptTimeout = 2 * time.Second
)

// The addresses of the static servers are never dialled. A match that is called off during an allocation is kept until
// the allocator's timeouts have passed, so they are short.
var config = fmt.Sprintf(`
playlists:
  - &any {id: duel, teams: {count: 2, size: 1}, skill: {start: 5000}, quality: {start: 0},
          accept: {timeout: %v, cooldowns: [300ms], forgive_after: 1s}}
  - {<<: *any, id: twos, teams: {count: 2, size: 2}}
  - {<<: *any, id: canary, accept: {timeout: 0s}}
allocator:
  type: static
  timeout: 3s
  answer_timeout: 2s
  servers: [{address: "one.invalid:7777", region: eu, capacity: 8}, {address: "two.invalid:7777", region: eu, capacity: 100}]
`, acceptTimeout)

// balancer resolves frontends:///A,B to both addresses, as the Service in front of the frontends would.
type balancer struct{}

func (balancer) Scheme() string { return "frontends" }

func (balancer) Build(target resolver.Target, conn resolver.ClientConn, options resolver.BuildOptions) (resolver.Resolver, error) {
	var state resolver.State
	for address := range strings.SplitSeq(target.Endpoint(), ",") {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address})
	}
	fixed := manual.NewBuilderWithScheme("frontends")
	fixed.InitialState(state)
	return fixed.Build(target, conn, options)
}

// traffic is the players, game servers and backend of one deployment.
type traffic struct {
	*client.Client
	*history
	t *testing.T
	// ctx ends with the test, and closing when no more tickets are to be made.
	ctx, closing context.Context
	close        func()
	// lossy is for a store that forgets commits, after which a ticket or a match may answer anything.
	lossy bool

	groups   []*group
	playing  sync.WaitGroup
	followed sync.WaitGroup
	// hosted has a func() for each match, which returns once its result is acknowledged.
	hosted sync.Map
}

func newTraffic(t *testing.T, d *rig.Deployment) *traffic {
	t.Helper()
	var frontends []string
	for _, p := range d.Processes {
		if strings.HasPrefix(p.Name, "frontend") {
			frontends = append(frontends, p.GRPC)
		}
	}
	c, err := client.New("frontends:///"+strings.Join(frontends, ","), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tr := &traffic{Client: c, t: t, ctx: t.Context(), history: &history{seats: map[string]int{"duel": 1, "twos": 2, canary: 1}}}
	tr.closing, tr.close = context.WithCancel(tr.ctx)
	t.Cleanup(func() {
		tr.playing.Wait()
		tr.followed.Wait()
		c.Close()
	})
	return tr
}

// surprise takes an answer that the API's rules do not allow.
func (tr *traffic) surprise(doing string, err error) {
	if tr.ctx.Err() == nil && !tr.lossy {
		tr.t.Errorf("%s: %v", doing, err)
	}
}

// insist repeats a call through an outage, as the manual tells clients to.
func insist[Request, Reply any](ctx context.Context, call func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request) (Reply, error) {
	for {
		reply, err := call(ctx, request)
		if status.Code(err) != codes.Unavailable || !pause(ctx, 100*time.Millisecond) {
			return reply, err
		}
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (tr *traffic) followFeed() {
	tr.followed.Go(func() {
		for event, err := range tr.WatchFeed(tr.ctx, 0) {
			if err != nil {
				tr.surprise("following the feed", err)
				return
			}
			tr.note(func() { tr.feed = append(tr.feed, event) })
		}
	})
}

// start has a quarter of the groups be duos, of which every other is one of Lineup's own parties.
func (tr *traffic) start(seed uint64, groups int) {
	for i := range groups {
		g := tr.newGroup(rand.New(rand.NewPCG(seed, uint64(i))), fmt.Sprint("player", i))
		if i%4 == 0 {
			g.players = append(g.players, fmt.Sprint("friend", i))
		}
		if i%8 == 0 {
			g.formParty()
		}
		tr.playing.Go(g.play)
	}
}

// host plays a match on behalf of the first ticket to get there. Everybody waits for its result.
func (tr *traffic) host(matchID string, length time.Duration) {
	run, _ := tr.hosted.LoadOrStore(matchID, sync.OnceFunc(func() {
		match, err := insist(tr.ctx, tr.Matchmaking.GetMatch, &lineupv1.GetMatchRequest{Id: matchID})
		if err != nil {
			tr.surprise("reading match "+matchID, err)
			return
		}
		pause(tr.ctx, length)
		g := &game{match: match}
		if tr.report(g) {
			tr.note(func() { tr.games = append(tr.games, g) })
		}
	}))
	run.(func())()
}

// report sends a game's result until it is acknowledged.
func (tr *traffic) report(g *game) (acknowledged bool) {
	var sides [][]string
	for _, side := range g.match.Sides {
		var players []string
		for _, seat := range side.Players {
			players = append(players, seat.Id)
		}
		sides = append(sides, players)
	}
	reply, err := insist(tr.ctx, tr.Ratings.RateResult, rig.Result(g.match.Playlist, g.match.Id, sides...))
	if err != nil {
		tr.surprise("sending the result of match "+g.match.Id, err)
		return false
	}
	g.replies = append(g.replies, reply)
	return true
}

// finish lets every ticket and match end, sends each result once more, and reads all ratings.
func (tr *traffic) finish() {
	tr.t.Helper()
	tr.close()
	awaitGroup(tr.t, "every client to see its ticket end", &tr.playing)
	tr.ratings = map[standing]*lineupv1.Rating{}
	for _, g := range tr.groups {
		g.disband()
		for playlist := range tr.seats {
			reply, err := insist(tr.ctx, tr.Ratings.GetRatings, &lineupv1.GetRatingsRequest{Playlist: playlist, PlayerIds: g.players})
			if err != nil {
				tr.t.Fatal(err)
			}
			for _, rating := range reply.Ratings {
				tr.ratings[standing{playlist, rating.PlayerId}] = rating
			}
		}
	}
	// This comes after the ratings are read, or it would make up for a result that was lost.
	for _, g := range tr.games {
		tr.report(g)
	}
}

// awaitFeed waits until the feed's reader has caught up, which it has when it sees a ticket that is made now.
func (tr *traffic) awaitFeed() {
	tr.t.Helper()
	g := tr.newGroup(nil, "last")
	s := g.queue([]string{canary})
	if s == nil {
		tr.t.FailNow()
	}
	g.cancel(s, "last")
	rig.Await(tr.t, "the feed to catch up", func() (seen bool) {
		tr.note(func() {
			newest := last(tr.feed).GetTicket()
			seen = newest.GetTicketId() == s.id() && final(newest.State)
		})
		return seen
	})
}

func awaitGroup(t *testing.T, what string, group *sync.WaitGroup) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(rig.Patience):
		t.Fatalf("waited %v for %s", rig.Patience, what)
	}
}
