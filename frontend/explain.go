package frontend

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/auth"
	"github.com/lineup-mm/lineup/internal/entrant"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/omclient"
	"github.com/lineup-mm/lineup/internal/refusal"
	"github.com/lineup-mm/lineup/internal/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// poolReuse is how many times longer than it took to read a pool is used for. A small pool is thus always fresh,
// and a large one costs Open Match little however many players ask.
const poolReuse = 10

// explanationTime bounds one call: its wait for a turn, and all its playlists.
const explanationTime = 2 * time.Second

var explanationTooSlow = refusal.Kind{Code: codes.Unavailable, Reason: "EXPLANATION_TOO_SLOW"}

// explainer runs one explanation at a time, since each is a whole pass and must not crowd out the other calls.
type explainer struct {
	openMatch *omclient.Client
	patience  time.Duration
	// turn guards pools.
	turn  chan struct{}
	pools map[string]pool
}

type pool struct {
	pass       mmf.Pass
	freshUntil time.Time
}

func (s *matchmaking) ExplainTicket(ctx context.Context, request *lineupv1.ExplainTicketRequest) (*lineupv1.Explanation, error) {
	t, _, err := s.pollTicket(ctx, request.Id)
	if err != nil {
		return nil, err
	}
	config, caller := s.options.Config(), callerOf(ctx)
	bounded, cancel := context.WithTimeout(ctx, s.explainer.patience)
	defer cancel()
	reply := &lineupv1.Explanation{TicketId: t.Id, State: t.State}
	for _, queue := range t.Queues {
		p := config.Playlist(queue.Playlist)
		if p == nil || t.State != lineupv1.Ticket_SEARCHING {
			continue
		}
		found, err := s.explainer.explain(bounded, p, lifecycle.View(t, queue), s.options.Ledger.Now())
		// Open Match is given the deadline too, and may be the first to notice it.
		if deadline, _ := bounded.Deadline(); err != nil && time.Until(deadline) <= 0 {
			return nil, explanationTooSlow.Errorf("the explanation did not finish within %v; the ticket is still searching", s.explainer.patience)
		}
		if err != nil {
			return nil, err
		}
		if queue.RefusedBecause != "" && caller.Role == auth.Player {
			queue.RefusedBecause = "it broke a rule of the playlist" // The director's own words may name others, and whom they avoid.
		}
		reply.Playlists = append(reply.Playlists, showExplanation(p, queue, found, hidden(caller, config, p.ID)))
	}
	return reply, nil
}

func (e *explainer) explain(ctx context.Context, p *playlist.Playlist, own *mmf.Ticket, now time.Time) (widening.Explanation, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return widening.Explanation{}, ctx.Err()
	}
	if began := time.Now(); began.After(e.pools[p.ID].freshUntil) {
		pass, err := e.openMatch.Pass(ctx, p)
		if err != nil {
			return widening.Explanation{}, fmt.Errorf("read the pool: %s", err.Error())
		}
		e.pools[p.ID] = pool{pass, time.Now().Add(poolReuse * time.Since(began))}
	}
	// The ticket's copy may be missing from the pool, or old, and its players' last ticket may still be there.
	pass := e.pools[p.ID].pass
	pass.Tickets = slices.DeleteFunc(slices.Clone(pass.Tickets), func(t *mmf.Ticket) bool { return sharePlayers(t, own) })
	pass.Playlist, pass.Tickets, pass.Now = p, append(pass.Tickets, own), now
	return widening.Explain(ctx, pass, own.ID)
}

func sharePlayers(a, b *mmf.Ticket) bool {
	return slices.ContainsFunc(a.Players, func(one mmf.Player) bool {
		return slices.ContainsFunc(b.Players, func(other mmf.Player) bool { return one.ID == other.ID })
	})
}

func showExplanation(p *playlist.Playlist, queue *record.Queue, found widening.Explanation, hideRating bool) *lineupv1.PlaylistExplanation {
	if hideRating {
		found.Rating = 0 // The summary may quote it.
		found.Breach = withoutRatings(p, found.Breach)
	}
	shown := &lineupv1.PlaylistExplanation{
		Playlist: p.ID, Summary: found.Summary(), Waited: durationpb.New(found.Waited.Round(time.Millisecond)),
		Window: bound(found.Window), Ceiling: bound(found.Ceiling), Floor: found.Floor, Regions: found.Regions,
		Candidates: uint32(found.Candidates), Blocker: string(found.Blocker), Breach: showBreach(found), LackingRoles: found.Lacking,
		Outlook:         lineupv1.PlaylistExplanation_Outlook(lineupv1.PlaylistExplanation_Outlook_value[strings.ToUpper(string(found.Outlook))]),
		Function:        p.Function,
		RefusedProposal: queue.RefusedBecause,
		HeldUntil:       lifecycle.Timestamp(queue.HeldUntil),
	}
	if hideRating {
		shown.Summary = strings.Replace(shown.Summary, " 0 ± ", " ± ", 1)
	} else {
		shown.Rating = &found.Rating
	}
	if _, _, outside := p.FunctionAddress(); outside {
		shown.Function = "outside" // Its address is the cluster's own business.
	}
	for _, removal := range found.Removed {
		shown.Removed = append(shown.Removed, &lineupv1.PlaylistExplanation_Removal{Rule: string(removal.Rule), Tickets: uint32(removal.Tickets)})
	}
	if found.Outlook == widening.MatchesLater {
		shown.MatchIn = durationpb.New(found.MatchIn)
	}
	if queue.PausedBecause != "" {
		shown.Blocker, shown.Summary = "paused", fmt.Sprintf("The playlist is paused (%s). Otherwise: %s", queue.PausedBecause, shown.Summary)
	}
	if queue.RefusedBecause != "" {
		shown.Summary += fmt.Sprintf(" The match function proposed an illegal match, which was refused: %s.", queue.RefusedBecause)
	}
	return shown
}

func showBreach(found widening.Explanation) *lineupv1.PlaylistExplanation_Breach {
	b := found.Breach
	if b == nil {
		return nil
	}
	shown := &lineupv1.PlaylistExplanation_Breach{Rule: b.Rule, Measured: b.Measured, Allowed: b.Allowed}
	if b.Expands {
		shown.SetBy = lineupv1.PlaylistExplanation_Breach_Waiter(lineupv1.PlaylistExplanation_Breach_Waiter_value[strings.ToUpper(string(found.Whose))])
		shown.Waited = durationpb.New(b.Waited.Round(time.Millisecond))
	}
	return shown
}

// withoutRatings takes the numbers out of a breach if they could give a hidden rating away.
func withoutRatings(p *playlist.Playlist, breach *rules.Breach) *rules.Breach {
	if breach == nil || p.RatingAttribute == "" {
		return breach
	}
	set := ruleset.In(p.RuleSet)
	rule := entrant.RuleNamed(set, breach.Rule)
	if rule == nil || !entrant.Reads(set, rule, func(path *ruleset.Expr) bool { return path.Attribute == p.RatingAttribute }) {
		return breach
	}
	veiled := *breach
	veiled.Measured, veiled.Allowed = "ratings that do not fit", "only those that do"
	return &veiled
}
