// Package ratingstore keeps one playlist's ratings in the store. The rating service and the `lineup ratings`
// commands both work through it.
//
// Players, histories, receipts and the list of seasons are the truth. Leaderboards are indexes derived from them.
package ratingstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/store"
)

// The ways in which a ratings store refuses a call.
var (
	ResultConflict = apierror.Kind{Code: codes.AlreadyExists, Reason: "RESULT_CONFLICT"}
	UnknownResult  = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_RESULT"}
	NoLeaderboard  = apierror.Kind{Code: codes.FailedPrecondition, Reason: "NO_LEADERBOARD"}
	NotPlaced      = apierror.Kind{Code: codes.NotFound, Reason: "NOT_PLACED"}
	UnknownSeason  = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_SEASON"}
	SeasonConflict = apierror.Kind{Code: codes.FailedPrecondition, Reason: "SEASON_CONFLICT"}
	Borrowed       = apierror.Kind{Code: codes.FailedPrecondition, Reason: "RATINGS_FROM_ANOTHER_PLAYLIST"}
	NotVoidable    = apierror.Kind{Code: codes.FailedPrecondition, Reason: "NOT_VOIDABLE"}
	ExportRunning  = apierror.Kind{Code: codes.Aborted, Reason: "EXPORT_RUNNING"}
	// WrongArchive has the code that makes a game server keep its result, and send it again.
	WrongArchive = apierror.Kind{Code: codes.Unavailable, Reason: "WRONG_ARCHIVE"}
)

const (
	// registry is the partition that lists every playlist that ever had a ratings store, in the config or not, and holds the bans.
	registry    = "ratings"
	registryKey = "playlists"

	seasonsKey    = "seasons"
	upkeepKey     = "upkeep"
	playerPrefix  = "p/"
	historyPrefix = "h/"
	accountPrefix = "a/"
	spreadsPrefix = "s/"
	guardKey      = "guard"

	anyReceiptPrefix    = "r"
	receiptPrefix       = "r/"
	sharedReceiptPrefix = "rs/"

	// batchSize is how many players or receipts bulk work takes at once, small enough not to hold Redis up.
	batchSize = 250
)

func boardIndex(season int32) string {
	return "board/" + strconv.Itoa(int(season))
}

// Store is one playlist's ratings under one version of its settings. It is cheap to make.
type Store struct {
	all      Deployment
	part     store.Partition
	playlist string
	// sharer is the playlist whose matches are meant, if that is another than the one whose ratings these are.
	sharer   string
	settings playlist.Rating
}

// Playlist is the one whose ratings these are.
func (b *Store) Playlist() string { return b.playlist }

// name is the playlist that the caller named.
func (b *Store) name() string { return cmp.Or(b.sharer, b.playlist) }

// Clock is the store's.
func (b *Store) Clock() clockwork.Clock { return b.all.Store.Clock() }

// Settings are those that the ratings store was opened with.
func (b *Store) Settings() playlist.Rating { return b.settings }

// OwnRatings refuses a playlist that only borrows another's ratings.
func (b *Store) OwnRatings() error {
	if b.settings.From != "" {
		return Borrowed.Errorf("playlist %q has no ratings of its own: it uses those of %q", b.playlist, b.settings.From)
	}
	return nil
}

func (b *Store) get(ctx context.Context, key string, into proto.Message) error {
	records, err := b.part.Get(ctx, key)
	if err != nil {
		return err
	}
	return b.decode(key, records[0], into)
}

func (b *Store) decode(key string, stored store.Record, into proto.Message) error {
	if err := proto.Unmarshal(stored.Value, into); err != nil {
		return fmt.Errorf("record %q of playlist %q is damaged: %w", key, b.playlist, err)
	}
	return nil
}

// put encodes a record. That fails only on text that is not UTF-8, which every way in has already refused.
func put(key string, message proto.Message) store.Put {
	value, err := proto.Marshal(message)
	if err != nil {
		panic(fmt.Sprintf("encode rating record %q: %v", key, err))
	}
	return store.Put{Key: key, Value: value}
}

// idsIn returns what follows the prefix in every key that has it, in order.
func idsIn(ctx context.Context, part store.Partition, prefix string) ([]string, error) {
	var ids []string
	err := part.Keys(ctx, prefix, func(keys []string) error {
		for _, key := range keys {
			ids = append(ids, strings.TrimPrefix(key, prefix))
		}
		return nil
	})
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// errStale means that something changed between a read and the commit that depended on it.
var errStale = errors.New("other writers kept changing the same ratings")

func commit(ctx context.Context, part store.Partition, txn store.Txn) error {
	applied, err := part.Commit(ctx, txn)
	if err == nil && !applied[0] {
		return errStale
	}
	return err
}

// confirm waits until what has been read is durable. A repeat needs it, because the first attempt may have
// failed between its commit and the replicas' word that they have it.
func (b *Store) confirm(ctx context.Context) error {
	return commit(ctx, b.part, store.Txn{Version: store.NewVersion(), Durable: true})
}

// retry repeats an attempt until it is not stale. Random, growing pauses let one of the rivals through each time.
func retry(ctx context.Context, attempt func() error) error {
	const attempts, maxPause = 300, 100 * time.Millisecond
	for tried, pause := 1, time.Millisecond; ; tried, pause = tried+1, min(2*pause, maxPause) {
		if err := attempt(); !errors.Is(err, errStale) || tried == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(pause)):
		}
	}
}
