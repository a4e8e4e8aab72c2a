package director

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

const (
	// A difference must be seen in this many looks running, with a cycle or more between them, to be more than work in flight.
	looksToBeSure = 3
	// A look reads every id on both sides, so looks are spaced out in proportion to the pool.
	restPerTicket = 50 * time.Microsecond
	shortestRest  = 500 * time.Millisecond
)

// driftCheck is what the leader remembers between its looks at Open Match.
type driftCheck struct {
	nextLook time.Time
	// lost counts the looks in which an entry of the copy index was not in the pool.
	lost map[string]int
	// spare counts the looks in which a copy in the pool was no searching ticket's.
	spare map[string]int
	// agreed is the digest of the pool, if the last look found no difference. While it holds, the store is not read again.
	agreed uint64
}

// repairDrift replaces the copies that Open Match has lost or hidden, and deletes those that belong to no ticket.
// It runs between cycles, when every ticket that is rightly pending has been claimed or released.
func (d *director) repairDrift(ctx context.Context, r *driftCheck) error {
	if time.Now().Before(r.nextLook) {
		return nil
	}
	looking, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	visible, err := d.OpenMatch.CopyIDs(looking)
	if err != nil {
		return err
	}
	r.nextLook = time.Now().Add(max(time.Duration(len(visible))*restPerTicket, shortestRest))
	count, err := d.Runner.Size(looking, lifecycle.CopyIndex)
	if err != nil || count == len(visible) && r.agreed == digest(visible) {
		return err
	}
	expected, err := d.Runner.Entries(looking, lifecycle.CopyIndex)
	if err != nil {
		return err
	}
	lost, spare := r.compare(expected, visible)

	d.Metrics.Repairs.WithLabelValues("spare_copy").Add(float64(len(d.deleteCopies(ctx, spare))))
	return coalesce.Each(lost, func(entry string) error {
		return d.repair(ctx, "lost_copy", func(w *lifecycle.World) bool { return w.CopyLost(lifecycle.ParseEntry(entry)) })
	})
}

// repair runs a step that reports whether it found something to mend, and counts it if so.
func (d *director) repair(ctx context.Context, kind string, step func(*lifecycle.World) bool) error {
	var mended bool
	err := d.Runner.Apply(ctx, func(w *lifecycle.World) { mended = step(w) })
	if err == nil && mended {
		d.Metrics.Repairs.WithLabelValues(kind).Inc()
	}
	return err
}

// compare takes in one look, and returns the differences that have lasted.
func (r *driftCheck) compare(expected []store.Entry, visible []string) (lostEntries, spareCopies []string) {
	unclaimed := make(map[string]bool, len(visible))
	for _, copyID := range visible {
		unclaimed[copyID] = true
	}
	lost, spare := map[string]int{}, map[string]int{}
	for _, entry := range expected {
		_, copyID := lifecycle.ParseEntry(entry.Member)
		if !unclaimed[copyID] {
			lost[entry.Member] = r.lost[entry.Member] + 1
		}
		delete(unclaimed, copyID)
	}
	for copyID := range unclaimed {
		spare[copyID] = r.spare[copyID] + 1
	}
	r.lost, r.spare, r.agreed = lost, spare, 0
	if len(lost)+len(spare) == 0 {
		r.agreed = digest(visible)
	}
	return lasting(lost), lasting(spare)
}

var digestSeed = maphash.MakeSeed()

// digest does not depend on the order, which Open Match does not keep.
func digest(copyIDs []string) (sum uint64) {
	for _, id := range copyIDs {
		sum += maphash.String(digestSeed, id)
	}
	return sum
}

func lasting(looks map[string]int) []string {
	var sure []string
	for difference, count := range looks {
		if count >= looksToBeSure {
			sure = append(sure, difference)
		}
	}
	return sure
}
