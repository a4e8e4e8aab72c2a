package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/batch"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// builtinFunctions maps the names that a playlist's function may have to their implementations.
func builtinFunctions() map[string]mmf.Function {
	return map[string]mmf.Function{"widening": widening.New(), "batch": batch.New(), "fifo": fifo.New()}
}

func builtinFunctionNames() []string { return slices.Sorted(maps.Keys(builtinFunctions())) }

func withBuiltinFunctions() playlist.Option { return playlist.WithFunctions(builtinFunctionNames()...) }

func matchFunctionChoices() string {
	return strings.Join(builtinFunctionNames(), ", ") + ", or the host:port of an Open Match function"
}
