package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
)

// snapshot is the records of one round, as the steps so far have left them.
type snapshot struct {
	records map[string]store.Record
	// unsettled has the keys that a step of this round has changed. Their commit may yet fail.
	unsettled map[string]bool
}

// outcome is a step's result, which stands if its transaction is applied.
type outcome struct {
	job *job
	err error
}

// round takes each job one round trip further, and returns those that need another.
func (l *Runner) round(jobs []*job) (again []*job) {
	jobs = slices.DeleteFunc(jobs, func(j *job) bool {
		err := j.ctx.Err()
		if err != nil {
			j.done <- err
		}
		return err != nil
	})
	ctx, cancel := context.WithTimeout(context.Background(), roundTimeout)
	defer cancel()
	seen, err := l.read(ctx, jobs)
	if err != nil {
		finish(jobs, err)
		return nil
	}

	var txns []store.Txn
	var outcomes []outcome
	now := l.clock.Now()
	for _, j := range jobs {
		txn, complete, err := l.try(j, now, seen)
		switch {
		case !complete:
			again = append(again, j)
		case writes(txn) || seen.restsOnUnsettled(txn):
			seen.apply(txn)
			txns, outcomes = append(txns, txn), append(outcomes, outcome{j, err})
		default:
			j.done <- err
		}
	}
	return append(l.commit(ctx, txns, outcomes), again...)
}

// read loads every job's records at one instant, so that even a step that writes nothing sees a consistent world.
func (l *Runner) read(ctx context.Context, jobs []*job) (snapshot, error) {
	seen := snapshot{records: map[string]store.Record{}, unsettled: map[string]bool{}}
	var keys []string
	for _, j := range jobs {
		for _, key := range j.keys {
			if _, listed := seen.records[key]; !listed {
				seen.records[key] = store.Record{}
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return seen, nil
	}
	records, err := l.partition.Get(ctx, keys...)
	if err != nil {
		return snapshot{}, fmt.Errorf("read the store: %w", err)
	}
	for i, key := range keys {
		seen.records[key] = records[i]
	}
	return seen, nil
}

// try runs a job's step. It is not complete if it wanted a record that the round has not read.
func (l *Runner) try(j *job, now time.Time, seen snapshot) (txn store.Txn, complete bool, err error) {
	w := l.world(j, now, func(key string) (store.Record, bool) {
		record, loaded := seen.records[key]
		return record, loaded
	})
	err = runStep(j, w)
	if len(w.Missing()) > 0 {
		// Keys are only ever added, or a step whose path depends on them could go round in circles.
		j.keys = append(j.keys, w.Missing()...)
		return store.Txn{}, false, nil
	}
	if w.Err() != nil {
		err = w.Err()
	}
	if err == nil {
		txn, err = w.Changes()
		j.measures = w.Measures()
	}
	txn.Version, txn.Expect = store.NewVersion(), w.Guards()
	return txn, true, err
}

// runStep keeps one step's panic from failing every other in the process.
func runStep(j *job, w *lifecycle.World) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a step panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return j.step(w)
}

func (l *Runner) commit(ctx context.Context, txns []store.Txn, outcomes []outcome) (lost []*job) {
	if len(txns) == 0 {
		return nil
	}
	applied, err := l.partition.Commit(ctx, txns...)
	for i, o := range outcomes {
		switch {
		case err != nil:
			o.job.done <- fmt.Errorf("write to the store: %w", err)
		case applied[i]:
			o.job.done <- o.err
		default:
			lost = append(lost, o.job)
		}
	}
	return lost
}

func writes(txn store.Txn) bool { return len(txn.Put)+len(txn.Delete)+len(txn.Append) > 0 }

func (s snapshot) restsOnUnsettled(txn store.Txn) bool {
	return slices.ContainsFunc(txn.Expect, func(e store.Expect) bool { return s.unsettled[e.Key] })
}

// apply lets later steps build on a transaction. They expect its version, so they fail if it does.
func (s snapshot) apply(txn store.Txn) {
	for _, put := range txn.Put {
		s.records[put.Key], s.unsettled[put.Key] = store.Record{Value: put.Value, Version: txn.Version}, true
	}
	for _, key := range txn.Delete {
		s.records[key], s.unsettled[key] = store.Record{}, true
	}
}
