package ratingstore

import (
	"context"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/store"
)

// Deployment is the ratings of every playlist. It is cheap to make.
type Deployment struct {
	Store store.Store
	// Archive is nil if there is none.
	Archive Archive
	// Config may be nil. A playlist that is not in it has the settings with which its leaderboard was last kept up.
	Config *playlist.Config
}

// Open returns the ratings that are kept under a playlist's own id, in a store with no archive.
func Open(s store.Store, playlistID string, settings playlist.Rating) *Store {
	return Deployment{Store: s}.open(playlistID, settings)
}

func (all Deployment) open(playlistID string, settings playlist.Rating) *Store {
	return &Store{all: all, part: all.Store.Partition("ratings/" + playlistID), playlist: playlistID, settings: settings}
}

// Own returns the ratings that are kept under a playlist's own id. If neither the config nor the store has its settings,
// they are the default ones and known is false.
func (all Deployment) Own(ctx context.Context, playlistID string) (b *Store, known bool, err error) {
	if all.Config != nil {
		if p := all.Config.Playlist(playlistID); p != nil {
			return all.open(playlistID, p.Rating), true, nil
		}
	}
	b = all.open(playlistID, playlist.New(playlistID).Rating)
	state, err := b.readBoardState(ctx)
	if err != nil {
		return nil, false, err
	}
	kept := state.upkeep.GetSettings()
	if kept != nil {
		b.settings = kept.Plain()
	}
	return b, kept != nil, nil
}

// Find returns the ratings that a playlist's results go to: its own, or those that it shares.
func (all Deployment) Find(ctx context.Context, playlistID string) (b *Store, known bool, err error) {
	b, known, err = all.Own(ctx, playlistID)
	// A playlist that has left the config may share with one that has since begun to share too.
	for met := map[string]bool{}; err == nil && b.settings.Shares != "" && !met[b.playlist]; {
		met[b.playlist] = true
		b, _, err = all.Own(ctx, b.settings.Shares)
	}
	if err != nil {
		return nil, false, err
	}
	return b.usedBy(playlistID), known, nil
}

// each calls visit with every playlist that has ratings in the store, until one fails.
func (all Deployment) each(ctx context.Context, visit func(*Store) error) error {
	ids, err := Playlists(ctx, all.Store)
	for i := 0; i < len(ids) && err == nil; i++ {
		var b *Store
		if b, _, err = all.Own(ctx, ids[i]); err == nil {
			err = visit(b)
		}
	}
	return err
}

// Playlists returns the id of every playlist that has a ratings store in the store, in order.
func Playlists(ctx context.Context, s store.Store) ([]string, error) {
	entries, err := s.Partition(registry).Range(ctx, store.Range{Index: registryKey})
	return members(entries), err
}

func (b *Store) register(ctx context.Context) error {
	_, err := b.all.Store.Partition(registry).Commit(ctx, store.Txn{
		Version: store.NewVersion(),
		Index:   []store.IndexChange{{Index: registryKey, Entry: store.Entry{Member: b.playlist}}},
		Durable: true,
	})
	return err
}
