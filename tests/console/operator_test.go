package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const rankedConfig = `
playlists:
  - id: duel
    teams: [{name: red, size: 1}, {name: blue, size: 1}]
    skill: {start: 1000}
    accept: {timeout: 5m}
    rating: {placement_games: 1, tiers: [{name: Bronze}, {name: "<b>Gold", from: 1400}]}
  - {id: trios, teams: {count: 2, size: 3}}
  - {id: borrowed, teams: {count: 2, size: 1}, rating: {from: duel}}
regions: [{id: eu}, {id: us}]
`

func (b *tab) signIn(key string) {
	b.Helper()
	b.await("document.activeElement.id === 'key' && !document.activeElement.value")
	b.keys(key + "\r")
}

// open presses a control, and waits for it to say what it will affect.
func (b *tab) open(control string, effects ...string) {
	b.Helper()
	b.press(control)
	b.await("document.activeElement.name === 'reason'")
	b.sees("dialog .effect", effects...)
}

// confirm gives a reason, and closes the dialog once it has the outcome.
func (b *tab) confirm(reason, outcome string) {
	b.Helper()
	b.await("document.activeElement.name === 'reason' && !document.querySelector('dialog [aria-disabled]')")
	b.keys(reason + "\r")
	b.close(outcome)
}

func (b *tab) close(outcome string) {
	b.Helper()
	b.sees("dialog .notice.good", outcome)
	b.sees("button:focus", "Close")
	b.keys("\r")
	b.await("!document.querySelector('dialog') && document.querySelector('main').contains(document.activeElement)")
}

func acts(t *testing.T, c *rig.Client) int {
	t.Helper()
	_, reply := c.HTTP(http.MethodGet, "/v1/acts?page_size=100", "")
	return strings.Count(reply, `"action"`)
}

func queueControls(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"duel", "trios", "borrowed"}, Players: rig.Players("ada")})
	c.Queue("trios", "bo", "cy")
	b.signIn(keys["viewer-key"])
	b.sees(".heading", "3 waiting in 3 playlists")
	for address, text := range map[string]string{"/": "Regions", "/queues/trios": "Tickets", "/players/ada": "Cooldowns", "/leaderboards": "Season 1"} {
		b.visit(address)
		b.sees("h2", text)
		if eval[bool](b, "Boolean(document.querySelector('[data-control]'))") {
			t.Errorf("a viewer has a control at %s", address)
		}
	}
	b.press("Sign out")
	b.signIn(keys["operator-key"])

	b.visit("/queues/trios")
	b.open("Pause", "3 players are waiting, on 2 tickets")
	b.keys("\r")
	b.await("document.querySelector('dialog input:invalid')")
	b.keys(markup)
	// The page goes on behind the dialog, which keeps what was typed.
	c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"trios"}, Players: rig.Players("di", "eve")})
	b.sees("main td", "di")
	b.await("document.activeElement.value === %s", markup)
	b.inspect("dialog-pause")
	eval[bool](b, "((button) => (button.click(), button.click(), true))(document.querySelector('dialog .primary'))")
	b.close("trios is paused")
	b.sees("main .notice", "This playlist is paused: "+markup)
	b.sees("button:focus", "Resume")
	rig.Call(t, c.CancelTicket, &lineupv1.CancelTicketRequest{Id: c.Status("di").Ticket.Id, PlayerId: "di"})
	b.sees(".figures", "Players waiting3now")

	b.open("Resume", "Matching starts again")
	b.keys(kb.Escape)
	b.sees("button:focus", "Resume")
	b.open("Cancel tickets", "3 players are waiting")
	b.confirm("a bad build", "2 tickets were cancelled")
	b.open("Resume", "Matching starts again")
	eval[string](b, "document.activeElement.value = 'é'.repeat(200)")
	b.await("!document.querySelector('dialog [aria-disabled]')")
	b.keys("\r")
	b.sees("dialog [role=alert]", "400 bytes long")
	eval[string](b, "document.activeElement.value = ''")
	b.confirm("mended", "trios is matching again")

	ticket := c.Queue("duel", "fay")
	b.press("Queues")
	b.sees(".heading", "1 waiting")
	b.open("Drain", "nearest to it: 1 in duel", "Still open: us")
	b.confirm("a fire", "eu is drained")
	b.visit("/queues/duel")
	b.sees(".notice", "The region eu is drained: a fire")
	b.press("Queues")
	b.open("Reopen", "sent there again")
	b.confirm("put out", "eu is open")
	b.search(ticket.Made.Id[:8] + "...")
	b.open("Cancel ticket", "fay will leave the queue")
	b.confirm("stuck", "1 ticket was cancelled")
	b.sees(".heading", "Cancelled", "Stuck.")

	b.press("Acts")
	b.sees("tr", "Pausedtrios"+markup, "Cancelledtrios2 ticketsa bad build", "Resumedtriosmended", "Drainedeua fire", "Reopenedeuput out", "1 ticketstuck", "by operator:")
	b.inspect("acts")
	if got := acts(t, c); got != 6 {
		t.Errorf("six controls made %d acts", got)
	}
}

