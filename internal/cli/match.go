package cli

import (
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
)

func matchCommands(logrus.FieldLogger) []*cobra.Command {
	return nil
}
