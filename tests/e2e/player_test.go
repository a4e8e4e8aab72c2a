package e2e

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var playerScenarios = []scenario{{id: "player-stream", keys: duel, run: deadLinkLosesNothing}}

// link is a client's WebSocket. Only its cursor outlives a connection.
type link struct {
	*scene
	ctx          context.Context
	name, cursor string
	conn         *websocket.Conn
}

// connect leaves any earlier connection open and unread, which is how a dead one looks to the frontend.
func (l *link) connect() *link {
	l.Helper()
	conn, _, err := websocket.Dial(l.ctx, fmt.Sprintf("%s/v1/players/%s/events?after=%s", l.URL, url.PathEscape(l.ID(l.name)), l.cursor), nil) //nolint:bodyclose // Dial does.
	l.Must(err)
	l.Cleanup(func() { _ = conn.CloseNow() })
	l.conn = conn
	return l
}

func (l *link) next() *lineupv1.PlayerEvent {
	l.Helper()
	event := &lineupv1.PlayerEvent{}
	for event.Status == nil {
		_, text, err := l.conn.Read(l.ctx)
		l.Must(err)
		l.Must(protojson.Unmarshal(text, event))
	}
	l.cursor = event.Cursor
	return event
}

func (l *link) expect(changes string) *lineupv1.PlayerStatus {
	l.Helper()
	event := l.next()
	rig.Equal(l, "the changes", fmt.Sprint(event.Changes), changes)
	return event.Status
}

func deadLinkLosesNothing(s *scene) {
	ada := &link{scene: s, ctx: s.Patient(), name: "ada"}
	ada.connect().expect("[]")
	ticket := s.Ticket("ada")
	rig.Equal(s, "her ticket", ada.expect("[TICKET]").Ticket.GetId(), ticket.Made.Id)

	match := rig.Found(ticket, s.Ticket("bob"))
	check := ada.connect().expect("[TICKET READY_CHECK]").ReadyCheck
	rig.Equal(s, "the check that opened while she was away", fmt.Sprint(check.GetMatchId(), check.GetMustAnswer()), fmt.Sprint(match, true))
	s.Accept(match, s.ID("bob"))
	rig.Equal(s, "the check, with no second prompt", ada.connect().expect("[TICKET]").ReadyCheck.GetAccepted(), 1)

	s.Accept(match, s.ID("ada"))
	event := ada.next()
	for !slices.Contains(event.Changes, lineupv1.PlayerEvent_ASSIGNMENT) {
		event = ada.next()
	}
	rig.Call(s, s.JoinMatch, &lineupv1.JoinMatchRequest{Id: match, PlayerId: s.ID("ada"), JoinToken: new(event.Status.Assignment.JoinTokens[s.ID("ada")])})
	rig.Call(s, s.JoinMatch, rig.Joining(s.Match(match), s.ID("bob")))

	reply := rig.Call(s, s.RateResult, s.result(match, "ada", "bob"))
	result := ada.connect().expect("[RESULT ASSIGNMENT]").Result
	rig.Equal(s, "the outcome", result.GetOutcome(), lineupv1.PlayerResult_WON)
	rig.Equal(s, "the change that came while she was away", result.GetRatingChange(), reply.Players[0])
	ada.connect().expect("[]")
}
