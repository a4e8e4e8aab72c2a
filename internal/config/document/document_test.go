package document_test

import (
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/config/document"
)

func TestEachFileHasOneParser(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"c.json", `{"a": 1,} // note`, `{"a":"1"}`},
		{"c.json", " \n", "null"},
		{"c.yaml", "// note\n{\n\t/* and */ \"a\": 1,}", `{"a":"1"}`},
		{"standard input", `{"a": "\ud83d\ude00"}`, `{"a":"😀"}`},
		{"c.yaml", "{a: http://b}", `{"a":"http://b"}`},
		{"c.yaml", "---\n{\"a\": b}", `{"a":"b"}`},
		{"c.JSON", "a: 1", "c.JSON:1: not valid JSON"},
		{"c.json", "{\n\"a\": b}", "c.json:2: not valid JSON"},
		{"c.yaml", "{\n\"a\": b}", "c.yaml:2: not valid JSON"},
		{"c.yaml", "a: 1\nb: [}", "c.yaml:2: not valid YAML"},
		{"c.yaml", "a\x00:\x00", "c.yaml:1: this line has a zero byte"},
	} {
		var got string
		if tree, fault := document.Parse(c.name, []byte(c.text)); fault != nil {
			got = fault.In(c.name).Error()
		} else {
			got = string(tree.AppendJSON(nil))
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with %q: got %s, want %s", c.name, c.text, got, c.want)
		}
	}
}
