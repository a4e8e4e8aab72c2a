package lifecycle

import (
	"slices"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// WrongPlayers refuses a result whose players are not those of its match.
var WrongPlayers = apierror.Kind{Code: codes.InvalidArgument, Reason: "WRONG_PLAYERS"}

// CheckResult holds a result against the match that Lineup knows, and returns what the rating service should know too.
func CheckResult(m *record.Match, request *lineupv1.RateResultRequest) (*lineupv1.MatchFacts, error) {
	switch {
	case m.StartedAt == 0, m.Aborted:
		return nil, wrongState(m, "take a result")
	case request.Playlist != m.Playlist:
		return nil, apierror.Field("playlist", "match %q was played in %q, not %q", m.Id, m.Playlist, request.Playlist)
	case outgrewResults(m):
		return &lineupv1.MatchFacts{UnratedReason: tooManyPlayers, Ranked: &m.Rules.Ranked}, nil
	}
	r, err := newRoster(m, request)
	if err != nil {
		return nil, err
	}
	facts := &lineupv1.MatchFacts{Ranked: &m.Rules.Ranked, UnratedReason: r.unratedReason(), FullSizes: r.fullSizes()}
	if m.Rules.Ranked {
		r.findLeavers(facts)
		facts.Spared = r.spared()
	}
	return facts, nil
}

// Rated follows a result that the rating service has taken. It ends the match if that is still running, gives leavers
// their cooldowns, and puts the result in the feed, each once, however often it is sent.
// It returns the tickets that now need new ratings.
func (w *World) Rated(request *lineupv1.RateResultRequest, reply *lineupv1.RateResultResponse) (staleTickets []string) {
	announcement := load[record.Announcement](w, resultPrefix+reply.Playlist+"/"+reply.MatchId, write)
	m := w.Match(reply.MatchId)
	if m.State == lineupv1.Match_RUNNING {
		w.end(m, lineupv1.Reason_RESULT_REPORTED)
	}
	everybody, leavers := playersOf(request)
	if m.Rules.GetRanked() {
		w.penaliseLeavers(m, leavers)
	}
	forgetAt := w.after(w.inputs.Retention)
	if reply.RatedAt != nil {
		forgetAt = reply.RatedAt.AsTime().Add(w.inputs.Retention).UnixMicro()
	}
	if announcement.ExpiresAt == 0 && !w.reached(forgetAt) {
		announcement.ExpiresAt = forgetAt
		w.appendTo(FeedLog, &lineupv1.FeedEvent{At: Timestamp(w.now), Event: &lineupv1.FeedEvent_Result{Result: reply}})
		if reply.Rated {
			staleTickets = w.RatingsChanged(everybody...)
		}
	}
	return staleTickets
}

func playersOf(request *lineupv1.RateResultRequest) (everybody, leavers []string) {
	for _, absentee := range request.Facts.GetAbsentees() {
		everybody = append(everybody, absentee.PlayerId)
	}
	leavers = slices.Concat(everybody, request.Facts.GetLeavers())
	for _, side := range request.Sides {
		for _, player := range side.GetPlayers() {
			everybody = append(everybody, player.GetId())
			if player.GetLeaver() {
				leavers = append(leavers, player.GetId())
			}
		}
	}
	return everybody, leavers
}

func (w *World) reconcileAnnouncement(key string) {
	if announcement := load[record.Announcement](w, key, write); w.reached(announcement.ExpiresAt) {
		announcement.Reset()
	}
}
