package cli

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/install/examples"
)

// addCompletion gives cobra's own commands their examples, and teaches every command the values of the flags that they share.
func addCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examplesOf := map[string]string{
		"lineup help":                  "lineup help serve",
		"lineup completion":            "source <(lineup completion bash)",
		"lineup completion bash":       "source <(lineup completion bash)",
		"lineup completion zsh":        "source <(lineup completion zsh)",
		"lineup completion fish":       "lineup completion fish | source",
		"lineup completion powershell": "lineup completion powershell | Out-String | Invoke-Expression",
	}
	completers := map[string]cobra.CompletionFunc{
		"config":   cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		"function": cobra.FixedCompletions(builtinFunctionNames(), cobra.ShellCompDirectiveNoFileComp),
		"example":  cobra.FixedCompletions(examples.Names(), cobra.ShellCompDirectiveNoFileComp),
		"playlist": completePlaylist,
	}
	eachCommand(root, func(cmd *cobra.Command) {
		if example, ok := examplesOf[cmd.CommandPath()]; ok {
			cmd.Example = "  " + example
		}
		for flag, complete := range completers {
			if cmd.LocalFlags().Lookup(flag) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
			}
		}
	})
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, below := range cmd.Commands() {
		eachCommand(below, visit)
	}
}

// completePlaylist offers the playlists of the config that the command line has named so far.
func completePlaylist(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	path := os.Getenv("LINEUP_CONFIG")
	if flag := cmd.Flag("config"); flag != nil && flag.Changed {
		path = flag.Value.String()
		if several, ok := flag.Value.(pflag.SliceValue); ok {
			path = several.GetSlice()[0]
		}
	}
	if config, err := playlist.Load(path); err == nil {
		for _, p := range config.Playlists {
			ids = append(ids, p.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
