package frontend

import (
	"time"

	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

const feedPage = 500

type feed struct {
	lineupv1.UnimplementedFeedServiceServer
	*Frontend
}

func (s *feed) WatchFeed(request *lineupv1.WatchFeedRequest, stream grpc.ServerStreamingServer[lineupv1.FeedEvent]) error {
	watch, stop := s.subscribe(stream, lifecycle.FeedLog)
	defer stop()
	// This is not always after, which moves past the entries that expired before a reader from zero came.
	lastSent := request.After
	for after, opened := request.After, false; ; opened = true {
		events, last, err := s.options.Runner.ReadFeed(stream.Context(), after, feedPage)
		if err != nil {
			return err
		}
		oldest := last + 1
		if len(events) > 0 {
			oldest = events[0].Number
		}
		if err := checkResumable(after, oldest, last); err != nil {
			return err
		}
		if !opened {
			if err := confirmOpen(stream); err != nil {
				return err
			}
		}
		for _, event := range events {
			if err := sendFeedEvent(stream, event); err != nil {
				return err
			}
			lastSent = event.Number
			watch.sent()
		}
		after = oldest - 1 + uint64(len(events))
		var readAgainAt time.Time
		if after < last {
			readAgainAt = s.options.Runner.Now()
		}
		if err := watch.await(readAgainAt, &lineupv1.FeedEvent{Number: lastSent}); err != nil {
			return err
		}
	}
}

func sendFeedEvent(stream grpc.ServerStreamingServer[lineupv1.FeedEvent], event *lineupv1.FeedEvent) error {
	lifecycle.AddMessages(event)
	showAssignment(callerOf(stream.Context()), event.GetTicket().GetAssignment())
	return stream.Send(event)
}
