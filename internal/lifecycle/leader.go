package lifecycle

import (
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// removedPlaylistWatch is how long a removed playlist is swept for tickets. A frontend may see the edit later.
const removedPlaylistWatch = 5 * time.Minute

// Lead takes or renews the lease to fetch matches, and reports whether the director holds it.
// Claims are safe without it: it only keeps directors from competing for the same tickets.
func (w *World) Lead(director string) bool {
	lease := load[record.Lease](w, leaseKey, write)
	if lease.Holder != director && lease.Until > w.now {
		return false
	}
	lease.Holder, lease.Until = director, w.after(LeaseTime)
	return true
}

// StepDown gives the lease up, so that another director need not wait for it to run out.
func (w *World) StepDown(director string) {
	if lease := load[record.Lease](w, leaseKey, write); lease.Holder == director {
		lease.Reset()
	}
}

// RemovedPlaylists notes a config's playlists, and returns those that an earlier config had and this one lacks.
// A playlist that no director has seen yet is not among them, so a frontend may be first to see a new one.
func (w *World) RemovedPlaylists(config *playlist.Config) []string {
	catalog := load[record.Catalog](w, catalogKey, write)
	var removed []string
	var entries []*record.Catalog_Entry
	for _, p := range config.Playlists {
		entries = append(entries, &record.Catalog_Entry{Playlist: p.ID})
	}
	for _, entry := range catalog.Entries {
		if config.Playlist(entry.Playlist) != nil {
			continue
		}
		removed = append(removed, entry.Playlist)
		entry.RemovedAt = earliest(entry.RemovedAt, w.now)
		if !w.reached(entry.RemovedAt + removedPlaylistWatch.Microseconds()) {
			entries = append(entries, entry)
		}
	}
	catalog.Entries = entries
	return removed
}
