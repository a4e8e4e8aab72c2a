package director

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// releaseMargin is added to a match's longest life, so that a host never reclaims a server before Lineup lets go.
const releaseMargin = 10 * time.Minute

// allocate makes one attempt at finding a match's server. Whether and when to try again is the life cycle's choice.
// It returns zero if there was a server.
func (d *director) allocate(ctx context.Context, attempt lifecycle.Attempt) (failure lifecycle.Failure) {
	m := attempt.Match
	server, err := d.ask(ctx, attempt)
	if err != nil {
		failure = failureOf(err)
		d.Metrics.AllocationErrors.WithLabelValues(m.Playlist, failureNames[failure]).Inc()
		d.errlog.Failed(fmt.Sprintf("find a server for playlist %q", m.Playlist), err)
		d.note(ctx, func(w *lifecycle.World) { w.NotAllocated(attempt, failure) })
		return failure
	}
	var next lifecycle.Effects
	if d.note(ctx, func(w *lifecycle.World) {
		next = w.Allocated(attempt, &record.Server{Id: server.ID, Connection: server.Connection})
	}) {
		d.do(ctx, next)
	}
	return 0
}

var failureNames = map[lifecycle.Failure]string{lifecycle.NoneFree: "none_free", lifecycle.TryAgain: "try_again", lifecycle.Final: "failed"}

func failureOf(err error) lifecycle.Failure {
	switch {
	case errors.Is(err, allocator.ErrNoneFree):
		return lifecycle.NoneFree
	case errors.Is(err, allocator.ErrTryAgain), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return lifecycle.TryAgain
	}
	return lifecycle.Final
}

// ask calls the allocator, and keeps the attempt's lease for as long as that takes.
func (d *director) ask(ctx context.Context, attempt lifecycle.Attempt) (allocator.Server, error) {
	m := attempt.Match
	source, done, err := d.allocators.borrow(m.Playlist, m.Rules.AllocatorType)
	if err != nil {
		return allocator.Server{}, err
	}
	defer done()
	left := max(time.UnixMicro(m.Allocation.Deadline).Sub(d.Runner.Now()), lifecycle.AttemptTime(m))
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	d.errands.Go(func() { d.keepLease(ctx, attempt) })
	return source.Allocate(ctx, requestOf(attempt))
}

// keepLease does not cut off an attempt that is no longer wanted: its reply names the server that must go back.
func (d *director) keepLease(ctx context.Context, attempt lifecycle.Attempt) {
	renew := time.NewTicker(lifecycle.LeaseTime / 3)
	defer renew.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-renew.C:
			d.note(ctx, func(w *lifecycle.World) { w.StillTrying(attempt) })
		}
	}
}

func requestOf(attempt lifecycle.Attempt) allocator.Request {
	m := attempt.Match
	request := allocator.Request{
		Key: attempt.Key, Attempt: int(m.Allocation.Attempts), Deadline: time.UnixMicro(m.Allocation.Deadline),
		MatchID: m.Id, Credential: lifecycle.MatchCredential(m),
		Playlist: m.Playlist, Region: attempt.Region, Map: m.Map, MatchOn: lifecycle.MatchOn(m), Private: m.Private != nil,
	}
	if m.Rules.MaxDuration != 0 {
		// After an outage the attempt may be long past its deadline. Less than half the margin is not counted,
		// so that a retry is the same request as the attempt before it.
		late := max(time.UnixMicro(m.Allocation.NextAttemptAt).Sub(request.Deadline), 0).Truncate(releaseMargin / 2)
		request.EndsBy = request.Deadline.Add(late + time.Duration(m.Rules.MaxDuration)*time.Microsecond + releaseMargin)
	}
	for _, side := range m.Sides {
		team := allocator.Side{Name: side.Name, Bots: int(side.Bots)}
		for _, seat := range m.Seats {
			if seat.Side == side.Name && !lifecycle.Joining(seat) {
				team.Players = append(team.Players, allocator.Player{
					ID: seat.PlayerId, TicketID: seat.TicketId, Role: seat.Role, Token: seat.JoinToken, Payload: m.Payloads[seat.TicketId],
				})
			}
		}
		if len(team.Players)+team.Bots > 0 {
			request.Sides = append(request.Sides, team)
		}
	}
	return request
}

func (d *director) release(ctx context.Context, m *record.Match, given *record.Release) (failed bool) {
	source, done, err := d.allocators.borrow(m.Playlist, m.Rules.AllocatorType)
	if err == nil {
		defer done()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lifecycle.ReleaseTime)
		defer cancel()
		err = source.Release(ctx, allocator.Release{
			Key: given.Key, MatchID: m.Id, Region: given.Region, Used: given.Used,
			Server: allocator.Server{ID: given.Server.GetId(), Connection: given.Server.GetConnection()},
		})
	}
	return d.errlog.Failed(fmt.Sprintf("give back a server of playlist %q", m.Playlist), err)
}
