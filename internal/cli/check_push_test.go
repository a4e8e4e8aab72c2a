package cli

import (
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

func TestCheckKnowsOfAPushAndKeepsItsPathToItself(t *testing.T) {
	config, err := playlist.Parse("lineup.yaml", []byte(`
playlists: [{id: p, teams: {size: 2}}]
push: {url: "http://127.0.0.1:1/hush", secret_file: no-such-secret, kinds: [result]}`))
	if err != nil {
		t.Fatal(err)
	}
	if words := describeConfig(config); !strings.Contains(words, "[result] are pushed to 127.0.0.1:1. ") || strings.Contains(words, "hush") {
		t.Errorf("it says:\n%s", words)
	}
	if faults := setupFaults(config, nil); len(faults) != 1 || !strings.Contains(faults[0].Error(), "push of events cannot be set up: open no-such-secret") {
		t.Errorf("the faults are %v", faults)
	}
}
