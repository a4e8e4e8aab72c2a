package lifecycle

import (
	"fmt"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/refusal"
)

// WrongPlayers refuses a result whose players are not those of its match.
var WrongPlayers = refusal.Kind{Code: codes.InvalidArgument, Reason: "WRONG_PLAYERS"}

// CheckResult holds a result against the match that Lineup knows, and returns what the rating service should know too.
func CheckResult(m *record.Match, result *lineupv1.RateResultRequest) (*lineupv1.MatchFacts, error) {
	switch {
	case m.StartedAt == 0, m.Aborted:
		return nil, wrongState(m, "take a result")
	case result.Playlist != m.Playlist:
		return nil, refusal.Field("playlist", "match %q was played in %q, not %q", m.Id, m.Playlist, result.Playlist)
	case outgrewResults(m):
		return &lineupv1.MatchFacts{UnratedReason: tooManyPlayers}, nil
	}
	named := map[string]bool{}
	for s, side := range result.Sides {
		for p, player := range side.GetPlayers() {
			if seat := SeatOf(m, player.GetId()); seat == nil || !wasSent(seat) {
				field := fmt.Sprintf("sides[%d].players[%d].id", s, p)
				return nil, WrongPlayers.Errorf("%s: %q did not play in match %q", field, player.GetId(), m.Id).With("field", field)
			}
			named[player.GetId()] = true
		}
	}
	facts := &lineupv1.MatchFacts{UnratedReason: m.UnratedBecause}
	for _, seat := range m.Seats {
		if played(m, seat) && !named[seat.PlayerId] {
			return nil, WrongPlayers.Errorf("sides: %q played in match %q and is left out", seat.PlayerId, m.Id).With("field", "sides")
		}
		if seat.Leaver {
			facts.Leavers = append(facts.Leavers, seat.PlayerId)
		}
	}
	return facts, nil
}

// Rated ends a result's match if it is still running, and puts the result in the feed once, however often it is sent.
func (w *World) Rated(result *lineupv1.RateResultResponse) {
	announcement := load[record.Announcement](w, resultPrefix+result.Playlist+"/"+result.MatchId, write)
	if m := w.Match(result.MatchId); m.State == lineupv1.Match_RUNNING {
		w.end(m, lineupv1.Reason_RESULT_REPORTED)
	}
	forgetAt := w.after(w.inputs.Retention)
	if result.RatedAt != nil {
		forgetAt = result.RatedAt.AsTime().Add(w.inputs.Retention).UnixMicro()
	}
	if announcement.ExpiresAt == 0 && !w.reached(forgetAt) {
		announcement.ExpiresAt = forgetAt
		w.appendTo(FeedLog, &lineupv1.FeedEvent{At: Timestamp(w.now), Event: &lineupv1.FeedEvent_Result{Result: result}})
	}
}

func (w *World) tendAnnouncement(key string) {
	if announcement := load[record.Announcement](w, key, write); w.reached(announcement.ExpiresAt) {
		announcement.Reset()
	}
}
