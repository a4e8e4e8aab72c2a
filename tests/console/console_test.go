package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/chromium"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// markup is an id that would show if any page parsed it, or put it in an address unescaped.
const markup = `<img src=x onerror="alert(1)"><b>'&amp; #/?%41</b>`

const config = `
playlists:
  - id: duel
    description: <b>One against one</b>
    teams: [{name: red, size: 1}, {name: blue, size: 1}]
    skill: {start: 100, per_second: 0.1}
    accept: {timeout: 5m}
    rating: {placement_games: 1}
  - {id: pairs, teams: {count: 2, size: 2}, maps: [harbour], backfill: auto, accept: {timeout: 5m}}
regions: [{id: eu}, {id: us}]
allocator: {type: static, servers: [{address: "127.0.0.1:7777", capacity: 100}]}
`

var keys = map[string]string{
	"backend-key": "backend-key-0123456789", "operator-key": "operator-key-0123456789", "viewer-key": "viewer-key-0123456789", "server-key": "server-key-0123456789",
}

// TestConsole gives each story a Lineup and a tab of its own. They share a browser, which is slow to start.
func TestConsole(t *testing.T) {
	browser := chromium.Start(t)
	for name, story := range map[string]struct {
		options rig.Options
		tell    func(*testing.T, *tab, *rig.Deployment, *rig.Client)
	}{
		"from a queue to why a player waits":       {rig.Options{Config: config}, whyAPlayerWaits},
		"from a match to its backfill and ratings": {rig.Options{Config: config}, backfillAndRatings},
		"leaderboards and dead ends":               {rig.Options{Config: config}, leaderboardsAndDeadEnds},
		"keys and outages":                         {rig.Options{Config: config, Flags: keys}, keysAndOutages},
		"roles and rules":                          {rig.Options{Config: ruledConfig, Flags: map[string]string{"archive": "none"}}, rolesAndRules},
		"the controls of queues":                   {rig.Options{Config: rankedConfig, Flags: keys}, queueControls},
		"a player's story and its controls":        {rig.Options{Config: rankedConfig}, aPlayersStory},
		"matches that are not as Lineup made them": {rig.Options{Config: unlistedConfig}, oddMatches},
		"the causes of a rating's changes":         {rig.Options{Config: unlistedConfig}, causesOfChanges},
		"what a sanction touches":                  {rig.Options{Config: unlistedConfig}, sanctions},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Parallel(t)
			d := rig.Start(t, story.options)
			c := d.Client(t).As(story.options.Flags["backend-key"])
			b := newTab(browser, t, c.URL)
			b.load()
			story.tell(t, b, d, c)
		})
	}
	t.Run("troubles on Redis", func(t *testing.T) {
		rig.Parallel(t)
		troublesOnRedis(browser, t)
	})
}

func rate(t *testing.T, c *rig.Client, player string, rating float64) {
	t.Helper()
	rig.Call(t, c.SetRating, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: player, Rating: &rating, Deviation: new(60.0), Games: new(int32(20))})
}

func operate(t *testing.T, c *rig.Client, path, reason string) {
	t.Helper()
	if status, reply := c.HTTP(http.MethodPut, path, fmt.Sprintf(`{"reason": %q}`, reason)); status != http.StatusOK {
		t.Fatalf("%s: %s", path, reply)
	}
}

