package cli

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
)

func TestABanOutlastsAnErasureAndAnExport(t *testing.T) {
	t.Chdir(t.TempDir())
	apply := func(data string, step func(*lifecycle.World)) {
		t.Helper()
		s, err := (&storeFlags{data: data, deployment: "default"}).open(t.Context(), coretest.Quiet())
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		l := runner.Open(s, s.Clock(), defaultRetention)
		defer l.Close()
		if err := l.Apply(t.Context(), step); err != nil {
			t.Fatal(err)
		}
	}
	until := time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
	apply("lineup-data", func(w *lifecycle.World) {
		w.SetBan("mal", &lineupv1.Ban{Reason: "aim bot", Until: timestamppb.New(until)}, nil)
	})
	for _, args := range []string{
		"erase mal", "set --playlist duel --rating 3000 mal", "set --playlist duel --rating 1600 bo", "export all.jsonl", "import --data restored all.jsonl",
	} {
		if _, stderr := runRatingsCommand(t, "", args); strings.Contains(stderr, "error") {
			t.Fatalf("%s: %s", args, stderr)
		}
	}
	var mals, bos *lineupv1.Ban
	apply("restored", func(w *lifecycle.World) { mals, bos = w.BanOf("mal"), w.BanOf("bo") })
	if !mals.GetUntil().AsTime().Equal(until) || bos != nil {
		t.Errorf("the restored bans are %v and %v", mals, bos)
	}
}
