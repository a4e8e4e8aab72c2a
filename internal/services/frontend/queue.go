package frontend

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

func (s *matchmaking) CreateTicket(ctx context.Context, request *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	if len(request.RequestId) > maxIDLength {
		return nil, checkID("request_id", request.RequestId)
	}
	id := ticketID(callerOf(ctx), request)
	config := s.options.Config()
	playlists, fault := findPlaylists(config, request.Playlists)
	var leave func()
	if fault == nil {
		leave, fault = s.capacity.admit(playlists, s.options.Runner.Now())
	}
	var search lifecycle.Search
	if fault == nil {
		defer leave()
		search, fault = s.prepare(ctx, config, playlists, id, request)
	}
	if fault != nil && request.RequestId == "" {
		return nil, fault
	}
	t, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Ticket, error) {
		if fault == nil {
			return w.Queue(search)
		}
		// What stands in the way now, such as a new config or an outage, does not undo a first try that got through.
		t, err := visibleTicket(w, callerOf(ctx), id)
		if err != nil || !lifecycle.AskedFor(t, request.Playlists) {
			return nil, fault
		}
		return t, nil
	})
	if err != nil {
		return nil, err
	}
	if fault == nil && !search.Provisional && lifecycle.NeedsRatings(t) {
		s.refreshRatings(ctx, t.Id)
	}
	return s.showTicket(ctx, t), nil
}

// prepare checks a request to queue, and rates its players.
func (s *matchmaking) prepare(ctx context.Context, config *playlist.Config, playlists []*playlist.Playlist, id string, request *lineupv1.CreateTicketRequest) (lifecycle.Search, error) {
	caller := callerOf(ctx)
	if err := cmp.Or(checkBackendOnly(caller, playlists), checkPayload(caller, request.Payload)); err != nil {
		return lifecycle.Search{}, err
	}
	players, err := s.whoQueues(ctx, config, playlists, request)
	if err != nil {
		return lifecycle.Search{}, err
	}
	if err := checkCanPlay(config, playlists, players, request.PartyId != ""); err != nil {
		return lifecycle.Search{}, err
	}
	search := lifecycle.Search{
		TicketID: id, Players: players, PartyID: request.PartyId, By: caller.PlayerID, Payload: request.Payload,
		Unwatched: s.options.Auth.Enabled() && caller.Role == auth.Backend,
	}
	if err := s.capacity.admitBulk(search); err != nil {
		return lifecycle.Search{}, err
	}
	if err := s.rateSearch(ctx, &search, playlists); err != nil {
		return lifecycle.Search{}, err
	}
	fault := checkRules(search, func(p *playlist.Playlist) bool { return hidden(caller, config, p.ID) })
	readsRatings := func(p *playlist.Playlist) bool { return p.RatingAttribute != "" }
	if fault != nil && search.Provisional && slices.ContainsFunc(playlists, readsRatings) {
		return lifecycle.Search{}, apierror.Unavailable.Errorf("the playlist's rules need ratings, which cannot be reached just now")
	}
	return search, fault
}

