package redistest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	// Ports and their Cluster bus ports lie below the range that outgoing connections take theirs from,
	// so that none is taken while its server is down.
	firstPort, portCount = 11000, 9000
	busOffset            = 10000

	configFile, logFile = "redis.conf", "redis.log"
)

// process is a redis-server with its port and folder.
type process struct {
	addr, dir string
	sentinel  bool
	// kill returns once the server has exited. It may be called again.
	kill func()
}

func startProcess(tb testing.TB, chosen settings) *process {
	tb.Helper()
	p := &process{dir: tb.TempDir(), sentinel: chosen.sentinel, kill: func() {}}
	tb.Cleanup(func() { p.kill() })
	err := errors.New("found no free port")
	// Another process may take a port between the look and the start.
	for range 20 {
		port := firstPort + rand.IntN(portCount)
		if !isFree(port) || !isFree(port+busOffset) {
			continue
		}
		p.addr = loopback(port)
		config := slices.Concat([]string{"bind 127.0.0.1", "logfile " + logFile}, chosen.listen(port), chosen.config)
		if !p.sentinel {
			config = append([]string{`save ""`, "repl-diskless-sync-delay 0"}, config...)
		}
		if err = os.WriteFile(filepath.Join(p.dir, configFile), []byte(strings.Join(config, "\n")+"\n"), 0o600); err == nil {
			err = p.start()
		}
		if err == nil {
			return p
		}
		if !strings.Contains(err.Error(), "already in use") {
			break
		}
	}
	tb.Fatalf("starting Redis: %v", err)
	return nil
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func isFree(port int) bool {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

// start learns from the log that the server is ready. A ping could be answered by whoever else holds the port.
func (p *process) start() error {
	log := filepath.Join(p.dir, logFile)
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		return err
	}
	args, ready := []string{filepath.Join(p.dir, configFile)}, "Ready to accept connections"
	if p.sentinel {
		args, ready = append(args, "--sentinel"), "+monitor master"
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, binary, args...)
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.dir, &output, &output, dieWithParent()
	var exit error
	exited := make(chan struct{})
	go func() {
		// The "parent" whose death kills the server is this thread, so it must last as long.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		exit = cmd.Run()
		close(exited)
	}()
	p.kill = func() {
		cancel()
		<-exited
	}
	defer time.AfterFunc(patience, cancel).Stop()
	for {
		select {
		case <-exited:
			logged, _ := os.ReadFile(log)
			return errors.Join(fmt.Errorf("%s ended before it was ready:\n%s%s", binary, &output, logged), exit)
		case <-time.After(2 * time.Millisecond):
			if logged, _ := os.ReadFile(log); bytes.Contains(logged, []byte(ready)) {
				return nil
			}
		}
	}
}
