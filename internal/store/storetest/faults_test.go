package storetest_test

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func connect(t *testing.T, url string) store.Partition {
	t.Helper()
	return storetest.Connect(t, redisstore.Options{URL: url}).Partition("p")
}

func appendTo(log, value string) store.Txn {
	return store.Txn{Append: []store.Append{{Log: log, Value: []byte(value)}}}
}

func durable(txn store.Txn) store.Txn {
	txn.Durable = true
	return txn
}

func TestLostReply(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]redistest.Option{"redis": nil, "miniredis": {redistest.Miniredis()}} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t, options...)
			link := startProxy(t, server.Addr)
			p, other := connect(t, link.url), connect(t, server.URL)
			commit(t, p, write("blocked", store.Absent, ""))

			// Before the resend, somebody else removes every trace that the records could have given.
			lost := make(chan error, 1)
			link.onReply.Store(new(func() {
				lost <- errorOf(other.Commit(t.Context(), store.Txn{Delete: []string{"k", "blocked"}, DropIndex: []string{"i"}}))
			}))
			create := write("k", store.Absent, "v")
			create.Index = []store.IndexChange{entry("i", "m", 1)}
			create.Append = appendTo("l", "with a record").Append
			applied := commit(t, p, create, appendTo("l", "alone"), write("blocked", store.Absent, "late"))

			equal(t, "replies lost", len(lost), 1)
			must(t, <-lost)
			equal(t, "applied", applied, []bool{true, true, false})
			equal(t, "records", get(t, p, "k", "blocked"), []store.Record{{}, {}})
			equal(t, "entries", entries(t, p, whole("i")), nil)
			equal(t, "log", logged(t, p, "l"), []string{"with a record", "alone"})
		})
	}
}

func TestRequestThatArrivesAfterItsResend(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	server := redistest.Start(t)
	link := startProxy(t, server.Addr)
	p := connect(t, link.url)
	commit(t, p, appendTo("warm-up", "loads the script"))
	held := make(chan []byte, 1)
	link.onRequest.Store(new(func(request []byte) { held <- bytes.Clone(request) }))
	commit(t, p, appendTo("l", "once"))
	request := <-held

	direct, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Addr)
	must(t, err)
	defer direct.Close()
	// By now its lane has carried other commits.
	for range 100 {
		commit(t, p, appendTo("later", ""))
	}
	must(t, errorOf(direct.Write(request)))
	reply, err := bufio.NewReader(direct).ReadString('\n')
	must(t, err)
	equal(t, "refused, in "+reply, strings.Contains(reply, "given up"), true)
	equal(t, "log", logged(t, p, "l"), []string{"once"})
	equal(t, "later commits", len(logged(t, p, "later")), 100)
}

func TestSilentSubscriptionIsReplaced(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	server := redistest.Start(t)
	link := startProxy(t, server.Addr)
	wake := watch(t, connect(t, link.url), "k")
	link.era.Add(1)
	commit(t, connect(t, server.URL), write("k", store.Absent, ""))
	await(t, "a commit during the silence", wake)
}

func TestRestart(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	server := redistest.Start(t, redistest.AppendOnly())
	p := connect(t, server.URL)
	before := write("k", store.Absent, "before")
	commit(t, p, before, appendTo("l", "before"))
	idle := watch(t, p, "never woken")

	server.Kill()
	if _, err := p.Get(t.Context(), "k"); err == nil {
		t.Error("Get succeeded with Redis down")
	}
	server.Restart()
	await(t, "the new subscription", idle)
	eventually(t, "reading again", func() error { return errorOf(p.Get(t.Context(), "k")) })

	wake := watch(t, p, "k")
	equal(t, "applied", commit(t, p, write("k", before.Version, "after"), appendTo("l", "after")), []bool{true, true})
	await(t, "a commit after the restart", wake)
	equal(t, "log", logged(t, p, "l"), []string{"before", "after"})
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	group := redistest.StartSentinel(t)
	p := storetest.Connect(t, redisstore.Options{URL: group.URL, WaitReplicas: 1}).Partition("p")
	watcher := connect(t, group.URL)
	idle := watch(t, watcher, "never woken")
	before := durable(write("k", store.Absent, "before"))
	commit(t, p, before)

	group.KillMaster()
	await(t, "the new subscription", idle)
	wake := watch(t, watcher, "next")
	after := write("k", before.Version, "after")
	after.Append, after.Wake = appendTo("l", "after").Append, []string{"next"}
	eventually(t, "a commit on the new master", func() error { return errorOf(p.Commit(t.Context(), after)) })
	await(t, "a commit after the failover", wake)
	equal(t, "record", get(t, p, "k"), []store.Record{{Value: []byte("after"), Version: after.Version}})
	equal(t, "log", logged(t, p, "l"), []string{"after"})
}