func whyAPlayerWaits(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	b.sees(".tile", "<b>One against one</b>", "2v2")
	b.inspect("queues-empty")
	b.press("duel")
	b.sees(".empty", "Nobody is waiting", "No matches yet")
	b.inspect("queue-empty")

	// All of this must show with no reload.
	played := rig.Play(c.Queue("duel", "ada"), c.Queue("duel", "bo"))
	rate(t, c, markup, 2100)
	rate(t, c, "cy", 1200)
	c.Queue("duel", "cy")
	players := rig.Players(markup)
	players[0].Attributes, players[0].Avoid = map[string]*structpb.Value{markup: structpb.NewStringValue(markup)}, []string{markup + "2"}
	ticket := c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"duel"}, Players: players}).Made.Id
	b.sees("tbody tr:first-child", "cy", played.Id[:8])
	b.sees("tbody tr:last-child", markup)
	b.await("document.querySelectorAll('.dot').length === 2 && document.querySelectorAll('.probe').length >= 3 && !document.querySelector('.empty')")
	b.inspect("queue")

	b.press("Rating ↓")
	b.sees("tbody tr:first-child", markup)
	b.sees("a:focus", "Rating ↓")
	eval[bool](b, "(document.querySelectorAll('.chart')[2].focus(), true)")
	b.keys(kb.End)
	b.await("[...document.querySelectorAll('.probe')].some((e) => getComputedStyle(e).opacity === '1' && e.textContent.includes('lowest'))")

	b.press(ticket[:8])
	b.sees(".summary", "Too few players fit its skill window of 2100 ± 1")
	b.sees(".funnel li", "Outside the window1")
	b.sees(".member", markup+": "+markup, "eu 20 ms")
	b.inspect("ticket-waiting")
	b.press(markup)
	b.sees("h1", markup)
	b.sees("main", "Searching", "2100", "No rated games")
	b.inspect("player-waiting")

	operate(t, c, "/v1/playlists/duel/pause", markup)
	operate(t, c, "/v1/regions/us/drain", markup)
	b.press("Queues")
	b.sees(".notice", "us is drained: "+markup)
	b.sees(".tile", "Paused"+markup+"2waiting")
	b.inspect("queues")
}

func backfillAndRatings(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	long := strings.Repeat("W", 128)
	tickets := []*rig.Ticket{c.Queue("pairs", "ada", long), c.Queue("pairs", "cy"), c.Queue("pairs", "di")}
	match := rig.Found(tickets...)
	b.search(" " + match + " ")
	b.sees("main", "0 of 4", "none yet", "A match was found.")
	b.inspect("match-accepting")

	c.Accept(match, "ada", long, "cy", "di")
	rig.Allocating(tickets...)
	rig.Assigned(tickets...)
	rig.Call(t, c.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match, PlayerId: "di"})
	joiner := c.Queue("pairs", markup)
	c.Accept(rig.Found(joiner), markup)
	b.sees(".sides td", markup+"Backfilled")
	b.sees(".card", "Address127.0.0.1:7777", "Mapharbour", "BackfillPaused")
	b.sees(".timeline li", "All 4 accepted", "Players left", "Players added")
	b.inspect("match")

	b.press(joiner.Made.Id[:8])
	b.sees(".heading .badge", "Assigned", "Backfilled")
	b.sees(".timeline li:first-child", "Searching")
	b.sees(".timeline li:last-child", "The server is ready")
	b.inspect("ticket-backfilled")
	b.search(tickets[0].Made.Id)
	b.sees("h2", "A party of 2")
	if eval[bool](b, "document.body.innerText.includes('Backfilled')") {
		t.Error("a ticket that began its match is marked as backfilled")
	}
	b.inspect("ticket-party")

	for game, winner := range []string{markup, markup, "..", markup} {
		loser := map[string]string{markup: "..", "..": markup}[winner]
		rig.Call(t, c.RateResult, rig.Result("duel", fmt.Sprint("game-", game), []string{winner}, []string{loser}))
	}
	b.search(markup)
	b.sees("main", "In a match", "#1")
	b.sees("tbody tr:nth-child(2)", "Lost")
	b.sees(".probe:first-child", "1500 ± 350")
	b.sees(".probe:nth-child(5):last-child", fmt.Sprintf("%.0f ±", c.Rating("duel", markup).Rating))
	b.inspect("player")
	// Another day's games have their time too.
	b.await(`(import('./format.js').then((format) => { window.earlier = format.moment('2030-01-01T12:34:00', '2030-01-02T12:00:00') }), window.earlier === '1 Jan 2030, 12:34')`)
	b.press("Leaderboard")
	b.press("..")
	b.sees("h1", "..")
}

