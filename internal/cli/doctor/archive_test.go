package doctor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func expectFinding(t *testing.T, check func(context.Context) Finding, verdict Verdict, says string) {
	t.Helper()
	if f := check(t.Context()); f.Verdict != verdict || !strings.Contains(f.String(), says) {
		t.Errorf("want %s with the words %q, and got: %v", verdict, says, f)
	}
}

func TestTheArchiveIsCheckedAndNotChanged(t *testing.T) {
	t.Parallel()
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		e := &examination{Options: Options{Archive: newURL(t), Deployment: "default"}}
		if path, isFile := archive.FilePath(e.Archive); isFile {
			expectFinding(t, e.checkArchive, Fault, "there is no archive at")
			if made := must(os.ReadDir(filepath.Dir(path))); len(made) > 0 {
				t.Errorf("the doctor made %v", made)
			}
		}
		used := archivetest.Open(t, e.Archive)
		for range 2 { // The second would find any table that the first had made.
			expectFinding(t, e.checkArchive, Fault, "none of Lineup's tables")
		}
		must(0, used.Ping(t.Context()))
		expectFinding(t, e.checkArchive, OK, `deployment "default" at version`)
		e.Deployment = "eu"
		expectFinding(t, e.checkArchive, Fault, `belongs to deployment "default", not "eu"`)
		must(archivetest.Connect(t, e.Archive).ExecContext(t.Context(), `UPDATE lineup_archive SET version = 99`))
		expectFinding(t, e.checkArchive, Fault, "at version 99")
	})
}

func TestAnArchiveThatIsDownIsAFaultThatShowsNoPassword(t *testing.T) {
	t.Parallel()
	server := archivetest.StartPostgres(t)
	server.Kill()
	e := &examination{Options: Options{Archive: strings.Replace(server.URL, "@", ":hunter2@", 1)}}
	if f := e.checkArchive(t.Context()); f.Verdict != Fault || !strings.Contains(f.Remedy, "start the database") || strings.Contains(f.String(), "hunter2") {
		t.Error(f)
	}
}

func TestTheBacklogIsHeldAgainstTheFlagsAndTheClock(t *testing.T) {
	t.Parallel()
	for age, verdict := range map[time.Duration]Verdict{0: OK, time.Hour: Fault} {
		s := storetest.Bolt(t)
		l := runner.Open(s, clockwork.NewFakeClockAt(time.Now().Add(-age)), time.Minute)
		t.Cleanup(l.Close)
		without := &examination{store: warningStore{Store: s}}
		with := &examination{store: without.store, Options: Options{Archive: "sqlite:any"}}
		expectFinding(t, without.checkBacklog, OK, "keeps no archive")
		expectFinding(t, with.checkBacklog, Fault, "is not recorded")

		must(0, l.Apply(t.Context(), func(w *lifecycle.World) { w.SetArchived(true) }))
		expectFinding(t, without.checkBacklog, Fault, "expects an archive")
		expectFinding(t, with.checkBacklog, OK, "nothing waits")

		for range 2 {
			must(0, l.Apply(t.Context(), func(w *lifecycle.World) { w.Acted(&lineupv1.Act{}) }))
		}
		expectFinding(t, with.checkBacklog, verdict, "2 entries wait")
	}
}
