package liveconfig

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"

	"github.com/lineup-mm/lineup/api/playlist"
)

func configOf(ids ...string) string {
	var text strings.Builder
	text.WriteString("playlists:\n")
	for _, id := range ids {
		fmt.Fprintf(&text, "  - {id: %s, teams: {size: 1}}\n", id)
	}
	return text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// follow runs a source on the fake clock of a synctest bubble, until the test ends.
func follow(t *testing.T, path string) (*Source, *logtest.Hook) {
	t.Helper()
	log, logged := logtest.NewNullLogger()
	source, err := Open(path, log, playlist.WithFunctions("widening"))
	must(t, err)
	go func() {
		if err := source.Run(t.Context()); err != nil {
			t.Error(err)
		}
	}()
	return source, logged
}

func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestFollowsEveryWayToReplaceAFile(t *testing.T) {
	for name, replace := range map[string]func(t *testing.T, dir, text string){
		"in place": func(t *testing.T, dir, text string) {
			t.Helper()
			write(t, filepath.Join(dir, "c.yaml"), text)
		},
		"an editor's rename": func(t *testing.T, dir, text string) {
			t.Helper()
			write(t, filepath.Join(dir, "new"), text)
			must(t, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, "c.yaml")))
		},
		"a ConfigMap's symlink swap": func(t *testing.T, dir, text string) {
			t.Helper()
			write(t, filepath.Join(dir, "..2", "c.yaml"), text)
			must(t, os.Symlink("..2", filepath.Join(dir, "..new")))
			must(t, os.Rename(filepath.Join(dir, "..new"), filepath.Join(dir, "..data")))
			must(t, os.RemoveAll(filepath.Join(dir, "..1")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				write(t, filepath.Join(dir, "..1", "c.yaml"), configOf("a"))
				must(t, os.Symlink("..1", filepath.Join(dir, "..data")))
				must(t, os.Symlink(filepath.Join("..data", "c.yaml"), filepath.Join(dir, "c.yaml")))
				source, _ := follow(t, filepath.Join(dir, "c.yaml"))
				replace(t, dir, configOf("b"))
				advance(200 * time.Millisecond)
				if source.Current().Playlist("b") == nil {
					t.Error("the edit was not taken")
				}
			})
		})
	}
}

func TestABadFileKeepsTheConfigAndIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "c.yaml")
		write(t, path, configOf("a"))
		source, logged := follow(t, path)
		good := source.Current()
		for _, step := range []struct {
			damage func()
			why    string
		}{
			{func() { write(t, path, "") }, "the file is empty"},
			{func() { write(t, path, configOf("b, function: nope")) }, `c.yaml:2: playlists[0].function: unknown function "nope"`},
			{func() { must(t, os.Remove(path)) }, path},
			{func() { must(t, os.Mkdir(path, 0o700)) }, "not a regular file"},
		} {
			logged.Reset()
			step.damage()
			advance(2 * time.Second)
			entries := logged.AllEntries()
			if len(entries) != 1 || !strings.Contains(fmt.Sprint(entries[0].Data[logrus.ErrorKey]), step.why) {
				t.Errorf("want one log entry with %q, got %v", step.why, entries)
			}
			if source.Current() != good {
				t.Errorf("%s: the config changed", step.why)
			}
		}
		must(t, os.Remove(path))
		write(t, path, "# only a comment is new\n"+configOf("a"))
		advance(time.Second)
		if source.Current() != good || !strings.Contains(logged.LastEntry().Message, "good again") {
			t.Errorf("the same settings must keep their pointer; the log says %q", logged.LastEntry().Message)
		}
	})
}

func TestAHalfWrittenFileIsNotTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "c.yaml")
		write(t, path, configOf("a", "b", "c"))
		source, logged := follow(t, path)
		before := source.Current()
		for _, part := range []string{"", configOf("a"), configOf("a", "b"), configOf("a", "b", "c", "d")} {
			write(t, path, part)
			advance(lookInterval)
			if source.Current() != before || len(logged.AllEntries()) > 0 {
				t.Fatalf("acted on one look at %q", part)
			}
		}
		advance(lookInterval)
		if source.Current().Playlist("d") == nil {
			t.Error("the finished file was not taken")
		}
	})
}

func TestOpenRefusesABadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.yaml")
	if _, err := Open(path, logrus.New()); !os.IsNotExist(err) {
		t.Errorf("a missing file gave %v", err)
	}
	write(t, path, configOf("a", "a"))
	if _, err := Open(path, logrus.New()); err == nil || !strings.Contains(err.Error(), "duplicate") {
		t.Errorf("a duplicate id gave %v", err)
	}
}

func TestAFixedSourceRunsUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		config := &playlist.Config{}
		source := Fixed(config)
		if err := source.Run(ctx); err != nil || ctx.Err() == nil || source.Current() != config {
			t.Errorf("Run gave %v with the context at %v", err, ctx.Err())
		}
	})
}

func TestFollowsRuleSets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		name := func(file string) func() {
			return func() { write(t, filepath.Join(dir, "c.yaml"), "playlists: [{id: a, ruleset: "+file+"}]") }
		}
		size := func(file, players string) func() {
			return func() {
				write(t, filepath.Join(dir, file), `{"ruleLanguageVersion": "1.0", "teams": [{"name": "all", "minPlayers": 1, "maxPlayers": `+players+`}]}`)
			}
		}
		name("one.json")()
		size("one.json", "2")()
		source, logged := follow(t, filepath.Join(dir, "c.yaml"))
		for _, step := range []struct {
			what   string
			change func()
			size   int
			log    string
		}{
			{"nothing", func() {}, 2, ""},
			{"an edit", size("one.json", "3"), 3, "Reloaded"},
			{"a fault", size("one.json", "0"), 3, "one.json:1"},
			{"its mending", size("one.json", "3"), 3, "good again"},
			{"a file that is not there yet", name("two.json"), 3, "two.json"},
			{"a fault in that one", size("two.json", "0"), 3, "two.json:1"},
			{"its mending", size("two.json", "4"), 4, "Reloaded"},
			{"an edit of the old file", size("one.json", "0"), 4, ""},
			{"an edit of the new one", size("two.json", "5"), 5, "Reloaded"},
		} {
			logged.Reset()
			step.change()
			advance(3 * time.Second)
			var lines []string
			for _, entry := range logged.AllEntries() {
				lines = append(lines, fmt.Sprint(entry.Message, entry.Data[logrus.ErrorKey]))
			}
			got := source.Current().Playlists[0].Teams[0].Size
			if got != step.size || len(lines) != min(len(step.log), 1) || !strings.Contains(fmt.Sprint(lines), step.log) {
				t.Errorf("after %s: the team has %d seats and the log %q, want %d and one line with %q", step.what, got, lines, step.size, step.log)
			}
		}
	})
}
