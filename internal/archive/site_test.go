package archive_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// site is an archive, and the store that feeds it.
type site struct {
	testing.TB
	*archive.Archive
	url     string
	db      *sql.DB
	backlog store.Partition
}

func newSite(tb testing.TB, url string) *site {
	tb.Helper()
	return &site{tb, archivetest.Open(tb, url), url, archivetest.Connect(tb, url), storetest.Bolt(tb).Partition(lifecycle.Partition)}
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) append(entries ...*record.Past) {
	s.Helper()
	txn := store.Txn{Version: store.NewVersion()}
	for _, entry := range entries {
		value, err := proto.Marshal(entry)
		s.check(err)
		txn.Append = append(txn.Append, store.Append{Log: lifecycle.BacklogLog, Value: value})
	}
	_, err := s.backlog.Commit(s.Context(), txn)
	s.check(err)
}

func (s *site) write(entries ...*record.Past) {
	s.Helper()
	s.append(entries...)
	s.check(s.Drain(s.Context(), s.backlog))
}

func (s *site) has(query string, want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, archivetest.Rows(s, s.db, query)); diff != "" {
		s.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

func (s *site) page(size int32, token string) archive.Page {
	s.Helper()
	page, err := archive.ParsePage(size, token)
	s.check(err)
	return page
}

func (s *site) matchesOf(playerID string, size int32) (ids []string) {
	s.Helper()
	for token, first := "", true; first || token != ""; first = false {
		found, next, err := s.Matches(s.Context(), playerID, s.page(size, token))
		s.check(err)
		for _, m := range found {
			ids = append(ids, m.Id)
		}
		token = next
	}
	return ids
}

// everything returns all the tables' values as one text.
func (s *site) everything() string {
	var all []string
	for table := range strings.FieldsSeq("matches match_players presence results result_players corrections rating_changes tickets cooldowns acts") {
		all = append(all, archivetest.Rows(s, s.db, "SELECT * FROM "+table)...)
	}
	return strings.Join(all, "\n")
}

// match returns the first that has an id, or nil.
func (s *site) match(id string) *record.Match {
	s.Helper()
	found, err := s.WithID(s.Context(), id)
	s.check(err)
	return append(found, nil)[0]
}
