package sdk

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// scene is one scenario's corner of a site. Its own calls are the backend's, and go round the proxy.
// The backend also plays everybody whose client is not under test.
type scene struct {
	*rig.Scene
	site    *site
	command rig.Command
}

// usualTimes has no limit that a slow machine would reach.
var usualTimes = with{"call_timeout_ms": 40_000, "idle_timeout_ms": 120_000, "patience_ms": 120_000, "first_pause_ms": 20}

func (s *scene) driver(name string) *driver {
	s.Helper()
	d := &driver{t: s.TB, id: s.ID(name), link: startProxy(s.TB, s.site.Process), taken: map[string]int{}}
	d.program = startProgram(s.TB, name, s.command)
	s.Cleanup(func() {
		if !s.Failed() {
			d.close()
		}
	})
	return d
}

// signIn makes a driver a player's client.
func (s *scene) signIn(d *driver, options ...with) call {
	s.Helper()
	own := with{"url": d.link.url, "grpc": d.link.grpc, "player_id": d.id, "tokens": []string{s.site.token(s, d.id, time.Hour)}}
	return d.start("player", append([]with{usualTimes, own}, options...)...)
}

// player starts a player's client, and waits for its first status.
func (s *scene) player(name string, options ...with) *driver {
	s.Helper()
	d := s.driver(name)
	s.signIn(d, options...).ok()
	return d
}

// server starts a game server's client.
func (s *scene) server(credential string, options ...with) *driver {
	s.Helper()
	d := s.driver("the server")
	d.do("server", append([]with{usualTimes, {"url": d.link.url, "grpc": d.link.grpc, "credential": credential}}, options...)...)
	return d
}

// serve starts a game server that has taken a match.
func (s *scene) serve(matchID string, options ...with) *driver {
	s.Helper()
	credential := s.Match(matchID).Credential
	d := s.server(credential, options...)
	rig.Equal(s, "the match that the server took", d.do("take_match", with{"credential": credential}).MatchID, matchID)
	return d
}

// search starts a search in the scene's playlist.
func (s *scene) search(d *driver) call {
	s.Helper()
	return d.start("find_match", with{"playlists": []string{s.Playlist}, "latency": with{"eu": 20}})
}

// meet has a rival queue, and both accept. It returns the match's id.
func (s *scene) meet(d *driver, rival string) string {
	s.Helper()
	s.Ticket(rival)
	match := d.next("ready_check").MatchID
	s.Accept(match, s.ID(rival))
	d.do("accept")
	return match
}

// seat returns a player's seat, once they have been sent to the match.
func (s *scene) seat(matchID, player string) (found *lineupv1.Seat) {
	s.Helper()
	rig.Await(s, player+" to be sent to the match", func() bool { return s.Status(player).Assignment.GetMatchId() == matchID })
	for _, side := range s.Match(matchID).Sides {
		for _, seat := range side.Players {
			if seat.Id == player {
				found = seat
			}
		}
	}
	return found
}

// sent checks an assignment that a player's client gave.
func (s *scene) sent(d *driver, got facts, matchID string) {
	s.Helper()
	seat := s.seat(matchID, d.id)
	rig.Equal(s, "the assignment", got, facts{MatchID: matchID, Connection: s.Match(matchID).Connection, Side: seat.Side, JoinToken: seat.JoinToken})
}

// running returns a match of players who have no clients, each on a ticket of their own.
func (s *scene) running(names ...string) string {
	s.Helper()
	return rig.Play(s.Solos(names...)...).Id
}

// runPrivate starts a match of NAME1 against NAME2. It has no search and no ready check, and so is quick.
func (s *scene) runPrivate(name string) string {
	s.Helper()
	sides := []*lineupv1.CreateMatchRequest_Side{{PlayerIds: s.IDs(name + "1")}, {PlayerIds: s.IDs(name + "2")}}
	match := rig.Call(s, s.CreateMatch, &lineupv1.CreateMatchRequest{Playlist: s.Playlist, Sides: sides, SkipReadyCheck: true}).Id
	rig.Await(s, "the match to run", func() bool { return s.Match(match).State == lineupv1.Match_RUNNING })
	return match
}

// finish files a result by which the first side wins.
func (s *scene) finish(matchID string) {
	s.Helper()
	rig.Call(s, s.RateResult, &lineupv1.RateResultRequest{MatchId: matchID, Sides: []*lineupv1.ResultSide{{Name: "team_1", Place: 1}, {Name: "team_2", Place: 2}}})
}

// invite has a stranger invite a player, and waits for their client to hear. It then has heard all that came before.
func (s *scene) invite(d *driver, stranger string) {
	s.Helper()
	party := rig.Call(s, s.CreateParty, &lineupv1.CreatePartyRequest{Player: s.Player(stranger)}).Id
	rig.Call(s, s.InviteToParty, &lineupv1.InviteToPartyRequest{Id: party, InviteeId: d.id})
	d.until("invitations", func(f facts) bool { return slices.Contains(f.Invitations, invitation{party, s.ID(stranger)}) })
}

// queued is the condition that a player has a live ticket.
func (s *scene) queued(d *driver) func() bool {
	return func() bool { return s.Status(d.id).Ticket != nil }
}

// loseReply runs a command whose first try is carried out and never answered.
func (s *scene) loseReply(d *driver, name string, fields with, carriedOut func() bool) facts {
	s.Helper()
	started := d.link.dropReply(func() call { return d.start(name, fields) }, carriedOut)
	d.link.cut(none)
	return started.ok()
}

// brief is a limit that a scenario sits out, in milliseconds. A healthy call seldom reaches it, and is then retried.
func brief() int {
	if rig.Race() {
		return 5000
	}
	return 2000
}
