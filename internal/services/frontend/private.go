package frontend

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/mmf/rules"
)

func (s *matchmaking) CreateMatch(ctx context.Context, request *lineupv1.CreateMatchRequest) (*lineupv1.Match, error) {
	caller := callerOf(ctx)
	if err := checkMatchRequest(caller, request); err != nil {
		return nil, err
	}
	if request.PartyId == "" {
		request.Players = withNamedOnly(request)
	}
	asked := lifecycle.PrivateMatch{
		Search: lifecycle.Search{
			TicketID: firstTicketID(caller, request), PartyID: request.PartyId, By: caller.PlayerID, Payload: request.Payload,
			// Nobody has to watch a ticket that they did not ask for.
			Unwatched: caller.Role == auth.Backend,
		},
		Map: request.Map, Region: request.Region, Rated: request.Rated, SkipReadyCheck: request.SkipReadyCheck, Request: fingerprint(request),
	}
	fault := s.prepareMatch(ctx, &asked, request)
	if fault != nil && request.RequestId == "" {
		return nil, fault
	}
	m, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Match, error) {
		if fault == nil {
			return w.CreateMatch(asked)
		}
		// What stands in the way now does not undo a first try that got through.
		if m, err := w.PrivateMatchOf(asked.TicketID, asked.Request); err != nil || m.Id != "" {
			return m, err
		}
		return nil, fault
	})
	if err != nil {
		return nil, err
	}
	return showMatch(caller, m), nil
}

func checkMatchRequest(caller auth.Caller, request *lineupv1.CreateMatchRequest) error {
	named := 0
	for _, side := range request.Sides {
		named += len(side.PlayerIds)
	}
	switch {
	case caller.Role != auth.Backend && request.Rated:
		return forbidden.Errorf("rated: only the backend may make a private match count").With("field", "rated")
	case caller.Role != auth.Backend && request.PartyId == "":
		return forbidden.Errorf("party_id: is required, since a player may start a match only for a party that they lead").With("field", "party_id")
	case request.PartyId != "" && len(request.Players) > 0:
		return apierror.Field("players", "must be empty with party_id, since each member supplies their own details")
	case named > lifecycle.LargestParty:
		return apierror.Field("sides", "have %d players; the most is %d", named, lifecycle.LargestParty)
	case len(request.RequestId) > maxIDLength:
		return checkID("request_id", request.RequestId)
	case len(request.Region) > maxIDLength:
		return checkID("region", request.Region)
	}
	for i, side := range request.Sides {
		if err := checkNames(fmt.Sprintf("sides[%d].player_ids", i), side.PlayerIds); err != nil {
			return err
		}
	}
	return checkPayload(caller, request.Payload)
}

// withNamedOnly returns a request's players, and then those of whom it gives only the id.
func withNamedOnly(request *lineupv1.CreateMatchRequest) []*lineupv1.Player {
	players := request.Players
	for _, side := range request.Sides {
		for _, id := range side.PlayerIds {
			if !lifecycle.Includes(players, id) {
				players = append(players, &lineupv1.Player{Id: id})
			}
		}
	}
	return players
}

// firstTicketID is how a retry finds its match, whose own id must not be one that a caller can work out.
func firstTicketID(caller auth.Caller, request *lineupv1.CreateMatchRequest) string {
	id := ticketID(caller, &lineupv1.CreateTicketRequest{RequestId: request.RequestId, PartyId: request.PartyId, Players: request.Players})
	digest := sha256.Sum256([]byte("match " + id))
	return lifecycle.ID([16]byte(digest[:]))
}

// fingerprint leaves out the players' details, which a retry may have measured again.
func fingerprint(request *lineupv1.CreateMatchRequest) []byte {
	text := fmt.Appendf(nil, "%q %q %q %t", request.Playlist, request.Map, request.Region, request.Rated)
	for _, side := range request.Sides {
		text = fmt.Appendf(text, " %q %q %d", side.Name, slices.Sorted(slices.Values(side.PlayerIds)), side.Bots)
	}
	digest := sha256.Sum256(text)
	return digest[:16]
}

// prepareMatch checks a request against the config, and rates its players.
func (s *matchmaking) prepareMatch(ctx context.Context, asked *lifecycle.PrivateMatch, request *lineupv1.CreateMatchRequest) error {
	caller, config := callerOf(ctx), s.options.Config()
	p, err := findPlaylist(config, "playlist", request.Playlist)
	if err != nil {
		return err
	}
	switch {
	case p.BackendOnly && caller.Role != auth.Backend:
		return forbidden.Errorf("playlist: only the backend may start a match in playlist %q", p.ID).With("field", "playlist").With("playlist", p.ID)
	case request.Map != "" && !slices.Contains(p.Maps, request.Map):
		return apierror.Field("map", "%.130q is not one of the maps of playlist %q: %q", request.Map, p.ID, p.Maps)
	case request.Region != "":
		if err := checkRegion(config, "region", request.Region); err != nil {
			return err
		}
	}
	playlists := []*playlist.Playlist{p}
	leave, err := s.capacity.admit(playlists, s.options.Runner.Now())
	if err != nil {
		return err
	}
	defer leave()
	// No playlist is passed, since a made-up region gains nothing for players who are chosen anyway.
	if asked.Players, err = s.whoQueues(ctx, config, nil, &lineupv1.CreateTicketRequest{PartyId: request.PartyId, Players: request.Players}); err != nil {
		return err
	}
	if err := s.rateSearch(ctx, &asked.Search, playlists); err != nil {
		return err
	}
	if err := checkEachMayPlay(caller, config, asked.Search); err != nil {
		return err
	}
	asked.Allocator = config.AllocatorOf(p.ID)
	if len(request.Sides) == 0 {
		asked.Sides, err = evenSides(asked.Search)
	} else {
		asked.Sides, err = chosenSides(p, asked.Players, request.Sides)
	}
	return err
}

