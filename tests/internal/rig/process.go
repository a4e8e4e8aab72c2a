package rig

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// Command says how to run a process.
type Command struct {
	// Program is the lineup command when it is empty.
	Program string
	Args    []string
	// Env has NAME=value pairs. The test's own LINEUP_* variables are never passed on.
	Env []string
	// Ready is the text in its log that says that it has started. The default is the lineup command's.
	Ready string
}

// Process is one child, through all its restarts. Only one goroutine at a time may stop and start it.
type Process struct {
	Name string
	// GRPC is the address of its gRPC listener, HTTP that of its public API, and Status that of its probes and
	// metrics. A deployment sets those that the process has.
	GRPC, HTTP, Status string

	t       testing.TB
	command Command
	dir     string
	log     logBuffer
	run     *run
}

// run is one life of a process.
type run struct {
	cmd *exec.Cmd
	// readyBefore is how often the log had the ready text when this run began.
	readyBefore int
	// meant is set once an exit is no surprise.
	meant  atomic.Bool
	exited chan struct{}
}

// Spawn starts a process outside any deployment, and waits until it is ready.
func Spawn(tb testing.TB, name string, command Command) *Process {
	tb.Helper()
	p := newProcess(tb, name, command)
	p.Restart()
	return p
}

// Run runs a command to its end, and returns all that it printed and its exit status.
func Run(tb testing.TB, command Command) (output string, status int) {
	tb.Helper()
	p := newProcess(tb, "command", command)
	p.launch()
	p.run.meant.Store(true)
	status = p.wait()
	return p.Log(), status
}

func newProcess(tb testing.TB, name string, command Command) *Process {
	tb.Helper()
	if !hasSignals {
		tb.Skip("needs Unix signals")
	}
	if command.Program == "" {
		self, err := os.Executable()
		check(tb, err)
		command.Program, command.Env = self, append(slices.Clone(command.Env), childVariable+"=1")
	}
	if command.Ready == "" {
		command.Ready = `"msg":"started"`
	}
	p := &Process{Name: name, t: tb, command: command, dir: tb.TempDir()}
	tb.Cleanup(p.finish)
	return p
}

func (p *Process) launch() {
	p.t.Helper()
	cmd := exec.Command(p.command.Program, p.command.Args...) //nolint:noctx // It outlives the test's context, until finish.
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "LINEUP_") })
	// The race detector otherwise sleeps for a second at every exit.
	cmd.Env = slices.Concat(inherited, []string{"GORACE=" + os.Getenv("GORACE") + " atexit_sleep_ms=0"}, p.command.Env)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.dir, &p.log, &p.log, tiedToParent()
	cmd.WaitDelay = time.Second // A shell's children may hold its output open.
	r := &run{cmd: cmd, readyBefore: p.Logged(p.command.Ready), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux ties the child to the thread that started it, so this one must not end first.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		defer close(r.exited)
		_ = cmd.Wait() // ProcessState has the outcome.
		fmt.Fprintf(&p.log, "[%v]\n", cmd.ProcessState)
		if !r.meant.Load() {
			p.t.Errorf("%s ended by itself: %v", p.Name, cmd.ProcessState)
		}
	}()
	check(p.t, <-started)
	p.run = r
}

func (p *Process) awaitStart() {
	p.t.Helper()
	p.awaitLogged(p.command.Ready, p.run.readyBefore+1)
}

// Running reports whether the process has been started and has not exited. A paused one is running.
func (p *Process) Running() bool {
	if p.run == nil {
		return false
	}
	select {
	case <-p.run.exited:
		return false
	default:
		return true
	}
}

// Kill ends the process as kill -9 does, if it is running, and waits until it is gone.
func (p *Process) Kill() {
	if p.Running() {
		p.run.meant.Store(true)
		_ = p.run.cmd.Process.Kill() // It fails only if the process has just exited.
		<-p.run.exited
	}
}

// Stop sends SIGTERM, and fails the test unless the process then exits with status 0.
func (p *Process) Stop() {
	p.t.Helper()
	p.run.meant.Store(true)
	p.signal(syscall.SIGTERM)
	if p.wait() != 0 {
		p.t.Errorf("%s did not stop cleanly: %v", p.Name, p.run.cmd.ProcessState)
	}
}

// SetFlag gives the process a flag, by name without the dashes, from its next start.
func (p *Process) SetFlag(name, value string) {
	p.command.Args = append(p.command.Args, "--"+name+"="+value)
}

// Restart kills the process if it is running, starts it with the same addresses and data, and waits until it listens.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	p.launch()
	p.awaitStart()
}

func (p *Process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.run.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("sending %q to %s: %v", signal, p.Name, err)
	}
}

func (p *Process) wait() (status int) {
	p.t.Helper()
	select {
	case <-p.run.exited:
	case <-time.After(Patience):
		p.signal(syscall.SIGQUIT) // A Go program then prints where its goroutines are stuck.
		select {
		case <-p.run.exited:
		case <-time.After(time.Second):
		}
		p.t.Fatalf("waited %v for %s to exit", Patience, p.Name)
	}
	return p.run.cmd.ProcessState.ExitCode()
}

func (p *Process) finish() {
	p.Kill()
	log := p.Log()
	if crash := findCrash(log); crash != "" {
		p.t.Errorf("%s raced or panicked:\n%s", p.Name, crash)
	}
	if p.t.Failed() {
		p.t.Logf("the log of %s %q:\n%s", p.Name, p.command.Args, tail(log))
	}
}
