package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/install/examples"
	"github.com/lineup-mm/lineup/internal/platform/liveconfig"
)

type configFlags struct {
	path string
}

func (f *configFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.path, "config", "", "the config `FILE`, in YAML or JSON (default: a built-in example)")
}

// open loads the config. The caller runs the source if it wants to follow edits.
func (f *configFlags) open(log logrus.FieldLogger) (*liveconfig.Source, error) {
	if f.path != "" {
		return liveconfig.Open(f.path, log, withBuiltinFunctions())
	}
	config, err := playlist.Parse("built-in example", []byte(examples.Default), withBuiltinFunctions())
	if err != nil {
		return nil, err
	}
	return liveconfig.Fixed(config), nil
}

// choosePlaylist loads a config for an offline command, and returns a copy of one playlist.
// A config with one playlist needs no id. A function, unless empty, takes the place of the playlist's own.
func choosePlaylist(cmd *cobra.Command, path, id, function string) (*playlist.Config, *playlist.Playlist, error) {
	if path == "" {
		return nil, nil, fmt.Errorf("--config is required; see '%s --help'", cmd.CommandPath())
	}
	config, err := playlist.Load(path, withBuiltinFunctions())
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	for _, p := range config.Playlists {
		ids = append(ids, p.ID)
	}
	if id == "" && len(ids) > 1 {
		return nil, nil, fmt.Errorf("--playlist is required; %s has %s", path, strings.Join(ids, ", "))
	}
	found := config.Playlist(cmp.Or(id, ids[0]))
	if found == nil {
		return nil, nil, fmt.Errorf("%s has no playlist %q; it has %s", path, id, strings.Join(ids, ", "))
	}
	p := *found
	p.Function = cmp.Or(function, p.Function)
	if _, _, outside := p.FunctionAddress(); !outside && builtinFunctions()[p.Function] == nil {
		return nil, nil, fmt.Errorf("the function is %q; it must be %s", p.Function, matchFunctionChoices())
	}
	return config, &p, nil
}
