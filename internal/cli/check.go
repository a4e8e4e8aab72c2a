package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
)

func checkCommands(log logrus.FieldLogger) []*cobra.Command {
	return []*cobra.Command{{
		Use:   "check FILE",
		Short: "Check a config file and say what its playlists do",
		Long: "Check a config file, in YAML or JSON, as a running Lineup would, and say in plain words what each playlist does.\n" +
			"A bad file gets exit status 1 and a list of all its faults, each with its line. A FILE of - is standard input.\n" +
			"A certificate or secret that cannot be read is only a warning, since the config may be meant for another machine.",
		Example: "  lineup check lineup.yaml\n  lineup check next.yaml && mv next.yaml lineup.yaml",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("check takes one config file, as in 'lineup check lineup.yaml'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := loadForCheck(args[0], cmd.InOrStdin())
			if err != nil {
				// Each fault starts its own line, where editors look for file:line.
				return fmt.Errorf("the config cannot be used:\n%w", err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), describeConfig(config))
			for _, fault := range allocatorFaults(config, log) {
				cmd.PrintErrln("warning: on this machine,", fault)
			}
			return err
		},
	}}
}

func loadForCheck(path string, stdin io.Reader) (*playlist.Config, error) {
	if path != "-" {
		return playlist.Load(path, withBuiltinFunctions())
	}
	data, err := io.ReadAll(io.LimitReader(stdin, playlist.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	return playlist.Parse("standard input", data, withBuiltinFunctions())
}
