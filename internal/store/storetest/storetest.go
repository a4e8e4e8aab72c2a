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
func Bolt(tb testing.TB) store.Store {
	tb.Helper()
	s, err := boltstore.Open(filepath.Join(tb.TempDir(), "lineup.db"))
	if err != nil {
		tb.Fatal(err)
	}
	closeAfter(tb, s)
	return s
}

// Redis returns an empty store on a server of its own. Both are closed after the test.
func Redis(tb testing.TB) store.Store {
	tb.Helper()
	return Connect(tb, redisstore.Options{URL: redistest.Start(tb).URL})
}

// Connect opens a store on a running Redis, as one more process would. It is closed after the test,
// and logs nothing unless the options have a logger.
func Connect(tb testing.TB, options redisstore.Options) *redisstore.Store {
	tb.Helper()
	if options.Log == nil {
		quiet := logrus.New()
		quiet.SetOutput(io.Discard)
		options.Log = quiet
	}
	s, err := redisstore.Open(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	closeAfter(tb, s)
	return s
}

func closeAfter(tb testing.TB, s store.Store) {
	tb.Helper()
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Errorf("closing the store: %v", err)
		}
	})
}
