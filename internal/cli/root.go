// Package cli is the lineup command. It is the one place that maps names to implementations and wires services together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const heapFloor = 32 << 20

// Main runs the command line and returns its exit status.
func Main() int {
	// The live heap of a service or a simulation is small, and the collector would run many times a second. This is
	// never touched, so it takes no memory itself; it only lets as much garbage gather between collections.
	defer runtime.KeepAlive(make([]byte, heapFloor))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal stops cleanly. A second one gets the default treatment, and kills.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "lineup:", err)
		return 1
	}
	return 0
}

func newRoot() *cobra.Command {
	log := logrus.New()
	var logging logFlags
	root := &cobra.Command{
		Use:   "lineup",
		Short: "A skill-based matchmaker for online games",
		Long: "Lineup is a skill-based matchmaker for online games, built as Open Match plugins.\n\n" +
			"Every flag can also be set as a variable: --open-match is LINEUP_OPEN_MATCH.",
		Example:       "  lineup demo\n  lineup serve --config lineup.yaml",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := setFlagsFromEnvironment(cmd.Flags()); err != nil {
				return err
			}
			return logging.apply(log, cmd.ErrOrStderr())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	logging.register(root.PersistentFlags())
	addGroup(root, "Start", demoCommand(log), initCommand(), serveCommand(log))
	addGroup(root, "Try a config", checkCommand(log), matchCommand(log), simulateCommand(log), tuneCommand(log))
	addGroup(root, "Run beside Open Match", serviceCommands(log)...)
	addGroup(root, "Operate", beaconCommand(log), ratingsCommand(log), archiveCommand(), doctorCommand(log), startAfreshCommand(log), loadCommand(), tokenCommand(), keyCommand())
	root.AddCommand(schemaCommand(), versionCommand())
	addCompletion(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// setFlagsFromEnvironment fills each flag that the command line left out from its LINEUP_* variable.
func setFlagsFromEnvironment(flags *pflag.FlagSet) error {
	var faults []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "LINEUP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if err := flags.Set(flag.Name, value); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	return errors.Join(faults...)
}
