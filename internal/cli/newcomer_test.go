package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/install/examples"
)

// wantRealFlags parses each call of lineup in a shell script.
func wantRealFlags(t *testing.T, script string) {
	t.Helper()
	call := regexp.MustCompile(`(?m)(?:^ *|[|&$=]\S* +|\(| /)lineup ([a-z][^|&;<>)#\n]+)`)
	for _, line := range call.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		called, args, err := newRoot().Find(strings.Fields(line[1]))
		if err == nil {
			err = called.ParseFlags(args)
		}
		if err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}

func TestEveryCommandHasAnExampleWithRealFlags(t *testing.T) {
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of '%s' has no example of it", cmd.CommandPath())
		}
		wantRealFlags(t, cmd.Example)
	})
}

func TestTheManualUsesRealFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```(?:sh|console)\\s(.*?)```").FindAllStringSubmatch(string(text), -1) {
			wantRealFlags(t, block[1])
		}
	}
}

func TestInitWritesEachExampleWithItsSchema(t *testing.T) {
	for _, name := range examples.Names() {
		path := filepath.Join(t.TempDir(), "new folder", "game.yaml")
		if _, _, err := runLineup(t, "", "init", "--example", name, path); err != nil {
			t.Fatal(err)
		}
		if out, _, err := runLineup(t, "", "check", path); err != nil {
			t.Errorf("%s: %s%v", name, out, err)
		}
		config, _ := os.ReadFile(path)
		named, _, _ := strings.Cut(strings.TrimPrefix(string(config), "# yaml-language-server: $schema="), "\n")
		written, _ := os.ReadFile(filepath.Join(filepath.Dir(path), named))
		if printed, _, err := runLineup(t, "", "schema"); err != nil || printed == "" || printed != string(written) {
			t.Errorf("%s: the config points at %q, which is not the schema (%v)", name, named, err)
		}
	}
}

func TestInitLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("lineup.yaml", []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"lineup.yaml is there already":    {"init"},
		`no example named "nope"; choose`: {"init", "--example", "nope", "other.yaml"},
		"would hold YAML":                 {"init", "lineup.json"},
	} {
		if _, _, err := runLineup(t, "", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v, want %q", args, err, want)
		}
	}
	files, _ := os.ReadDir(".")
	if kept, _ := os.ReadFile("lineup.yaml"); string(kept) != "mine" || len(files) != 1 {
		t.Errorf("the folder has %v, and the config %q", files, kept)
	}
}

func TestVersion(t *testing.T) {
	command, _, err := runLineup(t, "", "version")
	flag, _, _ := runLineup(t, "", "--version")
	if err != nil || command != flag || !strings.HasPrefix(command, "lineup version ") || !strings.Contains(command, runtime.Version()) {
		t.Errorf("got %q and %q: %v", command, flag, err)
	}
}

func TestCompletion(t *testing.T) {
	const config = "../../install/examples/default.yaml"
	for want, args := range map[string][]string{
		"duel\nranked5\n:4":         {"__complete", "simulate", "--config", config, "--playlist", ""},
		"ranked5\n":                 {"__complete", "match", "--config", config, "--playlist", ""},
		"batch\nfifo\nwidening\n:4": {"__complete", "tune", "--function", ""},
		"serve\t":                   {"__complete", "ser"},
		"zsh\t":                     {"__complete", "completion", ""},
	} {
		if got, _, err := runLineup(t, "", args...); err != nil || !strings.Contains(got, want) {
			t.Errorf("%v: got %.200q (%v), want %q", args, got, err, want)
		}
	}
}
