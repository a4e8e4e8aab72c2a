// Package storetest gives tests fresh stores. Its own tests are the contract that every back end must meet.
package storetest

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
)

// Each runs a test once for each back end, on an empty store.
func Each(t *testing.T, test func(t *testing.T, s store.Store)) {
	t.Helper()
	t.Run("bolt", func(t *testing.T) { test(t, Bolt(t)) })
	t.Run("redis", func(t *testing.T) { test(t, Redis(t)) })
}

// Bolt returns an empty store in a temporary file. It is closed after the test.
func Bolt(t testing.TB) store.Store {
	t.Helper()
	s, err := boltstore.Open(filepath.Join(t.TempDir(), "lineup.db"))
	if err != nil {
		t.Fatal(err)
	}
	closeAfter(t, s)
	return s
}

// Redis returns an empty store on a server of its own. Both are closed after the test.
func Redis(t testing.TB) store.Store {
	t.Helper()
	return Connect(t, redisstore.Options{URL: redistest.Start(t).URL})
}

// Connect opens a store on a running Redis, as one more process would. It is closed after the test,
// and logs nothing unless the options have a logger.
func Connect(t testing.TB, options redisstore.Options) *redisstore.Store {
	t.Helper()
	if options.Log == nil {
		quiet := logrus.New()
		quiet.SetOutput(io.Discard)
		options.Log = quiet
	}
	s, err := redisstore.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	closeAfter(t, s)
	return s
}

func closeAfter(t testing.TB, s store.Store) {
	t.Helper()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("closing the store: %v", err)
		}
	})
}
