package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
)

func TestRatingsCommandsAreRecordedAndErasureReachesTheArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	p, flags := newProcess(coretest.Quiet()), &storeFlags{data: "lineup-data", deployment: "default"}
	s, err := p.openStore(t.Context(), flags)
	if err == nil {
		l := runner.Open(s, s.Clock(), defaultRetention)
		p.onStop(l.Close)
		_, err = p.joinArchive(t.Context(), flags, l)
	}
	if p.stop(); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{
		"set --playlist duel --rating 1600 --reason smurf ada", "set --playlist duel --rating 1600 --reason smurf bo",
		"season --playlist duel", "season --playlist duel --start 2 --reason spring", "erase --reason asked bo",
	} {
		if _, stderr := runRatingsCommand(t, "", args); strings.Contains(stderr, "error") {
			t.Fatalf("%s: %s", args, stderr)
		}
	}
	got := archivetest.Rows(t, archivetest.Connect(t, flags.archiveURL()), `SELECT operator, action, player_id, reason FROM acts ORDER BY at`)
	want := []string{"command line SET_RATING ada smurf", "command line SET_RATING - -", "command line START_SEASON - spring", "command line ERASE_PLAYER - asked"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the acts (-want +got):\n%s", diff)
	}
}
