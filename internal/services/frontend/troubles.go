package frontend

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/store"
)

const (
	// maxLag is far more than a director's restart leaves the archive behind.
	maxLag = 30 * time.Second
	// maxUnsampled allows for a change of leader.
	maxUnsampled = 4 * trend.Interval
)

func (s *inspector) ListTroubles(ctx context.Context, request *lineupv1.ListTroublesRequest) (*lineupv1.ListTroublesResponse, error) {
	playlists := s.options.Config().Playlists
	if request.Playlist != "" {
		p, err := findPlaylist(s.options.Config(), "playlist", request.Playlist)
		if err != nil {
			return nil, err
		}
		playlists = append(playlists[:0:0], p)
	}
	ofStore := s.sharedTroubles(ctx, "store", s.storeTroubles)
	if len(ofStore) > 0 {
		// All else is learned from the store, and would be its symptoms.
		return &lineupv1.ListTroublesResponse{Troubles: ofStore}, nil
	}
	troubles := slices.Clone(s.sharedTroubles(ctx, "archive", s.archiveTroubles))
	now, lines := s.options.Runner.Now(), s.readLines(ctx)
	var sampledAt int64
	for _, p := range playlists {
		known, err := s.readPast(ctx, p.ID)
		if err != nil {
			return nil, err
		}
		if samples := known.samples.entries; len(samples) > 0 {
			newest := samples[len(samples)-1]
			sampledAt, troubles = max(sampledAt, newest.At), append(troubles, passTroubles(p.ID, newest, now)...)
		}
		troubles = append(troubles, serverTroubles(p.ID, lines, now)...)
	}
	if quiet := now.Sub(time.UnixMicro(sampledAt)); sampledAt != 0 && quiet > maxUnsampled {
		troubles = append(troubles, trouble(lineupv1.Trouble_NO_LEADER, "No director has led for %v, so no matches are being made.", quiet.Round(time.Second))...)
	}
	return &lineupv1.ListTroublesResponse{Troubles: troubles}, nil
}

func trouble(kind lineupv1.Trouble_Kind, format string, args ...any) []*lineupv1.Trouble {
	return []*lineupv1.Trouble{{Kind: kind, Message: fmt.Sprintf(format, args...)}}
}

func (s *inspector) sharedTroubles(ctx context.Context, key string, find func(context.Context) []*lineupv1.Trouble) []*lineupv1.Trouble {
	found, _ := s.reports.troubles.get(ctx, s.options.Runner, key, staleReport, func(ctx context.Context, _ []*lineupv1.Trouble) ([]*lineupv1.Trouble, error) {
		return find(ctx), nil
	})
	return found
}

// storeTroubles repeats only a Trouble's words, since any other error may name an address.
func (s *inspector) storeTroubles(ctx context.Context) []*lineupv1.Trouble {
	var named *store.Trouble
	switch err := s.options.Runner.Ping(ctx); {
	case errors.As(err, &named):
		return trouble(lineupv1.Trouble_STORE, "The store is in trouble: %v.", named)
	case err != nil:
		return trouble(lineupv1.Trouble_STORE, "The store does not answer, so nobody can queue or be matched.")
	}
	return nil
}

func (s *inspector) archiveTroubles(ctx context.Context) []*lineupv1.Trouble {
	// If this fails, the store's own trouble is listed at the next look.
	waiting, since, _ := archive.Backlog(ctx, s.options.Runner.Partition())
	const meanwhile = "Matches go on, and what ends waits in the store."
	switch lag := s.options.Runner.Now().Sub(since); {
	case s.options.Archive != nil && s.options.Archive.Ping(ctx) != nil:
		return trouble(lineupv1.Trouble_ARCHIVE, "The archive does not answer. %s", meanwhile)
	case waiting > 0 && lag > maxLag:
		return trouble(lineupv1.Trouble_ARCHIVE, "The archive is %v behind. %s", lag.Round(time.Second), meanwhile)
	}
	return nil
}

func passTroubles(playlistID string, newest *record.Sample, now time.Time) []*lineupv1.Trouble {
	found := &lineupv1.Trouble{Playlist: playlistID}
	switch {
	case newest.Passes == record.Sample_PASSES_UNSPECIFIED, now.Sub(time.UnixMicro(newest.At)) > maxUnsampled:
		return nil
	case newest.Passes == record.Sample_SLOW:
		found.Kind, found.Message = lineupv1.Trouble_SLOW_FUNCTION, "The match function is slow, so players wait longer. It runs apart, and holds up no other playlist."
	default:
		found.Kind, found.Message = lineupv1.Trouble_FAILING_FUNCTION, "The match function is failing, or Open Match is. The leading director's log has the cause."
	}
	return []*lineupv1.Trouble{found}
}

// serverTroubles counts each match once, in its own region.
func serverTroubles(playlistID string, lines []lifecycle.Line, now time.Time) (troubles []*lineupv1.Trouble) {
	queuedAt := map[string][]int64{}
	for _, line := range lines {
		for _, place := range line.Places {
			if place.Playlist == playlistID && place.Choice == 0 {
				queuedAt[line.Region] = append(queuedAt[line.Region], place.QueuedAt)
			}
		}
	}
	for _, region := range slices.Sorted(maps.Keys(queuedAt)) {
		matches := len(queuedAt[region])
		inLine := fmt.Sprintf("%d matches are", matches)
		if matches == 1 {
			inLine = "1 match is"
		}
		troubles = append(troubles, &lineupv1.Trouble{
			Kind: lineupv1.Trouble_NO_SERVER, Playlist: playlistID, Region: region, Matches: uint32(matches),
			Message: fmt.Sprintf("Players are waiting for game servers. %s in line, and the longest wait is %v.",
				inLine, now.Sub(time.UnixMicro(slices.Min(queuedAt[region]))).Round(time.Second)),
		})
	}
	return troubles
}
