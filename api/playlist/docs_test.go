package playlist_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

func referencePage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheReferencesExamplesLoad(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```yaml(.*?)```").FindAllStringSubmatch(referencePage(t, "playlists.md")+referencePage(t, "rules.md")+referencePage(t, "trust.md")+referencePage(t, "push.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no YAML")
	}
	for _, block := range blocks {
		mustParse(t, block[1])
	}
}

func TestTheReferenceNamesEveryPlaylistKey(t *testing.T) {
	page := referencePage(t, "playlists.md")
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(playlist.New("p", fives).Encode(), &keys); err != nil {
		t.Fatal(err)
	}
	for key, value := range keys {
		var inner map[string]json.RawMessage
		if json.Unmarshal(value, &inner) != nil || inner["per_second"] != nil {
			inner = map[string]json.RawMessage{"": nil} // a plain value, or a ramp, has one row
		}
		for name := range inner {
			if path := strings.TrimSuffix(key+"."+name, "."); !strings.Contains(page, "`"+path+"`") {
				t.Errorf("the page leaves out %s", path)
			}
		}
	}
}
