package staticallocator_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/allocatortest"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/lifecycle/staticallocator"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
)

func TestContract(t *testing.T) {
	spec := &playlist.Allocator{Servers: []playlist.StaticServer{{Address: "a:1", Capacity: 2}, {Address: "b:1", Capacity: 2}}}
	allocatortest.Run(t, func(t *testing.T) allocatortest.Host {
		t.Helper()
		shared, err := boltstore.Open(filepath.Join(t.TempDir(), "lineup.db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { shared.Close() })
		return allocatortest.Host{Servers: 2, MatchesPerServer: 2, New: func() allocator.Allocator {
			l := runner.Open(shared, clockwork.NewRealClock(), time.Hour)
			t.Cleanup(l.Close)
			return staticallocator.New(l, spec)
		}}
	})
}
