package sdk

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// language is one client. Its file registers it with `var _ = register(language{...})`.
type language struct {
	name string
	// driver finds the tools with [need], builds the driver, and says how to start it. It is called once.
	driver func(t *testing.T) rig.Command
}

var languages []language

func register(l language) bool { //nolint:unparam // The result lets a declaration make the call.
	languages = append(languages, l)
	return true
}

// need returns the path of a tool that a build needs.
func need(t *testing.T, tool string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a client")
	}
	path, err := exec.LookPath(tool)
	if err != nil {
		lacking(t, tool)
	}
	return path
}

// lacking ends a test for want of a tool or a library.
func lacking(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("LINEUP_TEST_SDKS") == "1" {
		t.Fatalf("LINEUP_TEST_SDKS is set, and this machine lacks %s", what)
	}
	t.Skipf("needs %s", what)
}

// checkout returns the absolute form of a path in the repository, such as "sdk/README.md".
func checkout(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join("..", "..", path))
	must(t, err)
	return absolute
}

// runIn runs one step of a build in a folder, and returns what it printed.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
