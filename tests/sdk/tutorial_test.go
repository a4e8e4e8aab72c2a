package sdk

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each block of the tutorial that is not a command or a diagram is a run of lines from the game's file that was linked to last.
func TestTheTutorialQuotesTheGame(t *testing.T) {
	indent := regexp.MustCompile(`(?m)^ +|\r`)
	read := func(path string) string {
		text, err := os.ReadFile(checkout(t, path))
		must(t, err)
		return indent.ReplaceAllString(string(text), "")
	}
	file, quoted := "", 0
	for _, part := range regexp.MustCompile("(?ms)\\]\\(\\.\\./(sdk/game/[\\w.]+)\\)|^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(read("docs/first-game.md"), -1) {
		link, fence, code := part[1], part[2], part[3]
		switch {
		case link != "":
			file = link
		case fence == "mermaid":
		case fence == "sh":
			if !strings.Contains(read("sdk/game/README.md"), code) {
				t.Errorf("the game's README lacks the command %s", code)
			}
		case filepath.Ext(file) != "."+fence || !strings.Contains("\n"+read(file), "\n"+code):
			t.Errorf("%q does not have this %s:\n%s", file, fence, code)
		default:
			quoted++
		}
	}
	if quoted == 0 {
		t.Error("the tutorial quotes nothing")
	}
}
