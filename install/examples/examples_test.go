package examples_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/install/examples"
)

func TestEveryExampleLoads(t *testing.T) {
	files, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if file.IsDir() || filepath.Ext(file.Name()) == ".go" {
			continue
		}
		if _, err := playlist.Load(file.Name()); err != nil {
			t.Error(err)
		}
	}
}

func TestTheDefaultExampleShowsTheRealDefaults(t *testing.T) {
	config, err := playlist.Parse("default.yaml", []byte(examples.Default))
	if err != nil {
		t.Fatal(err)
	}
	for id, size := range map[string]int{"duel": 1, "ranked5": 5} {
		got := *config.Playlist(id)
		got.Description = ""
		if diff := cmp.Diff(playlist.New(id, playlist.TeamGroup{Count: 2, Size: size}), &got); diff != "" {
			t.Error(diff)
		}
	}
}
