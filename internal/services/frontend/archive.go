package frontend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// archiveTime keeps an archive that hangs from using up a call that can do without it.
const archiveTime = 3 * time.Second

var noArchive = apierror.Kind{Code: codes.FailedPrecondition, Reason: "NO_ARCHIVE"}

type archives struct {
	lineupv1.UnimplementedArchiveServiceServer
	*Frontend
}

func (f *Frontend) needArchive() error {
	if f.options.Archive == nil {
		return noArchive.Errorf("this needs the archive, and there is none: start Lineup with --archive")
	}
	return nil
}

// archivedMatch returns a match that the store has forgotten, if the caller may know of it. The playlist, which may be
// empty, chooses among matches that Lineup did not make, since those may share an id.
func (f *Frontend) archivedMatch(ctx context.Context, id, playlist string) (*record.Match, error) {
	matches, err := f.archivedMatches(ctx, id)
	for _, m := range matches {
		if m.CreatedAt != 0 || playlist == "" || playlist == m.Playlist {
			return m, nil
		}
	}
	return nil, cmp.Or(err, lifecycle.NoMatch(id))
}

// archivedMatches returns all those with an id that the caller may know of.
func (f *Frontend) archivedMatches(ctx context.Context, id string) ([]*record.Match, error) {
	if f.options.Archive == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, archiveTime)
	defer cancel()
	// This comes first: a match that leaves the backlog between the two reads would be in neither.
	waiting, since, err := archive.Backlog(ctx, f.options.Runner.Partition())
	if err != nil {
		return nil, err
	}
	matches, err := f.options.Archive.WithID(ctx, id)
	switch behind := f.options.Runner.Now().Sub(since); {
	case err != nil:
		return nil, err
	case len(matches) == 0 && waiting > 0 && behind >= f.options.Runner.Retention():
		return nil, fmt.Errorf("the archive is %v behind", behind.Round(time.Second))
	}
	caller := callerOf(ctx)
	return slices.DeleteFunc(matches, func(m *record.Match) bool {
		// Anybody can make a credential for an id that Lineup did not make.
		return !knownTo(caller, m) || m.CreatedAt == 0 && caller.Role == auth.MatchServer
	}), nil
}

// pageOf checks a request for a listing of a player's own.
func (s *archives) pageOf(ctx context.Context, named string, size int32, token string) (playerID string, page archive.Page, err error) {
	playerID, fault := actor(ctx, "player_id", named)
	page, err = archive.ParsePage(size, token)
	return playerID, page, cmp.Or(fault, err, s.needArchive())
}

func (s *archives) ListPlayerMatches(ctx context.Context, request *lineupv1.ListPlayerMatchesRequest) (*lineupv1.ListPlayerMatchesResponse, error) {
	playerID, page, err := s.pageOf(ctx, request.PlayerId, request.PageSize, request.PageToken)
	if err != nil {
		return nil, err
	}
	matches, next, err := s.options.Archive.Matches(ctx, playerID, page)
	reply := &lineupv1.ListPlayerMatchesResponse{NextPageToken: next}
	for _, m := range matches {
		reply.Matches = append(reply.Matches, showWholeMatch(callerOf(ctx), s.options.Config(), m))
	}
	return reply, err
}

func (s *archives) ListPlayerTickets(ctx context.Context, request *lineupv1.ListPlayerTicketsRequest) (*lineupv1.ListPlayerTicketsResponse, error) {
	playerID, page, err := s.pageOf(ctx, request.PlayerId, request.PageSize, request.PageToken)
	if err != nil {
		return nil, err
	}
	tickets, next, err := s.options.Archive.Tickets(ctx, playerID, page)
	for _, t := range tickets {
		t.Message = cmp.Or(t.Message, lifecycle.InWords(t.Reason))
	}
	return &lineupv1.ListPlayerTicketsResponse{Tickets: tickets, NextPageToken: next}, err
}

func (s *archives) ListActs(ctx context.Context, request *lineupv1.ListActsRequest) (*lineupv1.ListActsResponse, error) {
	page, err := archive.ParsePage(request.PageSize, request.PageToken)
	if err := cmp.Or(checkOptionalID("player_id", request.PlayerId), err, s.needArchive()); err != nil {
		return nil, err
	}
	acts, next, err := s.options.Archive.Acts(ctx, request.PlayerId, page)
	return &lineupv1.ListActsResponse{Acts: acts, NextPageToken: next}, err
}
