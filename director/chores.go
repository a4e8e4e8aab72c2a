package director

import (
	"context"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
)

const (
	// deadlinePoll is how late a deadline may be noticed. Work that is due at once wakes the director instead.
	deadlinePoll = 100 * time.Millisecond
	// mostChores is how many records one director tends at once.
	mostChores = 1024
)

// takeOnChores leases the records that are due, and tends each. A record whose chore fails, or whose director dies,
// is due again when the lease runs out.
func (d *director) takeOnChores(ctx context.Context) {
	wake, stop := d.Ledger.Partition().Watch(lifecycle.DueIndex)
	defer stop()
	poll := time.NewTicker(deadlinePoll)
	defer poll.Stop()

	// busy has the keys being tended. Its value says that one fell due again meanwhile.
	busy := map[string]bool{}
	finished := make(chan string, mostChores)
	var workers sync.WaitGroup
	defer workers.Wait()
	start := func(key string) {
		_, again := busy[key]
		busy[key] = again
		if !again {
			workers.Go(func() {
				d.tend(ctx, key)
				finished <- key
			})
		}
	}

	backlog := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-poll.C:
		case key := <-finished:
			again := busy[key]
			delete(busy, key)
			if again {
				start(key)
			}
			// A backlog is taken in large bites, not a record at a time.
			if !backlog || len(busy) > mostChores/2 {
				continue
			}
		}
		room := mostChores - len(busy)
		keys := d.leaseDue(ctx, room)
		for _, key := range keys {
			start(key)
		}
		backlog = len(keys) == room
	}
}

func (d *director) leaseDue(ctx context.Context, most int) []string {
	if most == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	now := d.Ledger.Now()
	entries, err := d.Ledger.Partition().Lease(ctx, lifecycle.DueIndex, float64(now.UnixMicro()), float64(now.Add(lifecycle.LeaseTime).UnixMicro()), most)
	d.trouble.Failed("look for work", err)
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Member
	}
	return keys
}

func (d *director) tend(ctx context.Context, key string) {
	var chores lifecycle.Chores
	if !d.trouble.Failed("tend a record", d.Ledger.Apply(ctx, func(w *lifecycle.World) { chores = w.Tend(key) })) {
		d.do(ctx, chores)
	}
}

// do carries out some chores. It returns once Open Match's pool shows what it should.
func (d *director) do(ctx context.Context, chores lifecycle.Chores) {
	// Calls to an allocator have leases of their own, so however slow they are, they keep no other work waiting.
	if chores.Attempt != nil {
		d.errand(func(ctx context.Context) { d.allocate(ctx, *chores.Attempt) })
	}
	for _, giveBack := range chores.GiveBacks {
		d.errand(func(ctx context.Context) {
			failed := d.giveBack(ctx, chores.Match, giveBack)
			d.note(ctx, func(w *lifecycle.World) { w.GaveBack(chores.Match.Id, giveBack, failed) })
		})
	}
	if chores.MakeCopy {
		d.makeCopy(ctx, chores.Ticket)
	}
	if deleted := d.deleteCopies(ctx, chores.DeleteCopies); len(deleted) > 0 {
		d.note(ctx, func(w *lifecycle.World) { w.CopiesDeleted(chores.Ticket.Id, deleted) })
	}
	if len(chores.AssignCopies) > 0 {
		d.errand(func(ctx context.Context) { d.assignCopies(ctx, chores.Match, chores.AssignCopies) })
	}
	if chores.Advert != nil {
		d.advertise(ctx, *chores.Advert)
	}
}

// errand runs an effect that nothing waits for. It is cut short when the director stops, though a cycle is not.
func (d *director) errand(run func(context.Context)) { d.errands.Go(func() { run(d.running) }) }

// note records that an effect has happened, even if the director is stopping. If it cannot, the effect is repeated.
func (d *director) note(ctx context.Context, step func(*lifecycle.World)) (noted bool) {
	return !d.trouble.Failed("record finished work", d.Ledger.Apply(context.WithoutCancel(ctx), step))
}
