package ratingstore

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// draft is some records as they were read, and the changes to commit if they have not moved since.
// Every change to what an export holds goes through one.
type draft struct {
	ratings *Store
	// now is 0 in a draft that does not depend on the time.
	now            int64
	seasons        *record.Seasons
	seasonsChanged bool
	guard          *record.Guard
	accounts       map[string]*account
	// receipts are by key. Only a match that has one has an entry.
	receipts map[string]*record.Receipt
	// spreads are by mode.
	spreads map[string]*record.Spreads
	// read has each record as the store gave it.
	read map[string]store.Record
	// leaders is the head of the leaderboard, once a tier has needed it.
	leaders []store.Entry
	// noted means that the sharer, if there is one, is known to have noted the sharing.
	noted bool
	txn   store.Txn
}

// account is all that is kept of one player.
type account struct {
	player  record.Player
	history record.History
	changed bool
	// changedPast means that the leaderboards of ended seasons must follow too.
	changedPast bool
}

// begin reads the seasons, some players, the receipts under some keys and the spreads of some modes. That takes one
// round trip, unless a player has yet to be migrated.
func (b *Store) begin(ctx context.Context, now int64, playerIDs, receiptKeys []string, modes ...string) (*draft, error) {
	d := &draft{
		ratings:  b,
		now:      now,
		seasons:  &record.Seasons{},
		guard:    &record.Guard{},
		accounts: make(map[string]*account, len(playerIDs)),
		receipts: map[string]*record.Receipt{},
		spreads:  map[string]*record.Spreads{},
		read:     make(map[string]store.Record, 2*len(playerIDs)+len(receiptKeys)+2),
		txn:      store.Txn{Version: store.NewVersion(), Durable: true},
	}
	err := d.fetch(ctx, slices.Concat([]string{seasonsKey, guardKey}, playerKeys(playerIDs), receiptKeys, prefixed(spreadsPrefix, modes)))
	if err != nil {
		return nil, err
	}
	err = cmp.Or(d.decode(seasonsKey, d.seasons), d.decode(guardKey, d.guard))
	d.seasons.Playlist, d.seasonsChanged = b.playlist, now != 0 && d.seasons.Advance(now)
	for _, key := range receiptKeys {
		if d.has(key) {
			d.receipts[key] = &record.Receipt{}
			err = cmp.Or(err, d.decode(key, d.receipts[key]))
		}
	}
	for _, mode := range modes {
		d.spreads[mode] = &record.Spreads{}
		err = cmp.Or(err, d.decode(spreadsPrefix+mode, d.spreads[mode]))
	}
	if err != nil {
		return nil, err
	}
	return d, d.openAccounts(ctx, playerIDs)
}

func playerKeys(ids []string) []string {
	return append(prefixed(playerPrefix, ids), prefixed(historyPrefix, ids)...)
}

func (d *draft) fetch(ctx context.Context, keys []string) error {
	stored, err := d.ratings.part.Get(ctx, keys...)
	for i, found := range stored {
		d.read[keys[i]] = found
	}
	return err
}

func (d *draft) has(key string) bool { return d.read[key].Version != store.Absent }

func (d *draft) decode(key string, into proto.Message) error {
	return d.ratings.decode(key, d.read[key], into)
}

func (d *draft) openAccounts(ctx context.Context, playerIDs []string) error {
	for _, id := range playerIDs {
		a := &account{}
		if err := cmp.Or(d.decode(playerPrefix+id, &a.player), d.decode(historyPrefix+id, &a.history)); err != nil {
			return err
		}
		d.accounts[id] = a
	}
	return d.migrate(ctx)
}

// addPlayers reads more players into the draft.
func (d *draft) addPlayers(ctx context.Context, playerIDs []string) error {
	if err := d.fetch(ctx, playerKeys(playerIDs)); err != nil {
		return err
	}
	return d.openAccounts(ctx, playerIDs)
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
	standing.Empty = false
	d.holdTier(standing)
	a.player.Migrated, a.changed = true, true
}

