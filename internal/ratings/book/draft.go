package book

import (
	"context"
	"slices"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// draft is some records as they were at one instant, and the changes to commit if they have not moved since.
type draft struct {
	book     *Book
	now      int64
	seasons  *record.Seasons
	accounts map[string]*account
	// receipts has an entry only for a match that has one.
	receipts map[string]*record.Receipt
	// versions are those of the seasons and the receipts.
	versions map[string]store.Version
	txn      store.Txn
}

// account is all that is kept of one player.
type account struct {
	player  record.Player
	history record.History
	version store.Version
	changed bool
}

// begin reads the seasons, some players and some receipts in one round trip.
func (b *Book) begin(ctx context.Context, now int64, playerIDs, matchIDs []string) (*draft, error) {
	keys := slices.Concat([]string{seasonsKey}, prefixed(playerPrefix, playerIDs), prefixed(historyPrefix, playerIDs), prefixed(receiptPrefix, matchIDs))
	stored, err := b.part.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	d := &draft{
		book:     b,
		now:      now,
		seasons:  &record.Seasons{},
		accounts: make(map[string]*account, len(playerIDs)),
		receipts: map[string]*record.Receipt{},
		versions: map[string]store.Version{seasonsKey: stored[0].Version},
		txn:      store.Txn{Version: store.NewVersion(), Durable: true},
	}
	if err := b.decode(seasonsKey, stored[0], d.seasons); err != nil {
		return nil, err
	}
	d.seasons.Playlist = b.playlist
	for i, id := range playerIDs {
		player, history := 1+i, 1+len(playerIDs)+i
		a := &account{version: stored[player].Version}
		if err := b.decode(keys[player], stored[player], &a.player); err != nil {
			return nil, err
		}
		if err := b.decode(keys[history], stored[history], &a.history); err != nil {
			return nil, err
		}
		d.accounts[id] = a
	}
	for i, id := range matchIDs {
		at := 1 + 2*len(playerIDs) + i
		d.versions[keys[at]] = stored[at].Version
		if stored[at].Version != store.Absent {
			d.receipts[id] = &record.Receipt{}
			if err := b.decode(keys[at], stored[at], d.receipts[id]); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

// standing returns the player's standing in the current season. Call save after changing it.
func (d *draft) standing(playerID string, at int64) *record.Standing {
	return caughtUp(&d.accounts[playerID].player, d.seasons, at)
}

func (d *draft) save(playerID string, standing *record.Standing) {
	a := d.accounts[playerID]
	if a.player.In(standing.GetSeason()) == nil {
		a.player.Standings = append(a.player.Standings, standing)
	}
	a.changed = true
}

func (d *draft) saveReceipt(matchID string, receipt *record.Receipt) {
	d.receipts[matchID] = receipt
	d.txn.Put = append(d.txn.Put, put(receiptPrefix+matchID, receipt))
}

func (d *draft) saveSeasons() {
	d.txn.Put = append(d.txn.Put, put(seasonsKey, d.seasons))
}

// commit writes the changes durably, with the leaderboard entries that follow from them.
func (d *draft) commit(ctx context.Context) error {
	if d.versions[seasonsKey] == store.Absent {
		// Registering comes first, so that no crash leaves ratings that export and erasure cannot find.
		if err := d.book.register(ctx); err != nil {
			return err
		}
		d.saveSeasons()
	}
	for key, version := range d.versions {
		d.txn.Expect = append(d.txn.Expect, store.Expect{Key: key, Version: version})
	}
	for id, a := range d.accounts {
		d.txn.Expect = append(d.txn.Expect, store.Expect{Key: playerPrefix + id, Version: a.version})
		if !a.changed {
			continue
		}
		d.txn.Put = append(d.txn.Put, put(playerPrefix+id, &a.player))
		if len(a.history.GetAppearances()) > 0 {
			d.txn.Put = append(d.txn.Put, put(historyPrefix+id, &a.history))
		}
		if entry, placed := boardEntry(id, a.player.In(d.seasons.Current()), d.book.settings, d.now); placed {
			d.txn.Index = append(d.txn.Index, entry)
		} else {
			d.txn.Unindex = append(d.txn.Unindex, entry)
		}
	}
	return d.book.commit(ctx, d.txn)
}

func (b *Book) register(ctx context.Context) error {
	_, err := b.store.Partition(registry).Commit(ctx, store.Txn{
		Version: store.NewVersion(),
		Index:   []store.IndexChange{{Index: registryKey, Entry: store.Entry{Member: b.playlist}}},
		Durable: true,
	})
	return err
}
