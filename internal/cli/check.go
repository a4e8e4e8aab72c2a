package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

func checkCommand(log logrus.FieldLogger) *cobra.Command {
	var ruleSet string
	check := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a config file or a rule set and say what it does",
		Long: "Check a config file, in YAML or JSON, as a running Lineup would, and say in plain words what each playlist does.\n" +
			"A bad file gets exit status 1 and a list of all its faults, each with its line. A FILE of - is standard input.\n" +
			"A setting that can never take effect gets a warning on standard error, and the status stays 0.\n" +
			"A certificate or secret that cannot be read is only a warning, since the config may be meant for another machine.\n" +
			"With --ruleset it checks a FlexMatch or PGOS rule set on its own, and says what each rule means.",
		Example: "  lineup check lineup.yaml\n  lineup check next.yaml && mv next.yaml lineup.yaml\n  lineup check --ruleset rules.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || (len(args) == 1) == (ruleSet != "") {
				return errors.New("check takes one config file, as in 'lineup check lineup.yaml', or else --ruleset FILE")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if ruleSet != "" {
				return checkRuleSet(cmd, ruleSet)
			}
			var warnings []string
			collect := playlist.WithWarnings(func(warning string) { warnings = append(warnings, warning) })
			config, err := readDocument(cmd, args[0], func(name string, data []byte) (*playlist.Config, error) {
				return playlist.Parse(name, data, withBuiltinFunctions(), collect)
			})
			if err != nil {
				// Each fault starts its own line, where editors look for file:line.
				return fmt.Errorf("the config cannot be used:\n%w", err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), describeConfig(config))
			for _, warning := range warnings {
				cmd.PrintErrln("warning:", warning)
			}
			for _, fault := range setupFaults(config, log) {
				cmd.PrintErrln("warning: on this machine,", fault)
			}
			return err
		},
	}
	check.Flags().StringVar(&ruleSet, "ruleset", "", "check the rule set in this `FILE`, in place of a config")
	return check
}

func checkRuleSet(cmd *cobra.Command, path string) error {
	p, err := readDocument(cmd, path, func(name string, data []byte) (*playlist.Playlist, error) {
		return playlist.ParseRuleSet("ruleset", name, data)
	})
	if err != nil {
		return fmt.Errorf("the rule set cannot be used:\n%w", err)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), describeRuleSetAlone(p))
	for _, warning := range ruleset.In(p.RuleSet).Warnings() {
		cmd.PrintErrln("warning:", warning)
	}
	return err
}

// readDocument reads one byte more than a config may have, so that parse can refuse a larger one.
func readDocument[T any](cmd *cobra.Command, path string, parse func(name string, data []byte) (*T, error)) (*T, error) {
	return readInput(cmd, path, func(name string, file io.Reader) (*T, error) {
		data, err := io.ReadAll(io.LimitReader(file, playlist.MaxFileSize+1))
		if err != nil {
			return nil, err
		}
		return parse(name, data)
	})
}
