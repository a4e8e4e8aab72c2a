package frontend

import (
	"cmp"
	"context"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/auth"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// This file turns records into replies. Each call has its own copy of a record, so these functions may change it.

func (f *Frontend) showTicket(ctx context.Context, t *record.Ticket) *lineupv1.Ticket {
	last := showTicketEvent(lifecycle.Newest(t.Events))
	f.addSearches(ctx, t, last)
	shown := &lineupv1.Ticket{
		Id: t.Id, State: t.State, QueuedAt: lifecycle.Timestamp(t.QueuedAt), MatchId: t.MatchId, PartyId: t.PartyId,
		Connection: last.Assignment.GetConnection(), Players: showPlayers(callerOf(ctx), t.Players), LastEvent: last,
	}
	for _, queue := range t.Queues {
		shown.Playlists = append(shown.Playlists, queue.Playlist)
	}
	return shown
}

// addSearches says, on a searching ticket's newest event, how each of its searches stands now.
func (f *Frontend) addSearches(ctx context.Context, t *record.Ticket, newest *lineupv1.TicketEvent) {
	if t.State != lineupv1.Ticket_SEARCHING {
		return
	}
	config := f.options.Config()
	for _, queue := range t.Queues {
		p := config.Playlist(queue.Playlist)
		if p == nil {
			continue
		}
		view := lifecycle.View(t, queue)
		search := &lineupv1.Search{Playlist: p.ID, Window: p.Skill.At(f.options.Ledger.Now().Sub(view.QueuedAt))}
		if search.Window < p.Skill.Limit {
			search.WindowPerSecond = p.Skill.PerSecond
		}
		if !hidden(callerOf(ctx), config, p.ID) {
			search.Rating = new(rules.Rating(p, view))
		}
		search.EstimatedWait, search.EstimateSamples = f.waits.estimate(ctx, p.ID, alike(lifecycle.Likeness(t, p.ID)))
		newest.Searches = append(newest.Searches, search)
	}
}

func showTicketEvent(event *lineupv1.TicketEvent) *lineupv1.TicketEvent {
	event.Message = cmp.Or(event.Message, inWords[event.Reason])
	return event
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

func showMatch(caller auth.Caller, m *record.Match) *lineupv1.Match {
	shown := &lineupv1.Match{
		Id: m.Id, State: m.State, Playlist: m.Playlist, Region: m.Region, Map: m.Map, Quality: m.Quality,
		Connection: m.Allocation.GetServer().GetConnection(),
		CreatedAt:  lifecycle.Timestamp(m.CreatedAt), StartedAt: lifecycle.Timestamp(m.StartedAt), EndedAt: lifecycle.Timestamp(m.EndedAt),
		LastEvent: showMatchEvent(caller, lifecycle.Newest(m.Events)),
	}
	if m.State == lineupv1.Match_ACCEPTING {
		shown.ReadyCheck = lifecycle.ReadyCheck(m, m.Offers[0])
	}
	for _, side := range m.Sides {
		team := &lineupv1.Side{Name: side.Name, Bots: side.Bots}
		for _, seat := range m.Seats {
			if seat.Side == side.Name && seat.State != lineupv1.Seat_LEFT {
				team.Players = append(team.Players, showSeat(caller, lifecycle.ShowSeat(seat)))
			}
		}
		shown.Sides = append(shown.Sides, team)
	}
	return shown
}

func showMatchEvent(caller auth.Caller, event *lineupv1.MatchEvent) *lineupv1.MatchEvent {
	event.Message = cmp.Or(event.Message, inWords[event.Reason])
	for _, seat := range event.Players {
		showSeat(caller, seat)
	}
	return event
}

func showSeat(caller auth.Caller, seat *lineupv1.Seat) *lineupv1.Seat {
	if caller.Role == auth.Player && seat.Id != caller.PlayerID {
		seat.TicketId = ""
	}
	return seat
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
		TicketId: party.TicketId, LastEventNumber: lifecycle.Newest(party.Events).GetNumber(),
	}
}
