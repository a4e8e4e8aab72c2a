package lifecycle

import (
	"slices"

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
		return &lineupv1.MatchFacts{UnratedReason: tooManyPlayers, Ranked: &m.Rules.Ranked}, nil
	}
	r, err := newRoster(m, result)
	if err != nil {
		return nil, err
	}
	facts := &lineupv1.MatchFacts{Ranked: &m.Rules.Ranked}
	if m.Rules.Ranked {
		r.findLeavers(facts)
		facts.Spared = r.spared()
	}
	facts.UnratedReason = r.unratedReason()
	return facts, nil
}

// Rated follows a result that the rating service has taken. It ends the match if that is still running, gives leavers
// their cooldowns, and puts the result in the feed, each once, however often it is sent.
// It returns the tickets that now need new ratings.
func (w *World) Rated(request *lineupv1.RateResultRequest, result *lineupv1.RateResultResponse) (staleTickets []string) {
	announcement := load[record.Announcement](w, resultPrefix+result.Playlist+"/"+result.MatchId, write)
	m := w.Match(result.MatchId)
	if m.State == lineupv1.Match_RUNNING {
		w.end(m, lineupv1.Reason_RESULT_REPORTED)
	}
	everybody, leavers := playersOf(request)
	if m.Rules.GetRanked() {
		w.penaliseLeavers(m, leavers)
	}
	forgetAt := w.after(w.inputs.Retention)
	if result.RatedAt != nil {
		forgetAt = result.RatedAt.AsTime().Add(w.inputs.Retention).UnixMicro()
	}
	if announcement.ExpiresAt == 0 && !w.reached(forgetAt) {
		announcement.ExpiresAt = forgetAt
		w.appendTo(FeedLog, &lineupv1.FeedEvent{At: Timestamp(w.now), Event: &lineupv1.FeedEvent_Result{Result: result}})
		if result.Rated {
			staleTickets = w.RatingsChanged(everybody...)
		}
	}
	return staleTickets
}

func playersOf(result *lineupv1.RateResultRequest) (everybody, leavers []string) {
	for _, absentee := range result.Facts.GetAbsentees() {
		everybody = append(everybody, absentee.PlayerId)
	}
	leavers = slices.Concat(everybody, result.Facts.GetLeavers())
	for _, side := range result.Sides {
		for _, player := range side.GetPlayers() {
			everybody = append(everybody, player.GetId())
			if player.GetLeaver() {
				leavers = append(leavers, player.GetId())
			}
		}
	}
	return everybody, leavers
}

func (w *World) tendAnnouncement(key string) {
	if announcement := load[record.Announcement](w, key, write); w.reached(announcement.ExpiresAt) {
		announcement.Reset()
	}
}
