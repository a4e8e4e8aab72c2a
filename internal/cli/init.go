package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/install/examples"
)

const schemaName = "lineup.schema.json"

func initCommand() *cobra.Command {
	var example string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented config to start from",
		Long: "Write a commented config to FILE, or to lineup.yaml. It never replaces one that is there.\n" +
			"Beside it goes " + schemaName + ", from which an editor with a YAML language server completes and checks keys.",
		Example: "  lineup init\n  lineup init --example royale royale.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := "lineup.yaml"
			if len(args) > 0 {
				path = args[0]
			}
			if err := writeExample(example, path); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %[1]s and its schema. Next:\n  lineup check %[1]s\n  lineup serve --config %[1]s\n", path)
			return err
		},
	}
	cmd.Flags().StringVar(&example, "example", "default", "the `NAME` of the example to write: "+strings.Join(examples.Names(), ", "))
	return cmd
}

func writeExample(name, path string) error {
	config, ok := examples.Named(name)
	switch {
	case !ok:
		return fmt.Errorf("there is no example named %q; choose one of %s", name, strings.Join(examples.Names(), ", "))
	case strings.EqualFold(filepath.Ext(path), ".json"):
		return fmt.Errorf("%s would hold YAML; give it a name that ends in .yaml", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; remove it, or name another file", path)
	} else if err != nil {
		return err
	}
	_, err = io.WriteString(file, "# yaml-language-server: $schema="+schemaName+"\n"+config)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return os.WriteFile(filepath.Join(filepath.Dir(path), schemaName), []byte(examples.Schema), 0o644)
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the config file's JSON Schema",
		Long:    "Print the JSON Schema of this version's config file, for editors. Only 'lineup check' knows the rules that span several keys.",
		Example: "  lineup schema > " + schemaName,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), examples.Schema)
			return err
		},
	}
}
