package cli

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/spf13/pflag"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
)

// reasonFlag is why a command changes ratings.
type reasonFlag string

func (r *reasonFlag) register(flags *pflag.FlagSet) {
	flags.Var(r, "reason", "why, as `TEXT` for the record of operators' acts")
}

func (r *reasonFlag) String() string { return string(*r) }
func (*reasonFlag) Type() string     { return "string" }

func (r *reasonFlag) Set(text string) error {
	if len(text) > lifecycle.MaxReason || !utf8.ValidString(text) {
		return fmt.Errorf("it must be up to %d bytes of UTF-8", lifecycle.MaxReason)
	}
	*r = reasonFlag(text)
	return nil
}

// record commits a life-cycle step together with the record of the act, as a frontend would have.
func (r reasonFlag) record(ctx context.Context, s store.Store, act *lineupv1.Act, step func(*lifecycle.World)) error {
	l := runner.Open(s, s.Clock(), defaultRetention)
	defer l.Close()
	act.By, act.Reason = "command line", string(r)
	err := l.Apply(ctx, func(w *lifecycle.World) {
		step(w)
		w.Acted(act)
	})
	if err != nil {
		return errors.Join(errors.New("the command did not finish; run it again"), err)
	}
	return nil
}
