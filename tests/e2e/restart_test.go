package e2e

import (
	"slices"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// The local core's pool goes with its process, so this also loses every copy of a ticket.
func TestKillLosesNothing(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		d := t.Start(rig.Options{Config: config(
			playlist("rated", duel), playlist("waiting", duel), playlist("open", duel), playlist("overdue", duel+", "+shortCheck),
			playlist("stalled", duel+", "+oneServer("only", "10m")),
		)})
		rated, waiting, open := newScene(t, d, "rated"), newScene(t, d, "waiting"), newScene(t, d, "open")
		overdue, stalled := newScene(t, d, "overdue"), newScene(t, d, "stalled")

		waiter := waiting.Ticket("ada")
		running, serverless := stalled.stall()
		asked := open.Solos("ada", "bob")
		openID := rig.Found(asked...)
		open.Accept(openID, open.ID("ada"))
		result := rated.result(rig.Play(rated.Solos("ada", "bob")...).Id, "ada", "bob")
		receipt := rig.Call(t, rated.RateResult, result)
		late := overdue.Solos("ada", "bob")
		found := late[0].Expect(lineupv1.TicketEvent_MATCH_FOUND, lineupv1.Reason_PROPOSED)
		overdueID, deadline := found.MatchId, found.ReadyCheck.Deadline.AsTime()

		for _, p := range d.Processes {
			p.Kill()
		}
		rig.Await(t, "the ready check's deadline", func() bool { return time.Now().After(deadline) })
		for _, p := range slices.Backward(d.Processes) {
			p.Restart()
		}

		extended := late[0].Expect(lineupv1.TicketEvent_MATCH_FOUND, lineupv1.Reason_DEADLINE_EXTENDED)
		overdue.acceptAtOnce(overdueID, "ada", "bob")
		rig.Found(late[1])
		rig.Equal(overdue, "the new deadline is later", extended.ReadyCheck.Deadline.AsTime().After(deadline), true)
		rig.Allocating(late...)
		rig.Equal(overdue, "the match whose deadline passed", rig.Assigned(late...).Id, overdueID)
		overdue.Unharmed(late...)

		open.Accept(openID, open.ID("bob"))
		rig.Allocating(asked...)
		rig.Equal(open, "the match that one had accepted", rig.Assigned(asked...).Id, openID)

		rig.Equal(rated, "the rating", rated.rating("ada").Rating, receipt.Players[0].After.Rating)
		rig.Equal(rated, "the answer to a repeat", rig.Call(t, rated.RateResult, result), receipt)
		rig.Equal(rated, "the games", rated.rating("ada").Games, 1)

		rig.Play(waiter, waiting.Ticket("bob"))
		waiting.Unharmed(waiter)

		rig.Equal(stalled, "a ticket whose server is still taken", serverless[0].Get().State, lineupv1.Ticket_ALLOCATING)
		stalled.End(running.Id)
		rig.Equal(stalled, "its server", rig.Assigned(serverless...).Connection, running.Connection)
	})
}
