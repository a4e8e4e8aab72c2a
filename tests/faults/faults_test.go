package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/resolver"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var (
	seed   = flag.Uint64("faults.seed", 1, "chooses the order of the faults and what the players do")
	rounds = flag.Int("faults.rounds", 1, "how many times to go through the faults")
	groups = flag.Int("faults.groups", 16, "how many solos and duos play at once")
)

func TestMain(m *testing.M) {
	resolver.Register(balancer{})
	rig.Main(m)
}

func TestFaults(t *testing.T) {
	redistest.RequireReal(t)
	rig.Parallel(t)
	t.Logf("-faults.seed %d -faults.rounds %d -faults.groups %d", *seed, *rounds, *groups)
	archive := newKeeper(t)
	dr := newDrill(t, rig.Options{Frontends: 2, Directors: 2, Redis: []redistest.Option{redistest.AppendOnly()}}, map[string]string{"archive": archive.url})
	dr.followFeed()
	dr.start(*seed, *groups)
	dr.run(fault{"nothing wrong", func(_ *drill, recovered func(time.Time)) { recovered(time.Now()) }})

	chance := rand.New(rand.NewPCG(*seed, 0))
	for round := range *rounds {
		faults := slices.Concat(everyRound, archive.faults())
		if rig.OutsideCore() == "" {
			faults = append(faults, emptyCore)
		}
		if !rig.OutsideEvaluator() {
			faults = append(faults, deadEvaluator)
		}
		if round > 0 {
			faults = append(faults, laterRounds...)
		}
		chance.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		for _, f := range faults {
			// Each fault finds ordinary traffic flowing.
			dr.awaitGames(2)
			dr.run(f)
		}
	}
	dr.awaitGames(2)
	dr.judge()
	archive.judge(dr)
	dr.logRecoveries()
	awaitBaseline(t, dr.d, dr.d.Redis)
}

// TestShortRuns takes them in turn, so that fewer deployments share the machine.
func TestShortRuns(t *testing.T) {
	redistest.RequireReal(t)
	rig.Parallel(t)
	t.Run("a thousand tickets cancelled at once", cancelAThousand)
	t.Run("on a Cluster", playOnACluster)
	t.Run("the doctor", examine)
}

func cancelAThousand(t *testing.T) {
	dr := newDrill(t, rig.Options{}, map[string]string{"retention": "1s"})
	dr.followFeed()
	patience, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	var burst errgroup.Group
	burst.SetLimit(100)
	for i := range 1000 {
		g := dr.newGroup(nil, fmt.Sprint("hasty", i))
		burst.Go(func() error {
			if s := g.queue([]string{"duel"}); s != nil {
				// Some wait a little, so that the cancels fall before, during and after a pass.
				pause(dr.ctx, time.Duration(i%5)*time.Duration(i%7)*20*time.Millisecond)
				for i/2 == 250 && !dr.proposed() && pause(patience, 20*time.Millisecond) {
					continue // Two stay until a pass has matched somebody, however slow passes are.
				}
				g.cancel(s, g.players[0])
			}
			return nil
		})
	}
	_ = burst.Wait() // The groups report for themselves.
	dr.groups = nil  // They have no ratings to read.
	dr.judge()
	director := dr.d.Process("director")
	t.Logf("%v proposals were claimed, and %v came too late",
		director.Metric("lineup_proposals_total", `verdict="claimed"`), director.Metric("lineup_proposals_total", `verdict="stale"`))
	if !dr.proposed() {
		t.Error("no pass proposed any of the tickets")
	}
	awaitBaseline(t, dr.d, dr.d.Redis)
}

// proposed reports whether the feed has a match.
func (h *history) proposed() (found bool) {
	h.note(func() {
		found = slices.ContainsFunc(h.feed, func(e *lineupv1.FeedEvent) bool { return e.GetMatch() != nil })
	})
	return found
}

func playOnACluster(t *testing.T) {
	cluster := redistest.StartCluster(t)
	dr := newDrill(t, rig.Options{}, map[string]string{"redis": cluster.URL})
	dr.followFeed()
	dr.start(*seed, *groups)
	dr.awaitGames(20)
	dr.judge()
	awaitBaseline(t, dr.d, cluster.Nodes...)
}

// The replica is cut off before the master dies, so the failover does lose commits, and only WAIT saves the results.
func TestNoAcknowledgedResultIsLostInAFailover(t *testing.T) {
	rig.Parallel(t)
	group := redistest.StartSentinel(t)
	dr := newDrill(t, rig.Options{}, map[string]string{"redis": group.URL, "redis-wait": "1", "retention": "1m"})
	dr.lossy = true
	dr.start(*seed, *groups)
	dr.awaitGames(10)

	master, replica := group.Master.Client(), group.Replica.Client()
	do := func(command ...any) {
		if err := replica.Do(t.Context(), command...).Err(); err != nil {
			t.Fatal(err)
		}
	}
	do("CONFIG", "SET", "masterauth", "a password that the master lacks")
	do("CLIENT", "KILL", "TYPE", "master")
	receipts := "lineup:*:ratings/*}r:r/*"
	rig.Await(t, "the master to rate a result that the replica lacks", func() bool {
		return len(master.Keys(t.Context(), receipts).Val()) > len(replica.Keys(t.Context(), receipts).Val())
	})
	pause(t.Context(), downTime) // Time enough to acknowledge it, if Lineup were to.
	group.KillMaster()
	killed := time.Now()
	do("CONFIG", "SET", "masterauth", "")
	rig.Await(t, "the failover", func() bool { return strings.Contains(replica.Info(t.Context(), "replication").Val(), "role:master") })
	promoted := time.Since(killed)
	// Results wait until there is a replica again.
	redistest.StartReplica(t, group.Replica)
	dr.awaitGames(1)
	t.Logf("the replica was promoted %v after the kill, and a result was acknowledged after %v", promoted, time.Since(killed))
	dr.awaitGames(10)

	dr.finish()
	// Tickets and matches may have stepped back, so only the promise about results can be held to.
	o := newObserver(dr.history)
	o.checkResults()
	dr.fail(o.breaches)
}
