package frontend

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/mmf/rules"
)

const (
	defaultSpan = 15 * time.Minute
	// staleReport is how long one read of a queue serves every open console.
	staleReport = 2 * time.Second
	maxListed   = 500
	maxSent     = 20
)

// inspector serves the console's calls.
type inspector struct {
	lineupv1.UnimplementedConsoleServiceServer
	*Frontend
	// The console shows what these would tell a viewer.
	matchmaking *matchmaking
	ratings     *ratings
}

// reports is what open consoles share.
type reports struct {
	playlists shared[listing]
	troubles  shared[[]*lineupv1.Trouble]
	histories shared[*lineupv1.QueueHistory]
	pasts     shared[past]
	waiting   shared[waitingList]
}

type listing struct {
	playlists []*lineupv1.Playlist
	// waiting counts each player once.
	waiting uint32
}

type past struct {
	samples     tail[record.Sample, *record.Sample]
	longestWait time.Duration
}

type waitingList struct {
	tickets []*lineupv1.QueueReport_Waiting
	sampled bool
}

// reconcile makes a queue's figures agree with its list, which was read at another moment.
func (list waitingList) reconcile(queue *lineupv1.Queue, now time.Time) {
	queue.LongestWait = nil
	if len(list.tickets) > 0 {
		queue.LongestWait = durationpb.New(now.Sub(list.tickets[0].QueuedAt.AsTime()).Round(time.Millisecond))
	}
	if !list.sampled {
		queue.Playlist = proto.CloneOf(queue.Playlist)
		queue.Playlist.PlayersWaiting = 0
		for _, t := range list.tickets {
			queue.Playlist.PlayersWaiting += t.PartySize
		}
	}
}

func checkSpan(span *durationpb.Duration) (time.Duration, error) {
	if span == nil {
		return defaultSpan, nil
	}
	if length := span.AsDuration(); length > 0 && length <= trend.Span {
		return length, nil
	}
	return 0, apierror.Field("span", "must be above 0, and at most %.0fs", trend.Span.Seconds())
}

func (s *inspector) ListQueues(ctx context.Context, request *lineupv1.ListQueuesRequest) (*lineupv1.ListQueuesResponse, error) {
	span, err := checkSpan(request.Span)
	if err != nil {
		return nil, err
	}
	listed, err := s.readPlaylists(ctx)
	if err != nil {
		return nil, err
	}
	reply := &lineupv1.ListQueuesResponse{Now: timestamppb.New(s.options.Runner.Now()), PlayersWaiting: listed.waiting}
	for _, p := range listed.playlists {
		queue, err := s.readQueue(ctx, p, span)
		if err != nil {
			return nil, err
		}
		queue.Target = s.showTarget(ctx, s.options.Config().Playlist(p.Id), 1)
		reply.Queues = append(reply.Queues, queue)
	}
	reply.Regions, err = s.readRegions(ctx)
	return reply, err
}

func (s *inspector) GetQueue(ctx context.Context, request *lineupv1.GetQueueRequest) (*lineupv1.QueueReport, error) {
	if err := checkID("playlist", request.Playlist); err != nil {
		return nil, err
	}
	span, err := checkSpan(request.Span)
	if err != nil {
		return nil, err
	}
	listed, err := s.readPlaylists(ctx)
	if err != nil {
		return nil, err
	}
	p := s.options.Config().Playlist(request.Playlist)
	at := slices.IndexFunc(listed.playlists, func(one *lineupv1.Playlist) bool { return one.Id == request.Playlist })
	if p == nil || at < 0 {
		return nil, noPlaylist("playlist", request.Playlist)
	}
	queue, err := s.readQueue(ctx, listed.playlists[at], span)
	if err != nil {
		return nil, err
	}
	waiting, err := s.readWaiting(ctx, p)
	if err != nil {
		return nil, err
	}
	regions, err := s.readRegions(ctx)
	if err != nil {
		return nil, err
	}
	queue.Target = s.showTarget(ctx, p, maxListed)
	waiting.reconcile(queue, s.options.Runner.Now())
	return &lineupv1.QueueReport{
		Queue: queue, Waiting: waiting.tickets, Sampled: waiting.sampled, Regions: regions,
		Sent: showSent(s.waits.offers(ctx, p.ID)), Now: timestamppb.New(s.options.Runner.Now()),
	}, nil
}

func (s *inspector) GetAccess(ctx context.Context, _ *lineupv1.GetAccessRequest) (*lineupv1.Access, error) {
	caller := callerOf(ctx)
	return &lineupv1.Access{Name: caller.Name, MayOperate: caller.Rights()&(auth.Operator|auth.Backend) != 0}, nil
}

