package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sirupsen/logrus/hooks/test"

	"github.com/lineup-mm/lineup/api/playlist"
)

// writeAllocatorConfig gives a config whose webhook has its secret, and whose Agones lacks its CA.
func writeAllocatorConfig(t *testing.T) (path, fault string) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"secret": "whsec_" + strings.Repeat("abcd", 8), "c.yaml": `
allocator: {type: agones, endpoint: "https://rest.test", regions: [{region: eu, endpoint: "https://eu.test", tls: {ca_file: ca.crt}}]}
playlists:
  - {id: a, teams: {size: 1}}
  - {id: b, teams: {size: 1}}
  - {id: c, teams: {size: 1}, allocator: {type: webhook, url: "https://hook.test/?code=hush", secret_file: secret}}
  - {id: d, teams: {size: 1}, allocator: {type: listen}}
  - {id: e, teams: {size: 1}, allocator: {type: static, confirm: true, servers: [{address: "a:1"}]}}
`} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "c.yaml"), "the agones allocator of a, b cannot be set up: region eu: open " + filepath.Join(folder, "ca.crt")
}

func TestCheckDescribesAllocatorsAndWarnsOfMissingFiles(t *testing.T) {
	path, fault := writeAllocatorConfig(t)
	out, warnings, err := runLineup(t, "", "check", path)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(warnings, "warning: on this machine, "+fault) || strings.Count(warnings, "\n") != 1 {
		t.Errorf("got warnings %q, want only %q", warnings, fault)
	}
	for _, want := range []string{
		"from Agones at eu.test for eu, rest.test for the rest\n",
		"from the webhook at hook.test\n",
		"one of the players hosts, and has 15s to report an address\n",
		"one that does not confirm within 5s is passed over for 30s\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestADirectorReportsAnAllocatorThatCannotBeSetUp(t *testing.T) {
	path, fault := writeAllocatorConfig(t)
	config, err := playlist.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	log, hook := test.NewNullLogger()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := reportAllocatorFaults(ctx, func() *playlist.Config { return config }, log); err != nil || len(hook.Entries) != 1 {
		t.Fatalf("got %v and %d lines", err, len(hook.Entries))
	}
	if line, _ := hook.LastEntry().String(); !strings.Contains(line, fault) {
		t.Errorf("got %s", line)
	}
}