func accountKey(number uint64) string { return accountPrefix + strconv.FormatUint(number, 36) }

// number returns the number that stands for a player in receipts, and gives them one if they have none.
func (d *draft) number(playerID string) uint64 {
	a := d.accounts[playerID]
	if a.player.GetAccount() == 0 {
		a.player.Account, a.changed = rand.Uint64()|1, true
		d.txn.Put = append(d.txn.Put, put(accountKey(a.player.GetAccount()), &record.Account{PlayerId: playerID}))
	}
	return a.player.GetAccount()
}

// playersOf returns whom some changes were for. The id is empty for a player who has been erased, or has no number in them.
func (b *Store) playersOf(ctx context.Context, changes []*record.Change) ([]string, error) {
	keys := make([]string, len(changes))
	for i, change := range changes {
		keys[i] = accountKey(change.GetAccount())
	}
	stored, err := b.part.Get(ctx, keys...)
	ids := make([]string, len(changes))
	for i := 0; i < len(ids) && err == nil; i++ {
		var found record.Account
		err = b.decode(keys[i], stored[i], &found)
		ids[i] = found.GetPlayerId()
	}
	return ids, err
}

// saveReceipt counts it as written no earlier than firstSent, which another machine's clock gave and which may be zero.
func (d *draft) saveReceipt(matchID string, receipt *record.Receipt, firstSent time.Time) {
	key := receiptKey(d.ratings.sharer, matchID)
	d.receipts[key] = receipt
	d.putReceipt(put(key, receipt), max(d.now, firstSent.UnixMilli()))
}

// commit writes the changes durably, with the leaderboard entries that follow from them.
func (d *draft) commit(ctx context.Context) error {
	b := d.ratings
	// Registering comes first, so that no crash leaves ratings that export, erasure and bans cannot find.
	if !d.has(seasonsKey) {
		if err := b.register(ctx); err != nil {
			return err
		}
		d.seasonsChanged = true
	}
	if b.sharer != "" && !d.noted && len(d.receipts) > 0 {
		if err := b.noteSharing(ctx); err != nil {
			return err
		}
	}
	if err := d.markBannedNewcomers(ctx); err != nil {
		return err
	}
	if d.seasonsChanged {
		d.txn.Put = append(d.txn.Put, put(seasonsKey, d.seasons))
	}
	for mode, spreads := range d.spreads {
		d.txn.Put = append(d.txn.Put, put(spreadsPrefix+mode, spreads))
	}
	for _, id := range slices.Sorted(maps.Keys(d.accounts)) {
		if d.accounts[id].changed {
			d.writeAccount(id)
		}
	}
	for key, found := range d.read {
		// A history moves only with its player. Spreads are written unguarded: every result changes them, so guarding
		// them would rate one match at a time, and a running spread loses nothing by missing a match now and then.
		if !strings.HasPrefix(key, historyPrefix) && !strings.HasPrefix(key, spreadsPrefix) {
			d.txn.Expect = append(d.txn.Expect, store.Expect{Key: key, Version: found.Version})
		}
	}
	d.logReplaced()
	return commit(ctx, b.part, d.txn)
}

func (d *draft) writeAccount(playerID string) {
	a := d.accounts[playerID]
	d.txn.Put = append(d.txn.Put, put(playerPrefix+playerID, &a.player))
	if len(a.history.GetAppearances()) > 0 {
		d.txn.Put = append(d.txn.Put, put(historyPrefix+playerID, &a.history))
	} else if d.has(historyPrefix + playerID) {
		d.txn.Delete = append(d.txn.Delete, historyPrefix+playerID)
	}
	from := d.seasons.Current()
	if a.changedPast {
		from = 1
	}
	d.ratings.place(&d.txn, playerID, &a.player, d.seasons, from, d.now)
}
