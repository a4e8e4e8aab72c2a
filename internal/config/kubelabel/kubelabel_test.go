package kubelabel_test

import (
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/config/kubelabel"
)

func TestKeysAndValues(t *testing.T) {
	for text, want := range map[string]struct{ key, value bool }{
		"":                              {false, true},
		"1.2_b-3":                       {true, true},
		strings.Repeat("a", 63):         {true, true},
		strings.Repeat("a", 64):         {},
		"agones.dev/fleet":              {true, false},
		strings.Repeat("a", 254) + "/b": {},
		"Agones.dev/fleet":              {},
		"a/b/c":                         {},
		"/a":                            {},
		"a-":                            {},
		"a\n":                           {},
		"1.2+3":                         {},
		"é":                             {},
	} {
		if key, value := kubelabel.IsKey(text), kubelabel.IsValue(text); key != want.key || value != want.value {
			t.Errorf("%q: key %t and value %t, want %+v", text, key, value, want)
		}
	}
}

func TestFillLeavesValuesAsText(t *testing.T) {
	values := map[string]string{"a": "$(b)", "b": "$1"}
	if got := kubelabel.Fill("$(a)-$(b)-$(", func(name string) string { return values[name] }); got != "$(b)-$1-$(" {
		t.Errorf("got %q", got)
	}
}
