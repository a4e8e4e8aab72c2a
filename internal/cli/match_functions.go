package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/remotefn"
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

// outsideFunctionFlags are for an offline command that may call a function in another process.
type outsideFunctionFlags struct {
	log         logrus.FieldLogger
	queryListen string
}

func (f *outsideFunctionFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.queryListen, "query-listen", defaultCore, "the `ADDRESS` at which an outside function finds the tickets")
}

// connect holds --query-listen until stop. The function passes on only the proposals that rules.Check accepts, and logs the others.
func (f *outsideFunctionFlags) connect(ctx context.Context, address string) (function mmf.Function, stop func(), err error) {
	function, stop, err = remotefn.Start(ctx, f.log, address, f.queryListen)
	if failed, ok := errors.AsType[*os.SyscallError](err); ok && failed.Syscall == "bind" {
		err = fmt.Errorf("%w; stop what is there, such as 'lineup serve', or give --query-listen and the function another address", err)
	}
	return function, stop, err
}
