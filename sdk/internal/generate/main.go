// Generate writes the clients' message types and calls, from the protos and the OpenAPI file.
// Run it from the repository's root, as `make generate` does.
package main

import (
	"log"
	"os"
)

// files has what each generated file should hold, by its path from the repository's root.
var files = map[string]func(*api) string{}

func main() {
	spec, err := load("api/lineup/v1/lineup.swagger.json")
	if err != nil {
		log.Fatal(err)
	}
	for path, write := range files {
		if err := os.WriteFile(path, []byte(write(spec)), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
