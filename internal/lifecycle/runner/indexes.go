package runner

import (
	"context"
	"math"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Entries returns the whole of an index.
func (l *Runner) Entries(ctx context.Context, index string) ([]store.Entry, error) {
	return l.partition.Range(ctx, store.Range{Index: index, Lowest: math.Inf(-1), Highest: math.Inf(1)})
}

// Size counts the entries of an index without reading them.
func (l *Runner) Size(ctx context.Context, index string) (int, error) {
	return l.partition.Count(ctx, index, math.Inf(-1), math.Inf(1))
}

// Waiting returns the ids of the tickets that are searching in a playlist, oldest first.
func (l *Runner) Waiting(ctx context.Context, playlistID string) ([]string, error) {
	entries, err := l.Entries(ctx, lifecycle.WaitingIndex(playlistID))
	return lifecycle.WaitingTickets(entries), err
}

// Overdue counts the records whose work has waited over a second for a director to take it on.
func (l *Runner) Overdue(ctx context.Context) (int, error) {
	return l.partition.Count(ctx, lifecycle.DueIndex, 0, float64(l.Now().Add(-time.Second).UnixMicro()))
}

// LongestWait is how long the oldest ticket that searches in a playlist has waited, or zero if there is none.
func (l *Runner) LongestWait(ctx context.Context, playlistID string) (time.Duration, error) {
	oldest, err := l.partition.Range(ctx, store.Range{Index: lifecycle.WaitingIndex(playlistID), Lowest: math.Inf(-1), Highest: math.Inf(1), Limit: 1})
	if err != nil || len(oldest) == 0 {
		return 0, err
	}
	return l.Now().Sub(time.UnixMicro(int64(oldest[0].Score))), nil
}

// Lines returns the lines for servers, with their places. While there are none it costs one read.
func (l *Runner) Lines(ctx context.Context) ([]lifecycle.Line, error) {
	var records []*record.Line
	if err := l.Apply(ctx, func(w *lifecycle.World) { records = w.Lines() }); err != nil {
		return nil, err
	}
	lines := make([]lifecycle.Line, len(records))
	for i, line := range records {
		entries, err := l.Entries(ctx, lifecycle.Line{Line: line}.ID().Index())
		if err == nil {
			lines[i], err = lifecycle.ReadLine(line, entries)
		}
		if err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// InLine returns the ids of the tickets whose matches of a playlist are in line for a server.
func (l *Runner) InLine(ctx context.Context, playlistID string) ([]string, error) {
	lines, err := l.Lines(ctx)
	if err != nil {
		return nil, err
	}
	return Get(ctx, l, func(w *lifecycle.World) (ids []string, _ error) {
		for _, line := range lines {
			for _, place := range line.Places {
				if place.Playlist != playlistID || place.Choice > 0 {
					continue
				}
				for _, offer := range w.Match(place.MatchID).Offers {
					ids = append(ids, offer.TicketIds...)
				}
			}
		}
		return ids, nil
	})
}
