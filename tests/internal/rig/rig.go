// Package rig runs Lineup as real processes on loopback, for the tests that cross packages.
//
// A test package hands its TestMain to [Main]. Each process is then the test binary itself, run as the lineup
// command, so there is no second build and -race covers the services. A race report, a panic or an exit that
// nobody asked for fails the test, and a test that fails shows the processes' logs.
// Under -short, a test that starts a deployment is skipped.
//
// When LINEUP_TEST_OPEN_MATCH gives the address of an Open Match core, every deployment uses that one instead of
// the local core. It must call its evaluator at 127.0.0.1:LINEUP_TEST_EVALUATOR_PORT, which defaults to 50508.
// Deployments take turns on that port, and so must test packages: run go test with -p 1.
// With LINEUP_TEST_OUTSIDE_EVALUATOR=1 that core has an evaluator of its own, and it never calls Lineup's.
package rig

import (
	"cmp"
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/lineup-mm/lineup/internal/cli"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
)

const (
	// Patience bounds every wait. Only a failing test uses it up.
	Patience = 45 * time.Second

	childVariable = "LINEUP_TEST_RIG_CHILD"
	// parallelTests replaces go test's default of one for each core, since these tests mostly wait.
	parallelTests = "64"
)

// Main is the whole of a TestMain. It runs the tests, or in a child process the lineup command.
func Main(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		os.Exit(cli.Main())
	}
	_ = flag.Set("test.parallel", parallelTests) // The flag exists, and m.Run lets the command line override it.
	os.Exit(m.Run())
}

// Setup is one way to run Lineup.
type Setup string

const (
	// OneProcess is `lineup serve` on its file.
	OneProcess Setup = "serve"
	// Services is the five services on Redis, beside `lineup core`.
	Services Setup = "services"
)

// T is a test on one set-up.
type T struct {
	*testing.T
	Setup Setup
}

// Start starts a deployment on the test's set-up.
func (t T) Start(options Options) *Deployment {
	t.Helper()
	options.Setup = t.Setup
	return Start(t, options)
}

// Each runs a test on both set-ups, in parallel as far as [Parallel] allows.
func Each(t *testing.T, test func(T)) {
	t.Helper()
	each(t, wholePlace, test)
}

// EachLight is Each for a test with a few playlists and tickets, which mostly waits. Twice as many run at once.
func EachLight(t *testing.T, test func(T)) {
	t.Helper()
	each(t, wholePlace/2, test)
}

func each(t *testing.T, weight int64, test func(T)) {
	t.Helper()
	if OutsideCore() == "" {
		t.Parallel()
	}
	for _, setup := range []Setup{OneProcess, Services} {
		t.Run(string(setup), func(t *testing.T) {
			takeRoom(t, weight)
			test(T{t, setup})
		})
	}
}

// Race reports whether the race detector is on, which makes the services several times slower.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

const wholePlace = 2

// room has a place for each deployment that the machine can carry. Even an idle one runs cycles, and with too many
// of them Lineup's own deadlines pass for want of CPU.
var room = sync.OnceValue(func() *semaphore.Weighted {
	places := int64(runtime.GOMAXPROCS(0))
	if !Race() {
		places *= 2
	}
	return semaphore.NewWeighted(places * wholePlace)
})

// Parallel is t.Parallel for a test that starts a deployment: it also waits until the machine has room for one.
// On an outside core it does nothing.
func Parallel(t *testing.T) {
	t.Helper()
	takeRoom(t, wholePlace)
}

func takeRoom(t *testing.T, weight int64) {
	t.Helper()
	if OutsideCore() == "" {
		t.Parallel()
		check(t, room().Acquire(t.Context(), weight))
		t.Cleanup(func() { room().Release(weight) })
	}
}

// OutsideCore returns the address of the outside Open Match core, or "" if deployments run their own.
func OutsideCore() string { return os.Getenv("LINEUP_TEST_OPEN_MATCH") }

// OutsideEvaluator reports whether the outside core calls an evaluator of its own, such as the stock one.
func OutsideEvaluator() bool {
	return OutsideCore() != "" && os.Getenv("LINEUP_TEST_OUTSIDE_EVALUATOR") == "1"
}

func calledEvaluator() string {
	return "127.0.0.1:" + cmp.Or(os.Getenv("LINEUP_TEST_EVALUATOR_PORT"), "50508")
}

// Address returns a loopback address for a process of the test's, which stays its own across restarts.
func Address(tb testing.TB) string {
	tb.Helper()
	return coretest.FreeAddress(tb)
}

// Await polls a condition that no stream reports. It asks less often as the wait goes on, since asking takes CPU from what it awaits.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for began := time.Now(); !done(); {
		waited := time.Since(began)
		if waited > Patience {
			tb.Fatalf("waited %v for %s", Patience, what)
		}
		time.Sleep(min(20*time.Millisecond+waited/8, 250*time.Millisecond))
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
