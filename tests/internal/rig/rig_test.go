package rig

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestReplicasTakeOverAndComeBack(t *testing.T) {
	Parallel(t)
	d := Start(t, Options{Setup: Services, Frontends: 2, Directors: 2})
	first, second := d.Client(t), d.Process("frontend2").Client(t)
	ada := first.Queue("duel", "ada")

	d.Process("director").Stop()
	d.Process("frontend").Restart()
	match := Play(ada, second.Queue("duel", "bob"))
	if match.Connection == "" {
		t.Errorf("the match has no server: %v", match)
	}
	if d.Process("director").Running() {
		t.Error("the stopped director is still running")
	}
}

func TestPausedProcessAnswersOnlyOnceResumed(t *testing.T) {
	Parallel(t)
	d := Start(t, Options{Setup: Services})
	ratings := d.Process("ratingsvc")
	ratings.Pause()
	answer := make(chan int, 1)
	// Another process's answer gives the signal time to land, and then the probe time to come back.
	d.Process("mmf").Restart()
	go func() { answer <- ratings.Probe("/healthz") }()
	d.Process("mmf").Restart()
	if len(answer) > 0 {
		t.Error("a paused process answered")
	}
	ratings.Resume()
	if status := <-answer; status != http.StatusOK {
		t.Errorf("/healthz is %d once resumed", status)
	}
}

func TestOwnVariablesStayOut(t *testing.T) {
	t.Setenv("LINEUP_LOG_LEVEL", "nonsense")
	if output, status := Run(t, Command{Args: []string{"token", "ada", "--jwt-secret", strings.Repeat("0123456789abcdef", 4)}}); status != 0 {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

// witness takes the failures that the rig reports.
type witness struct {
	testing.TB
	mu       sync.Mutex
	failures string
}

func (w *witness) Errorf(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures += fmt.Sprintf(format, args...)
}

func TestTroubleInAChildFailsTheTest(t *testing.T) {
	for script, want := range map[string]string{
		`echo WARNING: DATA RACE`:                             "raced or panicked",
		`echo panic: oops`:                                    "raced or panicked",
		`echo '{"msg":"a call panicked","panic":"oops"}'`:     "raced or panicked",
		`echo '{"msg":"http: panic serving 127.0.0.1:1: x"}'`: "raced or panicked",
		`exit 3`: "ended by itself: exit status 3",
	} {
		var w witness
		t.Run(script, func(t *testing.T) {
			w.TB = t
			p := Spawn(&w, "child", Command{Program: "sh", Args: []string{"-c", "echo up; " + script}, Ready: "up"})
			Await(t, "its exit", func() bool { return !p.Running() })
		})
		if hasSignals && !strings.Contains(w.failures, want) {
			t.Errorf("%s: the failures are %q, with no %q", script, w.failures, want)
		}
	}
}
