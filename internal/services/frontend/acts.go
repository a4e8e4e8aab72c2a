package frontend

import (
	"context"

	"github.com/sirupsen/logrus"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

var actsInWords = map[lineupv1.Act_Action]string{
	lineupv1.Act_PAUSE_PLAYLIST:  "playlist paused",
	lineupv1.Act_RESUME_PLAYLIST: "playlist resumed",
	lineupv1.Act_DRAIN_REGION:    "region drained",
	lineupv1.Act_REOPEN_REGION:   "region reopened",
	lineupv1.Act_CANCEL_TICKETS:  "tickets cancelled",
	lineupv1.Act_SET_COOLDOWN:    "cooldown set",
	lineupv1.Act_LIFT_COOLDOWN:   "cooldown lifted",
	lineupv1.Act_BAN_PLAYER:      "player banned",
	lineupv1.Act_LIFT_BAN:        "ban lifted",
	lineupv1.Act_VOID_RESULT:     "result voided",
	lineupv1.Act_START_SEASON:    "season started",
	lineupv1.Act_CANCEL_SEASON:   "season called off",
	lineupv1.Act_SET_RATING:      "rating set",
	lineupv1.Act_ERASE_PLAYER:    "a player was erased",
}

func checkReason(reason string) error {
	if reason == "" {
		return apierror.Field("reason", "must be 1 to %d bytes of text for players to read", lifecycle.MaxReason)
	}
	return checkOptionalReason(reason)
}

func checkOptionalReason(reason string) error {
	if len(reason) > lifecycle.MaxReason {
		return apierror.Field("reason", "is %d bytes long; the most is %d", len(reason), lifecycle.MaxReason)
	}
	return nil
}

// act commits an operator's step together with the record of it, and logs that.
// It goes on if the caller hangs up, since the step may be the second half of a change to ratings.
func (f *Frontend) act(ctx context.Context, act *lineupv1.Act, step func(*lifecycle.World) error) error {
	act.By = callerOf(ctx).Name
	err := f.options.Runner.Do(context.WithoutCancel(ctx), func(w *lifecycle.World) error {
		err := step(w)
		w.Acted(act)
		return err
	})
	if err != nil {
		return err
	}
	fields := logrus.Fields{}
	for _, values := range []map[string]string{
		act.Details, {"by": act.By, "reason": act.Reason, "playlist": act.Playlist, "region": act.Region, "player": act.PlayerId, "match": act.MatchId},
	} {
		for name, value := range values {
			if value != "" {
				fields[name] = value
			}
		}
	}
	f.options.Log.WithFields(fields).Info(actsInWords[act.Action])
	return nil
}

// actOnRatings is act for a step that marks tickets as needing new ratings. It refreshes those, so that the caller finds it done.
func (f *Frontend) actOnRatings(ctx context.Context, act *lineupv1.Act, mark func(*lifecycle.World) (ticketIDs []string)) error {
	var stale []string
	err := f.act(ctx, act, func(w *lifecycle.World) error {
		stale = mark(w)
		return nil
	})
	if err == nil {
		f.refreshRatings(ctx, stale...)
	}
	return err
}

// nothingMore is the step of an act that has been carried out already.
func nothingMore(*lifecycle.World) error { return nil }
