package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

type seasonFlags struct {
	target playlistRatingsFlags
	start  ratingstore.Start
	at     string
	cancel int32
	reason reasonFlag
}

func ratingsSeasonCommand(log logrus.FieldLogger) *cobra.Command {
	var f seasonFlags
	cmd := &cobra.Command{
		Use:   "season --playlist ID [--start N [--at TIME] | --cancel N]",
		Short: "List a playlist's seasons, or start the next",
		Long: "List a playlist's seasons, or start the next with --start: now, or at the time that --at gives.\n" +
			"Until then, another --start takes its place and --cancel calls it off.\n\n" +
			"A new season moves every rating towards 1500, raises small deviations and has everybody place again.\n" +
			"The old leaderboard is kept. Naming the season's number makes the command safe to run twice.",
		Example: "  lineup ratings season --playlist ranked\n  lineup ratings season --playlist ranked --start 2 --keep 0.75\n" +
			"  lineup ratings season --playlist ranked --start 3 --at 2031-04-01T09:00:00+02:00",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return f.target.use(cmd, log, func(all ratingstore.Deployment, b *ratingstore.Store) error { return f.run(cmd, log, all.Store, b) })
		},
	}
	f.target.register(cmd.Flags())
	f.reason.register(cmd.Flags())
	cmd.Flags().Int32Var(&f.start.Season, "start", 0, "start season `N`, which must be the next")
	cmd.Flags().StringVar(&f.at, "at", "", "start it at this `TIME`, with its offset from UTC, such as 2031-04-01T09:00:00Z (default now)")
	cmd.Flags().Int32Var(&f.cancel, "cancel", 0, "call off season `N`, which has yet to start")
	cmd.Flags().Float64Var(&f.start.Keep, "keep", ratingstore.DefaultKeep, "the `SHARE` of their distance from 1500 that ratings keep, from 0 to 1")
	cmd.Flags().Float64Var(&f.start.MinDeviation, "min-deviation", ratingstore.DefaultMinDeviation, "raise smaller deviations to this many `POINTS`")
	return cmd
}

func (f *seasonFlags) check(cmd *cobra.Command) (err error) {
	switch given := cmd.Flags().Changed; {
	case !given("start") && (given("keep") || given("min-deviation")):
		return errors.New("--keep and --min-deviation need --start, with the number of the season to start")
	case !given("start") && given("at"):
		return errors.New("--at needs --start, with the number of the season to start")
	case given("start") && given("cancel"):
		return errors.New("give --start or --cancel, not both; --start alone moves a season that has yet to start")
	case given("at"):
		if f.start.At, err = time.Parse(time.RFC3339, f.at); err != nil || f.start.At.IsZero() {
			return fmt.Errorf("--at is %q; it must be a time with its offset from UTC, such as 2031-04-01T09:00:00Z or 2031-04-01T09:00:00+02:00", f.at)
		}
	}
	return requireRatingStore(&f.target.store)
}

func (f *seasonFlags) run(cmd *cobra.Command, log logrus.FieldLogger, s store.Store, b *ratingstore.Store) error {
	act := &lineupv1.Act{Playlist: f.target.playlist}
	ctx, now := cmd.Context(), b.Clock().Now()
	seasons, err := b.Seasons(ctx, now)
	switch {
	case err != nil:
	case seasons.GetPlaylist() == "" && f.target.config == "":
		err = fmt.Errorf("the store has no ratings for playlist %q; if that is the right id, give its --config", f.target.playlist)
	case cmd.Flags().Changed("start"):
		seasons, err = startSeason(ctx, log, b, f.start)
		act.Action, act.Details = lineupv1.Act_START_SEASON, map[string]string{
			"season": fmt.Sprint(f.start.Season), "keep": fmt.Sprint(f.start.Keep), "min_deviation": fmt.Sprint(f.start.MinDeviation),
			"start": cmp.Or(f.start.At, now).UTC().Format(time.RFC3339),
		}
	case cmd.Flags().Changed("cancel"):
		seasons, err = b.CancelSeason(ctx, now, f.cancel)
		act.Action, act.Details = lineupv1.Act_CANCEL_SEASON, map[string]string{"season": fmt.Sprint(f.cancel)}
	}
	if err == nil && act.Details != nil {
		err = f.reason.record(ctx, s, act, func(*lifecycle.World) {})
	}
	if err == nil {
		printSeasons(cmd.OutOrStdout(), f.target.playlist, seasons)
	}
	return err
}

func startSeason(ctx context.Context, log logrus.FieldLogger, b *ratingstore.Store, start ratingstore.Start) (*record.Seasons, error) {
	seasons, err := b.StartSeason(ctx, b.Clock().Now(), start)
	if err != nil {
		return nil, err
	}
	if err := b.Upkeep(ctx, b.Clock()); err != nil {
		log.WithError(err).Warn("the season is saved; the rating service will make the old leaderboard final")
	}
	return seasons, nil
}

func printSeasons(out io.Writer, playlistID string, seasons *record.Seasons) {
	describe := func(season int, verb string, reset *record.SoftReset) {
		fmt.Fprintf(out, "Season %d %s at %s, with keep %v and min-deviation %v.\n",
			season, verb, time.UnixMilli(reset.GetAt()).UTC().Format(time.RFC3339), reset.GetKeep(), reset.GetMinDeviation())
	}
	for i, reset := range seasons.GetResets() {
		describe(i+2, "started", reset)
	}
	next, hint := seasons.Current()+1, "To start the next, give --start"
	if coming := seasons.GetComing(); coming != nil {
		describe(int(next), "starts", coming)
		hint = "To call off the next, give --cancel"
	}
	fmt.Fprintf(out, "Playlist %q is in season %d. %s %d.\n", playlistID, seasons.Current(), hint, next)
}
