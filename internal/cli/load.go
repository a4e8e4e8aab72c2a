package cli

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/cli/load"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles"
)

const highestLoadRate = 100_000

type loadFlags struct {
	plan                     load.Plan
	target, playlist, region string
	key, ca                  string
	tls, json                bool
}

func loadCommand() *cobra.Command {
	var f loadFlags
	cmd := &cobra.Command{
		Use:   "load",
		Short: "Drive a deployment at a set rate, and report its time to assignment",
		Long: "Queue made-up players through the public API at a set rate, for a set time. Each watches their ticket and\n" +
			"accepts their match, which is then ended with no result. They meet whoever else is in the playlist,\n" +
			"and take real servers, so use a playlist of their own. The command fails if a ticket does, or if none is assigned.",
		Example: "  lineup load --playlist duel --rate 200 --duration 30s\n  LINEUP_KEY=... lineup load --target lineup.example.com:9090 --tls --playlist load-test --rate 1000",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "127.0.0.1:9090", "the frontend's gRPC `ADDR`")
	flags.StringVar(&f.playlist, "playlist", "", "the `ID` of the playlist to queue in (required)")
	flags.StringVar(&f.region, "region", "", "the `ID` of a region that every player is 30 ms from (default: no latencies)")
	flags.Float64Var(&f.plan.Rate, "rate", 100, "tickets a second")
	positiveDuration(flags, &f.plan.Duration, "duration", 30*time.Second, "how long to make tickets for")
	positiveDuration(flags, &f.plan.Patience, "patience", 15*time.Second, "how long the last tickets may take before they are cancelled")
	flags.StringVar(&f.key, "key", "", "a backend key; LINEUP_KEY keeps it out of the process list")
	flags.BoolVar(&f.tls, "tls", false, "connect with TLS")
	flags.StringVar(&f.ca, "tls-ca", "", "PEM `file` of the CAs that vouch for the frontend; turns on TLS")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	return cmd
}

func (f *loadFlags) run(cmd *cobra.Command) (err error) {
	switch {
	case f.playlist == "":
		return errors.New("--playlist is required")
	case !(f.plan.Rate > 0 && f.plan.Rate <= highestLoadRate):
		return fmt.Errorf("--rate is %v; it must be above 0 and at most %d", f.plan.Rate, highestLoadRate)
	}
	var secure *tls.Config
	if f.tls || f.ca != "" {
		if secure, err = tlsfiles.Client(tlsfiles.ClientOptions{CAFile: f.ca}); err != nil {
			return err
		}
	}
	c, err := client.New(f.target, client.Options{Credential: f.key, TLS: secure})
	if err != nil {
		return err
	}
	defer c.Close()
	// One call shows a wrong address, key or playlist, before thousands would.
	if _, err := c.Ratings.GetRating(cmd.Context(), &lineupv1.GetRatingRequest{Playlist: f.playlist, PlayerId: "load"}); err != nil {
		return fmt.Errorf("cannot use %s: %w", f.target, err)
	}

	report := load.Run(cmd.Context(), f.plan, load.Solo(c, f.playlist, f.region))
	if f.json {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
	} else {
		printLoadReport(cmd.OutOrStdout(), report)
	}
	return errors.Join(err, report.Err())
}

func printLoadReport(out io.Writer, r load.Report) {
	fmt.Fprintf(out, "tickets      %d made: %d assigned, %d refused, %d failed, %d unfinished\n", r.Made, r.Assigned, r.Refused, r.Failed, r.Unfinished)
	if r.Assigned > 0 {
		fmt.Fprintf(out, "throughput   %.0f tickets a second\n", r.Throughput)
		fmt.Fprintf(out, "assignment   p50 %.2f s   p90 %.2f s   p99 %.2f s   max %.2f s\n", r.P50, r.P90, r.P99, r.Max)
	}
}
