package frontend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const (
	// careerTime keeps a rating service that hangs from hiding what the store knows.
	careerTime    = 3 * time.Second
	careersAtOnce = 8
	maxCandidates = 10
)

// asViewer takes the backend's rights from a call, so that looking changes nothing and shows no secret.
func asViewer(ctx context.Context) context.Context {
	return context.WithValue(ctx, callerKey{}, auth.Caller{Role: auth.Viewer, Name: callerOf(ctx).Name})
}

func (s *inspector) Search(ctx context.Context, request *lineupv1.SearchRequest) (*lineupv1.SearchResponse, error) {
	if request.TicketId+request.MatchId+request.PlayerId+request.IdPrefix == "" {
		return nil, apierror.Field("ticket_id", "give this, match_id, player_id or id_prefix")
	}
	if err := checkOptionalID("match_playlist", request.MatchPlaylist); err != nil {
		return nil, err
	}
	reply := &lineupv1.SearchResponse{}
	for _, part := range []struct {
		field, id string
		find      func(context.Context, *lineupv1.SearchRequest, *lineupv1.SearchResponse) error
	}{
		{"ticket_id", request.TicketId, s.findTicket},
		{"match_id", request.MatchId, s.findMatch},
		{"player_id", request.PlayerId, s.findPlayer},
		{"id_prefix", request.IdPrefix, s.findShortened},
	} {
		if part.id == "" {
			continue
		}
		if err := checkID(part.field, part.id); err != nil {
			return nil, err
		}
		if err := part.find(asViewer(ctx), request, reply); err != nil && status.Code(err) != codes.NotFound {
			return nil, err
		}
	}
	reply.Now = timestamppb.New(s.options.Runner.Now())
	return reply, nil
}

// inArchive reads the archive, if there is one. A search goes on without one that fails, and asks it no more.
func (s *inspector) inArchive(ctx context.Context, reply *lineupv1.SearchResponse, read func(context.Context) error) {
	if s.options.Archive != nil && !reply.ArchiveUnavailable {
		ctx, cancel := context.WithTimeout(ctx, archiveTime)
		defer cancel()
		err := read(ctx)
		reply.ArchiveUnavailable = err != nil && status.Code(err) != codes.NotFound
		if reply.ArchiveUnavailable {
			s.errlog.Failed("search the archive", err)
		}
	}
}

func (s *inspector) findShortened(ctx context.Context, request *lineupv1.SearchRequest, reply *lineupv1.SearchResponse) error {
	if len(request.IdPrefix) < lifecycle.ShortID {
		return nil
	}
	tickets, matches, err := s.options.Runner.Shortened(ctx, request.IdPrefix)
	s.inArchive(ctx, reply, func(ctx context.Context) (err error) {
		reply.TicketIds, reply.MatchIds, err = s.options.Archive.Shortened(ctx, request.IdPrefix, maxCandidates+1)
		return err
	})
	merge := func(stored, archived []string) []string {
		ids := slices.Compact(slices.Sorted(slices.Values(append(stored, archived...))))
		reply.MoreIds = reply.MoreIds || len(ids) > maxCandidates
		return ids[:min(len(ids), maxCandidates)]
	}
	reply.TicketIds, reply.MatchIds = merge(tickets, reply.TicketIds), merge(matches, reply.MatchIds)
	return err
}

