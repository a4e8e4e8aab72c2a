package playlist

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write the JSON Schema anew")

const schemaFile = "../../install/examples/lineup.schema.json"

// schema is the part of JSON Schema, draft 7, that editors complete from.
type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterns    map[string]bool    `json:"patternProperties,omitempty"`
	Additional  json.RawMessage    `json:"additionalProperties,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// schemaWriter takes its shapes from the codecs, and its descriptions from the tables of the manual.
type schemaWriter struct {
	t           *testing.T
	meanings    map[string]string
	definitions map[string]*schema
}

func (w *schemaWriter) readMeanings(page string) {
	text, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		w.t.Fatal(err)
	}
	link, key := regexp.MustCompile(`\[([^]]+)]\([^)]*\)`), regexp.MustCompile("`([a-z_.]+)`")
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(strings.Trim(strings.TrimSpace(line), "|"), "|")
		if !strings.HasPrefix(line, "| `") || len(cells) < 3 {
			continue
		}
		meaning := strings.TrimSpace(link.ReplaceAllString(cells[len(cells)-1], "$1"))
		if fallback := strings.TrimSpace(cells[1]); len(cells) == 3 && fallback != "" && fallback != "required" {
			meaning += " Default: " + fallback + "."
		}
		for _, name := range key.FindAllStringSubmatch(cells[0], -1) {
			w.meanings[name[1]] = cmp.Or(w.meanings[name[1]], strings.ReplaceAll(meaning, "`", ""))
		}
	}
}

func (w *schemaWriter) of(f form, path string) *schema {
	s := &schema{Type: f.types, Enum: f.words}
	if len(f.types)+len(f.either) == 0 {
		w.t.Fatalf("the codec of %s has no form", path)
	}
	if f.words != nil {
		s.Type = nil
	}
	if f.bounds != nil {
		s.Minimum, s.Maximum = &f.bounds[0], &f.bounds[1]
	}
	for _, alternative := range f.either {
		s.AnyOf = append(s.AnyOf, w.of(alternative, path))
	}
	switch {
	case f.keys != nil:
		w.addKeys(s, f.keys, path)
	case f.each != nil && f.types[0] == "array":
		s.Items = w.of(f.each().form, path)
	case f.each != nil:
		s.Additional, _ = json.Marshal(w.of(f.each().form, path))
	}
	return s
}

func (w *schemaWriter) addKeys(s *schema, keys []field, path string) {
	s.Properties, s.Additional = map[string]*schema{}, json.RawMessage("false")
	for _, key := range keys {
		name := strings.TrimPrefix(strings.TrimPrefix(path+"."+key.key, "."), "playlists.")
		property := w.of(key.form, name)
		if key.required {
			s.Required = append(s.Required, key.key)
		} else if !key.needsValue && property.Type != nil {
			property.Type = append(slices.Clip(property.Type), "null") // counts as left out
		}
		property.Description = cmp.Or(w.meanings[name], w.meanings[strings.TrimPrefix(name, "allocator.")])
		if property.Description == "" && key.form.allowed != "" {
			property.Description = "It must be " + key.form.allowed + "."
		}
		if s.Properties[key.key] = property; name == "allocator" {
			w.definitions[name], s.Properties[key.key] = property, &schema{Ref: "#/definitions/" + name}
		}
	}
}

func TestTheSchemaIsCurrent(t *testing.T) {
	w := &schemaWriter{t: t, meanings: map[string]string{}, definitions: map[string]*schema{}}
	w.readMeanings("playlists.md")
	w.readMeanings("allocators.md")
	w.readMeanings("push.md")
	root := w.of(new(Config).codec().form, "")
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Lineup config"
	root.Patterns, root.Definitions = map[string]bool{"^x-": true}, w.definitions
	want, err := json.MarshalIndent(root, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	// A list of words on one line halves the file.
	want = regexp.MustCompile(`\[\s+"[^\[\]{}]+]`).ReplaceAllFunc(append(want, '\n'), func(list []byte) []byte {
		return []byte(strings.NewReplacer("[ ", "[", " ]", "]").Replace(strings.Join(strings.Fields(string(list)), " ")))
	})
	if *rewrite {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if got, _ := os.ReadFile(schemaFile); err != nil || string(got) != string(want) {
		t.Errorf("%s is stale (%v): run make generate", schemaFile, err)
	}
}