func aPlayersStory(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	b.search("ada")
	b.sees("h1", "Nothing found")
	rate(t, c, markup, 1500)
	declined := c.Queue("duel", "ada")
	b.sees("h1", "ada")
	waiting := c.Queue("duel", markup)
	rig.Call(t, c.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: rig.Found(declined, waiting), PlayerId: "ada"})
	rig.Call(t, c.CancelTicket, &lineupv1.CancelTicketRequest{Id: waiting.Made.Id})
	rate(t, c, "ada", 1530)
	rig.Call(t, c.LiftCooldown, &lineupv1.LiftCooldownRequest{PlayerId: "ada"})
	match := rig.Play(c.Queue("duel", "ada"), c.Queue("duel", markup)).Id
	rig.Call(t, c.RateResult, rig.Result("duel", match, []string{markup}, []string{"ada"}))
	for game := range 9 {
		rig.Call(t, c.RateResult, rig.Result("duel", fmt.Sprint("tournament-final-", game), []string{"ada"}, []string{"bo"}))
	}

	b.search(match[:8])
	b.sees(".sides .card", "Lost54% chance", "Won46% chance")
	b.sees(".sides tr", "<b>Gold 1530−", "Bronze 1500+")
	b.sees(".timeline li", "All 2 accepted")
	b.inspect("match-played")
	b.search("tournament-fina…")
	b.sees(".candidates li", "The match tournament-final-0")
	b.press("tournament-final-8")
	b.sees("main", "Lineup did not make this match")
	b.open("Void the result", "taken back from 2 players", "ada−", "bo+")
	b.inspect("dialog-void")
	b.confirm(markup, "The result is voided")
	b.sees(".timeline li", "Voided"+markup)
	b.inspect("match-voided")

	b.search(markup)
	b.open("Set a cooldown", "cannot queue for 15m")
	b.confirm("rude", "The cooldown is set")
	b.open("Lift the cooldown", "left.")
	b.confirm("sorry", "The cooldown is lifted")
	b.open("Ban", "They cannot queue until")
	eval[bool](b, "(document.querySelector('select[name=back]').focus(), true)")
	b.keys(kb.ArrowDown + "\t")
	b.sees("dialog .effect", "1 player gets back up to", match[:8]+"ada+")
	b.inspect("dialog-ban")
	eval[bool](b, "(document.querySelector('[name=reason]').focus(), true)")
	b.confirm("aimbot", "Losses in 1 match have been refunded")
	b.sees("main .notice", ": aimbot")
	b.inspect("player-banned")
	b.open("Lift the ban", "banned for: aimbot")
	b.confirm("appeal", "The ban is lifted")
	b.sees("tr", "Given by an operator", "of 15m, lifted", "with refunds from", "Ban liftedappeal")

	b.press("Leaderboards")
	b.open("Start a season", "Season 2 resets everybody who is rated in duel, borrowed, with the 3 players")
	b.inspect("dialog-season")
	b.confirm("spring", "Season 2 has started")
	b.sees("h2", "Season 2")

	b.search("ada")
	b.press("Show all")
	b.sees("tr", "Season 2", "Taken back"+markup, "Refund", "Voided since", "Had a 54% chance.", "Declined a match", "DeclinedTheir doing")
	b.sees(".career", "Season 2", "<b>Gold")
	b.await("document.querySelectorAll('circle.mark').length === 2")
	b.inspect("player-story")
	b.press("Older")
	b.sees("tr", "LostRefunded−", "Fell through")
	b.sees("a:focus", "Older")
	b.press("Newer")
	b.sees("tr", "duelVoided")

	b.press("History")
	b.sees(".figures", "1started, of 2 found", "Declines25.0%")
	b.sees("tr", "<b>Gold1", "54%0%1within luck")
	b.inspect("history")
	b.press("trios")
	b.sees(".empty", "No matches")
}
