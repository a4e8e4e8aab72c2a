package traffic

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualsFilesLoad(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile("../../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	mustRead(t, read("install/examples/tuning/players.yaml"))
	blocks := regexp.MustCompile("(?s)```yaml(.*?)```.*?```json(.*?)```").FindStringSubmatch(read("docs/simulator.md"))
	if blocks == nil {
		t.Fatal("the page has no population and recording")
	}
	mustRead(t, blocks[1])
	if _, err := readRecording(blocks[2]); err != nil {
		t.Error(err)
	}
}
