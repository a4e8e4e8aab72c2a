package boltstore

import (
	"context"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// maxGroup bounds how many calls share a bbolt transaction, and so how long the first of them waits.
const maxGroup = 512

// write is one caller's share of a bbolt transaction. An error from apply fails the whole group,
// so arguments are checked before they get here.
type write struct {
	apply func(*bolt.Tx) (changed bool, err error)
	done  chan error
}

// update returns once what apply changed is on disk.
func (s *Store) update(ctx context.Context, apply func(*bolt.Tx) (changed bool, err error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{apply: apply, done: make(chan error, 1)}
	select {
	case s.writes <- w:
		return <-w.done
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closing:
		return errClosed
	}
}

// writeLoop commits together whatever queued up during the commit before. Unlike bbolt's Batch, it waits for nobody.
func (s *Store) writeLoop() {
	defer close(s.stopped)
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.writes:
			group := s.gather(first)
			err := s.commit(group)
			if err != nil {
				s.failing.Store(true)
				err = fmt.Errorf("store: writing %s: %w", s.db.Path(), nameFullDisk(err))
			}
			for _, w := range group {
				w.done <- err
			}
		}
	}
}

func (s *Store) gather(first *write) []*write {
	group := []*write{first}
	for len(group) < maxGroup {
		select {
		case w := <-s.writes:
			group = append(group, w)
		default:
			return group
		}
	}
	return group
}

func (s *Store) commit(group []*write) error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	dirty := false
	for _, w := range group {
		changed, err := w.apply(tx)
		if err != nil {
			return err
		}
		dirty = dirty || changed
	}
	if !dirty {
		return nil
	}
	return tx.Commit()
}
