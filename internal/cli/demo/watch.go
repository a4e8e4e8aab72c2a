package demo

import (
	"cmp"
	"context"
	_ "embed"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// WatchConfig is the config file that the Lineup under Watch must have.
//
//go:embed watch.yaml
var WatchConfig string

// Each handle is taken once with each of these, for a crowd that keeps three queues busy.
const epithets = "brave calm keen sly swift wild"

const (
	// These are means.
	watchedGame = 16 * time.Second
	rest        = 6 * time.Second

	declineChance = 0.01
	leaverChance  = 0.25
	// backfillPatience is how long a game waits for somebody to take a leaver's seat.
	backfillPatience = 30 * time.Second
)

// newCrowd returns the players of Watch and of its past.
func newCrowd(seed uint64) cast {
	var ids []string
	for handle := range strings.FieldsSeq(handles) {
		for epithet := range strings.FieldsSeq(epithets) {
			ids = append(ids, epithet+"-"+handle)
		}
	}
	return newCast(seed, ids, "us", "eu", "asia")
}

// timeZone is how far a group of the crowd is ahead of UTC: seven hours at the eastern end.
func (g group) timeZone() time.Duration {
	return time.Duration(g[0].Latency["us"]-g[0].Latency["asia"]) * 7 * time.Hour / 200
}

// Watch says where the console is, and keeps a crowd playing at a pace that can be followed there, until ctx ends.
// A player's or a game's failure is only logged, so that the demo outlasts a laptop's sleep.
func Watch(ctx context.Context, options Options, past Past, console string, log logrus.FieldLogger) error {
	d := &demo{Options: options, cast: newCrowd(options.Seed), screen: newScreen(options.Out, options.Colour), declineChance: declineChance}
	if d.screen.watching(d.cast, past, console); d.screen.err != nil {
		return d.screen.err
	}
	ctx, stop := context.WithCancel(ctx)
	var actors sync.WaitGroup
	start := func(act func(context.Context) error) {
		actors.Go(func() {
			if err := act(ctx); err != nil && ctx.Err() == nil {
				log.WithError(err).Warn("a simulated player or game failed")
			}
		})
	}
	for _, g := range d.cast.groups {
		if g[0].Id != past.Cheater {
			start(func(ctx context.Context) error { return d.playAtLeisure(ctx, g, log) })
		}
	}
	err := d.hostGames(ctx, start, d.hostSlowGame)
	if ctx.Err() != nil {
		err = nil
	}
	stop()
	actors.Wait()
	return err
}

func (d *demo) playAtLeisure(ctx context.Context, g group, log logrus.FieldLogger) error {
	request, err := d.ticketRequest(ctx, g)
	if err != nil {
		return err
	}
	choices := []string{playlistID, playlistID, playlistID, "casual"}
	if len(g) == 1 {
		choices = append(choices, "duel", "duel")
	}
	for sleep(ctx, d.cast.dice.about(rest)); ctx.Err() == nil; sleep(ctx, d.cast.dice.about(rest)) {
		request.Playlists = []string{d.cast.dice.pick(choices...)}
		if err := d.playOnce(ctx, g, request); err != nil && ctx.Err() == nil {
			log.WithError(err).WithField("player", g[0].Id).Warn("a simulated player will queue again")
		}
	}
	return nil
}

// hostSlowGame plays a match in which, now and then, somebody walks out, and is replaced.
func (d *demo) hostSlowGame(ctx context.Context, match *lineupv1.Match) (err error) {
	sleep(ctx, d.cast.dice.about(watchedGame)/2)
	var leavers []*lineupv1.Seat
	if match.Playlist == playlistID && d.cast.dice.share() < leaverChance {
		leavers = match.Sides[0].Players[:1]
		if match, err = d.walkOut(ctx, match.Id, leavers[0]); err != nil {
			return err
		}
	}
	sleep(ctx, watchedGame/2)
	_, err = d.reportResult(ctx, match, d.cast.play(match.Sides), leavers...)
	return err
}

// walkOut returns the match once the leaver is replaced, or the server has given up on that.
func (d *demo) walkOut(ctx context.Context, matchID string, leaver *lineupv1.Seat) (*lineupv1.Match, error) {
	if _, err := d.Client.Servers.LeaveMatch(ctx, &lineupv1.LeaveMatchRequest{Id: matchID, PlayerId: leaver.Id}); err != nil {
		return nil, err
	}
	patient, cancel := context.WithTimeout(ctx, backfillPatience)
	defer cancel()
	r, err := d.replace(patient, matchID, leaver.Side)
	if err == nil {
		return r.match, nil
	}
	_, cancelErr := d.Client.Servers.CancelBackfill(ctx, &lineupv1.CancelBackfillRequest{Id: matchID})
	match, err := d.Client.Matchmaking.GetMatch(ctx, &lineupv1.GetMatchRequest{Id: matchID})
	return match, cmp.Or(cancelErr, err)
}
