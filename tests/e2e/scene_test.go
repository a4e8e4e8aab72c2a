package e2e

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// scene adds what only these tests ask of a deployment.
type scene struct {
	*rig.Scene
	deployment *rig.Deployment
}

func newScene(tb testing.TB, d *rig.Deployment, playlist string) *scene {
	tb.Helper()
	return &scene{&rig.Scene{TB: tb, Client: d.Client(tb), Playlist: playlist}, d}
}

func (s *scene) decline(matchID, name string) {
	s.Helper()
	rig.Call(s, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: matchID, PlayerId: s.ID(name)})
}

func (s *scene) setRating(name string, rating float64) {
	s.Helper()
	rig.Call(s, s.SetRating, &lineupv1.SetRatingRequest{Playlist: s.Playlist, PlayerId: s.ID(name), Rating: &rating})
}

func (s *scene) rating(name string) *lineupv1.Rating {
	s.Helper()
	return s.Rating(s.Playlist, s.ID(name))
}

// result has sides of one player each, the winner first.
func (s *scene) result(matchID string, names ...string) *lineupv1.RateResultRequest {
	return rig.Result(s.Playlist, matchID, slices.Collect(slices.Chunk(s.IDs(names...), 1))...)
}

func (s *scene) explain(ticket *rig.Ticket) *lineupv1.PlaylistExplanation {
	s.Helper()
	playlists := ticket.Explain()
	if len(playlists) != 1 {
		s.Fatalf("the explanation should be of one playlist: %v", playlists)
	}
	return playlists[0]
}

// awaitBlocker waits until a rule is what keeps a ticket waiting, which takes the other tickets to be in the pool.
func (s *scene) awaitBlocker(ticket *rig.Ticket, rule string) (explanation *lineupv1.PlaylistExplanation) {
	s.Helper()
	rig.Await(s, "the blocker "+rule, func() bool {
		explanation = s.explain(ticket)
		return explanation.Blocker == rule
	})
	return explanation
}

// waiting returns how many players wait in a playlist.
func (s *scene) waiting(playlist string) uint32 {
	s.Helper()
	playlists := rig.Call(s, s.ListPlaylists, &lineupv1.ListPlaylistsRequest{}).Playlists
	at := slices.IndexFunc(playlists, func(p *lineupv1.Playlist) bool { return p.Id == playlist })
	if at < 0 {
		s.Fatalf("there is no playlist %q", playlist)
	}
	return playlists[at].PlayersWaiting
}

// atOnce makes some calls side by side, and waits for them all to succeed.
func (s *scene) atOnce(count int, call func(i int) error) {
	s.Helper()
	var calls errgroup.Group
	calls.SetLimit(10)
	for i := range count {
		calls.Go(func() error { return call(i) })
	}
	s.Must(calls.Wait())
}

// acceptAtOnce is for a ready check whose time is short.
func (s *scene) acceptAtOnce(matchID string, names ...string) {
	s.Helper()
	s.atOnce(len(names), func(i int) error {
		_, err := s.AcceptMatch(s.Context(), &lineupv1.AcceptMatchRequest{Id: matchID, PlayerId: s.ID(names[i])})
		return err
	})
}

func (s *scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// sides returns a match's players by name, in an order that does not depend on which side is which.
func (s *scene) sides(match *lineupv1.Match) [][]string {
	var sides [][]string
	for _, side := range match.Sides {
		var names []string
		for _, seat := range side.Players {
			names = append(names, strings.TrimPrefix(seat.Id, s.ID("")))
		}
		slices.Sort(names)
		sides = append(sides, names)
	}
	slices.SortFunc(sides, slices.Compare)
	return sides
}
