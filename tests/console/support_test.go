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

// unlistedConfig lists no regions.
const unlistedConfig = `
playlists:
  - {id: duel, teams: {count: 2, size: 1}, accept: {timeout: 5m}}
  - {id: blitz, teams: {count: 2, size: 1}, rating: {shares: duel}}
  - {id: pairs, teams: [{name: red, size: 2}, {name: blue, size: 2}], backfill: auto, accept: {timeout: 5m}}
  - {id: scored, teams: {count: 2, size: 2}, rating: {scores: true}}
  - {id: brief, teams: {count: 2, size: 1}, rating: {period: 1ms}}
allocator: {type: static, servers: [{address: "127.0.0.1:7777", region: eu, capacity: 100}]}
`

// lacks fails if the page has some text now.
func (b *tab) lacks(texts ...string) {
	b.Helper()
	for _, text := range texts {
		if eval[bool](b, "document.body.textContent.includes(%s)", text) {
			b.Errorf("%q is on this page:\n%s", text, eval[string](b, "document.body.innerText"))
		}
	}
}

// archived waits for the result of a player's only match to be in the archive, and so all before it. Their page is read only every 5 s.
func archived(t *testing.T, c *rig.Client, player, match string) {
	t.Helper()
	rig.Await(t, match+" to be archived", func() bool {
		_, reply := c.HTTP(http.MethodGet, "/v1/players/"+player+"/matches", "")
		return strings.Contains(reply, match) && strings.Contains(reply, `"outcome"`)
	})
}

func win(t *testing.T, c *rig.Client, playlist, match, winner, loser string) {
	t.Helper()
	rig.Call(t, c.RateResult, rig.Result(playlist, match, []string{winner}, []string{loser}))
}

func oddMatches(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	win(t, c, "duel", "1001", "ann", "ben")
	win(t, c, "blitz", "1001", "cy", "ann")
	for game := range 11 {
		win(t, c, "duel", fmt.Sprint("eu-west-1-match-", 100+game), "pa", "pb")
	}
	win(t, c, "duel", "refiled", "ra", "rb")
	rig.Call(t, c.VoidResult, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: "refiled", Reason: "the wrong player"})
	win(t, c, "duel", "refiled", "rc", "ra")
	moved := rig.Result("pairs", rig.Play(c.Queue("pairs", "a1", "a2"), c.Queue("pairs", "b1", "b2")).Id, []string{"a1", "b1"}, []string{"a2", "b2"})
	moved.PlayersMoved = true
	rig.Call(t, c.RateResult, moved)
	archived(t, c, "a1", moved.MatchId)

	b.search("1001")
	b.sees(".candidates", "The match in blitzThe match in duel")
	b.inspect("match-which")
	b.search("ben")
	b.press("1001")
	b.sees(".sides .card", "ben")
	b.open("Void the result", "ann−", "ben+")
	b.confirm("a bot", "The result is voided")
	b.sees(".heading .badge", "Voided")
	b.visit("/matches/1001?playlist=blitz")
	b.sees(".sides .card:first-child", "Won", "cy")
	b.lacks("Voided")

	b.search("pa")
	b.sees("td", "eu-west-1-match-110", "eu-west-1-match-109")
	b.inspect("player-long-ids")
	b.search("eu-west-1")
	b.sees(".dead-end", "These are only the first")

	b.search(moved.MatchId)
	b.sees(".sides .card:first-child", "Won", "a1Sent to", "b1Sent to")
	b.sees(".sides .card:last-child", "Lost", "a2Sent to", "b2Sent to")
	b.inspect("match-moved")
	b.search("refiled")
	b.sees(".sides .card:first-child", "Won", "rc")
	b.sees(".sides .card:last-child", "Not in the result", "rb")
	b.inspect("match-refiled")
	b.search("rb")
	b.sees("tr", "refiled", "Not in the result")

	// This is how the API gives a refund of a result that the archive has pruned.
	eval[bool](b, `((real) => Boolean(window.fetch = async (...request) => {
		const reply = await (await real(...request)).json();
		for (const match of reply.matches ?? (reply.match ? [reply.match] : [])) {
			const [{outcome}] = match.results;
			match.sides = [];
			match.results = [{sides: [], outcome: {...outcome, rated: false, players: [], rated_at: null}, corrections: [{kind: 'REFUND', at: outcome.rated_at, players: outcome.players.slice(1)}]}];
		}
		return Response.json(reply);
	}))(fetch)`)
	b.search("pb")
	b.sees("tr", "RefundedThe result is not in the archive")
	b.press("eu-west-1-match-110")
	b.sees(".timeline li", "FiledThe archive does not have this result", "Refunded")
	b.lacks("Not rated", "did not make")
	b.inspect("match-pruned")
	b.open("Void the result", "the points cannot be listed")
}

