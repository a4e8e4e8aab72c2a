package cli

import (
	"maps"
	"slices"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/install/examples"
	"github.com/lineup-mm/lineup/internal/liveconfig"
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

func withBuiltinFunctions() playlist.Option {
	return playlist.WithFunctions(slices.Collect(maps.Keys(builtinFunctions()))...)
}
