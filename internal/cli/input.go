package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// oneArgument names the argument that is missing, where cobra would only count.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s; see '%s --help'", what, cmd.CommandPath())
		}
		return nil
	}
}

// readInput gives read the file at a path, or standard input for -, with the name that its errors should use.
func readInput[T any](cmd *cobra.Command, path string, read func(name string, file io.Reader) (T, error)) (none T, err error) {
	if path == "-" {
		return read("standard input", cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	return read(path, file)
}

// sameFile reports whether two paths lead to one file that exists.
func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
