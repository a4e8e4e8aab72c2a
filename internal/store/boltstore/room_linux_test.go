package boltstore_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
)

// The limit on the size of files stands in for a full disk. It holds for the whole process, so this test runs alone.
func TestAFullDiskIsNamedUntilThereIsRoom(t *testing.T) {
	expect := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("%s: got %v, want %v", what, got, want)
		}
	}
	path := filepath.Join(t.TempDir(), "lineup.db")
	s, err := boltstore.Open(path)
	expect("Open", err, nil)
	defer s.Close()
	put := func(size int) error {
		_, err := s.Partition("p").Commit(t.Context(), store.Txn{Version: store.NewVersion(), Put: []store.Put{{Key: "k", Value: make([]byte, size)}}})
		return err
	}
	var usual syscall.Rlimit
	expect("Getrlimit", syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), nil)
	makeRoom := func() { expect("Setrlimit", syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual), nil) }
	defer makeRoom()
	expect("Setrlimit", syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 512 << 10, Max: usual.Max}), nil)

	expect("a large commit", put(600<<10), store.ErrDiskFull)
	expect("a small commit", put(1), nil)
	expect("Ping", s.Ping(t.Context()), store.ErrDiskFull)
	expect("CheckRoom", boltstore.CheckRoom(path), store.ErrDiskFull)

	makeRoom()
	expect("Ping with room", s.Ping(t.Context()), nil)
	expect("CheckRoom with room", boltstore.CheckRoom(path), nil)
	expect("a large commit with room", put(600<<10), nil)
	if files, err := os.ReadDir(filepath.Dir(path)); err != nil || len(files) != 1 {
		t.Errorf("the folder has %v (%v), want only the store", files, err)
	}
}
