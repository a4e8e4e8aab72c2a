package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// baseline matches the keys that outlast every ticket: ratings, and a fixed number for each deployment, playlist and static server.
var baseline = regexp.MustCompile(`}(format|identity|partitions|mark)$|:ratings[^}]*}|:matchmaking}(receipts|r:(pulse|lease|catalog|keeping|h/.*)|t:(feed|backlog)|[lt]:(waits|trend)/.*)$`)

// awaitBaseline waits until retention has emptied the store and Open Match.
func awaitBaseline(t *testing.T, d *rig.Deployment, masters ...*redistest.Server) {
	t.Helper()
	// Until now the feed kept everything, so that its reader could not fall behind on a slow machine.
	for _, p := range slices.Backward(d.Processes) {
		if strings.HasPrefix(p.Name, "director") {
			p.SetFlag("feed-retention", "200ms")
			p.Stop()
			p.Restart()
		}
	}
	conn := rig.Dial(t, d.OpenMatch)
	openMatch := omclient.New(omclient.Conns{Frontend: conn, Backend: conn, Query: conn}, d.Name)
	var clients []*redis.Client
	for _, master := range masters {
		clients = append(clients, master.Client())
	}
	for deadline := time.Now().Add(rig.Patience); ; pause(t.Context(), 100*time.Millisecond) {
		// A pending copy is hidden. This does at once what the core's timeout would.
		rig.Call(t, openmatch.NewBackendServiceClient(conn).ReleaseAllTickets, &openmatch.ReleaseAllTicketsRequest{})
		left, err := openMatch.CopyIDs(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, client := range clients {
			left = append(left, leftInRedis(t, client)...)
		}
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d keys and copies are left over, such as %q", len(left), left[:min(len(left), 20)])
		}
	}
}

func leftInRedis(t *testing.T, client *redis.Client) (left []string) {
	t.Helper()
	keys, err := client.Keys(t.Context(), "*").Result()
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range keys {
		if !baseline.MatchString(key) {
			left = append(left, key)
		}
		if strings.Contains(key, ":matchmaking}r:h/") {
			const versionBytes = 8
			var server record.Host
			value, err := client.GetRange(t.Context(), key, versionBytes, -1).Bytes()
			if err != nil || proto.Unmarshal(value, &server) != nil || server.Booked != 0 {
				left = append(left, fmt.Sprintf("%d places booked in %s (%v)", server.Booked, key, err))
			}
		}
	}
	return left
}
