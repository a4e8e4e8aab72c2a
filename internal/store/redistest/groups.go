package redistest

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

const (
	masterName   = "lineup"
	clusterSlots = 16384
)

// SentinelGroup is a master, one replica and three sentinels.
type SentinelGroup struct {
	// URL starts with redis+sentinel://.
	URL string
	// Master and Replica are the roles at the start.
	Master, Replica *Server
	Sentinels       []*Server
}

// StartSentinel returns a group that is ready to fail over. The options are for the master and the replica.
// It skips the test without a real redis-server.
func StartSentinel(tb testing.TB, options ...Option) *SentinelGroup {
	tb.Helper()
	RequireReal(tb)
	group := &SentinelGroup{Master: Start(tb, options...)}
	group.Replica = StartReplica(tb, group.Master, options...)
	watch := Config(
		fmt.Sprintf("sentinel monitor %s %s 2", masterName, hostAndPort(group.Master)),
		fmt.Sprintf("sentinel failover-timeout %s 2000", masterName),
	)
	for range 3 {
		group.Sentinels = append(group.Sentinels, Start(tb, watch, func(s *settings) { s.sentinel = true }))
	}
	for _, sentinel := range group.Sentinels {
		client := sentinel.Client()
		await(tb, "the sentinels to find each other and the replica", func() bool {
			return strings.Contains(client.Info(tb.Context(), "sentinel").Val(), "slaves=1,sentinels=3")
		})
	}
	group.URL = fmt.Sprintf("redis+sentinel://%s?master_name=%s&addr=%s&addr=%s",
		group.Sentinels[0].Addr, masterName, group.Sentinels[1].Addr, group.Sentinels[2].Addr)
	return group
}

// KillMaster kills the master, and has the sentinels notice within a second. Until then they are
// as patient as by default, so that a busy machine starts no failover of its own.
func (g *SentinelGroup) KillMaster() {
	t := g.Master.t
	t.Helper()
	for _, sentinel := range g.Sentinels {
		must(t, sentinel.Client().Do(t.Context(), "SENTINEL", "SET", masterName, "down-after-milliseconds", 1000).Err())
	}
	g.Master.Kill()
}

// StartReplica returns a replica that is in step with its master. It skips the test without a real redis-server.
func StartReplica(tb testing.TB, master *Server, options ...Option) *Server {
	tb.Helper()
	RequireReal(tb)
	replica := Start(tb, append([]Option{Config("replicaof " + hostAndPort(master))}, options...)...)
	client := replica.Client()
	await(tb, "the replica to catch up", func() bool {
		return strings.Contains(client.Info(tb.Context(), "replication").Val(), "master_link_status:up")
	})
	return replica
}

func hostAndPort(s *Server) string { return strings.Replace(s.Addr, ":", " ", 1) }

// Cluster is three masters that share the slots, with no replicas.
type Cluster struct {
	// URL starts with redis+cluster://.
	URL   string
	Nodes []*Server
}

// StartCluster returns a Cluster that is ready for writes. It skips the test without a real redis-server.
func StartCluster(tb testing.TB, options ...Option) *Cluster {
	tb.Helper()
	RequireReal(tb)
	const shards = 3
	cluster := &Cluster{}
	var clients []*redis.Client
	for i := range shards {
		node := Start(tb, append([]Option{Config("cluster-enabled yes")}, options...)...)
		client := node.Client()
		must(tb, client.Do(tb.Context(), "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1)).Err())
		must(tb, client.ClusterAddSlotsRange(tb.Context(), i*clusterSlots/shards, (i+1)*clusterSlots/shards-1).Err())
		for _, earlier := range cluster.Nodes {
			host, port, _ := net.SplitHostPort(earlier.Addr)
			must(tb, client.ClusterMeet(tb.Context(), host, port).Err())
		}
		cluster.Nodes, clients = append(cluster.Nodes, node), append(clients, client)
	}
	for _, client := range clients {
		await(tb, "the cluster to form", func() bool {
			return strings.Contains(client.ClusterInfo(tb.Context()).Val(), "cluster_state:ok")
		})
	}
	cluster.URL = fmt.Sprintf("redis+cluster://%s?addr=%s&addr=%s", cluster.Nodes[0].Addr, cluster.Nodes[1].Addr, cluster.Nodes[2].Addr)
	return cluster
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