// rateSearch gives a search its ratings. If they cannot be read, players in unranked playlists start as newcomers:
// an uneven casual match is better than none, and a ranked one is not. Nor is one that was meant for newcomers alone.
func (s *matchmaking) rateSearch(ctx context.Context, search *lifecycle.Search, playlists []*playlist.Playlist) error {
	needed := slices.ContainsFunc(playlists, func(p *playlist.Playlist) bool { return p.Rating.HasLeaderboard() || admission.NeedsStandings(p) })
	patience := unrankedPatience
	if needed {
		patience = ratingsTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, p := range playlists {
		ratings, err := s.rater.rate(ctx, p.ID, search.Players)
		if err != nil && needed {
			return err
		}
		if s.errlog.Failed("read a new ticket's ratings", err) {
			newcomer := lifecycle.Rating{Value: glicko2.InitialRating, Deviation: glicko2.InitialDeviation}
			ratings, search.Provisional = slices.Repeat([]lifecycle.Rating{newcomer}, len(search.Players)), true
		}
		search.Entries = append(search.Entries, lifecycle.Entry{Playlist: p, Ratings: ratings})
	}
	return nil
}

func findPlaylists(config *playlist.Config, ids []string) ([]*playlist.Playlist, error) {
	if len(ids) == 0 {
		return nil, apierror.Field("playlists", "needs at least one playlist")
	}
	if err := checkCount("playlists", len(ids), maxPlaylists); err != nil {
		return nil, err
	}
	playlists := make([]*playlist.Playlist, len(ids))
	for i, id := range ids {
		field := fmt.Sprintf("playlists[%d]", i)
		var err error
		if playlists[i], err = findPlaylist(config, field, id); err != nil {
			return nil, err
		}
		if slices.Contains(ids[:i], id) {
			return nil, apierror.Field(field, "%q is listed twice", id)
		}
	}
	return playlists, nil
}

// whoQueues returns the players of a new ticket: those that the request lists, or the members of its party.
func (s *matchmaking) whoQueues(ctx context.Context, config *playlist.Config, playlists []*playlist.Playlist, request *lineupv1.CreateTicketRequest) ([]*lineupv1.Player, error) {
	if request.PartyId != "" {
		if len(request.Players) > 0 {
			return nil, apierror.Field("players", "must be empty with party_id, since each member supplies their own details")
		}
		return s.membersOf(ctx, config, playlists, request.PartyId)
	}
	players := request.Players
	if callerOf(ctx).Role == auth.Player {
		if len(players) == 0 {
			players = []*lineupv1.Player{{}}
		}
		for i, player := range players {
			id, err := actor(ctx, fmt.Sprintf("players[%d].id", i), player.Id)
			if err != nil {
				return nil, err
			}
			player.Id = id
		}
	}
	if err := checkPlayers(ctx, config, players); err != nil {
		return nil, err
	}
	if callerOf(ctx).Role == auth.Player {
		if err := checkOwnRegions(config, playlists, "players[0].latency", players[0]); err != nil {
			return nil, err
		}
	}
	return players, nil
}

// membersOf holds each member to what their own credential allowed, whoever queues the party.
func (s *matchmaking) membersOf(ctx context.Context, config *playlist.Config, playlists []*playlist.Playlist, partyID string) ([]*lineupv1.Player, error) {
	party, err := s.readParty(ctx, "party_id", partyID)
	if err != nil {
		return nil, err
	}
	if len(party.Members) == 0 {
		return nil, lifecycle.NoParty(partyID)
	}
	for _, member := range party.Members {
		provenance := party.Provenance[member.Id]
		if provenance == nil || provenance.Backend {
			continue
		}
		if err := cmp.Or(checkOwnRegions(config, playlists, "party_id", member), checkClaimsStand(member, provenance, s.options.Runner.Now())); err != nil {
			return nil, err.With("player_id", member.Id)
		}
	}
	return trustedMembers(ctx, config, party)
}

// ticketID is derived from the request id where there is one, so that a retry on any replica finds the same ticket.
// It takes in who queues, so that one caller's request ids can never collide with another's.
// For a party that is the caller, or a later member could fetch a ticket from before their time.
func ticketID(caller auth.Caller, request *lineupv1.CreateTicketRequest) string {
	var entropy [16]byte
	if request.RequestId == "" {
		_, _ = rand.Read(entropy[:]) // It never fails.
		return lifecycle.ID(entropy)
	}
	ids := []string{caller.PlayerID}
	if len(request.Players) > 0 {
		ids = nil
		for _, player := range request.Players {
			ids = append(ids, cmp.Or(player.GetId(), caller.PlayerID))
		}
		slices.Sort(ids)
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", request.RequestId, request.PartyId, ids))
	return lifecycle.ID([16]byte(digest[:]))
}
