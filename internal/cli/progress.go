package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// showProgress draws the share that done returns, until stop is called. A short run shows nothing.
func showProgress(out io.Writer, description string, done func() float64) (stop func()) {
	const steps = 1000
	out, every := barOutput(out)
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(description),
		progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	ctx, cancel := context.WithCancel(context.Background())
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks, drawn := time.Tick(every), false; ; drawn = true {
			select {
			case <-ticks:
				_ = bar.Set(min(int(done()*steps), steps-1))
			case <-ctx.Done():
				if drawn {
					_ = bar.Clear()
				}
				return
			}
		}
	})
	return func() { cancel(); drawing.Wait() }
}

// newCountingBar draws on standard error as its caller adds to it. A total of -1 is unknown.
func newCountingBar(cmd *cobra.Command, description string, total int64) *progressbar.ProgressBar {
	out, every := barOutput(cmd.ErrOrStderr())
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionThrottle(every),
		progressbar.OptionShowCount(),
		progressbar.OptionOnCompletion(func() { fmt.Fprintln(out) }))
}

// barOutput says where and how often a bar is drawn. In a log it takes a line every few seconds.
func barOutput(out io.Writer) (io.Writer, time.Duration) {
	if isTerminal(out) {
		return out, 250 * time.Millisecond
	}
	return barLines{out}, 5 * time.Second
}

// barLines turns each redrawing of a progress bar into a line of its own.
type barLines struct{ out io.Writer }

func (b barLines) Write(drawn []byte) (n int, err error) {
	if line := strings.TrimSpace(string(drawn)); line != "" {
		_, err = fmt.Fprintln(b.out, line)
	}
	return len(drawn), err
}
