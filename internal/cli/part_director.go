package cli

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/services/director"
)

type directorFlags struct {
	function                                     string
	budget, feedRetention, backfillObjectRefresh time.Duration
	archiveRetention                             time.Duration
}

func (f *directorFlags) register(flags *pflag.FlagSet, function string) {
	flags.StringVar(&f.function, "mmf", function, "the `ADDR` at which Open Match reaches the built-in match functions")
	positiveDuration(flags, &f.budget, "function-budget", 5*time.Second, "how long a match function may take over one pass")
	positiveDuration(flags, &f.backfillObjectRefresh, "backfill-refresh", 10*time.Second, "how often to keep backfills alive in Open Match; at most half its pendingReleaseTimeout")
	positiveDuration(flags, &f.feedRetention, "feed-retention", 15*time.Minute, "how long events stay in the backend's feed")
	positiveDuration(flags, &f.archiveRetention, "archive-retention", 0, "how long matches and tickets stay in the archive, such as 90d (default for ever)")
}

func (p *process) startDirector(flags *directorFlags, with shared) {
	l, openMatch, config := with.runner, with.openMatch, with.config
	p.needs = append(p.needs, need{"Open Match", openMatch.Ping})
	options := director.Options{
		Runner: l, OpenMatch: openMatch, Config: config, Metrics: p.matchMetrics, Log: p.log,
		Archive: with.archive, ArchiveRetention: flags.archiveRetention,
		Function: flags.function, Budget: flags.budget, FeedRetention: flags.feedRetention, BackfillObjectRefresh: flags.backfillObjectRefresh,
		NewAllocator: func(spec *playlist.Allocator) (allocator.Allocator, error) { return newAllocator(l, spec, p.log) },
	}
	p.spawn(func(ctx context.Context) error { return reportAllocatorFaults(ctx, config, p.log) })
	p.spawn(func(ctx context.Context) error {
		director.Run(ctx, options)
		return nil
	})
}
