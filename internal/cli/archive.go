package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/config/document"
)

func archiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "archive",
		Short: "Turn finished matches into a history or a recording",
		Long: "Turn a span of the archive into a history for 'lineup ratings backtest', or a recording for 'lineup simulate'.\n\n" +
			"These commands only read, and can run beside 'lineup serve' or the services.",
		Example: "  lineup archive history --playlist ranked history.csv\n  lineup archive recording --playlist ranked --since 24h day.jsonl",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		exportSpan(&cobra.Command{
			Use:   "history --playlist ID [FILE]",
			Short: "Write results as a history for 'ratings backtest' and 'ratings replay'",
			Long: "Write a playlist's rated results as CSV, to FILE or standard output.\n\n" +
				"A voided result is left out, and one that was filed again is there as corrected.\n" +
				"Where playlists share their ratings, give --playlist for each, the owner first.",
			Example: "  lineup archive history --playlist ranked --since 2026-03-01 | lineup ratings backtest -",
		}, "rated results", writeHistory),
		exportSpan(&cobra.Command{
			Use:   "recording --playlist ID [FILE]",
			Short: "Write tickets as a recording for 'simulate'",
			Long: "Write a playlist's tickets as JSON lines, to FILE or standard output, however they ended.\n\n" +
				"Each has the time at which it arrived, and its players as they were then.",
			Example: "  lineup archive recording --playlist ranked --since 24h day.jsonl\n" +
				"  lineup simulate --config lineup.yaml --playlist ranked --tickets day.jsonl",
		}, "tickets", writeRecording))
	return cmd
}

// spanWriter returns how many things it wrote.
type spanWriter func(ctx context.Context, from *archive.Reader, span archive.Span, out io.Writer) (int, error)

// exportSpan makes a command write some things out of a span of the archive.
func exportSpan(cmd *cobra.Command, things string, write spanWriter) *cobra.Command {
	var url, data string
	var span archive.Span
	flags := cmd.Flags()
	flags.StringVar(&url, "archive", "", "the archive's `URL`: postgres:// or sqlite:FILE; LINEUP_ARCHIVE keeps a password out of the process list")
	flags.StringVar(&data, "data", "lineup-data", "read "+archiveFile+" in the folder `DIR`, unless --archive is given")
	flags.StringSliceVar(&span.Playlists, "playlist", nil, "the playlist's `ID` (required)")
	flags.Var((*pastTime)(&span.Since), "since", "take what ended from this `TIME` on: "+pastTimeForms)
	flags.Var((*pastTime)(&span.Until), "until", "take what ended before this `TIME`")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		url = cmp.Or(url, archive.SQLiteURL(filepath.Join(data, archiveFile)))
		path, _ := archive.FilePath(url)
		switch {
		case len(span.Playlists) == 0:
			return errors.New("--playlist is required")
		case url == noArchive:
			return errors.New("--archive is none, so there is nothing to read")
		case !span.Until.IsZero() && !span.Since.Before(span.Until):
			return errors.New("--since must be earlier than --until")
		case len(args) > 0 && (sameFile(args[0], path) || sameFile(args[0], filepath.Join(data, storeFile))):
			return fmt.Errorf("the export would overwrite the database %s; FILE is the file to write", args[0])
		}
		reader, err := archive.OpenReader(cmd.Context(), url)
		if err != nil {
			return fmt.Errorf("cannot read the archive that --archive or --data names: %w", err)
		}
		defer reader.Close()
		var count int
		export := func(out io.Writer) (err error) {
			if count, err = write(cmd.Context(), reader, span, out); err == nil && count == 0 {
				err = fmt.Errorf("the archive has no %s of playlist %q in that span", things, strings.Join(span.Playlists, ","))
			}
			return err
		}
		if len(args) == 0 || args[0] == "-" {
			err = export(cmd.OutOrStdout())
		} else {
			err = writeExportFile(args[0], export)
		}
		if err == nil {
			cmd.PrintErrf("Exported %s: %d.\n", things, count)
		}
		return err
	}
	return cmd
}

const pastTimeForms = "2026-03-01 or 2026-03-01T18:00:00+01:00, in UTC unless it has an offset, or how long ago, such as 24h or 7d"

// pastTime is a flag that takes a time, or how long ago it was.
type pastTime time.Time

func (*pastTime) String() string { return "" }
func (*pastTime) Type() string   { return "time" }

func (p *pastTime) Set(text string) error {
	if ago, ok := document.Duration(text); ok && ago >= 0 {
		*p = pastTime(time.Now().Add(-ago))
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateTime + "Z07:00", time.DateTime + "Z07"} {
		if at, err := time.Parse(layout, text); err == nil {
			*p = pastTime(at)
			return nil
		}
	}
	return errors.New("it must be like " + pastTimeForms)
}
