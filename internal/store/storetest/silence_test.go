package storetest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redistest"
)

// A server whose machine is lost closes no connection and refuses none, so all that a client sees is timeouts.

// silence has a server answer nobody for the rest of the test.
func silence(t *testing.T, server *redistest.Server) {
	t.Helper()
	must(t, server.Client().ClientPause(t.Context(), 10*patience).Err())
}

// commitSoon gives up before go-redis's own timeout would, as a round of the runner does.
func commitSoon(t *testing.T, p store.Partition) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	return errorOf(p.Commit(ctx, appendTo("l", "")))
}

const logKey = "lineup:{default:p}l:l"

// ownerOfTheLog returns the index of the node that holds the log l of the partition p.
func ownerOfTheLog(t *testing.T, cluster *redistest.Cluster) int {
	t.Helper()
	return slices.IndexFunc(cluster.Nodes, func(s *redistest.Server) bool { return s.Client().Exists(t.Context(), logKey).Val() == 1 })
}

func TestSilentClusterMasterIsPassedOver(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	p := connect(t, cluster.URL+"&read_timeout=300ms")
	commit(t, p, appendTo("l", ""))
	owner := ownerOfTheLog(t, cluster)
	const markKey = "lineup:{default:p}mark"
	mark := cluster.Nodes[owner].Client().Get(t.Context(), markKey).Val()
	silence(t, cluster.Nodes[owner])

	// Handing the slot over stands in for the promotion of a replica.
	others := slices.Delete(slices.Clone(cluster.Nodes), owner, owner+1)
	heir := others[0].Client()
	slot, heirID := heir.ClusterKeySlot(t.Context(), logKey).Val(), heir.ClusterMyID(t.Context()).Val()
	must(t, heir.Do(t.Context(), "CLUSTER", "BUMPEPOCH").Err())
	for _, node := range others {
		must(t, node.Client().Do(t.Context(), "CLUSTER", "SETSLOT", slot, "NODE", heirID).Err())
	}
	must(t, heir.Set(t.Context(), markKey, mark, 0).Err())
	eventually(t, "a commit on the new master", func() error { return commitSoon(t, p) })
}
