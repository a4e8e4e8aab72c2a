package ratingstore

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// Importer copies one exported playlist into a store. It adds the records that are missing, passes over those
// that are there already, and refuses to replace one that differs, so it loses nothing and is safe to run again.
type Importer struct {
	ratings *Store
	seasons *record.Seasons
	dryRun  bool
	// migrated is false for a file of format 1.
	migrated bool
	pending  []pendingRecord
}

type pendingRecord struct {
	key     string
	message proto.Message
	// what names the record for a person, with one verb for its id.
	what, id string
}

// NewImporter starts an import from a file of some format. A dry run finds the same conflicts and writes nothing.
func (all Deployment) NewImporter(format int32, head *record.ExportedPlaylist, dryRun bool) *Importer {
	b := all.open(head.GetSeasons().GetPlaylist(), head.GetSettings().Plain())
	i := &Importer{ratings: b, seasons: head.GetSeasons(), dryRun: dryRun, migrated: format > 1}
	for mode, spreads := range head.GetSpreads() {
		i.queue("the spread of scores in mode %q", mode, spreadsPrefix+mode, spreads)
	}
	return i
}

func (i *Importer) queue(what, id, key string, message proto.Message) {
	i.pending = append(i.pending, pendingRecord{key, message, what, id})
}

// Add takes a player or a receipt.
func (i *Importer) Add(ctx context.Context, line *record.Line) error {
	if p := line.GetPlayer(); p != nil {
		id := p.GetId()
		i.queue("player %q", id, playerPrefix+id, &record.Player{Standings: p.GetStandings(), Migrated: i.migrated, Account: p.GetAccount()})
		if len(p.GetHistory()) > 0 {
			i.queue("the history of player %q", id, historyPrefix+id, &record.History{Appearances: p.GetHistory(), StreakBefore: p.GetStreakBefore()})
		}
		if p.GetAccount() != 0 {
			i.queue("the account of player %q", id, accountKey(p.GetAccount()), &record.Account{PlayerId: id})
		}
	}
	if r := line.GetReceipt(); r != nil {
		i.queue("the result of match %q", r.GetMatchId(), receiptKey(r.GetSharer(), r.GetMatchId()), r.GetReceipt())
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
		keys[n] = r.key
	}
	return retry(ctx, func() error {
		d, err := i.ratings.begin(ctx, 0, nil, nil)
		if err == nil {
			err = d.fetch(ctx, keys)
		}
		if err != nil {
			return err
		}
		if !d.has(seasonsKey) {
			d.seasons = i.seasons
		} else if !proto.Equal(allStarted(d.seasons), allStarted(i.seasons)) {
			return i.differs("the list of seasons of %q", i.ratings.playlist)
		}
		missing, err := i.missing(ctx, d, batch, keys)
		if err != nil || i.dryRun || len(missing) == 0 && d.has(seasonsKey) {
			return err
		}
		return i.write(ctx, d, missing)
	})
}

// missing returns the records that the store lacks, and refuses one that it has with other values.
func (i *Importer) missing(ctx context.Context, d *draft, batch []pendingRecord, keys []string) (missing []pendingRecord, err error) {
	moved, err := d.moved(ctx, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !strings.HasPrefix(key, anyReceiptPrefix) }))
	if err != nil {
		return nil, err
	}
	for _, r := range batch {
		stored, found := moved[r.key]
		if d.has(r.key) {
			stored, found = d.read[r.key].Value, true
		}
		if !found {
			missing = append(missing, r)
		} else if !bytes.Equal(stored, put(r.key, r.message).Value) && !samePlayer(r.message, stored) {
			return nil, i.differs(r.what, r.id)
		}
	}
	return missing, nil
}

func (i *Importer) write(ctx context.Context, d *draft, records []pendingRecord) error {
	now := i.ratings.Clock().Now().UnixMilli()
	var players []*record.Player
	var ids []string
	for _, r := range records {
		if player, is := r.message.(*record.Player); is {
			players, ids = append(players, player), append(ids, r.id)
		}
	}
	bans, _, err := i.ratings.all.readBans(ctx, ids...)
	if err != nil {
		return err
	}
	for n, ban := range bans {
		players[n].Banned = ban.Holds(now)
	}
	for _, r := range records {
		if strings.HasPrefix(r.key, anyReceiptPrefix) {
			d.putReceipt(put(r.key, r.message), now)
		} else {
			d.txn.Put = append(d.txn.Put, put(r.key, r.message))
		}
	}
	return d.commit(ctx)
}

func (i *Importer) differs(what, id string) error {
	return fmt.Errorf("%s is already in playlist %q of the store, and differs; import never overwrites, so use an empty store or another --deployment",
		fmt.Sprintf(what, id), i.ratings.playlist)
}

// allStarted returns the seasons as they will be, since the coming one may start between two runs of an import.
func allStarted(seasons *record.Seasons) *record.Seasons {
	seasons = proto.CloneOf(seasons)
	seasons.Advance(math.MaxInt64)
	return seasons
}

// samePlayer reports whether an imported record and a stored one are the same player, but for what an import's own last
// steps change: the mark of a ban, and the migration of a file of format 1.
func samePlayer(imported proto.Message, stored []byte) bool {
	a, isPlayer := proto.Clone(imported).(*record.Player)
	b := &record.Player{}
	if !isPlayer || proto.Unmarshal(stored, b) != nil {
		return false
	}
	migratedOnce := a.GetMigrated() != b.GetMigrated()
	for _, player := range []*record.Player{a, b} {
		player.Banned = false
		if latest := player.GetStandings()[len(player.GetStandings())-1]; migratedOnce {
			player.Migrated, latest.WidenTo, latest.Skill.Deviation = false, 0, 0
		}
	}
	return proto.Equal(a, b)
}
