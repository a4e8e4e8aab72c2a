// Command lineup is a skill-based matchmaker for online games.
package main

import (
	"os"

	"github.com/lineup-mm/lineup/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