func causesOfChanges(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	win(t, c, "brief", "long-ago", "di", "zed")
	// The reset falls between the first page of 100 changes and the second.
	for game := range 102 {
		if game == 2 {
			rig.Call(t, c.StartSeason, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2})
		}
		win(t, c, "duel", fmt.Sprintf("g%03d", game), "ada", fmt.Sprint("rival-", game))
	}
	win(t, c, "duel", "before-the-change", "di", "zed")
	rig.Call(t, c.SetRating, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "di", Deviation: new(345.0), Reason: "a shared account"})
	// So long an absence could have done this too.
	win(t, c, "brief", "as-long-ago", "ed", "zed")
	rig.Call(t, c.SetRating, &lineupv1.SetRatingRequest{Playlist: "brief", PlayerId: "ed", Deviation: new(345.0), Reason: "<b>asked</b> for it"})
	win(t, c, "duel", "by-its-other-name", "fi", "zed")
	rig.Call(t, c.SetRating, &lineupv1.SetRatingRequest{Playlist: "blitz", PlayerId: "fi", Rating: new(1200.0), Reason: "boosted"})
	for game := range 41 {
		scored := rig.Result("scored", fmt.Sprint("s", game), []string{"w1", "w2"}, []string{"l1", "l2"})
		scores := []float64{float64(10 + game%4), 9, 8, float64(7 + game%3)}
		if game == 40 {
			scored, scores = rig.Result("scored", "carried", []string{"poor", "p2"}, []string{"p3", "p4"}), []float64{0, 12, 10, 11}
		}
		for i := range scores {
			scored.Sides[i/2].Players[i%2].Score = &scores[i]
		}
		rig.Call(t, c.RateResult, scored)
	}
	archived(t, c, "poor", "carried")

	b.search("ada")
	b.sees("a", "Show more")
	b.await("!document.querySelector('.card:has(.career) .pager .button')")
	b.press("Show more")
	b.sees(".card:has(.career) tr:nth-child(100)", "g002")
	b.sees(".card:has(.career) tr:nth-child(101):last-child", "The new season’s reset")
	b.press("Older")
	b.sees(".card:has(.career) tbody tr:first-child", "g001")
	b.lacks("reset")
	b.visit("/players/ada?in-duel=zz")
	b.sees(".notice", "This cannot be read: page_token")
	b.lacks("does not answer")
	b.inspect("player-bad-page")
	b.press("Newer")
	b.sees("tbody tr:first-child", "g101")

	b.search("di")
	b.sees(".stack > .card:first-child tbody tr:first-child", "Set by an operator: a shared account")
	b.sees(".stack > .card:last-child tbody tr:first-child", "Away")
	b.sees("tr", "deviation 345")
	b.inspect("player-adjusted")
	b.search("ed")
	b.sees(".card:has(.career) tbody tr:first-child", "Set by an operator: <b>asked</b> for it")
	b.search("fi")
	b.sees(".card:has(.career) tbody tr:first-child", "Set by an operator: boosted")

	b.search("poor")
	b.sees("tr", "Scores in the game count too, and lowered the rating by", "The shown rating is held: no win lowers it", "Wonheld, 0")
	b.sees(".figures", "held: no win lowers it")
	b.inspect("player-held")
}

func sanctions(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	match := rig.Play(c.Queue("pairs", "a1", "a2"), c.Queue("pairs", "b1"), c.Queue("pairs", "b2")).Id
	rig.Call(t, c.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match, PlayerId: "b2"})
	joiner, founder := c.Queue("pairs", "joiner"), c.Queue("duel", "founder")
	rig.Found(founder, c.Queue("duel", "rival"))
	rig.Found(joiner)
	for id, want := range map[string]string{joiner.Made.Id: "was to join goes on without it", founder.Made.Id: "has found falls through"} {
		b.search(id)
		b.sees("h1", id)
		b.open("Cancel ticket", want)
		b.keys(kb.Escape)
	}
	b.search("joiner")
	b.open("Ban", "Their ticket in pairs ends", "was to join goes on without it")
	b.keys(kb.Escape)

	operate(t, c, "/v1/players/joiner/ban", "aimbot")
	operate(t, c, "/v1/regions/us/drain", "a fire")
	b.press("Queues")
	b.sees(".notice", "The region us is drained: a fire")
	b.sees("tr", "euOpenDrain", "usDraineda fireReopen")
	b.search("joiner")
	b.open("Change the ban", "They cannot queue again", "their ban, which has no end")
	b.sees("select", "Ever, as now")
	// A choice is clipped if it is narrower than it would be by itself.
	b.await("[...document.querySelectorAll('select')].every((e) => ((width) => (e.style.width = 'max-content', [e.offsetWidth <= width, e.style.width = ''][0]))(e.offsetWidth))")
	b.inspect("dialog-change-ban")
	b.confirm("an aimbot", "is banned")
	if ban := c.Status("joiner").Ban; ban.GetReason() != "an aimbot" || ban.Until != nil {
		t.Errorf("the ban became {%v}", ban)
	}
	b.sees("tr", "A player was banned")
	b.lacks("Their doing")

	if status, reply := c.HTTP(http.MethodPut, "/v1/players/a1/ban", `{"reason": "rude", "until": "2999-06-15T12:00:00Z"}`); status != http.StatusOK {
		t.Fatal(reply)
	}
	b.search("a1")
	b.sees("h1", "a1")
	b.open("Change the ban", "They cannot queue until", "Jun 2999")
	b.inspect("dialog-change-ban-until")
	b.confirm("very rude", "is banned")
	if until := c.Status("a1").Ban.GetUntil().AsTime(); until.Year() != 2999 {
		t.Errorf("the ban now ends at %v", until)
	}
}
