// Package examples holds the example config files that `lineup init` writes, and their JSON Schema.
package examples

import (
	"embed"
	"io/fs"
	"strings"
)

// Default is the config that Lineup runs on when it is given no file.
//
//go:embed default.yaml
var Default string

// Schema is the JSON Schema of a config file.
//
//go:embed lineup.schema.json
var Schema string

//go:embed *.yaml
var configs embed.FS

// Names lists the examples, sorted.
func Names() []string {
	names, _ := fs.Glob(configs, "*.yaml") // the pattern is sound
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// Named returns the text of an example.
func Named(name string) (config string, ok bool) {
	text, err := configs.ReadFile(name + ".yaml")
	return string(text), err == nil
}
