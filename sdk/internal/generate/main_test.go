package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheClientsHaveNotDriftedFromTheAPI(t *testing.T) {
	t.Chdir("../../..")
	spec, err := load("api/lineup/v1/lineup.swagger.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("there are %d files, and %v", len(files), err)
	}
	for path, write := range files {
		if stored, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(stored), "\r\n", "\n") != write(spec) {
			t.Errorf("%s is stale, so run make generate (%v)", path, err)
		}
	}
}