func leaderboardsAndDeadEnds(t *testing.T, b *tab, _ *rig.Deployment, c *rig.Client) {
	b.press("Leaderboards")
	b.sees(".empty", "Nobody is placed")
	b.inspect("leaderboard-empty")

	ticket := c.Queue("pairs", "ada").Made.Id
	for i := range 28 {
		rate(t, c, fmt.Sprint("player-", i), float64(2000-20*i))
	}
	rate(t, c, ticket, 1000)
	rate(t, c, markup, 2400)
	b.press("duel")
	b.sees("tbody tr:first-child", "1"+markup+"2280")
	b.inspect("leaderboard")
	for scheme, dark := range map[string]bool{"light": false, "dark": true} {
		b.prefer(scheme)
		if red := eval[int](b, `Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/))`); (red < 128) != dark {
			t.Errorf("in the %s scheme, the page's red is %d", scheme, red)
		}
	}
	b.press("Next")
	b.sees(".pager", "26 to 30 of 30 players")
	b.press("Previous")
	b.sees(".pager", "1 to 25 of 30 players")
	b.await("scrollY === 0 && document.documentElement.scrollHeight > innerHeight")
	rig.Call(t, c.StartSeason, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2})
	// The page would show that only at its next read, 10 s later.
	rig.Await(t, "the old board to be final", func() bool {
		return rig.Call(t, c.GetLeaderboard, &lineupv1.GetLeaderboardRequest{Playlist: "duel", Season: 1}).Final
	})
	b.press("duel")
	b.press("Season 1")
	b.sees("h2", "Season 1Final")

	for name, test := range map[string]struct{ address, want string }{
		"search-nothing": {"/search?id=" + url.QueryEscape(markup+"!"), "has the id " + markup + "!"},
		"search-several": {"/search?id=" + ticket, "The player " + ticket + "The ticket " + ticket},
		"search-long":    {"/search?id=" + strings.Repeat("x", 200), "Nothing found"},
		"no-ticket":      {"/tickets/" + url.PathEscape(markup), "no ticket " + markup},
		"no-match":       {"/matches/100%", "no match 100%"},
		"no-player":      {"/players/nobody", "knows nothing of nobody"},
		"no-queue":       {"/queues/nowhere", `no playlist "nowhere"`},
		"no-page":        {"/nowhere", "No such page"},
	} {
		b.visit(test.address)
		b.sees(".dead-end", test.want)
		b.inspect(name)
	}
}

func keysAndOutages(t *testing.T, b *tab, d *rig.Deployment, c *rig.Client) {
	c.Queue("duel", "ada")
	b.sees("h1", "Sign in")
	b.inspect("sign-in")
	b.signIn("not-a-key-0123456789")
	b.sees(".notice", "does not accept that key")
	b.inspect("sign-in-refused")
	b.signIn(keys["server-key"])
	b.sees(".notice", "not a viewer, operator or backend key")
	b.signIn(keys["backend-key"])
	b.sees(".tile", "duel")
	b.press("Sign out")
	b.signIn(keys["viewer-key"])
	b.sees(".tile", "duel")
	b.load()
	b.sees(".depth", "1waiting")

	serve := d.Process("frontend")
	serve.Kill()
	b.sees("#trouble", "Lineup does not answer. This is how things stood at")
	b.sees(".depth", "1waiting")
	b.inspect("stale")
	b.press("duel")
	b.sees("h1", "cannot be read")
	b.inspect("unreachable")
	serve.Restart()
	b.sees("td", "ada")
	b.sees("#live", "Live")

	// A paused console shows the page that it is asked for, and then lets its next read go by.
	b.press("Live")
	b.sees("#live", "Paused")
	c.Queue("pairs", "bo")
	b.visit("/queues/pairs")
	b.sees("h1", "pairs")
	const reads = "performance.getEntriesByType('resource').length"
	before := eval[int](b, reads)
	eval[int](b, "setTimeout(() => { document.title = 'A read was due' }, 2200)")
	b.await("document.title === 'A read was due'")
	if after := eval[int](b, reads); after != before {
		t.Errorf("a paused page made %d calls", after-before)
	}
	b.press("Paused")
	b.await(reads+" > Number(%s)", fmt.Sprint(before))
}
