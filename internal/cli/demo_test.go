package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"
)

// runDemoCommand also checks that the demo logs nothing and leaves no file, however it ends.
func runDemoCommand(ctx context.Context, t *testing.T, out io.Writer, args ...string) error {
	t.Helper()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Chdir(temporary)
	var logs strings.Builder
	root := newRoot()
	root.SetOut(out)
	root.SetErr(&logs)
	root.SetArgs(append([]string{"demo"}, args...))
	err := root.ExecuteContext(ctx)
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	if logs.Len() > 0 {
		t.Errorf("logged: %s", &logs)
	}
	return err
}

func TestDemoTellsTheWholeStory(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	for _, name := range []string{"CONFIG", "REDIS", "HTTP", "BACKEND_KEY", "LOG_LEVEL", "LOG_FORMAT", "SEED"} {
		t.Setenv("LINEUP_"+name, "not for the demo")
	}
	var out strings.Builder
	if err := runDemoCommand(t.Context(), t, &out, "--duration", "500ms"); err != nil {
		t.Fatalf("%v, after:\n%s", err, &out)
	}
	for part, pattern := range map[string]string{
		"a match":         `Match found +region (eu|us) · \w+ · longest wait \d.*\n +red .* win chance \d+%\n +blue .* win chance \d+%`,
		"a result":        `(?s:Result +(red|blue) wins.*\(\+\d+\).*\(-\d+\))`,
		"a decline":       `Declined +\w+ says no.*\n +\[\w+ \+ \w+\] +leaves +\w+ has a 2s cooldown, \w+ has none\n`,
		"the requeue":     `( +\S.* requeued +keeps its place from [\d.]+s\n){2,4}\n`,
		"a backfill":      `Leaver +\w+ walks out on red, and it is 2v3\n.*Backfill +\w+ joins red .* it is 3v3\n.*Result.*\n.*\n.*\n +left +\w+ +\d+ \(-\d+\)`,
		"the leaderboard": `Leaderboard after [1-9].*\n\n.*hidden skill\n +1 +[a-z]+ +\d+ +\d+ ±\d+ +\d+ `,
		"what to try":     `Try next\n.* serve`,
	} {
		if !regexp.MustCompile(pattern).MatchString(out.String()) {
			t.Errorf("%s is missing from:\n%s", part, &out)
		}
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if utf8.RuneCountInString(line) > 80 || strings.Contains(line, "\x1b") {
			t.Errorf("not plain text of at most 80 columns: %q", line)
		}
	}
}

// watchedOutput calls a function when some text is written, and fails with what that returns.
type watchedOutput struct {
	text    strings.Builder
	trigger string
	then    func() error
}

func (w *watchedOutput) Write(line []byte) (int, error) {
	w.text.Write(line)
	if strings.Contains(string(line), w.trigger) {
		return len(line), w.then()
	}
	return len(line), nil
}

func TestDemoWatchServesABusyConsoleUntilItIsStopped(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	ctx, interrupt := context.WithTimeout(t.Context(), 5*time.Minute)
	defer interrupt()
	get := func(url string) string {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Error(err)
			return ""
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	var visitor sync.WaitGroup
	out := &watchedOutput{trigger: "Ctrl-C"}
	out.then = func() error {
		console := regexp.MustCompile(`http://127\.0\.0\.1:\d+/console/`).FindString(out.text.String())
		api := strings.Replace(console, "console/", "v1/", 1)
		sights := regexp.MustCompile(`(?s)#/(players/\S+).*#/(players/\S+).*#/(matches/\S+)`).FindStringSubmatch(out.text.String())
		if sights == nil {
			return errors.New("it points to nothing")
		}
		visitor.Go(func() {
			defer interrupt()
			if page := get(console); !strings.Contains(page, "<title>Lineup</title>") {
				t.Errorf("%s has %q", console, page)
			}
			for route, want := range map[string]string{sights[1] + "/matches?page_size=100": "REFUND", "acts?player_id=" + path.Base(sights[2]): "BAN_PLAYER", sights[3]: "VOID"} {
				if got := get(api + route); !strings.Contains(got, want) {
					t.Errorf("%s lacks %s: %.300s", route, want, got)
				}
			}
			// The past has filled the queue's page already, so only a change shows a live match.
			latest := func() string { return regexp.MustCompile(`"match_id": *"\w+"`).FindString(get(api + "queues/duel")) }
			for tick, first := time.Tick(100*time.Millisecond), latest(); !t.Failed() && latest() == first; {
				<-tick
			}
		})
		return nil
	}
	err := runDemoCommand(ctx, t, out, "--watch")
	visitor.Wait()
	if err != nil || !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("got %v with the visitor at %v, after:\n%s", err, ctx.Err(), &out.text)
	}
}

func TestDemoWatchStopsDuringItsPast(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out := &watchedOutput{trigger: "Simulating", then: func() error {
		interrupt()
		return nil
	}}
	if err := runDemoCommand(ctx, t, out, "--watch"); err != nil || strings.Contains(out.text.String(), "/console/") {
		t.Errorf("got %v, after:\n%s", err, &out.text)
	}
}

func TestDemoStopsEarly(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	for name, test := range map[string]struct {
		trigger     string
		closedPipe  bool
		wantError   string
		leaderboard bool
	}{
		"interrupted after a result":   {trigger: "Result", leaderboard: true},
		"interrupted before any match": {trigger: "Lineup demo", wantError: "before any match was made and rated"},
		"a closed pipe":                {trigger: "Match found", closedPipe: true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			out := &watchedOutput{trigger: test.trigger, then: func() error {
				if test.closedPipe {
					return syscall.EPIPE
				}
				interrupt()
				return nil
			}}
			err := runDemoCommand(ctx, t, out, "--duration", "24h")
			if (err == nil) != (test.wantError == "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
				t.Errorf("got error %v, want %q", err, test.wantError)
			}
			if shown := strings.Contains(out.text.String(), "Leaderboard"); shown != test.leaderboard {
				t.Errorf("leaderboard shown: %t, in:\n%s", shown, &out.text)
			}
		})
	}
}
