// Package boltstore keeps a store in one bbolt file, for a single process.
package boltstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

// lockWait gives a process that is just exiting the time to let go of the file.
const lockWait = time.Second

var (
	metaBucket = []byte("lineup")
	formatKey  = []byte("format")

	errForeign = errors.New("it is not a Lineup store")
	errDamaged = errors.New("it is damaged; restore it from a backup")
	errClosed  = errors.New("store: closed")
)

// Store is a store.Store in a file.
type Store struct {
	db  *bolt.DB
	hub wake.Hub
	// failing is set by a write that fails, and cleared by Ping.
	failing atomic.Bool

	writes           chan *write
	closing, stopped chan struct{}
	closeOnce        sync.Once
}

// Open opens the file at path, and creates it and its folder if need be. A file that it refuses is left untouched.
func Open(path string) (*Store, error) {
	db, err := openFile(path)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("cannot open %s: another process is using it; stop that one, or choose another folder", path)
	case err != nil:
		return nil, fmt.Errorf("cannot open %s: %w", path, nameFullDisk(err))
	}
	s := &Store{db: db, writes: make(chan *write), closing: make(chan struct{}), stopped: make(chan struct{})}
	go s.writeLoop()
	return s, nil
}

func openFile(path string) (db *bolt.DB, err error) {
	// bbolt panics, or reads outside its mapping, on a page that makes no sense.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%v)", errDamaged, cause)
		}
	}()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if err := inspect(path, info); err != nil {
			return nil, err
		}
	}
	db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, FreelistType: bolt.FreelistMapType, NoStatistics: true})
	if err != nil {
		return nil, err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		meta, err := tx.CreateBucketIfNotExists(metaBucket)
		if err != nil {
			return err
		}
		return meta.Put(formatKey, []byte(strconv.Itoa(store.Format)))
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	syncFolder(filepath.Dir(path))
	return db, nil
}

// syncFolder makes a new file's name survive a power cut, where the system allows it. bbolt syncs only the content.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// inspect looks at an existing file without writing to it.
func inspect(path string, info os.FileInfo) error {
	if info.IsDir() {
		return errors.New("it is a folder")
	}
	db, err := bolt.Open(path, 0, &bolt.Options{Timeout: lockWait, ReadOnly: true})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout), errors.Is(err, os.ErrPermission):
		return err
	case err != nil:
		return fmt.Errorf("%w, or is damaged (%w)", errForeign, err)
	}
	defer db.Close()
	// The file may have grown while we waited for its lock.
	if info, err = os.Stat(path); err != nil {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return fmt.Errorf("%w (it has %d of its %d bytes)", errDamaged, info.Size(), tx.Size())
		}
		if first, _ := tx.Cursor().First(); first == nil {
			return nil // Its maker died before the first write.
		}
		format, err := strconv.ParseUint(string(get(tx.Bucket(metaBucket), formatKey)), 10, 64)
		if err != nil {
			return errForeign
		}
		return check.Format(format)
	})
}

// Partition implements store.Store.
func (s *Store) Partition(name string) store.Partition {
	return &partition{store: s, name: name, fault: check.Names("partition name", name)}
}

// Clock implements store.Store. A file has one user, so it is this machine's.
func (*Store) Clock() clockwork.Clock { return clockwork.NewRealClock() }

// Close finishes the writes that have begun, and releases the file.
func (s *Store) Close() error {
	s.closeOnce.Do(func() { close(s.closing) })
	<-s.stopped
	return s.db.Close()
}

func (s *Store) view(ctx context.Context, read func(*bolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := s.db.View(read)
	if errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
		return errClosed
	}
	return err
}
