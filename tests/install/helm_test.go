package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const (
	chart   = "../../install/chart"
	example = "../../install/examples/default.yaml"
	// pluginVariable makes the test binary stand in for the image of a studio's own function.
	pluginVariable = "LINEUP_TEST_PLUGIN"
)

func TestMain(m *testing.M) {
	if os.Getenv(pluginVariable) != "" {
		server.Main(fifo.New())
		return
	}
	rig.Main(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// write replaces a file in one step, and returns its path.
func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path+".new", []byte(text), 0o600))
	check(t, os.Rename(path+".new", path))
	return path
}

// tools runs programs such as helm in a home folder of their own, so that they know no cluster but the test's.
type tools struct {
	t    *testing.T
	home string
}

func newTools(t *testing.T, needed string) tools {
	t.Helper()
	if _, err := exec.LookPath(needed); err != nil {
		if variable := "LINEUP_TEST_" + strings.ToUpper(needed); os.Getenv(variable) == "1" {
			t.Fatalf("%s=1, but %v", variable, err)
		}
		t.Skip(needed + " is not installed")
	}
	return tools{t, t.TempDir()}
}

func (k tools) kubeconfig() string { return filepath.Join(k.home, "kubeconfig") }

func (k tools) try(input, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(k.t.Context(), program, args...)
	cmd.Env = []string{"HOME=" + k.home, "KUBECONFIG=" + k.kubeconfig(), "PATH=" + os.Getenv("PATH")}
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", program, err, &complaints)
	}
	return string(output), err
}

func (k tools) run(program string, args ...string) string {
	k.t.Helper()
	output, err := k.try("", program, args...)
	check(k.t, err)
	return output
}

// values returns helm's flags for the least that a whole deployment needs, and then for each NAME=VALUE.
func values(config string, settings ...string) []string {
	flags := []string{"--set=image=lineup:test,auth.secret=keys"}
	if config != "" {
		flags = append(flags, "--set-file=config="+config)
	}
	for _, setting := range settings {
		flags = append(flags, "--set="+setting)
	}
	return flags
}

func (k tools) template(flags ...string) (string, error) {
	return k.try("", "helm", slices.Concat([]string{"template", "lineup", chart, "--namespace=lineup"}, flags)...)
}

// render renders the release lineup in the namespace lineup.
func render(t *testing.T, flags ...string) manifest {
	t.Helper()
	text, err := newTools(t, "helm").template(flags...)
	check(t, err)
	return parse(t, text)
}

func parse(t *testing.T, text string) (objects manifest) {
	t.Helper()
	var faults []error
	for document := range strings.SplitSeq(text, "\n---\n") {
		var o object
		if faults = append(faults, yaml.Unmarshal([]byte(document), &o)); o.Kind != "" {
			objects = append(objects, o)
		}
	}
	check(t, errors.Join(faults...))
	return objects
}
