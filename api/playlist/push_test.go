package playlist_test

import (
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

func TestAPushHasDefaultsAndNamesItsFaults(t *testing.T) {
	file := func(keys string) string { return "playlists: [{id: p, teams: {size: 2}}]\npush: {" + keys + "}" }
	const sound = "url: 'https://example.com/events', secret_env: SECRET"
	wantEqual(t, &playlist.Push{
		Webhook: playlist.Webhook{URL: "https://example.com/events", SecretEnv: "SECRET"},
		Kinds:   []playlist.EventKind{"ticket", "match", "result", "correction"}, AnswerTimeout: 10 * time.Second, MaxBacklog: 1_000_000,
	}, mustParse(t, file(sound)).Push)
	for keys, want := range map[string]string{
		"secret_env: SECRET":         "push.url: is missing",
		"url: 'https://example.com'": "a push signs its calls",
		sound + ", kinds: []":        "leave it out for all",
		sound + ", kinds: [results]": "ticket, match, result or correction",
	} {
		if _, err := playlist.Parse("lineup.yaml", []byte(file(keys))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}
