package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/lineup-mm/lineup/internal/config/textfile"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
)

func ratingsExportCommand(log logrus.FieldLogger) *cobra.Command {
	source := storeFlags{purpose: redisstore.Looking}
	var only string
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write all ratings to a file",
		Long: "Write ratings, histories, seasons, bans and the receipts of results as JSON lines, to FILE or standard output.\n\n" +
			"It can run beside the services, or a 'lineup serve' on the same --data. Each playlist is as it was at one moment.",
		Example: "  lineup ratings export --data lineup-data ratings.jsonl\n" +
			"  lineup ratings export --data lineup-data | lineup ratings import --redis redis://localhost:6379 -",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := requireRatingStore(&source); err != nil {
				return err
			}
			for name, what := range map[string]string{storeFile: "store", archiveFile: "archive"} {
				if len(args) > 0 && sameFile(args[0], filepath.Join(source.data, name)) {
					return fmt.Errorf("the export would overwrite the %s %s; FILE is the file to write", what, args[0])
				}
			}
			export := func(out io.Writer) error {
				return exportRatings(cmd, out, func(progress func()) (counts string, err error) {
					if conn := dialServe(cmd.Context(), &source); conn != nil {
						return askForExport(cmd.Context(), conn, only, out, progress)
					}
					err = useRatingStore(cmd, log, &source, func(all ratingstore.Deployment) error {
						written, err := exportfile.Export(cmd.Context(), all, only, out, progress)
						counts = written.String()
						return err
					})
					return counts, err
				})
			}
			if len(args) == 0 || args[0] == "-" {
				return export(cmd.OutOrStdout())
			}
			return writeExportFile(args[0], export)
		},
	}
	source.register(cmd.Flags())
	cmd.Flags().StringVar(&only, "playlist", "", "export only the playlist with this `ID`")
	return cmd
}

func exportRatings(cmd *cobra.Command, out io.Writer, export func(progress func()) (counts string, err error)) error {
	progress, done := func() {}, func() error { return nil }
	if isTerminal(cmd.ErrOrStderr()) && !isTerminal(out) {
		bar := newCountingBar(cmd, "Exporting", -1)
		progress, done = func() { _ = bar.Add(1) }, bar.Clear
	}
	counts, err := export(progress)
	if err := errors.Join(err, done()); err != nil {
		return err
	}
	cmd.PrintErrf("Exported %v.\n", counts)
	return nil
}

// writeExportFile replaces a file only with a whole export, so that a failed one never costs the last good one.
func writeExportFile(path string, export func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe or device must be written through, not replaced.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(export(file), file.Close())
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(export(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func ratingsImportCommand(log logrus.FieldLogger) *cobra.Command {
	target := storeFlags{purpose: redisstore.Restoring}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Load an export into a store",
		Long: "Load what 'lineup ratings export' wrote, from FILE or from standard input with -.\n\n" +
			"The whole file is checked before anything is written. Import never overwrites: it refuses a player,\n" +
			"result or season that the store has with other values. It is safe to run again after an interruption.\n\n" +
			"If the services have stopped because Redis lost its data, they go on once the import is complete.",
		Example: "  lineup ratings import --redis redis://localhost:6379 ratings.jsonl",
		Args:    oneArgument("export FILE, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRereadable(cmd, args[0], func(file *os.File, size int64) error {
				return useRatingStore(cmd, log, &target, func(all ratingstore.Deployment) error { return importRatings(cmd, all, file, size) })
			})
		},
	}
	target.register(cmd.Flags())
	return cmd
}

func importRatings(cmd *cobra.Command, all ratingstore.Deployment, file *os.File, size int64) error {
	pass := func(description string, read func(io.Reader) (exportfile.Counts, error)) (exportfile.Counts, error) {
		bar := newCountingBar(cmd, description, max(size, 1))
		counts, err := read(io.TeeReader(io.NewSectionReader(file, 0, size), bar))
		if !bar.IsFinished() {
			_ = bar.Exit()
		}
		return counts, err
	}
	ctx := cmd.Context()
	if _, err := pass("Checking", func(r io.Reader) (exportfile.Counts, error) { return exportfile.Check(ctx, all, r) }); err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	counts, err := pass("Importing", func(r io.Reader) (exportfile.Counts, error) {
		return exportfile.Import(ctx, all, all.Store.Clock(), r)
	})
	if err == nil {
		err = restoreBans(ctx, all)
	}
	var wasLost bool
	if err == nil {
		wasLost, err = acceptStore(ctx, all.Store)
	}
	if err != nil {
		return fmt.Errorf("the import stopped part of the way; run it again to finish: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Imported %v.\n", counts)
	if wasLost {
		fmt.Fprintln(cmd.OutOrStdout(), resumed)
	}
	return nil
}

// withRereadable opens a file that can be read twice. A pipe is copied to a temporary one first,
// as text, so that what is not text fills no disk.
func withRereadable(cmd *cobra.Command, path string, use func(file *os.File, size int64) error) error {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return use(file, info.Size())
		}
		source = file
	}
	spool, err := os.CreateTemp("", "lineup-import-*")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, textfile.NewReader(source))
	if err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	return use(spool, size)
}
