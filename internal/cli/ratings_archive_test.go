package cli

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
)

func TestRatingsCommandsFindTheArchiveAndCanGiveItUp(t *testing.T) {
	t.Chdir(t.TempDir())
	runRatingsCommand(t, ratingsHistory, "replay --playlist duel -")
	before, _ := runRatingsCommand(t, "", "export")
	flags := &storeFlags{data: "lineup-data", archive: "sqlite:lineup-data/" + archiveFile, deployment: "default"}
	cmd := ratingsCommand(logrus.New())
	cmd.SetContext(context.WithoutCancel(t.Context()))
	err := useRatingStore(cmd, logrus.New(), flags, func(all ratingstore.Deployment) error { return all.Tidy(t.Context(), all.Store.Clock(), -time.Hour) })
	if after, errs := runRatingsCommand(t, "", "export"); err != nil || after != before {
		t.Fatalf("once the receipts have moved (%v), the export is:\n%s%s", err, after, errs)
	}
	expect := func(args, want string) {
		t.Helper()
		out, errs, err := runLineup(t, ratingsHistory, strings.Fields(args)...)
		if err != nil {
			errs += err.Error()
		}
		if !strings.Contains(out+errs, want) {
			t.Errorf("%s gave:\n%s%s\nwant: %s", args, out, errs, want)
		}
	}
	expect("ratings replay --playlist duel -", "Already in the store: 2.")
	expect("ratings export lineup-data/archive.db", "would overwrite the archive")
	expect("start-afresh --lost-archive", "nothing was given up")
	if err := os.Remove("lineup-data/" + archiveFile); err != nil {
		t.Fatal(err)
	}
	expect("ratings replay --playlist duel -", "this process has none")
	expect("start-afresh", "--redis (or LINEUP_REDIS) is required")
	expect("start-afresh --lost-archive --redis redis://127.0.0.1:1", "needs --archive")
	expect("start-afresh --lost-archive", "without the moved receipts of: duel.")
	expect("ratings export", "players: 2, results: 0.")
}
