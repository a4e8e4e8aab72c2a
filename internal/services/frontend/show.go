package frontend

import (
	"cmp"
	"context"
	"maps"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/windows"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// This file turns records into replies. Each call has its own copy of a record, so these functions may change it.

func (f *Frontend) showTicket(ctx context.Context, t *record.Ticket) *lineupv1.Ticket {
	last := showTicketEvent(callerOf(ctx), lifecycle.Newest(t.Events))
	f.addSearches(ctx, t, last)
	shown := &lineupv1.Ticket{
		Id: t.Id, State: t.State, QueuedAt: lifecycle.Timestamp(t.QueuedAt), MatchId: t.MatchId, PartyId: t.PartyId,
		Connection: last.Assignment.GetConnection(), Players: showPlayers(callerOf(ctx), t.Players), LastEvent: last,
		Backfilled: t.Backfilled && callerOf(ctx).Role != auth.Player, Private: t.Private,
	}
	for _, queue := range t.Queues {
		shown.Playlists = append(shown.Playlists, queue.Playlist)
	}
	return shown
}

// addSearches says, on a ticket's newest event, how each of its searches or its wait for a server stands now.
func (f *Frontend) addSearches(ctx context.Context, t *record.Ticket, newest *lineupv1.TicketEvent) {
	if t.State != lineupv1.Ticket_SEARCHING {
		newest.ServerWait, _ = f.waitInLine(ctx, t)
		return
	}
	config := f.options.Config()
	for _, queue := range t.Queues {
		p := config.Playlist(queue.Playlist)
		if p == nil {
			continue
		}
		view := lifecycle.View(t, queue)
		var forecast *windows.Forecast
		if p.Skill.TargetWait > 0 {
			forecast = f.forecastOf(ctx, p)
		}
		pass := passOf(p, forecast, f.options.Runner.Now())
		search := &lineupv1.Search{Playlist: p.ID, PausedBecause: queue.PausedBecause, Window: bound(pass.Window(view)), WindowPerSecond: growthOf(pass, view)}
		if !hidden(callerOf(ctx), config, p.ID) {
			search.Rating = new(rules.Rating(p, view))
		}
		search.EstimatedWait, search.EstimateSamples = f.waits.estimate(ctx, p.ID, alike(lifecycle.Likeness(t, p.ID)))
		if p.Skill.TargetWait > 0 {
			// Recent waits know of every rule, but only the traffic knows of a surge, or of a rating that nobody has had lately.
			if wait, changing := forecast.Estimate(view); wait > 0 && (changing || search.EstimatedWait == nil) {
				search.EstimatedWait, search.EstimateSamples = durationpb.New(wait.Round(time.Millisecond)), 0
			}
		}
		if search.ServerWait = f.waitBehindLine(ctx, p, view); search.ServerWait != nil {
			search.EstimatedWait, search.EstimateSamples = nil, 0
			if more := search.ServerWait.EstimatedWait; more != nil {
				search.EstimatedWait = durationpb.New(f.options.Runner.Now().Sub(view.QueuedAt).Round(time.Second) + more.AsDuration())
			}
		}
		newest.Searches = append(newest.Searches, search)
	}
}

// bound leaves out a limit that is none, since JSON has no number for that.
func bound(limit float64) *float64 {
	if math.IsInf(limit, 1) {
		return nil
	}
	return &limit
}

func showTicketEvent(caller auth.Caller, event *lineupv1.TicketEvent) *lineupv1.TicketEvent {
	event.Message = cmp.Or(event.Message, lifecycle.InWords(event.Reason))
	if caller.Role == auth.Player && event.HostId != caller.PlayerID {
		event.HostId = "" // The host may be an opponent, and the match has not started.
	}
	showAssignment(caller, event.Assignment)
	return event
}

// showAssignment leaves a player only their own token, and a viewer none.
func showAssignment(caller auth.Caller, assignment *lineupv1.Assignment) *lineupv1.Assignment {
	maps.DeleteFunc(assignment.GetJoinTokens(), func(id, _ string) bool {
		return caller.Role != auth.Backend && (caller.Role != auth.Player || id != caller.PlayerID)
	})
	lifecycle.TakeOwnSide(assignment, caller.PlayerID)
	return assignment
}

// showPlayers keeps whom a player avoids from the rest of their party.
func showPlayers(caller auth.Caller, players []*lineupv1.Player) []*lineupv1.Player {
	if caller.Role != auth.Player {
		return players
	}
	shown := make([]*lineupv1.Player, len(players))
	for i, p := range players {
		shown[i] = p
		if p.Id != caller.PlayerID {
			shown[i] = &lineupv1.Player{Id: p.Id, Latency: p.Latency, Attributes: p.Attributes, Roles: p.Roles, MapVetoes: p.MapVetoes, CanHost: p.CanHost}
		}
	}
	return shown
}

// showParty shows somebody who has just left only which party it was, and an invitee only who is in it.
func showParty(caller auth.Caller, party *record.Party) *lineupv1.Party {
	if !mayKnow(caller, party) {
		return &lineupv1.Party{Id: party.Id}
	}
	if caller.Role == auth.Player && !lifecycle.Includes(party.Members, caller.PlayerID) {
		party.TicketId = ""
		for i, member := range party.Members {
			party.Members[i] = &lineupv1.Player{Id: member.Id}
		}
	}
	return &lineupv1.Party{
		Id: party.Id, LeaderId: party.LeaderId, Members: showPlayers(caller, party.Members), Invited: party.Invited,
		TicketId: party.TicketId, LastEventNumber: lifecycle.Newest(party.Events).GetNumber(), JoinCode: showJoinCode(caller, party),
	}
}
