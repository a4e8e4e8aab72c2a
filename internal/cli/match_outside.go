package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/mmf"
)

func (m *matchCommand) matchOutside(*cobra.Command, mmf.Pass) error {
	return errors.New("this build cannot call an outside function")
}
