package archivetest

import (
	"bytes"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
)

// requireVariable, set to 1, turns a missing PostgreSQL from a skip into a failure.
const requireVariable = "LINEUP_TEST_POSTGRES"

// Postgres is a server that ends with the test that started it. Its methods are not for concurrent use.
type Postgres struct {
	// URL stays the same after a Restart.
	URL string

	t                 testing.TB
	bin, dir, address string
	process           *os.Process
	exited            chan struct{}
}

// Programs returns the folder of PostgreSQL's programs, which is empty if none is installed.
func Programs(tb testing.TB) string {
	tb.Helper()
	if onPath, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(onPath)
	}
	// Debian keeps the server's programs off the PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if os.Getenv(requireVariable) == "1" {
		tb.Fatalf("PostgreSQL is not installed, and %s is set", requireVariable)
	}
	return ""
}

// StartPostgres starts an empty server with the default settings. It skips the test if none is installed, and under -short.
func StartPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	if testing.Short() {
		tb.Skip("starts PostgreSQL")
	}
	bin := Programs(tb)
	if bin == "" {
		tb.Skip("PostgreSQL is not installed")
	}
	p := &Postgres{t: tb, bin: bin, address: coretest.FreeAddress(tb)}
	p.URL = "postgres://lineup@" + p.address + "/postgres?sslmode=disable"
	// Not in the test's own folder, which another user could not enter.
	dir, err := os.MkdirTemp("", "lineup-postgres-") //nolint:usetesting // See above.
	if err == nil {
		err = giveToServer(dir)
	}
	if err != nil {
		tb.Fatal(err)
	}
	p.dir = dir
	tb.Cleanup(func() {
		p.Kill()
		_ = os.RemoveAll(dir) // It is only litter.
	})
	if output, err := p.command("initdb", "--username=lineup", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v\n%s", err, output)
	}
	p.Restart()
	return p
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), append([]string{"-D", p.dir}, args...)...) //nolint:noctx // Kill ends it.
	cmd.Dir, cmd.SysProcAttr = p.dir, serverAttributes()
	return cmd
}

// Kill stops the server with no warning and no checkpoint, so that its next start is a recovery.
func (p *Postgres) Kill() {
	if p.process != nil {
		_ = p.process.Signal(quit) // It may have exited.
		<-p.exited
		p.process = nil
	}
}

// Restart starts a server that has been killed, and waits until it answers.
func (p *Postgres) Restart() {
	p.t.Helper()
	host, port, _ := net.SplitHostPort(p.address)
	cmd, output := p.command("postgres", "-h", host, "-p", port, "-k", ""), &bytes.Buffer{}
	cmd.Stderr, p.exited = output, make(chan struct{})
	started := make(chan error)
	go func() {
		// The "parent" whose death ends the server is this thread, so it must last as long.
		runtime.LockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait() // It is meant to be killed.
		}
	}()
	if err := <-started; err != nil {
		p.t.Fatal(err)
	}
	p.process = cmd.Process
	db := Connect(p.t, p.URL)
	defer db.Close()
	for deadline := time.After(time.Minute); db.PingContext(p.t.Context()) != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-deadline:
		case <-p.exited:
		}
		p.Kill()
		p.t.Fatalf("PostgreSQL did not start:\n%s", output)
	}
}

// PID is that of the server's first process.
func (p *Postgres) PID() int { return p.process.Pid }

// NewSchema returns the URL of an empty archive on this server.
func (p *Postgres) NewSchema(tb testing.TB) string {
	tb.Helper()
	db, name := Connect(tb, p.URL), "test_"+strings.ToLower(rand.Text())
	defer db.Close()
	if _, err := db.ExecContext(tb.Context(), "CREATE SCHEMA "+name); err != nil {
		tb.Fatal(err)
	}
	return p.URL + "&search_path=" + name
}
