package cli

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/config/textfile"
)

// endlessLine fails a reader that goes well past the longest line, which would otherwise run out of memory.
type endlessLine struct{ read int }

func (e *endlessLine) Read(p []byte) (int, error) {
	if e.read += len(p); e.read > 2*textfile.MaxLine {
		return 0, errors.New("read on past the limit")
	}
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("lineup.yaml", []byte("playlists: [{id: duel, teams: {size: 1}}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ args, start, want string }{
		{"ratings backtest -", "", "line 1 is longer than 16 MiB"},
		{"ratings backtest -", "winner,loser\n", "line 2 is longer than 16 MiB"},
		{"ratings replay --playlist duel -", "", "line 1 is longer than 16 MiB"},
		{"ratings import -", "", "line 1 is longer than 16 MiB"},
		{"simulate --config lineup.yaml --tickets -", "", "line 1 is longer than 16 MiB"},
		{"simulate --config lineup.yaml --rate 1 --population -", "", "too large"},
		{"match --config lineup.yaml -", "", "line 1 is longer than 16 MiB"},
		{"check -", "", "too large"},
	} {
		root := newRoot()
		root.SetArgs(strings.Fields(c.args))
		root.SetIn(io.MultiReader(strings.NewReader(c.start), &endlessLine{}))
		var said strings.Builder
		root.SetOut(&said)
		root.SetErr(&said)
		if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(said.String()+err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", c.args, err, c.want)
		}
	}
}
