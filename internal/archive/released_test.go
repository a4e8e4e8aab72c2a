package archive_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
)

var add = flag.String("add", "", "save the archive that this version writes as the new file testdata/`NAME`.db.gz")

func (s *site) tellStory() {
	void := corrected(lineupv1.Correction_VOID, "m1", 0, 110, change("ada", -10), change("bo", 10))
	s.write(duel("m1", 100, "ada", "bo"), won("m1", 0, 100, "ada", "bo"), void, ticket("t1", 5, "ada"), cooldown(5, "ada"), ban("a1", 6, "ada", "cheating"))
	_, err := s.KeepReceipts(s.Context(), "duel", nil, map[string][]byte{"m1": []byte("its receipt")})
	s.check(err)
}

// story returns what the API would read of it.
func (s *site) story() []proto.Message {
	tickets, _, err := s.Tickets(s.Context(), "ada", s.page(0, ""))
	s.check(err)
	acts, _, err := s.Acts(s.Context(), "ada", s.page(0, ""))
	s.check(err)
	// This is the bookmark that a store would have saved.
	bookmark, err := hex.DecodeString("d4b4e1cb86efa2db00000000000000000000000000000001")
	s.check(err)
	receipts, err := s.Receipts(s.Context(), "duel", bookmark, []string{"m1"})
	if s.check(err); string(receipts["m1"]) != "its receipt" || len(tickets) != 1 || len(acts) != 1 {
		s.Fatalf("it has %q, %v and %v", receipts, tickets, acts)
	}
	return []proto.Message{s.match("m1"), tickets[0], acts[0]}
}

func TestEachSavedArchiveReadsAsANewOneAndTakesMore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "archive.db")
	fresh := newSite(t, archive.SQLiteURL(path))
	fresh.tellStory()
	want := fresh.story()
	if *add != "" {
		fresh.check(fresh.Close())
		content, err := os.ReadFile(path)
		fresh.check(err)
		file, err := os.OpenFile(filepath.Join("testdata", *add+".db.gz"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
		fresh.check(err)
		packer := gzip.NewWriter(file)
		_, err = packer.Write(content)
		fresh.check(err)
		fresh.check(packer.Close())
		fresh.check(file.Close())
	}

	saved, _ := filepath.Glob("testdata/*.db.gz")
	if len(saved) == 0 {
		t.Fatal("there is none")
	}
	for _, name := range saved {
		packed, err := os.ReadFile(name)
		fresh.check(err)
		unpacker, err := gzip.NewReader(bytes.NewReader(packed))
		fresh.check(err)
		content, err := io.ReadAll(unpacker)
		fresh.check(err)
		path := filepath.Join(t.TempDir(), "archive.db")
		fresh.check(os.WriteFile(path, content, 0o600))
		old := newSite(t, archive.SQLiteURL(path))
		for i, got := range old.story() {
			if !proto.Equal(got, want[i]) {
				t.Errorf("%s has %v, want %v", name, got, want[i])
			}
		}
		// This fills every column, so it fails if a released migration has been edited.
		old.tellStory()
		old.write(duel("m2", 200, "ada", "bo"))
		old.has(`SELECT id FROM matches ORDER BY id`, "m1", "m2")
	}
}
