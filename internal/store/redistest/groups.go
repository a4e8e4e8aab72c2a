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

// StartSentinel returns a group that is ready to fail over. The options are for the sentinels too.
// It skips the test under -short, or without a real redis-server.
func StartSentinel(tb testing.TB, options ...Option) *SentinelGroup {
	tb.Helper()
	if testing.Short() {
		tb.Skip("waits for a group of Redis servers to form")
	}
	RequireReal(tb)
	group := &SentinelGroup{Master: Start(tb, options...)}
	group.Replica = StartReplica(tb, group.Master, options...)
	watch := Config(
		fmt.Sprintf("sentinel monitor %s %s 2", masterName, hostAndPort(group.Master)),
		fmt.Sprintf("sentinel failover-timeout %s 2000", masterName),
	)
	for range 3 {
		group.Sentinels = append(group.Sentinels, Start(tb, append([]Option{watch, func(s *settings) { s.sentinel = true }}, options...)...))
	}
	for _, sentinel := range group.Sentinels {
		client := sentinel.Client()
		await(tb, "the sentinels to find each other and the replica", func() bool {
			return strings.Contains(client.Info(tb.Context(), "sentinel").Val(), "slaves=1,sentinels=3")
		})
	}
	group.URL = fmt.Sprintf("%s+sentinel://%s?master_name=%s&addr=%s&addr=%s", group.Master.settings.scheme(),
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
	awaitCatchingUp(replica)
	return replica
}

func awaitCatchingUp(replica *Server) {
	replica.t.Helper()
	client := replica.Client()
	await(replica.t, "the replica to catch up", func() bool {
		return strings.Contains(client.Info(replica.t.Context(), "replication").Val(), "master_link_status:up")
	})
}

func hostAndPort(s *Server) string { return strings.Replace(s.Addr, ":", " ", 1) }

// Cluster is three masters that share the slots.
type Cluster struct {
	// URL starts with redis+cluster://.
	URL   string
	Nodes []*Server
}

// StartCluster returns a Cluster that is ready for writes. It skips the test under -short, or without a real redis-server.
func StartCluster(tb testing.TB, options ...Option) *Cluster {
	tb.Helper()
	if testing.Short() {
		tb.Skip("waits for a group of Redis servers to form")
	}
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
	cluster.URL = fmt.Sprintf("%s+cluster://%s?addr=%s&addr=%s", cluster.Nodes[0].settings.scheme(),
		cluster.Nodes[0].Addr, cluster.Nodes[1].Addr, cluster.Nodes[2].Addr)
	return cluster
}

// AddReplica returns a new replica of one of the masters, once it has caught up and every master knows it.
func (c *Cluster) AddReplica(master *Server) *Server {
	t := master.t
	t.Helper()
	replica := Start(t, func(s *settings) { *s = master.settings })
	client, masterID := replica.Client(), master.Client().ClusterMyID(t.Context()).Val()
	for _, node := range c.Nodes {
		host, port, _ := net.SplitHostPort(node.Addr)
		must(t, client.ClusterMeet(t.Context(), host, port).Err())
	}
	await(t, "the replica to meet its master", func() bool { return client.ClusterReplicate(t.Context(), masterID).Err() == nil })
	awaitCatchingUp(replica)
	for _, node := range c.Nodes {
		client := node.Client()
		await(t, "the masters to hear of the replica", func() bool {
			return strings.Contains(client.ClusterNodes(t.Context()).Val(), "slave "+masterID)
		})
	}
	return replica
}

// KillMaster kills a master, and has the other masters and its replica notice within a second.
func (c *Cluster) KillMaster(master, replica *Server) {
	t := master.t
	t.Helper()
	for _, node := range append([]*Server{replica}, c.Nodes...) {
		must(t, node.Client().ConfigSet(t.Context(), "cluster-node-timeout", "1000").Err())
	}
	master.Kill()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
