package sdk

import (
	"path/filepath"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var _ = register(language{name: "go", driver: func(t *testing.T) rig.Command {
	t.Helper()
	program := filepath.Join(t.TempDir(), "driver")
	runIn(t, checkout(t, "tests/sdk/driver"), need(t, "go"), "build", "-o", program)
	return rig.Command{Program: program}
}})
