package archive_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
)

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://lineup:hunter2@127.0.0.1/x":                     "it must be postgres://",
		"postgres://lineup:hunter2/x@127.0.0.1/x":                "percent-encode",
		"postgres://lineup:12#hunter2@127.0.0.1/x":               "percent-encode",
		"postgres://lineup:hunter2@127.0.0.1/x?sslmode=possibly": "sslmode",
		"sqlite:" + t.TempDir() + "/none/archive.db":             "no such file",
	} {
		if _, err := archive.Open(url, "default"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestAFileMayHaveAnyNameAndIsPrivate(t *testing.T) {
	path := t.TempDir() + "/50% of a?b#c é.db"
	if err := archivetest.Open(t, archive.SQLiteURL(path)).Ping(t.Context()); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}