func (s *inspector) readPlaylists(ctx context.Context) (listing, error) {
	return s.reports.playlists.get(ctx, s.options.Runner, "", staleReport, func(ctx context.Context, _ listing) (listing, error) {
		listed, err := s.matchmaking.ListPlaylists(asViewer(ctx), &lineupv1.ListPlaylistsRequest{})
		if err != nil {
			return listing{}, err
		}
		repeats, err := s.options.Runner.Size(ctx, lifecycle.RepeatIndex)
		var sum, longest int
		for _, p := range listed.Playlists {
			sum, longest = sum+int(p.PlayersWaiting), max(longest, int(p.PlayersWaiting))
		}
		// The counts are of different moments.
		return listing{listed.Playlists, uint32(max(sum-repeats, longest))}, err
	})
}

// readRegions has more than ListRegions, whose list clients ping: any region can be drained if the config lists none.
func (s *inspector) readRegions(ctx context.Context) (regions []*lineupv1.Region, err error) {
	controls, err := s.matchmaking.readControls(ctx)
	if err != nil {
		return nil, err
	}
	known := s.options.Config().KnownRegions()
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(controls.Drained)), func(id string) bool { return slices.Contains(known, id) })
	for _, id := range slices.Concat(known, others) {
		regions = append(regions, &lineupv1.Region{Id: id, DrainedBecause: controls.Drained[id]})
	}
	return regions, nil
}

func (s *inspector) readPast(ctx context.Context, playlistID string) (past, error) {
	l := s.options.Runner
	return s.reports.pasts.get(ctx, l, playlistID, staleReport, func(ctx context.Context, before past) (now past, err error) {
		if now.samples, err = before.samples.follow(ctx, l, trend.Log(playlistID), int(trend.Kept)); err == nil {
			now.longestWait, err = l.LongestWait(ctx, playlistID)
		}
		return now, err
	})
}

// ratingsOf returns the playlist whose ratings another is matched on.
func ratingsOf(config *playlist.Config, playlistID string) string {
	if p := config.Playlist(playlistID); p != nil && p.Rating.Source() != "" {
		return ratingsOf(config, p.Rating.Source())
	}
	return playlistID
}

func (s *inspector) readQueue(ctx context.Context, p *lineupv1.Playlist, span time.Duration) (*lineupv1.Queue, error) {
	known, err := s.readPast(ctx, p.Id)
	if err != nil {
		return nil, err
	}
	queue := trend.Show(known.samples.entries, s.options.Runner.Now().Add(-span))
	queue.Playlist, queue.RatingsOf = p, ratingsOf(s.options.Config(), p.Id)
	if known.longestWait > 0 {
		queue.LongestWait = durationpb.New(known.longestWait.Round(time.Millisecond))
	}
	return queue, nil
}

func (s *inspector) readWaiting(ctx context.Context, p *playlist.Playlist) (waitingList, error) {
	return s.reports.waiting.get(ctx, s.options.Runner, p.ID, staleReport, func(ctx context.Context, _ waitingList) (waitingList, error) {
		tickets, sampled, err := s.options.Runner.SampleWaiting(ctx, p.ID, maxListed)
		list := waitingList{sampled: sampled}
		for _, t := range tickets {
			// It may have moved on since the index was read.
			if queue := lifecycle.QueueOf(t, p.ID); queue != nil && t.State == lineupv1.Ticket_SEARCHING {
				list.tickets = append(list.tickets, &lineupv1.QueueReport_Waiting{
					TicketId: t.Id, PlayerId: t.Players[0].Id, PartySize: uint32(len(t.Players)), QueuedAt: lifecycle.Timestamp(t.QueuedAt),
					Rating: rules.Rating(p, lifecycle.View(t, queue)), Region: lifecycle.Likeness(t, p.ID).Region,
				})
			}
		}
		return list, err
	})
}

func showSent(offers []*record.Waits) (shown []*lineupv1.QueueReport_Sent) {
	for _, offer := range slices.Backward(offers[max(0, len(offers)-maxSent):]) {
		sent := &lineupv1.QueueReport_Sent{MatchId: offer.MatchId, At: lifecycle.Timestamp(offer.At), Quality: offer.Quality, Backfill: offer.Joining}
		var longest int64
		for _, wait := range offer.Waits {
			sent.Players, longest = sent.Players+wait.PartySize, max(longest, wait.Waited)
			sent.Rating += wait.Rating * float64(wait.PartySize)
		}
		sent.Rating /= float64(max(sent.Players, 1))
		sent.LongestWait = durationpb.New((time.Duration(longest) * time.Microsecond).Round(time.Millisecond))
		shown = append(shown, sent)
	}
	return shown
}
