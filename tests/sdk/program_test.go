package sdk

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// program is a client's process. Unlike the rig's, it has an input, and may exit when it likes.
type program struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func startProgram(tb testing.TB, name string, command rig.Command, env ...string) *program {
	tb.Helper()
	p := &program{exited: make(chan struct{})}
	p.cmd = exec.Command(command.Program, command.Args...) //nolint:noctx // It outlives the test's context, to close by itself.
	p.cmd.Env = slices.Concat(os.Environ(), command.Env, env)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = tb.TempDir(), &p.stdout, &p.stderr, time.Second
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	must(tb, err)
	must(tb, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the outcome.
	}()
	tb.Cleanup(func() {
		p.kill()
		if tb.Failed() {
			tb.Logf("%s (%v) wrote:\n%s%s", name, p.cmd.ProcessState, &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *program) kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has exited.
	<-p.exited
}

func (p *program) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// await waits for something that the program is to do before it exits.
func (p *program) await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	rig.Await(tb, what, func() bool {
		tb.Helper()
		running, found := p.running(), done()
		if !running && !found {
			tb.Fatalf("the program ended before %s", what)
		}
		return found
	})
}