func (s *inspector) findTicket(ctx context.Context, request *lineupv1.SearchRequest, reply *lineupv1.SearchResponse) error {
	t, _, err := s.pollTicket(ctx, request.TicketId)
	if status.Code(err) == codes.NotFound {
		s.inArchive(ctx, reply, func(ctx context.Context) (err error) {
			reply.PastTicket, reply.PastTicketPlayers, err = s.options.Archive.Ticket(ctx, request.TicketId)
			if past := reply.PastTicket; past != nil {
				past.Message = cmp.Or(past.Message, lifecycle.InWords(past.Reason))
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	for _, event := range t.Events {
		reply.TicketEvents = append(reply.TicketEvents, showTicketEvent(callerOf(ctx), event))
	}
	reply.Ticket = s.showTicket(ctx, t)
	if request.Explain {
		reply.Explanation, err = s.matchmaking.ExplainTicket(ctx, &lineupv1.ExplainTicketRequest{Id: t.Id})
	}
	return err
}

func (s *inspector) findMatch(ctx context.Context, request *lineupv1.SearchRequest, reply *lineupv1.SearchResponse) error {
	m, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (*record.Match, error) {
		m, err := visibleMatch(w, callerOf(ctx), "match_id", request.MatchId)
		if err != nil {
			return nil, err
		}
		return w.ShownMatch(m), nil
	})
	if lifecycle.UnknownMatch.Matches(err) {
		s.inArchive(ctx, reply, func(ctx context.Context) (err error) {
			m, err = s.findArchivedMatch(ctx, request, reply)
			return err
		})
	}
	if m == nil {
		return err
	}
	viewer := audienceOf(callerOf(ctx), m)
	for _, event := range m.Events {
		reply.MatchEvents = append(reply.MatchEvents, viewer.showEvent(event))
	}
	reply.Match = showWholeMatch(callerOf(ctx), s.options.Config(), m)
	return nil
}

// findArchivedMatch also names the playlists to choose from, if the request leaves a choice.
func (s *inspector) findArchivedMatch(ctx context.Context, request *lineupv1.SearchRequest, reply *lineupv1.SearchResponse) (*record.Match, error) {
	if request.MatchPlaylist != "" {
		return s.archivedMatch(ctx, request.MatchId, request.MatchPlaylist)
	}
	matches, err := s.archivedMatches(ctx, request.MatchId)
	if len(matches) == 0 {
		return nil, err
	}
	if len(matches) > 1 && matches[0].CreatedAt == 0 {
		for _, m := range matches {
			reply.MatchPlaylists = append(reply.MatchPlaylists, m.Playlist)
		}
	}
	return matches[0], nil
}

func (s *inspector) findPlayer(ctx context.Context, request *lineupv1.SearchRequest, reply *lineupv1.SearchResponse) error {
	player, err := s.matchmaking.GetPlayerStatus(ctx, &lineupv1.GetPlayerStatusRequest{PlayerId: request.PlayerId})
	if err != nil {
		return err
	}
	reply.Careers, err = s.readCareers(ctx, request.PlayerId)
	reply.RatingsUnavailable = err != nil && s.errlog.Failed("read a player's ratings", err)
	var known bool
	s.inArchive(ctx, reply, func(ctx context.Context) (err error) {
		var rated []string
		if known, rated, err = s.options.Archive.Player(ctx, request.PlayerId); reply.RatingsUnavailable {
			s.addCareers(reply, rated)
		}
		return err
	})
	for _, career := range reply.Careers {
		if p := s.options.Config().Playlist(career.Playlist); p != nil {
			career.Period = durationpb.New(p.Rating.Period)
		}
	}
	if known || len(reply.Careers) > 0 || !proto.Equal(player, &lineupv1.PlayerStatus{PlayerId: request.PlayerId}) {
		reply.Player = player
	}
	return nil
}

// addCareers names those that the rating service could not, since the archive can still tell their story.
func (s *inspector) addCareers(reply *lineupv1.SearchResponse, ratedIn []string) {
	for _, id := range ratedIn {
		id = ratingsOf(s.options.Config(), id)
		if !slices.ContainsFunc(reply.Careers, func(c *lineupv1.Career) bool { return c.Playlist == id }) {
			reply.Careers = append(reply.Careers, &lineupv1.Career{Playlist: id})
		}
	}
}

// readCareers returns those that it could read, even with an error.
func (s *inspector) readCareers(ctx context.Context, playerID string) ([]*lineupv1.Career, error) {
	ctx, cancel := context.WithTimeout(ctx, careerTime)
	defer cancel()
	playlists := s.options.Config().Playlists
	careers := make([]*lineupv1.Career, len(playlists))
	var reads errgroup.Group
	reads.SetLimit(careersAtOnce)
	for i, p := range playlists {
		if p.Rating.Source() == "" {
			reads.Go(func() (err error) {
				careers[i], err = s.readCareer(ctx, p.ID, playerID)
				return err
			})
		}
	}
	err := reads.Wait()
	return slices.DeleteFunc(careers, func(c *lineupv1.Career) bool { return c == nil }), err
}

// readCareer returns nil for a newcomer.
func (s *inspector) readCareer(ctx context.Context, playlistID, playerID string) (*lineupv1.Career, error) {
	rating, err := s.ratings.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: playlistID, PlayerId: playerID})
	if err != nil {
		return nil, err
	}
	history, historyErr := s.ratings.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: playlistID, PlayerId: playerID})
	// A player whose only game was voided has a newcomer's rating, and a story.
	if isNewcomer(rating) && len(history.GetEntries()) == 0 {
		return nil, unlessAbsent(historyErr)
	}
	rank, rankErr := s.ratings.GetRank(ctx, &lineupv1.GetRankRequest{Playlist: playlistID, PlayerId: playerID, Around: new(int32(0))})
	return &lineupv1.Career{Playlist: playlistID, Rating: rating, Rank: rank, History: history.GetEntries()},
		errors.Join(unlessAbsent(historyErr), unlessAbsent(rankErr))
}

func isNewcomer(r *lineupv1.Rating) bool {
	return r.LastPlayedAt == nil && r.Games == 0 && r.Rating == glicko2.InitialRating && r.Deviation == glicko2.InitialDeviation
}

// unlessAbsent forgives a player with no place, a playlist with no leaderboard, and a studio's own authority with neither call.
func unlessAbsent(err error) error {
	switch status.Code(err) {
	case codes.NotFound, codes.FailedPrecondition, codes.Unimplemented:
		return nil
	}
	return err
}
