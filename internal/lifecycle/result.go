package lifecycle

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Aftermath is what is left to do after a result. A ban or an erasure may have come while it was being rated, too late
// for its facts and too early to find it. Whichever commits second sees the other, so nothing slips between them.
type Aftermath struct {
	// StaleTickets need new ratings.
	StaleTickets []string
	// EraseAgain are erased players whom the rating service may have brought back.
	EraseAgain []string
	// RefundFor are banned players whose opponents are to have their losses back.
	RefundFor []string
}

// Rated follows a result that the rating service has taken. It ends the match if that is still running, gives leavers
// their cooldowns, and puts the result in the feed and the archive, each once, however often it is sent.
func (w *World) Rated(filing Filing, reply *lineupv1.RateResultResponse) (after Aftermath) {
	request, m := filing.Request, w.Match(reply.MatchId)
	if m.State == lineupv1.Match_RUNNING {
		w.end(m, lineupv1.Reason_RESULT_REPORTED)
	}
	everybody, leavers := playersOf(request)
	if m.Rules.GetRanked() && !reply.Voided {
		w.penaliseLeavers(m, leavers)
	}
	after.EraseAgain = without(w.ErasedSince(filing.since, request), request.Facts.Erased...)
	erased := slices.Concat(request.Facts.Erased, after.EraseAgain)
	if reply.Rated && !reply.Voided {
		after.RefundFor = slices.DeleteFunc(slices.Clone(everybody), func(id string) bool { return !w.owesRefund(id, reply.RatedAt) })
	}

	subject := reply.Playlist + "/" + reply.MatchId
	if reply.Revision > 0 {
		subject = fmt.Sprintf("%d/%s", reply.Revision, subject)
	}
	news := w.announce(subject, reply.RatedAt)
	unkept := m.Id != "" && ResultOf(m, reply.Revision) == nil || filing.archived != nil && ResultOf(filing.archived, reply.Revision) == nil
	if !news && !unkept {
		return after
	}
	filed := proto.CloneOf(&lineupv1.MatchResult{Sides: request.Sides, Mode: request.Mode, Outcome: reply})
	if len(erased) > 0 {
		Anonymise(filed, reply.MatchId, without(slices.Clone(erased), filing.aliases...)...)
	}
	if m.Id != "" && unkept {
		m.Results = append(m.Results, filed)
	}
	w.archive(&record.Past{Kind: &record.Past_Result{Result: filed}})
	if news {
		w.appendTo(FeedLog, &lineupv1.FeedEvent{At: Timestamp(w.now), Event: &lineupv1.FeedEvent_Result{Result: filed.Outcome}})
	}
	if news && !reply.Voided {
		w.tellResult(filing, reply, erased)
	}
	if reply.Rated {
		after.StaleTickets = w.RatingsChanged(without(everybody, erased...)...)
	}
	return after
}

// Corrected follows a void or a refund that the rating service has made, and returns the tickets that now need new ratings.
func (w *World) Corrected(correction *lineupv1.Correction) (staleTickets []string) {
	// The result's first try may have died before it ended the match, which must reach the archive first.
	m := w.Match(correction.MatchId)
	if m.State == lineupv1.Match_RUNNING && m.Playlist == correction.Playlist {
		w.end(m, lineupv1.Reason_RESULT_REPORTED)
	}
	at := correction.At.AsTime().UnixMicro()
	var playerIDs []string
	for _, change := range correction.Players {
		playerIDs = append(playerIDs, change.PlayerId)
	}
	playerIDs = without(playerIDs, w.ErasedSince(at, correction)...)
	correction = withoutErased(w, correction, correction.MatchId, at)

	// The archive drops a repeat, so one too late for the feed still makes up for a first try that died.
	w.archive(&record.Past{Kind: &record.Past_Correction{Correction: correction}})
	subject := fmt.Sprintf("%s/%d/%d/%s/%s", correction.Kind, correction.Revision, at, correction.Playlist, correction.MatchId)
	if !w.announce(subject, correction.At) {
		return nil
	}
	if filed := ResultOf(m, correction.Revision); filed != nil {
		filed.Corrections = append(filed.Corrections, correction)
	}
	w.appendTo(FeedLog, &lineupv1.FeedEvent{At: Timestamp(w.now), Event: &lineupv1.FeedEvent_Correction{Correction: correction}})
	w.tellCorrection(correction, playerIDs)
	return w.RatingsChanged(playerIDs...)
}

// announce reports whether something that the rating service did at a time is news. It is so once, and never after the retention.
func (w *World) announce(subject string, at *timestamppb.Timestamp) bool {
	announcement := load[record.Announcement](w, resultPrefix+subject, write)
	forgetAt := w.after(w.inputs.Retention)
	if at != nil {
		forgetAt = at.AsTime().Add(w.inputs.Retention).UnixMicro()
	}
	if announcement.ExpiresAt != 0 || w.reached(forgetAt) {
		return false
	}
	announcement.ExpiresAt = forgetAt
	return true
}

// Voided reports whether a result has been voided.
func Voided(filed *lineupv1.MatchResult) bool {
	return filed.Outcome.Voided || slices.ContainsFunc(filed.Corrections, func(c *lineupv1.Correction) bool { return c.Kind == lineupv1.Correction_VOID })
}

// ResultOf returns a revision of a match's result, or nil.
func ResultOf(m *record.Match, revision uint32) *lineupv1.MatchResult {
	for _, filed := range m.Results {
		if filed.Outcome.GetRevision() == revision {
			return filed
		}
	}
	return nil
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
