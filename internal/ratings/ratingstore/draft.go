package ratingstore

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// draft is some records as they were at one instant, and the changes to commit if they have not moved since.
type draft struct {
	ratings  *Store
	now      int64
	seasons  *record.Seasons
	accounts map[string]*account
	// receipts has an entry only for a match that has one.
	receipts map[string]*record.Receipt
	// spreads are by mode.
	spreads map[string]*record.Spreads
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

// begin reads the seasons, some players, some receipts and the spreads of some modes. That takes one round trip,
// unless a player has yet to be migrated.
func (b *Store) begin(ctx context.Context, now int64, playerIDs, matchIDs []string, modes ...string) (*draft, error) {
	keys := slices.Concat(
		[]string{seasonsKey}, prefixed(playerPrefix, playerIDs), prefixed(historyPrefix, playerIDs),
		prefixed(receiptPrefix, matchIDs), prefixed(spreadsPrefix, modes))
	stored, err := b.part.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	next := func(into proto.Message) store.Version {
		version := stored[0].Version
		err = cmp.Or(err, b.decode(keys[0], stored[0], into))
		keys, stored = keys[1:], stored[1:]
		return version
	}
	d := &draft{
		ratings:  b,
		now:      now,
		seasons:  &record.Seasons{},
		accounts: make(map[string]*account, len(playerIDs)),
		receipts: map[string]*record.Receipt{},
		spreads:  map[string]*record.Spreads{},
		versions: map[string]store.Version{},
		txn:      store.Txn{Version: store.NewVersion(), Durable: true},
	}
	d.versions[seasonsKey] = next(d.seasons)
	d.seasons.Playlist = b.playlist
	for _, id := range playerIDs {
		a := &account{}
		a.version = next(&a.player)
		d.accounts[id] = a
	}
	for _, id := range playerIDs {
		next(&d.accounts[id].history)
	}
	for _, id := range matchIDs {
		receipt := &record.Receipt{}
		if d.versions[receiptPrefix+id] = next(receipt); d.versions[receiptPrefix+id] != store.Absent {
			d.receipts[id] = receipt
		}
	}
	for _, mode := range modes {
		d.spreads[mode] = &record.Spreads{}
		next(d.spreads[mode])
	}
	if err != nil {
		return nil, err
	}
	return d, d.migrate(ctx)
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
	a.player.Migrated, a.changed = true, true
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
		if err := d.ratings.register(ctx); err != nil {
			return err
		}
		d.saveSeasons()
	}
	for key, version := range d.versions {
		d.txn.Expect = append(d.txn.Expect, store.Expect{Key: key, Version: version})
	}
	// Spreads are written unguarded. Every result changes them, so guarding them would rate one match at a time,
	// and a running spread loses nothing by missing a match now and then.
	for mode, spreads := range d.spreads {
		d.txn.Put = append(d.txn.Put, put(spreadsPrefix+mode, spreads))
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
		standing := a.player.In(d.seasons.Current())
		if standing == nil {
			continue
		}
		if entry, placed := boardEntry(id, standing, d.ratings.settings, d.now); placed {
			d.txn.Index = append(d.txn.Index, entry)
		} else {
			d.txn.Unindex = append(d.txn.Unindex, entry)
		}
	}
	return d.ratings.commit(ctx, d.txn)
}

func (b *Store) register(ctx context.Context) error {
	_, err := b.store.Partition(registry).Commit(ctx, store.Txn{
		Version: store.NewVersion(),
		Index:   []store.IndexChange{{Index: registryKey, Entry: store.Entry{Member: b.playlist}}},
		Durable: true,
	})
	return err
}
