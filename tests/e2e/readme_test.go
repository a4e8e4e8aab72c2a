package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const repository = "../.."

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// codeBlocks returns a Markdown text's code blocks of one language. It fails the test if there is none.
func codeBlocks(t *testing.T, markdown, language string) (blocks []string) {
	t.Helper()
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, found[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("there is no %s block in:\n%s", language, markdown)
	}
	return blocks
}

func needPrograms(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

func TestREADMEWalkThrough(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	needPrograms(t, "bash", "curl")
	_, section, _ := strings.Cut(readFile(t, repository+"/README.md"), "# Two players, from queue to rating\n")
	section, _, _ = strings.Cut(section, "\n## ")
	commands := strings.Join(codeBlocks(t, section, "sh"), "")
	const defaultURL = "http://127.0.0.1:8080"
	if count := strings.Count(commands, defaultURL); count == 0 || count != strings.Count(commands, "://") {
		t.Fatalf("the walk-through must call %s and nothing else, for this test to point it at its own deployment", defaultURL)
	}

	rig.EachLight(t, func(t rig.T) {
		s := newScene(t, t.Start(rig.Options{}), "duel")
		output, status := rig.Run(t, rig.Command{
			Program: "bash", Args: []string{"-euc", strings.ReplaceAll(commands, defaultURL, s.URL)},
			Env: []string{"no_proxy=*", "CURL_HOME=" + t.TempDir()},
		})
		rig.Equal(s, "the exit status", status, 0)
		s.contains(output, `"ASSIGNED"`, "127.0.0.1:7777")

		var last struct {
			Player string `json:"player_id"`
			Rating float64
			Games  int
		}
		// A rating has no object inside it, so the last brace opens the last reply.
		s.Must(json.NewDecoder(strings.NewReader(output[max(0, strings.LastIndex(output, "{")):])).Decode(&last))
		if last.Rating <= 1500 || last.Games != 1 {
			t.Fatalf("the last reply is not a winner's rating: %+v", last)
		}
		s.contains(section, fmt.Sprintf("%s at %.0f", last.Player, last.Rating))
	})
}
