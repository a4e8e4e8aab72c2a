package runner

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// ReadFeed returns up to limit events that are numbered above after, and the number of the newest there has been.
// Players who have been erased since have their aliases.
func (l *Runner) ReadFeed(ctx context.Context, after uint64, limit int) (events []*lineupv1.FeedEvent, last uint64, err error) {
	page, err := l.partition.ReadLog(ctx, lifecycle.FeedLog, after, limit)
	if err != nil || len(page.Entries) == 0 {
		return nil, page.Last, err
	}
	events = make([]*lineupv1.FeedEvent, len(page.Entries))
	for i, entry := range page.Entries {
		events[i] = &lineupv1.FeedEvent{}
		if err := proto.Unmarshal(entry.Value, events[i]); err != nil {
			return nil, 0, fmt.Errorf("feed event %d: %w", entry.Number, err)
		}
		events[i].Number = entry.Number
	}
	err = l.Apply(ctx, func(w *lifecycle.World) {
		for i, event := range events {
			events[i] = w.ShownFeedEvent(event)
		}
	})
	if err != nil {
		return nil, 0, err
	}
	return events, page.Last, nil
}
