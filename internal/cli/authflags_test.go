package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	logtest "github.com/sirupsen/logrus/hooks/test"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// openAuthFlags also checks that neither the help nor an error shows a secret, all of which hold "hush".
func openAuthFlags(t *testing.T, args ...string) (*auth.Authenticator, error) {
	t.Helper()
	var f authFlags
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	f.register(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	if err := setFlagsFromEnvironment(flags); err != nil {
		t.Fatal(err)
	}
	shown := flags.FlagUsages()
	flags.VisitAll(func(flag *pflag.Flag) { shown += flag.Value.String() })
	log, _ := logtest.NewNullLogger()
	authenticator, err := f.open(t.Context(), log)
	if err != nil {
		shown += err.Error()
	}
	if strings.Contains(shown, "hush") {
		t.Errorf("a secret shows in:\n%s", shown)
	}
	return authenticator, err
}

func TestAuthFlagsTakeKeysFromEverywhere(t *testing.T) {
	file := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(file, []byte("hush-viewer-in-a-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LINEUP_BACKEND_KEY", "hush-backend-first, hush-backend-second,\n")
	t.Setenv("LINEUP_VIEWER_KEY_FILE", file)
	authenticator, err := openAuthFlags(t, "--server-key", "hush-server-first", "--server-key", "hush-server-second")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]auth.Role{
		"hush-backend-first": auth.Backend, "hush-backend-second": auth.Backend,
		"hush-server-first": auth.Server, "hush-server-second": auth.Server, "hush-viewer-in-a-file": auth.Viewer,
	} {
		if caller, err := authenticator.Identify(t.Context(), "Bearer "+key); err != nil || caller.Role != want {
			t.Errorf("%s: got %+v, %v", key, caller, err)
		}
	}
}

func TestAuthFlagsAreOffOnlyWhenAbsent(t *testing.T) {
	if authenticator, err := openAuthFlags(t); err != nil || authenticator.Enabled() {
		t.Errorf("with no flags: enabled is %v, and the error is %v", authenticator.Enabled(), err)
	}
	for _, arg := range []string{"--backend-key=", "--server-key=,", "--viewer-key=hush", `--jwt-secret=hush"`} {
		if _, err := openAuthFlags(t, arg); err == nil || !strings.Contains(err.Error(), "shorter than") {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}
