package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
)

// enoughRoom is what must fit for a disk not to count as full. Small writes go on fitting in a file's
// free pages long after others have begun to fail, so their success says nothing.
const enoughRoom = 1 << 20

var ballastKey = []byte("ballast")

// Ping implements store.Store. Once a write has failed, it fails until a large one succeeds.
func (s *Store) Ping(ctx context.Context) error {
	if !s.failing.Load() {
		return s.view(ctx, func(*bolt.Tx) error { return nil })
	}
	err := s.update(ctx, func(tx *bolt.Tx) (bool, error) { return true, tx.Bucket(metaBucket).Put(ballastKey, ballast()) })
	if err != nil {
		return err
	}
	s.failing.Store(false)
	return s.update(ctx, func(tx *bolt.Tx) (bool, error) { return true, tx.Bucket(metaBucket).Delete(ballastKey) })
}

// CheckRoom reports whether the file at path has room to grow. It never opens it, so another process may be using it.
func CheckRoom(path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	trial, err := os.CreateTemp(filepath.Dir(path), "room-*")
	if err != nil {
		return nameFullDisk(err)
	}
	defer os.Remove(trial.Name())
	_, err = trial.Write(ballast())
	return nameFullDisk(errors.Join(err, trial.Sync(), trial.Close()))
}

// ballast is random, so that a file system that compresses needs room for it too.
func ballast() []byte {
	data := make([]byte, enoughRoom)
	_, _ = rand.Read(data) // It never fails.
	return data
}

// nameFullDisk goes by an error's text, which is all that bbolt passes on of a failure to grow its file.
func nameFullDisk(err error) error {
	const onWindows = "not enough space on the disk"
	for _, sign := range []string{syscall.ENOSPC.Error(), syscall.EDQUOT.Error(), syscall.EFBIG.Error(), onWindows} {
		if err != nil && strings.Contains(err.Error(), sign) {
			return fmt.Errorf("%w (%w)", store.ErrDiskFull, err)
		}
	}
	return err
}
