package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Export emits the playlist, its players and its receipts, each in order of id.
//
// It takes many reads, so it fails if a result was rated or a season started meanwhile: the copy could then
// hold a receipt without the ratings that it vouches for.
func (l *Ledger) Export(ctx context.Context, emit func(*record.Line) error) error {
	seasons, err := l.Seasons(ctx)
	if err != nil {
		return err
	}
	seasons.Playlist = l.playlist
	matches, err := l.ids(ctx, receiptPrefix)
	if err != nil {
		return err
	}
	head := &record.ExportedPlaylist{Seasons: seasons, Settings: record.NewSettings(l.settings)}
	if err := emit(&record.Line{Kind: &record.Line_Playlist{Playlist: head}}); err != nil {
		return err
	}
	if err := l.exportPlayers(ctx, emit); err != nil {
		return err
	}

	seasonsNow, err := l.Seasons(ctx)
	if err != nil {
		return err
	}
	matchesNow, err := l.ids(ctx, receiptPrefix)
	if err != nil {
		return err
	}
	if len(matchesNow) != len(matches) || seasonsNow.Current() != seasons.Current() {
		return fmt.Errorf("playlist %q changed during the export; stop sending results, or export from a copy of the store", l.playlist)
	}
	return l.exportReceipts(ctx, matches, emit)
}

func (l *Ledger) exportPlayers(ctx context.Context, emit func(*record.Line) error) error {
	ids, err := l.ids(ctx, playerPrefix)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, batchSize) {
		d, err := l.begin(ctx, 0, batch, nil)
		if err != nil {
			return err
		}
		for _, id := range batch {
			a := d.accounts[id]
			if a.version == store.Absent {
				continue // erased since the keys were listed
			}
			player := &record.ExportedPlayer{Id: id, Standings: a.player.GetStandings(), History: a.history.GetAppearances()}
			if err := emit(&record.Line{Kind: &record.Line_Player{Player: player}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Ledger) exportReceipts(ctx context.Context, matchIDs []string, emit func(*record.Line) error) error {
	for batch := range slices.Chunk(matchIDs, batchSize) {
		d, err := l.begin(ctx, 0, nil, batch)
		if err != nil {
			return err
		}
		for _, id := range batch {
			receipt := &record.ExportedReceipt{MatchId: id, Receipt: d.receipts[id]}
			if err := emit(&record.Line{Kind: &record.Line_Receipt{Receipt: receipt}}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Importer copies one exported playlist into a store. It adds the records that are missing, passes over those
// that are there already, and refuses to replace one that differs, so it loses nothing and is safe to run again.
type Importer struct {
	ledger  *Ledger
	dryRun  bool
	pending []pendingRecord
}

type pendingRecord struct {
	store.Put
	// what names the record for a person, with one verb for its id.
	what, id string
}

// NewImporter starts an import. A dry run finds the same conflicts and writes nothing.
func NewImporter(s store.Store, head *record.ExportedPlaylist, dryRun bool) *Importer {
	i := &Importer{ledger: Open(s, head.GetSeasons().GetPlaylist(), head.GetSettings().Plain()), dryRun: dryRun}
	i.queue("the list of seasons of %q", i.ledger.playlist, seasonsKey, head.GetSeasons())
	return i
}

func (i *Importer) queue(what, id, key string, message proto.Message) {
	i.pending = append(i.pending, pendingRecord{put(key, message), what, id})
}

// Add takes a player or a receipt.
func (i *Importer) Add(ctx context.Context, line *record.Line) error {
	if p := line.GetPlayer(); p != nil {
		i.queue("player %q", p.GetId(), playerPrefix+p.GetId(), &record.Player{Standings: p.GetStandings()})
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
	return i.ledger.Rebuild(ctx, clock)
}

func (i *Importer) flush(ctx context.Context) error {
	batch := i.pending
	i.pending = nil
	keys := make([]string, len(batch))
	for n, r := range batch {
		keys[n] = r.Key
	}
	return retry(ctx, func() error {
		stored, err := i.ledger.part.Get(ctx, keys...)
		if err != nil {
			return err
		}
		txn := store.Txn{Version: store.NewVersion(), Durable: true}
		for n, r := range batch {
			if stored[n].Version == store.Absent {
				txn.Expect, txn.Put = append(txn.Expect, store.Expect{Key: r.Key}), append(txn.Put, r.Put)
			} else if !bytes.Equal(stored[n].Value, r.Value) {
				return fmt.Errorf("%s is already in playlist %q of the store, and differs; import never overwrites, so use an empty store or another --deployment",
					fmt.Sprintf(r.what, r.id), i.ledger.playlist)
			}
		}
		if i.dryRun || len(txn.Put) == 0 {
			return nil
		}
		if txn.Put[0].Key == seasonsKey {
			if err := i.ledger.register(ctx); err != nil {
				return err
			}
		}
		return i.ledger.commit(ctx, txn)
	})
}