// checkEachMayPlay holds each player to what the playlist asks of one who queues alone, latency aside. Of its rules
// about who may meet, only those that want everybody equal hold, since servers are chosen by those values.
func checkEachMayPlay(caller auth.Caller, config *playlist.Config, search lifecycle.Search) error {
	p, ratings := search.Entries[0].Playlist, search.Entries[0].Ratings
	var shared string
	for i, player := range search.Players {
		alone := lifecycle.Search{Players: search.Players[i : i+1], Entries: []lifecycle.Entry{{Playlist: p, Ratings: ratings[i : i+1]}}}
		err := checkCanPlay(config, []*playlist.Playlist{p}, alone.Players, search.PartyID != "")
		if err == nil || noRegion.Matches(err) {
			err = checkRules(alone, func(p *playlist.Playlist) bool { return hidden(caller, config, p.ID) })
		}
		if refused := apierror.From(err); refused != nil {
			// The check saw a list of one.
			own := fmt.Sprintf("players[%d]", i)
			refused.Message = strings.Replace(refused.Message, "players[0]", own, 1)
			if field := refused.Metadata["field"]; field != "" {
				refused.Metadata["field"] = strings.Replace(field, "players[0]", own, 1)
			}
			return refused.With("player_id", player.Id)
		}
		key, _ := rules.MatchKey(p, lifecycle.ViewRated(alone.Players, ratings[i:i+1]))
		if i > 0 && key != shared {
			return notEligible.Errorf("players %q and %q differ in an attribute that everybody in a match of playlist %q must share", search.Players[0].Id, player.Id, p.ID).
				With("playlist", p.ID).With("player_id", player.Id)
		}
		shared = key
	}
	return nil
}

// chosenSides returns a request's sides, each with its name, if they fit the playlist and have every player once.
func chosenSides(p *playlist.Playlist, players []*lineupv1.Player, given []*lineupv1.CreateMatchRequest_Side) (sides []*lineupv1.CreateMatchRequest_Side, err error) {
	teams, taken, seated := p.Sides(), map[string]bool{}, map[string]bool{}
	if len(given) > len(teams) {
		return nil, apierror.Field("sides", "has %d entries, and playlist %q has %d teams", len(given), p.ID, len(teams))
	}
	for i, side := range given {
		field, name := fmt.Sprintf("sides[%d]", i), cmp.Or(side.Name, teams[i].Name)
		at := slices.IndexFunc(teams, func(team playlist.Side) bool { return team.Name == name })
		switch seats := int64(len(side.PlayerIds)) + int64(side.Bots); {
		case at < 0:
			return nil, apierror.Field(field+".name", "playlist %q has no team %.130q; GET /v1/playlists lists its teams", p.ID, name)
		case taken[name]:
			return nil, apierror.Field(field+".name", "%q is listed twice", name)
		case seats > int64(teams[at].Size):
			return nil, apierror.Field(field, "has %d players and bots, and team %q has %d seats", seats, name, teams[at].Size)
		}
		for n, id := range side.PlayerIds {
			switch field := fmt.Sprintf("%s.player_ids[%d]", field, n); {
			case !lifecycle.Includes(players, id):
				return nil, apierror.Field(field, "%q is not in the party", id)
			case seated[id]:
				return nil, apierror.Field(field, "%q is listed twice", id)
			}
			seated[id] = true
		}
		taken[name], sides = true, append(sides, &lineupv1.CreateMatchRequest_Side{Name: name, PlayerIds: side.PlayerIds, Bots: side.Bots})
	}
	for _, player := range players {
		if !seated[player.Id] {
			return nil, apierror.Field("sides", "player %q is on no side", player.Id).With("player_id", player.Id)
		}
	}
	return sides, nil
}

// evenSides deals the players out, best first, each to the emptiest side, and of those to the weakest.
func evenSides(search lifecycle.Search) ([]*lineupv1.CreateMatchRequest_Side, error) {
	type team struct {
		playlist.Side
		players  []string
		strength float64
	}
	p, ratings := search.Entries[0].Playlist, search.Entries[0].Ratings
	var teams []*team
	for _, side := range p.Sides() {
		teams = append(teams, &team{Side: side})
	}
	order := make([]int, len(ratings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ratings[b].Value, ratings[a].Value) })
	for dealt, i := range order {
		next := slices.MinFunc(teams, func(a, b *team) int {
			return cmp.Or(cmp.Compare(len(a.players)*b.Size, len(b.players)*a.Size), cmp.Compare(a.strength, b.strength))
		})
		if len(next.players) == next.Size {
			return nil, partyTooLarge.Errorf("players: there are %d, and a match of playlist %q has %d seats", len(order), p.ID, dealt).With("field", "players")
		}
		next.players, next.strength = append(next.players, search.Players[i].Id), next.strength+ratings[i].Value
	}
	sides := make([]*lineupv1.CreateMatchRequest_Side, len(teams))
	for i, team := range teams {
		sides[i] = &lineupv1.CreateMatchRequest_Side{Name: team.Name, PlayerIds: team.players}
	}
	return sides, nil
}
