package cli

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// showProgress draws the share that done returns, until stop is called. A short run shows nothing.
func showProgress(out io.Writer, description string, done func() float64) (stop func()) {
	const steps = 1000
	every := 500 * time.Millisecond
	if !isTerminal(out) {
		out, every = barLines{out}, 5*time.Second
	}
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
