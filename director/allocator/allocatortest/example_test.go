package allocatortest_test

import (
	"testing"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/allocatortest"
	"github.com/lineup-mm/lineup/director/allocator/none"
)

func ExampleRun() {
	// In your own package, this is func TestContract(t *testing.T).
	_ = func(t *testing.T) {
		t.Helper()
		allocatortest.Run(t, func(*testing.T) allocatortest.Host {
			// Start your host, or a fake of it, here. Say in Servers how many it has.
			return allocatortest.Host{New: func() allocator.Allocator { return none.Allocator{} }}
		})
	}
}
