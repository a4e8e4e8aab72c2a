package agones_test

import (
	"io"
	"testing"

	"go.uber.org/goleak"
)

func TestCloseEndsTheConnections(t *testing.T) {
	fake := newFake(t, "duel")
	before := goleak.IgnoreCurrent()
	a := open(t, fake.keys())
	allocate(t, a, request("k", 1))
	must(t, a.(io.Closer).Close())
	// An open connection has goroutines at both its ends.
	goleak.VerifyNone(t, before)
}
