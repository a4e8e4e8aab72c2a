package lifecycle

import (
	"cmp"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Search is a request to queue that has been checked, and rated.
type Search struct {
	// TicketID is the same for a retry of the same request.
	TicketID string
	Players  []*lineupv1.Player
	Entries  []Entry
	// PartyID is set when Players are the members of one of Lineup's parties.
	PartyID string
	// By is the player who asks. It is empty for the backend, which may queue anybody.
	By string
	// Unwatched tickets are never abandoned.
	Unwatched bool
	Payload   string
	// Provisional ratings stand in for those that could not be read.
	Provisional bool
}

// Entry is one playlist of a search.
type Entry struct {
	Playlist *playlist.Playlist
	// Ratings has one for each of the search's players, in their order.
	Ratings []Rating
}

// Queue makes a searching ticket. If the search's ticket exists already, it returns that.
func (w *World) Queue(search Search) (*record.Ticket, error) {
	t := w.Ticket(search.TicketID)
	players := w.players(PlayerIDs(search.Players))
	if t.Id != "" {
		return t, checkRetry(t, search)
	}
	open := slices.DeleteFunc(slices.Clone(search.Entries), func(entry Entry) bool { return w.closed(entry.Playlist.ID) })
	if err := cmp.Or(w.checkOpen(search, open), w.checkParty(search, players)); err != nil {
		return nil, err
	}
	for i, player := range players {
		if err := w.checkFree(search.Players[i].Id, player); err != nil {
			return nil, err
		}
	}

	for i, player := range players {
		if player.MatchId != "" {
			w.moveOn(w.Match(player.MatchId), search.Players[i].Id, lineupv1.Reason_PLAYER_REQUEUED)
		}
		if search.Provisional || player.RatingSettlesAt > w.now {
			t.RatingsChanged = 1
		}
	}
	t.Id, t.QueuedAt = search.TicketID, w.now
	t.Players, t.PartyId, t.Payload = search.Players, search.PartyID, search.Payload
	for _, entry := range search.Entries {
		t.Queues = append(t.Queues, w.newQueue(entry, players))
	}
	if timeout := longest(open, func(p *playlist.Playlist) time.Duration { return p.Timeout }); timeout > 0 {
		t.TimeoutAt = w.after(timeout)
	}
	if !search.Unwatched {
		t.AbandonAfter = longest(open, func(p *playlist.Playlist) time.Duration { return p.AbandonAfter }).Microseconds()
	}
	w.beginSearch(t, lineupv1.Reason_QUEUED)
	for _, entry := range open {
		w.sightArrival(entry.Playlist, t, QueueOf(t, entry.Playlist.ID))
	}
	return t, nil
}

// beginSearch makes a new ticket its players' and its party's live one.
func (w *World) beginSearch(t *record.Ticket, reason lineupv1.Reason) {
	// Queueing counts as a moment's watching, so a ticket that is matched at once costs no write for its stream.
	t.State, t.WatchedUntil = lineupv1.Ticket_SEARCHING, w.now+t.AbandonAfter/64
	for _, player := range w.players(PlayerIDs(t.Players)) {
		player.TicketId, player.EndedTicketId = t.Id, ""
	}
	if t.PartyId != "" {
		w.Party(t.PartyId).TicketId = t.Id
	}
	w.renewCopy(t)
	w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_SEARCHING, Reason: reason})
	w.ApplyControls(t)
}

func (w *World) players(ids []string) []*record.Player {
	players := make([]*record.Player, len(ids))
	for i, id := range ids {
		players[i] = w.Player(id)
	}
	return players
}

func checkRetry(t *record.Ticket, search Search) error {
	ids := make([]string, len(search.Entries))
	for i, entry := range search.Entries {
		ids[i] = entry.Playlist.ID
	}
	if !AskedFor(t, ids) {
		return RequestIDReused.Errorf("request_id already made ticket %q, for other playlists", t.Id).With("ticket_id", t.Id)
	}
	return nil
}

func (w *World) checkParty(search Search, players []*record.Player) error {
	if search.PartyID == "" {
		if search.By != "" && players[0].PartyId != "" {
			return InParty.Errorf("player %q is in party %q: its leader queues, with party_id", search.By, players[0].PartyId).
				With("party_id", players[0].PartyId)
		}
		return nil
	}
	party, err := w.partyLedBy(search.PartyID, search.By)
	if err != nil {
		return err
	}
	if !slices.Equal(PlayerIDs(party.Members), PlayerIDs(search.Players)) {
		return PartyChanged.Errorf("the members of party %q changed while it was being queued; try again", party.Id)
	}
	return nil
}

func (w *World) checkFree(id string, player *record.Player) error {
	if err := cmp.Or(w.checkNotBanned(id), checkNotQueued(id, player)); err != nil {
		return err
	}
	if player.CooldownUntil > w.now {
		until := time.UnixMicro(player.CooldownUntil).UTC().Format(time.RFC3339Nano)
		return Cooldown.Errorf("player %q has a cooldown until %s", id, until).With("player_id", id).With("until", until)
	}
	return nil
}

func checkNotQueued(id string, player *record.Player) error {
	if player.TicketId == "" {
		return nil
	}
	return AlreadyQueued.Errorf("player %q already has the live ticket %q", id, player.TicketId).
		With("player_id", id).With("ticket_id", player.TicketId)
}

func (w *World) newQueue(entry Entry, players []*record.Player) *record.Queue {
	queue := &record.Queue{Playlist: entry.Playlist.ID}
	for i, rating := range entry.Ratings {
		standing := rating.onto(&record.Standing{})
		for _, opponent := range players[i].Opponents {
			if opponent.Playlist == queue.Playlist && !w.reached(opponent.ForgetAt) {
				standing.Opponents = append(standing.Opponents, &record.Opponent{Id: opponent.Id, MetAt: opponent.MetAt})
			}
		}
		queue.Standings = append(queue.Standings, standing)
	}
	return queue
}

// longest returns the most patient of the playlists' limits, where zero means never.
func longest(entries []Entry, limit func(*playlist.Playlist) time.Duration) time.Duration {
	var most time.Duration
	for _, entry := range entries {
		if limit(entry.Playlist) == 0 {
			return 0
		}
		most = max(most, limit(entry.Playlist))
	}
	return most
}
