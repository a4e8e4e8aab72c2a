package rig

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// shownBytes is how much of a log, or of a crash, a failing test shows.
const shownBytes = 16 << 10

// crashSign also finds the panics that the gRPC and HTTP servers survive.
var crashSign = regexp.MustCompile(`(?m)WARNING: DATA RACE|^panic: |^fatal error: |^.*("panic":|http: panic serving)`)

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

// Log returns all that the process has printed, over all its runs.
func (p *Process) Log() string {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	return p.log.text.String()
}

// Logged counts how often the log has a text.
func (p *Process) Logged(text string) int { return strings.Count(p.Log(), text) }

// AwaitLog waits until the log has a text, and returns the first line with it.
func (p *Process) AwaitLog(text string) string {
	p.t.Helper()
	p.awaitLogged(text, 1)
	return regexp.MustCompile(".*" + regexp.QuoteMeta(text) + ".*").FindString(p.Log())
}

func (p *Process) awaitLogged(text string, times int) {
	p.t.Helper()
	Await(p.t, fmt.Sprintf("%s to log %s", p.Name, text), func() bool {
		running, logged := p.Running(), p.Logged(text) >= times
		if !running && !logged {
			p.t.Fatalf("%s ended before it logged %s", p.Name, text)
		}
		return logged
	})
}

func findCrash(log string) string {
	at := crashSign.FindStringIndex(log)
	if at == nil {
		return ""
	}
	return log[at[0]:min(at[0]+shownBytes, len(log))]
}

func tail(log string) string {
	if len(log) <= shownBytes {
		return log
	}
	return "…" + log[len(log)-shownBytes:]
}