// In a planned failover the old master stays up, and would go on answering a subscriber's pings.
func TestPlannedSentinelFailover(t *testing.T) {
	t.Parallel()
	group := redistest.StartSentinel(t)
	p := connect(t, group.URL)
	idle := watch(t, p, "never woken")
	sentinel := group.Sentinels[0].Client()
	eventually(t, "starting a failover", func() error { return sentinel.Do(t.Context(), "SENTINEL", "FAILOVER", "lineup").Err() })
	await(t, "the new subscription", idle)
	subscribers := group.Replica.Client().PubSubNumSub(t.Context(), "lineup:default:wake:0").Val()
	equal(t, "subscribers on the new master", subscribers["lineup:default:wake:0"], 1)
}

func TestClusterFailover(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	commit(t, connect(t, cluster.URL), appendTo("l", "plain"))
	master := cluster.Nodes[ownerOfTheLog(t, cluster)]
	replica := cluster.AddReplica(master)
	p := storetest.Connect(t, redisstore.Options{URL: cluster.URL, WaitReplicas: 1}).Partition("p")
	watcher := connect(t, cluster.URL)
	before := durable(write("k", store.Absent, "before"))
	before.Append = appendTo("l", "before").Append
	commit(t, p, before)

	cluster.KillMaster(master, replica)
	wake := watch(t, watcher, "next")
	after := write("k", before.Version, "after")
	after.Append, after.Wake = appendTo("l", "after").Append, []string{"next"}
	eventually(t, "a commit on the new master", func() error { return errorOf(p.Commit(t.Context(), after)) })
	await(t, "a commit after the failover", wake)
	equal(t, "record", get(t, p, "k"), []store.Record{{Value: []byte("after"), Version: after.Version}})
	equal(t, "log", logged(t, p, "l"), []string{"plain", "before", "after"})
	if _, err := p.Commit(t.Context(), store.Txn{Durable: true}); !errors.Is(err, store.ErrNotDurable) {
		t.Errorf("a durable commit on the new master, which has no replica: %v", err)
	}
}

func TestDurable(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	master := redistest.Start(t)
	replica := redistest.StartReplica(t, master)
	p := storetest.Connect(t, redisstore.Options{URL: master.URL, WaitReplicas: 1}).Partition("p")
	// The first commit also has to load the script.
	equal(t, "applied", commit(t, p, durable(appendTo("l", "confirmed")), write("k", store.NewVersion(), "")), []bool{true, false})
	equal(t, "entries on the replica", replica.Client().LLen(t.Context(), "lineup:{default:p}l:l").Val(), 1)

	replica.Kill()
	commit(t, p, appendTo("l", "plain"))
	if _, err := p.Commit(t.Context(), durable(appendTo("l", "unconfirmed"))); !errors.Is(err, store.ErrNotDurable) {
		t.Errorf("a durable commit with no replica: %v", err)
	}
	equal(t, "log", logged(t, p, "l"), []string{"confirmed", "plain", "unconfirmed"})

	replica.Restart()
	eventually(t, "confirming what is there", func() error { return errorOf(p.Commit(t.Context(), store.Txn{Durable: true})) })
	equal(t, "entries on the replica", replica.Client().LLen(t.Context(), "lineup:{default:p}l:l").Val(), 3)
}

func TestClusterSpreadsPartitions(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	s := storetest.Connect(t, redisstore.Options{URL: cluster.URL, WaitReplicas: 1})
	watcher := storetest.Connect(t, redisstore.Options{URL: cluster.URL})
	for i := range 20 {
		name := "{" + strconv.Itoa(i)
		wake := watch(t, watcher.Partition(name), "k")
		commit(t, s.Partition(name), write("k", store.Absent, ""))
		await(t, "a commit on any shard", wake)
		equal(t, "keys", keysOf(t, s.Partition(name), ""), []string{"k"})
	}
	for _, node := range cluster.Nodes {
		equal(t, "a shard has partitions", node.Client().DBSize(t.Context()).Val() > 1, true)
	}
	if _, err := s.Partition("p").Commit(t.Context(), store.Txn{Durable: true}); !errors.Is(err, store.ErrNotDurable) {
		t.Errorf("a durable commit with no replicas: %v", err)
	}
	_, err := redisstore.Open(t.Context(), redisstore.Options{URL: cluster.Nodes[0].URL})
	if err == nil || !strings.Contains(err.Error(), "redis+cluster://") {
		t.Errorf("a plain URL for a cluster node: %v", err)
	}
}
