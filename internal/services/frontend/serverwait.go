package frontend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf"
)

// One read of the lines, or of a playlist's whole queue, serves every caller for so long.
const staleLines, staleQueue = 250 * time.Millisecond, 3 * time.Second

// lineBoard follows the lines for servers. Like any estimate it is a courtesy, so a failed read only leaves it older.
type lineBoard struct {
	lines  shared[[]lifecycle.Line]
	queues shared[[]store.Entry]
}

func (f *Frontend) readLines(ctx context.Context) []lifecycle.Line {
	lines, _ := f.lineBoard.lines.get(ctx, f.options.Runner, "", staleLines, func(ctx context.Context, _ []lifecycle.Line) ([]lifecycle.Line, error) {
		return f.options.Runner.Lines(ctx)
	})
	return lines
}

// waitInLine returns the wait of a ticket whose match is in line, or nil. It goes by the line that should serve it first.
func (f *Frontend) waitInLine(ctx context.Context, t *record.Ticket) (soonest *lineupv1.ServerWait, playlistID string) {
	if t.State != lineupv1.Ticket_ALLOCATING || lifecycle.Newest(t.Events).Reason == lineupv1.Reason_HOST_NEEDED {
		return nil, ""
	}
	now := f.options.Runner.Now()
	for _, line := range f.readLines(ctx) {
		at := slices.IndexFunc(line.Places, func(place lifecycle.Place) bool { return place.MatchID == t.MatchId })
		if at < 0 {
			continue
		}
		wait := serverWait(line.Region, at+1, line.Rate(now))
		if soonest == nil && line.Places[at].Choice == 0 || sooner(wait, soonest) {
			soonest, playlistID = wait, line.Places[at].Playlist
		}
	}
	return soonest, playlistID
}

func sooner(a, b *lineupv1.ServerWait) bool {
	return a.EstimatedWait != nil && (b.GetEstimatedWait() == nil || a.EstimatedWait.AsDuration() < b.EstimatedWait.AsDuration())
}

// waitBehindLine returns the wait of a searching ticket whose nearest region has a full line, or nil.
//
// Its place counts the matches in the playlist's lines, and those that the older players in its queue would make.
// Those players are of all regions, so the rate is that of all the lines together.
func (f *Frontend) waitBehindLine(ctx context.Context, p *playlist.Playlist, view *mmf.Ticket) *lineupv1.ServerWait {
	allocator, now := f.options.Config().AllocatorOf(p.ID), f.options.Runner.Now()
	if !lifecycle.Finite(allocator.Type) {
		return nil
	}
	lines := f.readLines(ctx)
	gate := lifecycle.NewGate(p, allocator, lines, now)
	if gate == nil {
		return nil
	}
	own := gate.Lines([]*mmf.Ticket{view}, "")
	if own == nil || slices.ContainsFunc(own, func(line lifecycle.Line) bool { return line.Ahead(view.QueuedAt) < lifecycle.MinAhead }) {
		return nil
	}
	place, rate := 1+f.playersAhead(ctx, p.ID, view.QueuedAt)/seatsOf(p), 0.0
	for _, line := range lines {
		if line.Fleet == own[0].Fleet && line.Kind == own[0].Kind {
			rate += line.Rate(now)
			for _, ahead := range line.Places[:line.Ahead(view.QueuedAt)] {
				place += 1 - min(ahead.Choice, 1) // A match counts once, in its own region.
			}
		}
	}
	return serverWait(own[0].Region, place, rate)
}

func (f *Frontend) playersAhead(ctx context.Context, playlistID string, queuedAt time.Time) int {
	queue, _ := f.lineBoard.queues.get(ctx, f.options.Runner, playlistID, staleQueue, func(ctx context.Context, _ []store.Entry) ([]store.Entry, error) {
		return f.options.Runner.Entries(ctx, lifecycle.WaitingIndex(playlistID))
	})
	ahead, _ := slices.BinarySearchFunc(queue, float64(queuedAt.UnixMicro()), func(e store.Entry, at float64) int { return cmp.Compare(e.Score, at) })
	return ahead
}

func seatsOf(p *playlist.Playlist) (seats int) {
	for _, group := range p.Teams {
		seats += group.Count * group.Size
	}
	return seats
}

// serverWait gives no estimate at a rate so low that it would be over a day.
func serverWait(region string, place int, rate float64) *lineupv1.ServerWait {
	wait := &lineupv1.ServerWait{Region: region, Place: uint32(place)}
	if seconds := float64(place) / rate; seconds < (24 * time.Hour).Seconds() {
		wait.EstimatedWait = durationpb.New(time.Duration(seconds * float64(time.Second)).Round(time.Second))
	}
	return wait
}

// showServerWait makes the want of a server the blocker. Who else is searching makes no difference until there is one.
func showServerWait(shown *lineupv1.PlaylistExplanation, wait *lineupv1.ServerWait) {
	shown.Blocker, shown.ServerWait, shown.MatchIn = "no_server", wait, wait.EstimatedWait
	shown.Breach, shown.LackingRoles, shown.Removed, shown.Candidates = nil, nil, nil, 0
	shown.Summary = fmt.Sprintf("No game server is free. It is number %d in line", wait.Place)
	if wait.EstimatedWait == nil {
		shown.Outlook = lineupv1.PlaylistExplanation_UNKNOWN
		shown.Summary += ", and too few servers have come free to say how long that will take."
		return
	}
	shown.Outlook = lineupv1.PlaylistExplanation_MATCHES_LATER
	shown.Summary += fmt.Sprintf(", which at the present rate will take about %v.", wait.EstimatedWait.AsDuration())
}
