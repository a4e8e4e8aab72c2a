package ratingstore

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Importer copies one exported playlist into a store. It adds the records that are missing, passes over those
// that are there already, and refuses to replace one that differs, so it loses nothing and is safe to run again.
type Importer struct {
	ratings *Store
	dryRun  bool
	// migrated is false for a file of format 1.
	migrated bool
	pending  []pendingRecord
}

type pendingRecord struct {
	store.Put
	// what names the record for a person, with one verb for its id.
	what, id string
}

// NewImporter starts an import from a file of some format. A dry run finds the same conflicts and writes nothing.
func NewImporter(s store.Store, format int32, head *record.ExportedPlaylist, dryRun bool) *Importer {
	i := &Importer{ratings: Open(s, head.GetSeasons().GetPlaylist(), head.GetSettings().Plain()), dryRun: dryRun, migrated: format > 1}
	i.queue("the list of seasons of %q", i.ratings.playlist, seasonsKey, head.GetSeasons())
	for mode, spreads := range head.GetSpreads() {
		i.queue("the spread of scores in mode %q", mode, spreadsPrefix+mode, spreads)
	}
	return i
}

func (i *Importer) queue(what, id, key string, message proto.Message) {
	i.pending = append(i.pending, pendingRecord{put(key, message), what, id})
}

// Add takes a player or a receipt.
func (i *Importer) Add(ctx context.Context, line *record.Line) error {
	if p := line.GetPlayer(); p != nil {
		i.queue("player %q", p.GetId(), playerPrefix+p.GetId(), &record.Player{Standings: p.GetStandings(), Migrated: i.migrated})
		if len(p.GetHistory()) > 0 {
			i.queue("the history of player %q", p.GetId(), historyPrefix+p.GetId(), &record.History{Appearances: p.GetHistory()})
		}
	}
	if r := line.GetReceipt(); r != nil {
		i.queue("the result of match %q", r.GetMatchId(), receiptPrefix+r.GetMatchId(), r.GetReceipt())
	}
	if len(i.pending) < 4*batchSize {
		return nil
	}
	return i.flush(ctx)
}

// Finish writes what is left, and builds the leaderboards.
func (i *Importer) Finish(ctx context.Context, clock clockwork.Clock) error {
	if err := i.flush(ctx); err != nil || i.dryRun {
		return err
	}
	return i.ratings.Rebuild(ctx, clock)
}

func (i *Importer) flush(ctx context.Context) error {
	batch := i.pending
	i.pending = nil
	keys := make([]string, len(batch))
	for n, r := range batch {
		keys[n] = r.Key
	}
	return retry(ctx, func() error {
		stored, err := i.ratings.part.Get(ctx, keys...)
		if err != nil {
			return err
		}
		txn := store.Txn{Version: store.NewVersion(), Durable: true}
		for n, r := range batch {
			if stored[n].Version == store.Absent {
				txn.Expect, txn.Put = append(txn.Expect, store.Expect{Key: r.Key}), append(txn.Put, r.Put)
			} else if !bytes.Equal(stored[n].Value, r.Value) && !sameButForMigration(r.Put, stored[n].Value) {
				return fmt.Errorf("%s is already in playlist %q of the store, and differs; import never overwrites, so use an empty store or another --deployment",
					fmt.Sprintf(r.what, r.id), i.ratings.playlist)
			}
		}
		if i.dryRun || len(txn.Put) == 0 {
			return nil
		}
		if txn.Put[0].Key == seasonsKey {
			if err := i.ratings.register(ctx); err != nil {
				return err
			}
		}
		return i.ratings.commit(ctx, txn)
	})
}
