package archive_test

import (
	"fmt"
	"testing"

	"github.com/lineup-mm/lineup/internal/archive/archivetest"
)

func TestABookmarkGrowsOnlyByRestores(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		s := newSite(t, newURL(t))
		keep := func(after []byte, receipt string) []byte {
			next, err := s.KeepReceipts(s.Context(), "duel", after, map[string][]byte{"m1": []byte(receipt)})
			s.check(err)
			return next
		}
		first := keep(nil, "first")
		mark := first
		for line := 1; line <= 2; line++ {
			for i := range 5 {
				keep(mark, "from a mover that died")
				keep(mark, "from a mover that died")
				mark = keep(mark, fmt.Sprint(line, i))
			}
			found, err := s.Receipts(s.Context(), "duel", mark, []string{"m1"})
			if s.check(err); string(found["m1"]) != fmt.Sprint(line, 4) || len(mark) != line*len(first) {
				t.Errorf("line %d has %q, and a bookmark of %d bytes", line, found, len(mark))
			}
			mark = first
		}
		// A move that is tried again adds nothing, and both lines begin with the same dead one.
		s.has(`SELECT count(*) FROM receipts`, "20")
		if _, err := newSite(t, newURL(t)).KeepReceipts(s.Context(), "duel", first, nil); err == nil {
			t.Error("another archive took the next move")
		}
	})
}
